"""Tests that need the package's entry points. test_package.py runs them in another process."""

import errno
from contextlib import ExitStack

import can
import pytest
from spine_lab_damiao.drivers.damiao import DamiaoBus

import spine_lab as sl
from spine_lab.adapters import Command
from spine_lab.adapters.host import CAN_FD
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.checks.survey import survey
from spine_lab.debug.events import Edited, Performed
from spine_lab.devices.findings import failures
from spine_lab.hardware.streams import PythonCanBus
from spine_lab.profile import load_bindings, load_profile

NAMED = {
    "dead_motor": ("dead_motor", "no answer comes from j4"),
    "duplicate_id": ("wrong_motor_ids", "2 motors answer to id 3"),
    "wrong_master_id": ("wrong_motor_ids", "j4 answers at master id 0x00, not 0x14"),
    "wrong_control_mode": ("wrong_control_mode", "j4 is in position-velocity mode"),
    "over_voltage": ("wrong_voltage", "j1 reports over-voltage (0x8)"),
    "under_voltage": ("wrong_voltage", "j1 reports under-voltage (0x9)"),
    "overheated": ("motor_error", "j4 reports over-temperature of its coil (0xC)"),
    "lost_communication": ("motor_error", "j4 reports lost communication (0xD)"),
    "motor_overload": ("motor_error", "j4 reports overload (0xE)"),
}
ENABLE, CLEAR_ERROR, SET_ZERO = ("ff" * 7 + last for last in ("fc", "fb", "fe"))
TO_HALF_A_RADIAN = "851e7ff3333337ff"


def context_of(twin, stage):
    profile = load_profile(twin.folder / "profile")
    return CheckContext(stage.host, profile, load_bindings(twin.folder), {})


def ask(bus, identifier, digits):
    bus.send((identifier | CAN_FD, bytes.fromhex(digits)))
    return [(identifier ^ CAN_FD, data.hex()) for identifier, data in bus.receive(0)]


def test_it_keeps_the_contract(rig):
    sl.device_contract("damiao", rig)


def test_a_healthy_twin_closes_untouched(make_twin, rig):
    case = sl.Case(twin := make_twin(rig))
    assert case.auto().closed and twin.healthy
    assert case.history.all(Performed) + case.history.all(Edited) == []


@pytest.mark.parametrize("kind", NAMED)
def test_a_check_names_each_fault(make_twin, rig, kind):
    status, (cause, evidence) = sl.check(make_twin(rig, f"{kind} follower")), NAMED[kind]
    (blocker,) = status.blockers
    assert evidence in blocker.evidence
    assert f"{cause}:follower" in [suspect.id for suspect in status.suspects[:2]]


def test_a_break_in_the_chain_is_put_down_to_its_wire(make_twin, rig):
    status = sl.check(make_twin(rig, "unplugged leader_wire_6"))
    assert [b.evidence for b in status.blockers] == ["no answer comes from j6, j7, gripper"]
    assert status.suspects[0].id == "unplugged:leader_wire_6"


def test_the_checks_only_ask_for_feedback_and_read(make_twin, rig):
    with (twin := make_twin(rig)).stage() as stage:
        tap = stage.host.open_can("can_follower", [0x7FF, *range(1, 9)])
        assert failures(survey(context_of(twin, stage))) == []
        assert {(n, data[2]) for n, data in tap.receive(0)} == {
            (0x7FF | CAN_FD, 0xCC),
            (0x7FF | CAN_FD, 0x33),
        }


def test_beside_another_program_it_sends_nothing_and_still_reads(make_twin, rig):
    with (twin := make_twin(rig)).stage() as stage, ExitStack() as stack:
        stage.host.start(Command(("python", "teleoperate.py")))
        stage.host.sleep(3)
        tap, context = stage.host.open_can("can_follower", [0x7FF]), context_of(twin, stage)
        assert ["another program" in f.evidence for f in failures(survey(context))] == [True] * 2
        read = context.profile.devices["follower"].open(context, "follower", stack)
        stage.host.sleep(0.5)
        arm = stage.world.bodies.arms["main"]
        assert list(read().values()) == pytest.approx([*arm.joints, arm.opening], abs=0.002)
        assert tap.receive(0) == []


