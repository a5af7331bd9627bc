"""Rig folders made from a template, on rigs that are already broken."""

import json
import shutil

import pytest

import spine_lab as sl
from spine_lab.cli import run
from spine_lab.engine.data import shipped, template_names
from spine_lab.profile import load_bindings, load_profile
from spine_lab.sim.rig import rig_folder
from spine_lab.sim.workspace import true_bindings


def adopted(twin, tmp_path):
    template = rig_folder(twin.state.rig) / "profile"
    return sl.adopt(tmp_path / "adopted", template, twin.folder / "workspace", twin=twin.folder)


@pytest.mark.parametrize(
    "scenario", ["P-SW1", "P-SW2", "P-HW1", "P-HY1", "P-HY2", "D-HY1", "D-HY2"]
)
def test_a_rig_that_has_never_been_seen_to_work_gets_solved(make_twin, tmp_path, scenario):
    twin = make_twin(scenario=scenario, seed=4)
    rig = adopted(twin, tmp_path)
    assert not (rig.folder / "known_good.json").exists()
    assert sl.Case(rig).auto().closed
    assert (rig.folder / "known_good.json").exists()
    assert twin.healthy
    assert load_bindings(rig.folder) == true_bindings(twin.state)


def test_left_and_right_come_from_the_operator_and_not_from_the_settings(
    make_twin, rewrite, tmp_path
):
    twin = make_twin("piper")
    rewrite(twin, "can_config.py", r"can_left(.*\n.*)can_right", r"can_right\1can_left")
    rewrite(
        twin,
        "launch/multi_camera.launch",
        r'(left" default=)(".*")(.*\n.*default=)(".*")',
        r"\1\4\3\2",
    )
    assert load_bindings(adopted(twin, tmp_path).folder) == true_bindings(twin.state)


@pytest.mark.parametrize("name", template_names())
def test_the_vendors_profiles_are_sound(tmp_path, name):
    assert sl.doctor(shutil.copytree(shipped("hardware", name, "profile"), tmp_path / "p")) == []


def test_the_xtrainer_template_takes_the_units_own_calibration(
    make_twin, rewrite, tmp_path, capsys
):
    twin = make_twin()
    rewrite(twin, "dobot_settings.ini", r"joint_offsets = 4.7124", "joint_offsets = 3.1416")
    rewrite(twin, "dobot_settings.ini", r"pos = 2048, 3055", "pos = 2000, 3000")
    places = ["--workspace", str(twin.folder / "workspace"), "--twin", str(twin.folder)]
    line = ["rig", "new", str(tmp_path / "lab"), "--profile", "xtrainer", "--conda", "mine"]
    assert run([*line, *places, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["bindings"] == true_bindings(twin.state)
    profile = load_profile(tmp_path / "lab/profile")
    leader, gripper = profile.devices["left_leader"].servos, profile.devices["left_gripper"].servos
    assert (leader["j1"].zero, leader["gripper"].ticks_per_unit) == pytest.approx(
        (2048, -341.3), abs=0.1
    )
    assert (gripper["gripper"].zero, gripper["gripper"].ticks_per_unit) == (2000, 1000)
    assert profile.configuration.settings["top_camera_serial"].file == "dobot_settings.ini"
    assert profile.command("teleoperation").conda == "mine"


def test_the_wrong_workspace_leaves_no_folder_behind(tmp_path):
    (tmp_path / "photos").mkdir()
    with pytest.raises(sl.InputError, match=r"has none of the files can_config\.sh"):
        sl.adopt(tmp_path / "lab", "piper", tmp_path / "photos")
    assert [path.name for path in tmp_path.iterdir()] == ["photos"]


CAN_SCRIPT = """\
EXPECTED_CAN_COUNT=3
# USB_PORTS["1-9:1.0"]="can_spare:1000000"
USB_PORTS["1-1:1.0"]="can_left:1000000"
USB_PORTS["1-2:1.0"]="can_right:1000000"
USB_PORTS["1-3:1.0"]="can_base:500000"
"""
REALSENSE = '<launch><arg default="100000000001" name="serial_no_camera1"/></launch>'
OTHER_CAMERA = '<launch><arg name="camera1_serial" default="AB1234567CD"/></launch>'


def workspace_with(tmp_path, files):
    for name, text in files.items():
        (tmp_path / "software" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "software" / name).write_text(text)
    return tmp_path / "software"


def test_commands_and_settings_follow_their_files_into_subfolders(make_twin, tmp_path):
    cameras, notes = "eyes/src/realsense2_camera/launch/multi_camera.launch", []
    files = {"arms/can_config.sh": CAN_SCRIPT, "arms/src/piper/launch/start_ms_piper.launch": ""}
    files |= {cameras: REALSENSE, "eyes/src/other/launch/multi_camera.launch": OTHER_CAMERA}
    workspace, twin = workspace_with(tmp_path, files), make_twin("piper").folder
    rig = sl.adopt(tmp_path / "lab", "piper", workspace, twin=twin, tell=notes.append)
    profile = load_profile(rig.folder / "profile")
    assert profile.command("can_config").argv == ("bash", "arms/can_config.sh")
    assert profile.command("arms").source[-1] == "arms/devel/setup.bash"
    assert profile.command("cameras").source[-1] == "eyes/devel/setup.bash"
    assert profile.configuration.settings["front_camera_serial"].file == cameras
    (note,) = notes
    assert "arms/can_config.sh:5: CAN link can_base" in note
    assert "adapter_count" not in str(sl.check(rig))
    (workspace / "arms/can_config.sh").write_text(CAN_SCRIPT.replace("=3", "=2"))
    assert "is 2, but the file lists 3" in str(sl.check(rig))


def test_a_file_that_only_has_the_right_name_is_not_taken(tmp_path):
    workspace = workspace_with(tmp_path, {"src/other/launch/multi_camera.launch": OTHER_CAMERA})
    with pytest.raises(sl.InputError, match=r"has other settings in it.*two-pair workspace"):
        sl.adopt(tmp_path / "lab", "piper", workspace)


def test_missing_scripts_are_named_with_the_edition_that_has_them(make_twin, tmp_path, capsys):
    twin = make_twin()
    shutil.rmtree(twin.folder / "workspace/experiments")
    places = ["--workspace", str(twin.folder / "workspace"), "--twin", str(twin.folder)]
    assert run(["rig", "new", str(tmp_path / "lab"), "--profile", "xtrainer", *places]) == 1
    said = capsys.readouterr().out
    assert "`teleoperation` cannot run: there is no experiments/run_control.py" in said
    assert "needs: Dobot's script edition" in said
    assert "Not checked: left_follower_address" in said
