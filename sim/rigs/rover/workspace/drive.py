"""Rolls the robot 10 cm to and fro."""

import itertools

from settings import SETTINGS
from spine_lab.adapters import this_host
from spine_lab.drivers.canopen import Drive

SPEED, PERIOD_S, PERIODS = 0.05, 0.1, 20


def main() -> None:
    """Roll until stopped. The drive halts by itself once the commands end."""
    host, own = this_host(), SETTINGS["drive"]
    drive = Drive(host, own["link"], int(own["node"]))
    print("Rolling")
    for speed in itertools.cycle([SPEED] * PERIODS + [-SPEED] * PERIODS):
        drive.roll(round(speed * float(own["ticks_per_metre"])))
        host.sleep(PERIOD_S)


if __name__ == "__main__":
    main()
