import pytest
from hypothesis import given
from hypothesis import strategies as st

from spine_lab.sim.devices.dobot_controller import Controller
from spine_lab.sim.devices.dobot_ports import SESSIONS
from spine_lab.sim.physics.bodies import Bodies
from spine_lab.sim.rig import load_rig

REQUESTS = [b"RobotMode()", b"EnableRobot()", b"SpeedFactor(20)", b"GetErrorID()", b"Sync()"]
SCRAPS = [*REQUESTS, b"ServoJ(", b"DO(", b"1,", b"nan,", b"1e999", b"{", b")", b"(", b"\xff"]


@pytest.fixture(scope="module")
def connect():
    arm = Bodies(load_rig("xtrainer").scene, "mujoco").arms["left"]
    return lambda port: SESSIONS[port](Controller(arm, {}, 0.008))


@pytest.mark.parametrize("port", [29999, 30003])
@given(scraps=st.lists(st.sampled_from(SCRAPS)), size=st.integers(1, 30))
def test_the_replies_are_the_same_however_the_requests_are_cut(connect, port, scraps, size):
    whole, pieces, stream = connect(port), connect(port), b"".join(scraps)
    whole.receive(stream)
    for start in range(0, len(stream), size):
        pieces.receive(stream[start : start + size])
    assert pieces.outbox == whole.outbox
    assert whole.outbox.count(b";") == stream.count(b")")
