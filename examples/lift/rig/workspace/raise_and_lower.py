"""Raises and lowers the lift until it is stopped."""

import itertools
import struct

from spine_lab.adapters import this_host
from spine_lab.adapters.host import CAN_EXTENDED

bus = this_host().open_can("can_lift")
print("Moving")
for metres_per_s in itertools.cycle([0.05, -0.05]):
    bus.send((0x18FF1120 | CAN_EXTENDED, struct.pack("<f", metres_per_s)))
    this_host().sleep(3)
