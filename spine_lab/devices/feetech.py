"""A chain of Feetech STS servos."""

from spine_lab.devices.drafting import Maker
from spine_lab.devices.servos.device import ServoChain
from spine_lab.drivers.feetech import FeetechBus
from spine_lab.drivers.servo_bus import ServoBus


class Feetech(ServoChain):
    """Such as either arm of an SO-101, or an X-Trainer's gripper."""

    BUS = FeetechBus
    PACKAGES = {"scservo_sdk": "feetech-servo-sdk"}
    TWIN_RIG = "so101_pair"
    MAKER = Maker("Feetech", r"feetech|scservo|sts ?32\d\d|so[ -]?(?:arm ?)?10[01]", ("serial",))

    def send_to(self, bus: ServoBus, servo: int, ticks: int) -> None:
        """A goal also switches its motor on."""
        assert isinstance(bus, FeetechBus)
        bus.move(servo, ticks)
