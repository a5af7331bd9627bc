"""The real bosdyn-client, against a stand-in on loopback."""

import time
from contextlib import closing

import pytest

from spine_lab.adapters.grid import Pose
from spine_lab.adapters.robot import BrokenDown
from spine_lab.engine.errors import DeviceError
from spine_lab.hardware import spot as module
from spine_lab.hardware.spot import Spot


@pytest.fixture
def walking(spot, eventually, monkeypatch):
    monkeypatch.setattr(module, "RENEW_S", 0.1)
    with closing(Spot(*spot.arguments)) as drive:
        drive.go(Pose(500, 0, 0))
        eventually(lambda: drive.tend() or drive.pose.x > 0.5)
        yield drive


def test_it_holds_the_lease_but_powers_nothing_until_it_has_a_goal(spot):
    with closing(Spot(*spot.arguments)) as drive:
        drive.go(None)
        assert (drive.pose, bool(spot.holder), spot.is_powered) == ((0, 0, 0), True, False)
    assert spot.holder is None


def test_it_takes_no_lease_from_somebody_else(spot):
    spot.holder = "tablet"
    with pytest.raises(DeviceError, match="AlreadyClaimed"):
        Spot(*spot.arguments)


@pytest.mark.parametrize(("password", "text"), [("wrong", "InvalidLogin"), ("", "set BOSDYN")])
def test_a_bad_login_is_explained(spot, monkeypatch, password, text):
    monkeypatch.setenv("BOSDYN_CLIENT_PASSWORD", password)
    with pytest.raises(DeviceError, match=text):
        Spot(*spot.arguments)


@pytest.mark.parametrize(
    ("field", "value", "text"),
    [
        ("is_stopped", True, "e-stop"),
        ("holder", "tablet", "Lease"),
        ("is_powered", False, "motors"),
    ],
)
def test_what_the_operator_does_ends_the_walk(spot, walking, eventually, field, value, text):
    setattr(spot, field, value)
    with pytest.raises(BrokenDown, match=text):
        eventually(lambda: walking.tend() or not walking.is_under_way())


def test_it_stops_by_itself_when_its_server_is_gone(spot, walking):
    assert spot.until - time.time() <= module.COMMAND_LIFETIME_S
