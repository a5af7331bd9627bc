"""The twin of an Intel RealSense, with the errors that its SDK gives."""

from spine_lab.engine.errors import DeviceError, HostError
from spine_lab.sim.devices.cameras import DepthCameraTwin

USB2_RATES = (5, 15, 30)
USB3_RATES = (*USB2_RATES, 60, 90)


class RealSenseTwin(DepthCameraTwin):
    """A D405's colour stream."""

    USB_ID = "8086:0b5b"

    def start(self, fps: int, is_usb3: bool, is_busy: bool) -> None:
        if not self.state.permitted:
            cure = "install the udev rules that `spine-lab rig rules` prints"
            raise HostError(f"failed to open usb interface: RS2_USB_STATUS_ACCESS; {cure}")
        if fps not in (USB3_RATES if is_usb3 else USB2_RATES):
            raise DeviceError("Couldn't resolve requests")
        if is_busy:
            raise DeviceError(
                "xioctl(VIDIOC_S_FMT) failed, errno=16 Last Error: Device or resource busy"
            )
