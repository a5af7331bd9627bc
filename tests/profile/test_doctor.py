import shutil

import pytest

from spine_lab.engine.errors import InputError
from spine_lab.profile import doctor, load_profile
from spine_lab.profile.profile import seal_of
from spine_lab.sim.rig import rig_folder

STEP = "playbooks: [{verb: release, applies_to: [estop], text: Go., seconds: 5, cures: [latched]}]"
MODE = "failure_modes: {bent: {applies_to: [arm], breaks: follows, prior: 3, text: is bent}}"


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(rig_folder("xtrainer") / "profile", tmp_path / "profile")


@pytest.mark.parametrize("rig", ["xtrainer", "piper"])
def test_the_shipped_profiles_are_sound(tmp_path, rig):
    assert doctor(shutil.copytree(rig_folder(rig) / "profile", tmp_path / "profile")) == []


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (
            "components",
            "via: control_cable",
            "via: cable",
            "parts.network_switch.via: unknown part",
        ),
        ("components", "control_cable: {", "control_cable: {via: network_switch, ", "in a circle"),
        (
            "components",
            "[left_follower, left_gripper]",
            "[left_follower]",
            "follows.left: the leader",
        ),
        ("interfaces", "driver: dobot", "driver: kuka", "canopen, dobot, dynamixel"),
        ("components", "    top_camera: {preview", "    estop: {preview", "unknown camera 'estop'"),
        ("procedures", "format: 2", STEP.replace("release", "kick"), "'reseat'"),
        ("procedures", "format: 2", STEP.replace("latched", "stuck"), "choose from: unplugged"),
        ("diagnostics", "format: 2", MODE, "failure_modes.bent.prior"),
        ("safety", "format: 2", "format: 3", "format 3 is unknown"),
        ("configuration", "same_as: server_port", "same_as: port", "unknown setting 'port'"),
        ("configuration", "(\\d+)'}", "(\\d+'}", "not a regular expression"),
        (
            "pipeline",
            "stage: bring_up",
            "stage: bring_up\n    after: [teleoperation]",
            "each other",
        ),
    ],
)
def test_a_mistake_is_named_and_nothing_is_sealed(folder, file, old, new, message):
    path = folder / f"{file}.yaml"
    path.write_text(path.read_text().replace(old, new, 1))
    problem = doctor(folder)[0]
    assert f"{file}.yaml" in problem
    assert message in problem
    assert not (folder / "manifest.yaml").exists()
    with pytest.raises(InputError):
        load_profile(folder)


def test_the_seal_breaks_on_an_edit_but_not_on_line_ends(folder):
    doctor(folder)
    seal, path = seal_of(folder), folder / "diagnostics.yaml"
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert seal_of(folder) == seal
    path.write_bytes(path.read_bytes() + b"tolerances: {joint_rad: 9}\n")
    with pytest.raises(InputError, match=r"diagnostics\.yaml changed"):
        seal_of(folder)
