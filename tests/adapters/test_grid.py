import random

import numpy as np
import pytest

from spine_lab.adapters.grid import Grid, Pose
from spine_lab.sim.field.costmap import Costmap


def test_a_frame_turns_and_shifts_and_has_an_inverse():
    frame = Pose(10, 5, np.pi / 2)
    assert frame.to_parent(Pose(2, 1, 0.5)) == pytest.approx((9, 7, 0.5 + np.pi / 2))
    assert frame.to_local(Pose(9, 7, 0.5 + np.pi / 2)) == pytest.approx((2, 1, 0.5))


@pytest.mark.parametrize("seed", range(20))
def test_a_wall_bars_the_way_just_when_a_path_search_finds_none(seed):
    rng, costmap = random.Random(seed), Costmap()
    x, gap = rng.randint(5, 15), rng.choice([-20, -2, 0, 3, 20])
    costmap.mark([(x, y) for y in range(-30, 31) if abs(y - gap) > 2], "wall")
    grid, frame = costmap.local_grid((0, 0), 30), Pose(7, -3, rng.uniform(-3, 3))
    turned = Grid(frame.to_parent(grid.corner), grid.resolution, grid.costs)
    is_barred = turned.is_blocked(frame.point, frame.to_parent(Pose(25, 0)).point, 7)
    assert is_barred == (costmap.plan((0, 0), (25, 0), (0, 0), 7) == "wall")
