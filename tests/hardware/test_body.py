from types import SimpleNamespace

import numpy as np
import pytest

from spine_lab.adapters.grid import Grid, Pose
from spine_lab.adapters.robot import BrokenDown, Track
from spine_lab.hardware.body import RealBody


@pytest.mark.parametrize(
    ("grid_frame", "track_frame", "what"),
    [("base_link", "map", "costmap is"), ("odom", "base_link", "tracks are")],
)
def test_data_in_an_unknown_frame_is_not_taken_for_an_empty_place(grid_frame, track_frame, what):
    grid = Grid(costs=np.zeros((4, 4), np.int8), resolution=1.0, corner=Pose())
    tracks = [(Track(n, "car", (n, 0), 1), frame) for n, frame in enumerate([track_frame, "odom"])]
    sensors = SimpleNamespace(
        costmap=lambda: (grid, grid_frame), tracks=lambda: tracks, require_camera=lambda: None
    )
    body = RealBody(
        SimpleNamespace(frame="odom", pose=Pose()), sensors, Pose(), "map", 1, float, sensors
    )
    body.tracks()
    with pytest.raises(BrokenDown, match=f"{what} in the frame base_link, not odom or map"):
        body.map([(1, 1)], 1)