def test_a_motor_moves_only_once_it_is_enabled_and_free_of_errors(make_twin, rig):
    with make_twin(rig, "motor_overload follower").stage() as stage:
        bus, arm = stage.host.open_can("can_follower"), stage.world.bodies.arms["main"]
        for frame, head in [(ENABLE, "e4"), (CLEAR_ERROR, "04"), (TO_HALF_A_RADIAN, "04")]:
            assert [(n, data[:2]) for n, data in ask(bus, 4, frame)] == [(0x14, head)]
            assert arm.is_limp
        ask(bus, 4, ENABLE)
        ask(bus, 4, TO_HALF_A_RADIAN)
        stage.host.sleep(3)
        assert arm.joints[3] == pytest.approx(0.5, abs=0.01)
        assert ask(bus, 4, SET_ZERO)[0][1][:6] == "148000"


@pytest.mark.parametrize(("is_saved", "master_id"), [(False, 0x12), (True, 0x22)])
def test_a_register_outlasts_the_power_only_if_it_is_saved(make_twin, rig, is_saved, master_id):
    with (twin := make_twin(rig)).stage() as stage:
        bus = stage.host.open_can("can_leader")
        assert ask(bus, 0x7FF, "0200550722000000") == [(0x12, "0200550722000000")]
        if is_saved:
            assert ask(bus, 0x7FF, "0200aa01") == [(0x22, "0200aa01")]
    twin.do("power_cycle", "leader")
    with twin.stage() as stage:
        (answer,) = DamiaoBus(stage.host, "can_leader", [2], fd=True).ping(2)
    assert answer.master_id == master_id


def test_the_doctor_refuses_ids_that_clash(make_twin, rig, rewrite):
    twin = make_twin(rig)
    rewrite(twin, "interfaces.yaml", "id: 2, master_id: 18", "id: 1, master_id: 3", under="profile")
    problems = " ".join(map(str, sl.doctor(twin.folder / "profile")))
    assert "an id of its own" in problems and "must not be a motor's id" in problems


def test_a_link_without_fd_fails_as_socketcan_does(make_twin, rig):
    class RefusingBus:
        def send(self, message, timeout):
            raise can.CanOperationError("Failed to transmit: Invalid argument", errno.EINVAL)

    twin = make_twin(rig, "link_without_fd set_up")
    assert "with CAN FD at 5000000" in sl.Case(twin).start().blockers[0].evidence
    with twin.stage() as stage:
        simulated = stage.host.open_can("can_leader")
        for bus in (simulated, PythonCanBus(RefusingBus())):
            with pytest.raises(OSError) as refusal:
                ask(bus, 1, ENABLE)
            assert refusal.value.errno == errno.EINVAL
        simulated.send((1, bytes.fromhex(ENABLE)))
        assert simulated.receive(0.1) == []


@pytest.mark.install
def test_every_fault_of_the_rig_does_harm_and_is_repaired(make_twin, rig):
    for number, fault in enumerate(sl.catalogue(rig)):
        twin = make_twin(rig, f"{fault.kind} {fault.target}", name=str(number))
        assert not twin.healthy, fault
        status = sl.Case(twin).auto()
        assert status.closed and twin.healthy, fault
        ((cause, _),) = status.fixes
        assert cause.subject == {"set_up": "can_up.py"}.get(fault.target, fault.target)
        assert fault.kind not in NAMED or cause.kind == NAMED[fault.kind][0]


def test_the_scripted_policy_places_a_block(rig):
    policy = sl.ScriptedPolicy(rig)
    with sl.PickAndPlaceEnv(rig) as env:
        observation, _ = env.reset(seed=1)
        success = is_late = False
        while not (success or is_late):
            observation, _, success, is_late, _ = env.step(policy(observation))
    assert success
