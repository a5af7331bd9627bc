"""Our drive and its driver, against the tables of the canopen package."""

from itertools import pairwise

from canopen.profiles.p402 import State402

from spine_lab.drivers import canopen
from spine_lab.drivers.canopen import Drive, Feedback


def state_of(statusword):
    return next(
        (s for s, (mask, bits) in State402.SW_MASK.items() if statusword & mask == bits), ""
    )


def test_every_statusword_is_read_as_cia_402_has_it():
    for statusword in filter(state_of, range(0x100)):
        read, state = Feedback(statusword, 0), state_of(statusword)
        assert (read.is_quick_stopped, read.has_a_fault) == ("QUICK" in state, "FAULT" in state)
    way = ["SWITCH ON DISABLED", "READY TO SWITCH ON", "SWITCHED ON", "OPERATION ENABLED"]
    controlwords = [State402.TRANSITIONTABLE[step] for step in pairwise(way)]
    assert controlwords == [canopen.SHUT_DOWN, canopen.SWITCH_ON, canopen.ENABLE]


def test_the_twin_rolls_while_it_is_told_to_and_stops_for_the_button(make_twin):
    with make_twin("rover").stage() as stage:
        drive = Drive(stage.host, "can_drive", 1)
        assert state_of(drive.latest(1).statusword) == "SWITCH ON DISABLED"
        drive.roll(10_000)
        stage.host.sleep(5)
        statusword, ticks = drive.latest(1)
        assert (state_of(statusword), 2500 < ticks <= 3000) == ("OPERATION ENABLED", True)
        stage.world.update("estop", latched=True)
        drive.roll(10_000)
        stage.host.sleep(1)
        assert (state_of((last := drive.latest(1)).statusword), last.ticks) == (
            "QUICK STOP ACTIVE",
            ticks,
        )
