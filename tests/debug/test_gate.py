"""What does not close a case."""

import pytest

import spine_lab as sl
from spine_lab.sim.operator import SimulatedOperator

CLIENT = "experiments/run_control.py"


def blockers_that_stop_it(twin):
    case = sl.Case(twin)
    assert not case.start().ready
    status = case.finish()
    assert not status.closed
    return {blocker.id: blocker.evidence for blocker in status.blockers}


@pytest.mark.parametrize(
    ("path", "pattern", "replacement", "blocker"),
    [
        (
            "experiments/launch_nodes.py",
            r"^    main\(\)",
            "    print('Robot server listening. Success!')",
            "runs:robot_server",
        ),
        (CLIENT, r"^    teleoperate\(.*", "    host.sleep(999)", "follows:left_follower"),
        ("dobot_settings.ini", r"^top = .*\n", "", "preview:top_camera"),
        (CLIENT, r"^        cameras.read\(\)\n", "", "preview:left_wrist_camera"),
        (
            "xtrainer/cameras.py",
            r"save_preview\(frame,",
            "save_preview(type(frame)(0, lambda: frame.pixels()[::-1]),",
            "likeness:top_camera",
        ),
        (CLIENT, r"RATE_HZ = 25", "RATE_HZ = 2", "follows:left_follower"),
        ("xtrainer/follower.py", r"self._gripper.move\(pose\[6\]\)", "", "follows:right_gripper"),
        (
            "xtrainer/leader.py",
            r"return self._pose\n\n",
            "return [*self._pose[:5], self.start_joints[5], self._pose[6]]\n\n",
            "follows:right_follower",
        ),
    ],
)
def test_software_that_only_looks_as_if_it_works(
    make_twin, rewrite, path, pattern, replacement, blocker
):
    twin = make_twin()
    rewrite(twin, path, pattern, replacement)
    assert blocker in blockers_that_stop_it(twin)


@pytest.mark.parametrize("rig", ["xtrainer", "piper"])
@pytest.mark.parametrize("fault", ["unpowered left_follower", "frozen left_wrist_camera"])
def test_an_unpowered_follower_or_a_frozen_stream(make_twin, rig, fault):
    blockers = blockers_that_stop_it(make_twin(rig, fault))
    assert any(name.endswith(fault.split()[1]) for name in blockers)


def test_arms_that_stayed_where_the_last_cycle_left_them(make_twin, rewrite):
    twin = make_twin()
    assert sl.Case(twin).start().ready
    rewrite(twin, "xtrainer/follower.py", r'    "EnableRobot\(\)",', '    "DisableRobot()",')
    rewrite(
        twin,
        "xtrainer/follower.py",
        r"(?s)self._gripper.move\(1.0\)(.*)self._gripper.move.*?\n",
        r"\1\n",
    )
    assert {"follows:left_follower", "follows:left_gripper"} <= set(blockers_that_stop_it(twin))


def test_a_leader_that_nobody_moved_is_not_exercised(make_twin, monkeypatch):
    monkeypatch.setattr(SimulatedOperator, "begin", lambda self, move: None)
    twin = make_twin("piper")
    for side in ("left", "right"):
        twin.update(f"{side}_leader", sends_at_rest=True)
    assert "not exercised" in blockers_that_stop_it(twin)["follows:left_follower"]
    assert sl.Case(twin).status.next is None


def test_without_the_safety_confirmation_nothing_starts(make_twin, monkeypatch):
    monkeypatch.setattr(SimulatedOperator, "confirm", lambda self, text: False)
    twin = make_twin()
    assert "did not allow motion" in blockers_that_stop_it(twin)["follows:left_follower"]
    assert twin.state.parts["left_follower"].memory.get("enabled") is None


@pytest.mark.parametrize("sealed_again", [False, True])
def test_a_profile_that_was_weakened_during_the_case(make_twin, rewrite, sealed_again):
    twin = make_twin()
    rewrite(twin, "dobot_settings.ini", r"joint_offsets = 4\.7", "joint_offsets = 4.8")
    assert not sl.Case(twin).start().ready
    rewrite(twin, "diagnostics.yaml", r"\Z", "tolerances: {joint_rad: 1}\n", under="profile")
    if sealed_again:
        assert sl.doctor(twin.folder / "profile") == []
    assert list(blockers_that_stop_it(twin)) == ["seal:profile"]


@pytest.mark.parametrize("already_closed", [False, True])
def test_an_edit_after_the_cycle_reopens_the_question(make_twin, rewrite, already_closed):
    twin = make_twin("rover")
    case = sl.Case(twin)
    assert (case.auto() if already_closed else case.start()).ready
    rewrite(twin, "drive.py", r"\Z", "# a comment\n")
    assert not case.status.ready
    status = case.finish()
    assert (status.closed, [b.id for b in status.blockers]) == (False, ["unchanged:workspace"])
    assert case.after_fix().ready
    assert case.finish().closed


@pytest.mark.parametrize("change", ["cable", "cameras", "profile"])
def test_finish_looks_at_the_rig_once_more(make_twin, rewrite, change):
    twin = make_twin("xtrainer" if change == "cameras" else "rover")
    case = sl.Case(twin)
    assert case.start().ready
    if change == "cable":
        twin.do("unplug", "radio_cable")
    elif change == "cameras":
        twin.do("swap", "left_wrist_camera")
    else:
        rewrite(twin, "identity.yaml", "Field", "field", under="profile")
    status = case.finish()
    assert (status.closed, bool(status.blockers)) == (False, True)


def test_check_moves_nothing_and_stores_nothing(make_twin):
    twin = make_twin("xtrainer", "unplugged top_camera_cable")
    before = twin.state
    assert [blocker.id for blocker in sl.check(twin).blockers] == ["listed:top_camera"]
    assert twin.state.parts == before.parts
    assert twin.state.followers == pytest.approx(before.followers, abs=0.01)
    assert list((twin.folder / "cases").iterdir()) == []
