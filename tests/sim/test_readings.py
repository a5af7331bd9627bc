"""What a seed gives does not depend on what was read, or when."""

import random
from contextlib import closing

import numpy as np
import pytest

from spine_lab.adapters import Move
from spine_lab.drivers import dobot, piper
from spine_lab.drivers.dynamixel import DynamixelBus
from spine_lab.sim.leader import Leader
from spine_lab.sim.noise import Noise
from spine_lab.sim.truth import start_teleoperation

CHECKPOINTS_S = (1.0, 2.5, 4.0, 6.5)


def pass_time(stage, until, rng, read):
    """Sleep up to a time: at once, or with `rng` in short steps with a reading after each."""
    while rng and stage.host.now() < until - 0.2:
        stage.host.sleep(rng.uniform(0.001, 0.09))
        read()
    stage.host.sleep(until - stage.host.now())


def run_piper(twin, rng):
    with twin.stage() as stage:
        assert start_teleoperation(stage, {}) is None
        host, world, began = stage.host, stage.world, stage.host.now()
        listener, history = piper.PiperBus(host, "can_left"), []
        stage.operator.begin(Move("left", 0.4, kind="sweep"))

        def read():
            with closing(host.open_can("can_left")) as everything:
                everything.receive(0.006)
            piper.PiperBus(host, "can_left").listen(0)
            world.leaders["left"].sense()
            world.devices["front_camera"].photograph(host.now())

        for at in CHECKPOINTS_S:
            pass_time(stage, began + at + 1e-4, rng, read)
            preview = host.workspace.locate(world.rig.parts["front_camera"].preview).read_bytes()
            history.append((listener.listen(0), world.bodies.positions, preview))
        return history


def test_listening_to_a_noisy_and_lossy_piper_changes_nothing(make_twin):
    twins = [make_twin("piper", name=name) for name in ("left alone", "read")]
    for twin in twins:
        twin.update("left_leader", jitter=0.02)
        twin.update("left_follower_wire", drop_share=0.3)
    left_alone = run_piper(twins[0], None)
    assert len({traffic.follower for traffic, _, _ in left_alone}) == len(CHECKPOINTS_S)
    assert run_piper(twins[1], random.Random(1)) == left_alone


def run_xtrainer_leader(twin, rng):
    with twin.stage() as stage:
        port = stage.world.state.parts["left_leader_adapter"].node
        bus, history = DynamixelBus(stage.host, port, 2_000_000), []
        ids = [servo.id for servo in stage.world.rig.parts["left_leader"].servos.values()]
        stage.operator.begin(Move("left", 0.4, kind="sweep"))
        for at in np.arange(0.3, 7, 0.3):
            pass_time(stage, at + 1e-4, rng, lambda: bus.query(ids[0], 132, 4))
            history.append(bus.positions(ids))
        return history


def test_polling_noisy_servos_over_a_bad_cable_changes_no_later_answer(make_twin):
    twins = [make_twin(name=name) for name in ("left alone", "read")]
    for twin in twins:
        twin.update("left_leader", jitter=0.02, drop_share=0.3)
    left_alone = run_xtrainer_leader(twins[0], None)
    assert 0 < left_alone.count({}) < len(left_alone) / 2
    assert run_xtrainer_leader(twins[1], random.Random(1)) == left_alone


def test_the_newest_feedback_is_the_last_of_every_packet(make_twin):
    with make_twin().stage() as stage:
        host, address = stage.host, "192.168.5.1"
        every, newest = (
            host.connect(address, dobot.FEEDBACK_PORT, 1),
            dobot.FeedbackPort(host, address),
        )
        dobot.CommandPort(host, address, dobot.DASHBOARD_PORT).ask("EnableRobot()")
        goal = [angle + 0.3 for angle in stage.world.bodies.arms["left"].joints]
        dobot.CommandPort(host, address, dobot.MOTION_PORT).servo_to(goal, 0.5)
        for _ in range(10):
            host.sleep(0.0801)
            packets = bytearray(every.read(0))
            assert len(packets) == 10 * dobot.PACKET_SIZE
            feedback = newest.latest(1)
            assert feedback == dobot.take_feedback(packets)
        assert feedback.joints == pytest.approx(goal, abs=0.02)


def test_the_newest_can_frames_are_the_last_of_all(make_twin):
    with make_twin("piper").stage() as stage:
        assert start_teleoperation(stage, {}) is None
        every, newest = (
            stage.host.open_can("can_left", latest_only=only) for only in (False, True)
        )
        stage.operator.begin(Move("left", 0.4, kind="together"))
        for _ in range(10):
            stage.host.sleep(0.05)
            frames = every.receive(0)
            assert [identifier for identifier, _ in frames].count(piper.STATUS) in (9, 10, 11)
            assert dict(newest.receive(0)).items() <= dict(frames).items()


@pytest.mark.parametrize("rig", ["xtrainer", "piper", "so101_pair"])
def test_skipping_the_ticks_at_rest_changes_nothing(make_twin, monkeypatch, rig):
    def run(name):
        with make_twin(rig, name=name).stage() as stage:
            assert start_teleoperation(stage, {}) is None
            side, history = next(iter(stage.world.leaders)), []
            stage.world.update(
                f"{side}_follower" if rig != "so101_pair" else "follower", delay_s=0.4
            )
            stage.world.later(stage.world.now + 1, lambda: stage.operator.begin(Move(side, 0.3)))
            for _ in range(8):
                stage.host.sleep(1.01)
                history.append((stage.world.ticks, stage.world.bodies.positions))
            return history

    skipping = run("skipping")
    monkeypatch.setattr("spine_lab.sim.world.World._skip_idle_ticks", lambda self, until: False)
    assert skipping[0][1] != skipping[-1][1]
    assert run("ticking") == skipping


def test_opening_a_twin_does_not_change_the_faults_that_follow(make_twin):
    twins = [make_twin(name=name) for name in ("left alone", "opened")]
    with twins[1].stage():
        pass
    for twin in twins:
        twin.inject("wrong_baud", "left_leader")
        twin.inject("brownout", "left_leader")
    assert twins[0].state.parts == twins[1].state.parts


def test_a_hand_keeps_to_its_schedule_whether_or_not_it_is_watched():
    now = 0.0
    watched, unwatched = (Leader([0, 0], lambda: now, Noise(0, "hand")) for _ in range(2))
    for leader in (watched, unwatched):
        leader.glide_through([[1, 0], [-1, 0], [2, 0]], 1.0)
    for step in range(33):
        now = step / 10
        watched.pose()
    now = 3.3  # Two moves and two pauses, and half of the third.
    assert unwatched.pose() == watched.pose() == pytest.approx([0.5, 0])


@pytest.mark.parametrize("step_s", [0.005, 0.008, 0.04, 0.1])
def test_noise_is_uniform_and_has_no_memory(step_s):
    times, noise, other = np.arange(5000) * step_s, Noise(0, "wire"), Noise(1, "wire")
    drawn = np.array([noise.uniform(time) for time in times])
    assert np.histogram(drawn, 5, (0, 1))[0] == pytest.approx(1000, abs=120)
    unrelated = [np.roll(drawn, lag) for lag in range(1, 20)]
    unrelated += [[noise.uniform(time, 1) for time in times], list(map(other.uniform, times))]
    assert np.abs(np.corrcoef(drawn, unrelated)[0, 1:]).max() < 0.06
