"""The simulated yard as a folder and as bags, in the forms that cameras and people save."""

import io
import json
import shutil
import struct

import numpy as np
import PIL.Image
import pytest
import yaml
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from scipy.spatial.transform import Rotation

import spine_lab as sl
from spine_lab.cli import run
from spine_lab.engine.model import hub
from spine_lab.hardware.perception import detector, images

TRUTH = [("barrel", 1, 4), ("barrel", 1.7, 3.3), ("crate", 4.5, 1.5)]
BODY_TO_OPTICAL = [-0.5, 0.5, -0.5, 0.5]
"""The quaternion that camera drivers publish."""


def assert_is_the_yard(found):
    tracks = sorted((track.label, *track.position[:2]) for track in found.tracks)
    assert tracks == [pytest.approx(each, abs=0.3) for each in TRUTH]


@pytest.fixture
def copy(yard, tmp_path):
    return shutil.copytree(yard, tmp_path / "copy")


def test_a_folder_gives_its_objects_with_a_table_and_a_picture(yard, by_colour):
    found = sl.track_objects(yard, "Barrel, crate, <b>$dog^$", by_colour)
    assert_is_the_yard(found)
    assert list(found.table.confidence) == [0.9] * 3
    page = found._repr_html_()
    assert "barrel: 2, crate: 1, &lt;b&gt;" in page
    assert "<img" in page


def as_tum(folder):
    """Files named by time, with depth in fifths of a millimetre, and poses between the images."""
    rows = []
    for number, pose in enumerate(np.loadtxt(folder / "poses.txt")):
        time_s, depth = 1305031102.175 + number, folder / f"depth/{number:03}.png"
        (folder / f"rgb/{number:03}.png").rename(folder / f"rgb/{time_s:.6f}.png")
        steps = np.asarray(PIL.Image.open(depth)).astype(int) * 5
        PIL.Image.fromarray(np.where(steps < 65536, steps, 0).astype(np.uint16)).save(depth)
        depth.rename(folder / f"depth/{time_s + 0.02:.6f}.png")
        for step in (-0.1, 0.1):
            rows.append([time_s + step, pose[1] + 6 * step, *pose[2:]])
    (folder / "poses.txt").unlink()
    np.savetxt(folder / "groundtruth.txt", rows)
    with (folder / "camera.yaml").open("a") as file:
        file.write("depth_scale: 5000\n")


def as_spreadsheet(folder):
    rows = np.loadtxt(folder / "poses.txt")[::-1, [0, 7, 4, 5, 6, 1, 2, 3]]
    lines = [f"{row[0]:03.0f}.png;" + ";".join(map(str, row[1:])) for row in rows]
    text = "\r\n".join(["File;QW;QX;QY;QZ;TX;TY;TZ", *lines, ";;;;;;;"])
    (folder / "poses.txt").unlink()
    (folder / "poses.csv").write_bytes(text.encode("utf-8-sig"))


def as_small_arrays(folder):
    for file in list((folder / "depth").iterdir()):
        np.save(file.with_suffix(""), np.asarray(PIL.Image.open(file))[::2, ::2, None] / 1000)
        file.unlink()
    (folder / "rgb/._000.png").write_text("macOS leaves these")


@pytest.mark.parametrize("convert", [as_tum, as_spreadsheet, as_small_arrays])
def test_other_forms_of_a_folder_give_the_same(copy, by_colour, convert):
    convert(copy)
    assert_is_the_yard(found := sl.track_objects(copy, ["barrel", "crate"], by_colour))
    assert found.usable == 10


def test_poses_of_a_body_frame_are_refused_until_they_are_declared(copy, by_colour):
    rows = np.loadtxt(copy / "poses.txt")
    rows[:, 4:] = (
        Rotation.from_quat(rows[:, 4:]) * Rotation.from_quat(BODY_TO_OPTICAL).inv()
    ).as_quat()
    np.savetxt(copy / "poses.txt", rows)
    found = sl.track_objects(copy, "barrel,crate", by_colour)
    assert (found.tracks, "body axes" in repr(found)) == ([], True)
    assert_is_the_yard(sl.track_objects(copy, "barrel,crate", by_colour, body_axes=True))


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("poses.txt", "0 1 2 3", "line 1 is not"),
        ("poses.txt", "0;1,5;2;3;0;0;0;1", "decimal points"),
        ("poses.txt", "0 1 2 3 0 0 0 0", "length is not 1"),
        ("poses.txt", "", "no poses"),
        ("camera.yaml", "image_width: 3", "image_height"),
        (
            "camera.yaml",
            "image_width: 3\nimage_height: 2\ncamera_matrix: {data: [2, 0, 1, 0, 2, 1, 0, 0, 1]}\n"
            "projection_matrix: {data: [2, 0, 1, 0, 2, 1, 0, 0, 1]}",
            "projection_matrix",
        ),
        ("rgb/000.png", "text", "000.png is damaged"),
    ],
)
def test_a_bad_file_is_named(copy, by_colour, file, text, message):
    (copy / file).write_text(text)
    with pytest.raises(sl.InputError, match=message):
        sl.track_objects(copy, "crate", by_colour)


