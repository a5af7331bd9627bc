"""A chain of Dynamixel X-series servos."""

from spine_lab.devices.drafting import Maker
from spine_lab.devices.servos.device import ServoChain
from spine_lab.drivers.dynamixel import DynamixelBus
from spine_lab.drivers.servo_bus import ServoBus


class Dynamixel(ServoChain):
    """Such as an X-Trainer's leader, or either arm of a Koch."""

    BUS = DynamixelBus
    PACKAGES = {"dynamixel_sdk": "dynamixel-sdk"}
    TWIN_RIG = "koch"
    COUNTS_TURNS = True
    MAKER = Maker("Dynamixel", r"dynamixel|koch|x[lmc][34][34]0", ("serial",))
    TELLTALE_KEY = "joint_ids"

    def take_hold(self, bus: ServoBus, servo: int) -> int:
        """Enable torque first, which may wrap the position, but only in a position mode."""
        if bus.values([servo], bus.REGISTERS.mode)[servo] in bus.POSITION_MODES:
            bus.set_torque(servo, True)
        return super().take_hold(bus, servo)
