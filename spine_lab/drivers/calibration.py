"""LeRobot's calibration file: for each motor of an arm, what its servo must hold."""

from pathlib import Path

from pydantic import BaseModel, Field, RootModel

from spine_lab.engine import files


class MotorCalibration(BaseModel, frozen=True):
    """In ticks. The range is as the servo reports it, with its homing offset applied."""

    id: int = Field(ge=0, le=252)
    drive_mode: int = 0
    homing_offset: int = 0
    range_min: int
    range_max: int

    @property
    def span(self) -> int:
        """How many ticks the joint was swept through."""
        return self.range_max - self.range_min


Calibration = dict[str, MotorCalibration]
"""By the motor's name."""


class _File(RootModel[Calibration]):
    pass


def load_calibration(path: Path) -> Calibration:
    """Read a calibration file, or raise an InputError that says what is wrong with it."""
    files.demand_file(path)
    return files.load_json(path, _File).root


def save_calibration(path: Path, calibration: Calibration) -> None:
    """Write a calibration file."""
    files.write_text(path, _File(calibration).model_dump_json(indent=4) + "\n")