def test_the_command_boxes_a_lone_image_and_does_not_call_it_empty(
    yard, by_colour, monkeypatch, capsys, tmp_path
):
    command = ["recording", "objects", str(yard / "rgb/005.png"), "--label=barrel", "--json"]
    monkeypatch.setattr(hub, "has_extra", lambda: False)
    assert run(command) == 2
    assert "spine-lab[perception]" in capsys.readouterr().out
    monkeypatch.setattr(detector, "OwlDetector", lambda *options: by_colour)
    assert run([*command, f"--picture={tmp_path / 'boxes.png'}"]) == 1
    found = json.loads(capsys.readouterr().out)
    assert (len(found["boxes"]), "no depth" in found["notes"][0]) == (2, True)
    assert PIL.Image.open(tmp_path / "boxes.png").width > 300


def encoded(array, kind):
    PIL.Image.fromarray(array).save(file := io.BytesIO(), kind)
    return file.getvalue()


def raw(array, encoding, padding=0):
    height, width = array.shape[:2]
    data = b"".join(row.tobytes() + b"\xff" * padding for row in array)
    sizes = {"height": height, "width": width, "step": len(data) // height}
    return sizes | {
        "encoding": encoding,
        "is_bigendian": array.dtype.byteorder == ">",
        "data": data,
    }


def inverse_depth(millimetres):
    """As compressed_depth_image_transport writes 32FC1, with a greatest depth of 50 m."""
    scale = 100 * 101
    offset = 1 - scale / 50
    steps = np.where(millimetres > 0, scale * 1000 / np.maximum(millimetres, 1) + offset, 0)
    png = encoded(steps.clip(0).round().astype(np.uint16), "PNG")
    return {
        "format": "32FC1; compressedDepth png",
        "data": struct.pack("<iff", 0, scale, offset) + png,
    }


COLOURS = {
    "rgb8": lambda rgb: raw(rgb, "rgb8"),
    "bgr8": lambda rgb: raw(rgb[..., ::-1], "bgr8", padding=5),
    "bgra8": lambda rgb: raw(rgb[..., [2, 1, 0, 0]], "bgra8"),
    "jpeg": lambda rgb: {"format": "bgr8; jpeg compressed bgr8", "data": encoded(rgb, "JPEG")},
}
DEPTHS = {
    "16UC1": lambda mm: raw(mm.astype(">u2"), "16UC1", padding=3),
    "32FC1": lambda mm: raw(np.where(mm, mm / 1000, np.nan).astype("f4"), "32FC1"),
    "png": lambda mm: {"format": "16UC1; compressedDepth", "data": bytes(12) + encoded(mm, "PNG")},
    "inverse": inverse_depth,
}


def write_bag(path, yard, colour="rgb8", depth="16UC1", poses=10, depth_frame="eye", cameras=1):
    is_ros1 = path.suffix == ".bag"
    store = get_typestore(Stores.ROS1_NOETIC if is_ros1 else Stores.ROS2_JAZZY)
    if is_ros1:
        tf = get_types_from_msg(
            "geometry_msgs/TransformStamped[] transforms", "tf2_msgs/msg/TFMessage"
        )
        store.register(tf)
    types, connections = {name.split("/")[2]: kind for name, kind in store.types.items()}, {}
    serialize = store.serialize_ros1 if is_ros1 else store.serialize_cdr
    focal, _, cx, _, _, cy, *_ = k = yaml.safe_load((yard / "camera.yaml").read_text())[
        "camera_matrix"
    ]["data"]
    matrices = {
        "d": [],
        "k": k,
        "r": np.eye(3).ravel(),
        "p": [focal, 0, cx, 0, 0, focal, cy, 0, 0, 0, 1, 0],
    }
    info = {(name.upper() if is_ros1 else name): np.array(m, float) for name, m in matrices.items()}
    info |= {"width": 240, "height": 160, "distortion_model": "", "binning_x": 0, "binning_y": 0}

    def header(time_s, frame):
        stamp = store.types["builtin_interfaces/msg/Time"](int(time_s), round(time_s % 1 * 1e9))
        return types["Header"](*[0] * is_ros1, stamp, frame)

    def link(time_s, parent, child, position, turn):
        pose = types["Transform"](types["Vector3"](*position), types["Quaternion"](*turn))
        return types["TFMessage"]([types["TransformStamped"](header(time_s, parent), child, pose)])

    def image(time_s, frame, fields):
        kind = types["CompressedImage" if "format" in fields else "Image"]
        return kind(header(time_s, frame), **fields | {"data": np.frombuffer(fields["data"], "u1")})

    mcap = {"version": 9, "storage_plugin": rosbag2.StoragePlugin.MCAP}
    with rosbag1.Writer(path) if is_ros1 else rosbag2.Writer(path, **mcap) as bag:

        def write(topic, time_s, message):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = bag.add_connection(topic, kind, typestore=store)
            bag.write(connections[topic], int(time_s * 1e9), serialize(message, kind))

        static = "tf_static" if is_ros1 else "/tf_static"  # `rosbag record` keeps a name as typed.
        write(static, 99, link(0, "base", "eye", (0, 0, 0.7), BODY_TO_OPTICAL))
        whole = types["RegionOfInterest"](0, 0, 0, 0, False)
        write("/cam/camera_info", 99, types["CameraInfo"](header(99, "eye"), roi=whole, **info))
        for number, x, y, _, *turn in np.loadtxt(yard / "poses.txt"):
            time_s, name = 100 + number, f"{number:03.0f}.png"
            rgb, mm = (np.asarray(PIL.Image.open(yard / kind / name)) for kind in ("rgb", "depth"))
            for camera in range(cameras):
                write(f"/cam/image{camera}", time_s, image(time_s, "eye", COLOURS[colour](rgb)))
            write("/cam/depth", time_s + 0.2, image(time_s + 0.01, depth_frame, DEPTHS[depth](mm)))
            base = (Rotation.from_quat(turn) * Rotation.from_quat(BODY_TO_OPTICAL).inv()).as_quat()
            if number < poses:
                write("/tf", time_s + 0.3, link(time_s, "map", "base", (x, y, 0), base))
    return path


@pytest.mark.parametrize(
    ("name", "colour", "depth"), list(zip(["one.bag", "a", "b", "c"], COLOURS, DEPTHS, strict=True))
)
def test_a_bag_gives_the_same_in_any_encoding(yard, by_colour, tmp_path, name, colour, depth):
    bag = write_bag(tmp_path / name, yard, colour, depth)
    source = next(bag.glob("*.mcap")) if name == "c" else bag
    assert_is_the_yard(found := sl.track_objects(source, "barrel,crate", by_colour))
    assert found.usable == 10


def test_a_bag_that_cannot_be_trusted_says_why(yard, by_colour, tmp_path):
    def track(name, options=(), **faults):
        bag = write_bag(tmp_path / name, yard, **faults)
        return sl.track_objects(bag, "barrel,crate", by_colour, **dict(options))

    assert_is_the_yard(stale := track("stale", poses=6))
    assert "4 of the frames, as the transform from map to base is known" in stale.notes[0]
    assert "registered" in track("unaligned", depth_frame="infrared").notes[0]
    assert "map > base > eye" in track("elsewhere", {"frame": "odom"}).notes[0]
    with pytest.raises(sl.InputError, match="name its image topic; it has /cam/image0"):
        track("two", cameras=2)
    assert_is_the_yard(track("chosen", {"topics": {"image": "/cam/image1"}}, cameras=2))
    (tmp_path / "cut.bag").write_text("#ROSBAG V2.0\n")
    with pytest.raises(sl.InputError, match="damaged"):
        sl.track_objects(tmp_path / "cut.bag", "crate", by_colour)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"encoding": "bayer_rggb8"}, "not one of"), ({"height": 9}, "size"), ({"step": 2}, "size")],
)
def test_an_image_that_cannot_be_decoded_is_refused(change, message):
    with pytest.raises(sl.InputError, match=message):
        images.colour_of(raw(np.zeros((4, 4, 3), np.uint8), "rgb8") | change)
