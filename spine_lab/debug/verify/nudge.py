"""Times a follower arm that cannot be watched while the pipeline holds its port."""

import math
from collections.abc import Iterator
from contextlib import closing, suppress

from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.checks.servos import open_chain, read_channels
from spine_lab.debug.findings import Finding, finding
from spine_lab.drivers.feetech import FeetechBus
from spine_lab.profile.interfaces import GRIPPER, ServoChain

NUDGE_RAD = 0.1


def nudge_followers(probe: Probe) -> Iterator[Finding]:
    """Turn each such arm's last joint a little, see whether it goes in time, and turn it back."""
    lag_s = probe.profile.diagnostics.tolerances.lag_s
    for part in (
        part for side in probe.profile.components.sides.values() for part in side.follower
    ):
        chain = probe.profile.devices[part]
        if not isinstance(chain, ServoChain) or chain.servos.keys() == {GRIPPER}:
            continue
        joint, servo = [item for item in chain.servos.items() if item[0] != GRIPPER][-1]
        # A lost packet proves nothing about time, and the soak has judged the losses.
        with suppress(OSError, KeyError), closing(open_chain(probe, part)) as bus:
            if not isinstance(bus, FeetechBus):
                continue
            start = read_channels(bus, chain)[joint]
            ticks = servo.zero + start * servo.ticks_per_unit
            try:
                step = math.copysign(NUDGE_RAD, start) * servo.ticks_per_unit
                bus.move(servo.id, round(ticks - step))
                probe.host.sleep(lag_s)
                moved = abs(read_channels(bus, chain)[joint] - start)
            finally:
                bus.move(servo.id, round(ticks))
            prompt = finding("prompt", part, "prompt")
            judge = prompt.passed if moved > NUDGE_RAD / 3 else prompt.failed
            yield judge(f"told to turn {NUDGE_RAD} rad, {joint} turned {moved:.2f} in {lag_s:g} s")
