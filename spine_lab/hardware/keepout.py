"""Draws a mission's keep-outs as a mask for a drive's own planner. Lengths are in metres."""

from typing import TYPE_CHECKING

import numpy as np

from spine_lab.adapters.grid import Grid, Pose

if TYPE_CHECKING:
    from shapely.geometry.base import BaseGeometry

RESOLUTION, REACH, CLEARANCE = 0.5, 100.0, 1.4
"""A cell's width, how far round the robot the mask goes, and how much a keep-out is widened."""


def mask_of(shape: "BaseGeometry | None", origin: Pose, robot: Pose) -> Grid:
    """Return a shape of the team's frame as a grid along the axes of the frame at `origin`.

    `robot` is in that frame too. With no shape, the mask is one free cell.
    """
    import shapely

    corner = Pose(robot.x - REACH, robot.y - REACH)
    if not shape:
        return Grid(corner, RESOLUTION, np.zeros((1, 1), np.int8))
    centres = np.arange(RESOLUTION / 2, 2 * REACH, RESOLUTION)
    own = corner.x + centres[None, :] + 1j * (corner.y + centres[:, None])
    cells = complex(*origin.point) + own * np.exp(1j * origin.yaw)
    is_barred = shapely.contains_xy(shape.buffer(CLEARANCE), cells.real, cells.imag)
    return Grid(corner, RESOLUTION, is_barred.astype(np.int8) * np.int8(100))
