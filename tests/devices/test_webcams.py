import shutil

import pytest
import yaml

import spine_lab as sl
from spine_lab.sim.rig import rig_folder


def command_of(twin):
    return (twin.folder / "workspace/command.sh").read_text()


def replug_in_the_other_order(twin):
    for verb, camera in [
        ("unplug", "front"),
        ("unplug", "wrist"),
        ("plug", "wrist"),
        ("plug", "front"),
    ]:
        twin.do(verb, f"{camera}_camera_cable")


@pytest.fixture
def on_a_laptop(tmp_path):
    """One pair and its webcam, on a computer whose own camera has index 0."""
    folder = shutil.copytree(rig_folder("so101_pair"), tmp_path / "on_a_laptop")
    rig = yaml.safe_load((folder / "rig.yaml").read_text())
    own = {
        "kind": "opencv",
        "name": "Integrated Camera",
        "usb_id": "04f2:b6d9",
        "is_built_in": True,
    }
    rig["parts"] = {"laptop_camera": own, **rig["parts"]}
    rig["scene"]["cameras"]["laptop_camera"] = {
        "at": [1, 0, 0.3],
        "toward": [2, 0, 0.5],
        "up": [0, 0, 1],
    }
    (folder / "rig.yaml").write_text(yaml.safe_dump(rig, sort_keys=False))
    return sl.Twin(folder, folder=tmp_path / "twin")


def test_two_of_one_model_that_come_up_in_the_other_order_are_told_apart(make_twin):
    twin = make_twin("koch")
    replug_in_the_other_order(twin)
    assert len(twin.complaints()) == 2
    status = sl.Case(twin).auto()
    assert (status.closed, twin.healthy, len(status.fixes)) == (True, True, 1)
    assert "front: {type: opencv, index_or_path: 2," in status.command


def test_a_new_rig_learns_which_is_which_by_unplugging_and_not_from_the_command(
    make_twin, tmp_path
):
    twin = make_twin("koch")
    replug_in_the_other_order(twin)
    rig = sl.adopt_command(
        tmp_path / "mine", f"cd '{twin.folder}/workspace'\n{command_of(twin)}", twin=twin
    )
    command = sl.Case(rig).auto().command
    index = twin.state.parts["front_camera"].node.removeprefix("/dev/video")
    assert f"front: {{type: opencv, index_or_path: {index}," in command


def test_the_only_one_of_its_model_is_found_in_another_socket(make_twin):
    twin = make_twin("so101_pair")
    twin.update("front_camera", usb_port="3-4")
    assert sl.check(twin).ready


def test_the_computers_own_camera_is_corrected_to_the_webcam(on_a_laptop, tmp_path):
    twin = on_a_laptop
    wrong = command_of(twin).replace("index_or_path: 2", "index_or_path: 0")
    case = sl.Case(
        sl.adopt_command(tmp_path / "mine", f"cd {twin.folder}/workspace\n{wrong}", twin=twin)
    )
    assert "that is the Integrated Camera" in str(case.start())
    assert "index_or_path: 2" in case.auto().command


def test_a_webcam_that_is_unplugged_is_not_replaced_by_the_computers_own(on_a_laptop):
    on_a_laptop.inject("unplugged", "front_camera_cable")
    assert sl.Case(on_a_laptop).start().next.step_key == ("reseat", "front_camera_cable")


@pytest.mark.parametrize(
    ("asked", "given"),
    [
        ("width: 1920, height: 1080, fps: 30", "width: 1280, height: 720, fps: 10"),
        (
            "width: 1280, height: 720, fps: 60, fourcc: MJPG",
            "width: 1280, height: 720, fps: 30, fourcc: MJPG",
        ),
    ],
)
def test_a_mode_that_it_lacks_becomes_the_nearest_in_one_edit(make_twin, tmp_path, asked, given):
    twin = make_twin("so101_pair")
    wrong = command_of(twin).replace("width: 640, height: 480, fps: 30", asked)
    rig = sl.adopt_command(tmp_path / "mine", f"cd '{twin.folder}/workspace'\n{wrong}", twin=twin)
    status = sl.Case(rig).auto()
    assert (status.closed, len(status.fixes), given in status.command) == (True, 1, True)


@pytest.mark.parametrize("camera", ["front", "wrist"])
def test_two_uncompressed_streams_do_not_fit_one_hub_but_compressed_ones_do(
    make_twin, tmp_path, camera
):
    twin = make_twin("koch", f"shared_hub {camera}_camera_cable")
    assert "No space left on device" in str(sl.check(twin))
    compressed = command_of(twin).replace("fps: 30", "fps: 30, fourcc: MJPG")
    rig = sl.adopt_command(
        tmp_path / "mine", f"cd '{twin.folder}/workspace'\n{compressed}", twin=twin
    )
    assert sl.check(rig).ready
    assert sl.Case(twin).auto().closed
    assert twin.healthy
