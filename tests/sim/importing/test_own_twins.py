import json
import shutil

import pytest
from click.testing import CliRunner

import spine_lab as sl
from spine_lab.cli.twins import twin as twin_commands
from spine_lab.sim.rig import load_rig, rig_names
from spine_lab.study.inputs import Inputs


def is_repaired(twin):
    assert not twin.healthy
    return sl.Case(twin).auto().closed and twin.healthy


def test_a_fault_of_the_panda_is_found_and_repaired(make_twin, bullet):
    assert is_repaired(make_twin(bullet / "franka_panda/panda.urdf", "slipped_encoder leader"))


def test_an_arm_with_no_gripper_is_repaired_on_pybullet(make_twin, bullet):
    kuka = bullet / "kuka_iiwa/model.urdf"
    assert "jammed" not in {fault.kind for fault in sl.catalogue(kuka)}
    assert is_repaired(make_twin(kuka, "duplicate_id follower", physics="pybullet"))


def test_a_twin_needs_neither_its_model_nor_its_place(make_twin, gantry, tmp_path):
    (gantry / "rig.yaml").write_text(
        "model: urdf/gantry.urdf\narms: {main: {leader: dynamixel}}\n"
        "cameras: {top: , wrist: {kind: realsense, rides_on: main}}"
    )
    made = make_twin(gantry, "wrong_serial wrist_camera", "swapped_ports follower")
    shutil.rmtree(gantry)
    twin = sl.Twin.open(made.folder.rename(tmp_path / "moved"))
    assert is_repaired(twin)
    twin.move("leader", {"luff": 2.0})
    assert twin.state.leaders["main"][2] == pytest.approx(2.0)
    [run] = sl.Case(twin).replay().runs[-1:]
    assert [channel["index"] for channel in run["channels"]][:4] == [0, 1, 2, 3]


def test_it_has_every_fault_that_a_shipped_pair_has_in_its_parts(small_arm, make_twin):
    def of_parts(rig):
        return {(f.kind, f.target) for f in sl.catalogue(rig) if not f.is_in_files}

    longer = {fault for fault in of_parts("so101_pair") if fault[1][-2:] in ("_5", "_6")}
    assert of_parts(small_arm) == of_parts("so101_pair") - longer
    twin = make_twin(small_arm)
    for fault in {fault.kind: fault for fault in sl.catalogue(small_arm)}.values():
        twin.inject(fault.kind, fault.target)


@pytest.mark.parametrize("rig", rig_names())
def test_a_copy_of_a_shipped_rig_makes_the_same_twin(make_twin, rig, tmp_path):
    folder = sl.copy_rig(rig, tmp_path / "copy")
    ours, shipped = make_twin(folder), make_twin(rig, name="shipped")
    assert ours.state.model_dump(exclude={"rig"}) == shipped.state.model_dump(exclude={"rig"})
    assert all(mount.path.parent == folder for mount in load_rig(folder).scene.arms.values())


def test_a_full_rig_takes_a_urdf_in_place_of_its_table(make_twin, bullet, tmp_path):
    path = sl.copy_rig("piper", tmp_path / "copy") / "rig.yaml"
    xarm = json.dumps(str(bullet / "xarm/xarm6_with_gripper.urdf"))
    text = path.read_text().replace("model: piper", f"model: {xarm}")
    path.write_text(text)
    twin = make_twin(path.parent)
    with twin.stage() as stage:
        assert stage.world.bodies.arms["right"].names[0] == "joint1"
    assert twin.healthy


def test_the_commands_describe_a_model_and_write_it_out_in_full(small_arm, tmp_path):
    (small_arm / "rig.yaml").unlink()
    full = tmp_path / "small_copy" / "small"
    for words in (["describe", small_arm], ["copy", small_arm, full]):
        assert CliRunner().invoke(twin_commands, list(map(str, words))).exit_code == 0
    assert "servo_wire" in (full / "rig.yaml").read_text()
    assert "small/main_arm.yaml" in Inputs.of(full).contents
    assert [str(fault) for fault in sl.catalogue(full)] == list(map(str, sl.catalogue(small_arm)))


def test_a_folder_that_has_a_shipped_rigs_name_is_not_passed_over(small_arm, monkeypatch):
    monkeypatch.chdir(small_arm.parent)
    small_arm.rename("so101")
    with pytest.raises(sl.InputError, match=r"write \./so101"):
        sl.Twin("so101")
    assert "follower_wire_4" in sl.Twin.open(sl.Twin("./so101").folder).state.parts


def test_a_dynamixel_follower_that_lags_does_not_pass(small_arm, make_twin):
    (small_arm / "rig.yaml").write_text(
        "model: arm.xml\narms: {main: {follower: dynamixel, servo: {delay_s: 0.1}}}\ncameras: {}"
    )
    assert is_repaired(make_twin(small_arm, "sluggish follower"))
