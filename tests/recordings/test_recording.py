import json
from contextlib import closing

import numpy as np
import pytest

import spine_lab as sl
from spine_lab.devices.device import Device
from spine_lab.devices.piper import Piper
from spine_lab.drivers.feetech import FeetechBus
from spine_lab.drivers.servo_bus import ServoBus
from spine_lab.profile import load_bindings


@pytest.mark.parametrize("rig", ["so101_pair", "koch", "so101", "xtrainer", "piper"])
def test_every_arm_is_recorded_following_its_commands(make_twin, tmp_path, rig):
    twin = make_twin(rig)
    if not (twin.folder / "profile").exists():
        sl.build_profile(twin, live=False)
    recorded = sl.record_trace(twin, 4)
    trace = sl.load_trace(recorded.save(tmp_path / "trace.json"))
    assert trace.twin == rig
    with twin.stage() as stage:
        mounts = stage.world.rig.scene.arms
    assert trace.tracks.keys() == mounts.keys()
    for side, track in trace.tracks.items():
        arm = [track.joints.index(joint) for joint in track.arm_joints]
        assert np.ptp(track.commanded[:, arm], axis=0).min() > 0.1
        assert 0 < np.abs(track.measured - track.commanded)[:, arm].max() < 0.25
        assert track.measured[-1, arm] == pytest.approx(mounts[side].rest, abs=0.1)
        np.testing.assert_array_equal(track.measured, recorded.tracks[side].measured)
    assert twin.healthy


def test_taking_over_begins_slowly_and_leaves_the_arm_as_it_was(make_twin, monkeypatch):
    twin, goals, sync_write = make_twin("so101"), [], ServoBus.sync_write
    sl.build_profile(twin, live=False)

    def servos(go_limp=False):
        """Return whether the left follower's first servo is on, and where it is."""
        port = load_bindings(twin.folder)["left_follower"]["port"]
        with twin.connect() as (host, _), closing(FeetechBus(host, port, 1_000_000)) as bus:
            for servo in range(1, 7) if go_limp else ():
                bus.set_torque(servo, False)
            return bus.values([1], bus.REGISTERS.torque_enable)[1], bus.positions([1])[1]

    def spy(bus, address, values):
        goals.append(int.from_bytes(values[1], "little"))
        sync_write(bus, address, values)

    servos(go_limp=True)
    twin.move("left_follower", {"j1": 0.6})
    was_on, start = servos()
    monkeypatch.setattr(ServoBus, "sync_write", spy)
    sl.record_trace(twin, 2, "left")
    approach = np.diff([start, *goals[:40]])
    assert 1 < abs(approach).min() <= abs(approach).max() < 10  # 0.5 rad/s is 6.5 ticks a step.
    assert servos() == (was_on, pytest.approx(start, abs=20))


def test_a_follower_that_reports_no_targets_is_recorded_against_its_leader(make_twin, monkeypatch):
    targets = sl.record_trace(make_twin("piper", name="targets"), 3, "left").tracks["left"]
    monkeypatch.setattr(Piper, "open_recorder", Device.open_recorder)
    track = sl.record_trace(make_twin("piper", name="leader"), 3, "left").tracks["left"]
    assert track.grippers == {"gripper"}
    np.testing.assert_allclose(track.commanded[-200:, :6], targets.commanded[-200:], atol=0.02)


def test_a_rig_with_no_arm_is_refused(make_twin):
    with pytest.raises(sl.InputError, match="follower with joints"):
        sl.record_trace(make_twin("rover"))


def test_a_file_written_to_the_first_format_needs_no_version(tmp_path):
    track = {"times": [0, 0.01], "told": [[0.1] * 6] * 2, "measured": [[0.2] * 6] * 2}
    stored = {"twin": "piper", "source": "a log", "tracks": {"left": track}}
    (path := tmp_path / "trace.json").write_text(json.dumps(stored))
    left = sl.load_trace(path).tracks["left"]
    assert (left.side, left.joints[5], left.commanded[1, 5]) == ("left", "j6", 0.1)
    path.write_text(json.dumps({**stored, "format": 3}))
    with pytest.raises(sl.InputError, match="format 3 is unknown"):
        sl.load_trace(path)
