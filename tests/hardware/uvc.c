/* Answers a webcam's V4L2 requests, in the kernel's own structures. */
#include <linux/videodev2.h>
#include <string.h>

static const struct { __u32 format, width, height, rates[2]; } modes[] = {
    {V4L2_PIX_FMT_MJPEG, 1280, 720, {60, 30}},
    {V4L2_PIX_FMT_YUYV, 640, 480, {30, 15}},
};

int answer(unsigned long request, void *argument, int has_only_metadata) {
    if (request == VIDIOC_QUERYCAP) {
        struct v4l2_capability *c = argument;
        memset(c, 0x41, sizeof *c);
        strncpy((char *)c->card, "HD Pro Webcam C920", sizeof c->card);
        c->capabilities = V4L2_CAP_VIDEO_CAPTURE | V4L2_CAP_META_CAPTURE | V4L2_CAP_DEVICE_CAPS;
        c->device_caps = has_only_metadata ? V4L2_CAP_META_CAPTURE : V4L2_CAP_VIDEO_CAPTURE;
        return 0;
    }
    for (__u32 n = 0; n < 2; n++) {
        struct v4l2_fmtdesc *f = argument;
        struct v4l2_frmsizeenum *s = argument;
        struct v4l2_frmivalenum *i = argument;
        if (request == VIDIOC_ENUM_FMT && f->type == V4L2_BUF_TYPE_VIDEO_CAPTURE && f->index == n) {
            f->pixelformat = modes[n].format;
            return 0;
        }
        if (request == VIDIOC_ENUM_FRAMESIZES && s->pixel_format == modes[n].format && !s->index) {
            s->type = V4L2_FRMSIZE_TYPE_DISCRETE;
            s->discrete = (struct v4l2_frmsize_discrete){modes[n].width, modes[n].height};
            return 0;
        }
        if (request == VIDIOC_ENUM_FRAMEINTERVALS && i->pixel_format == modes[n].format &&
            i->width == modes[n].width && i->height == modes[n].height && i->index < 2) {
            i->type = V4L2_FRMIVAL_TYPE_DISCRETE;
            i->discrete = (struct v4l2_fract){2, 2 * modes[n].rates[i->index]};
            return 0;
        }
    }
    return -1;
}
