"""RealBody's verdicts, on a drive and sensors that are scripted."""

import itertools
import math
from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from spine_lab.adapters.graph import OBSTACLE
from spine_lab.adapters.grid import Grid, Pose
from spine_lab.adapters.robot import NO_PATH, NOT_FACING, NOT_SEEN, BrokenDown, Track
from spine_lab.hardware.body import RealBody
from spine_lab.hardware.keepout import mask_of
from spine_lab.hardware.ros2.transforms import Transforms
from spine_lab.hardware.sight import road_blocker


def window(side, wall_x=math.inf, fill=0):
    """Return a costmap round the origin, with a wall half a metre thick across it."""
    x = np.arange(-side / 2, side / 2, 0.1) + 0.05
    costs = np.tile(np.where((x > wall_x) & (x < wall_x + 0.5), 100, fill), (len(x), 1))
    return Grid(Pose(-side / 2, -side / 2), 0.1, costs.astype(np.int8))


class Scripted:
    """A Navigator that ends each drive at `ends_at`, and each turn as `turns` says."""

    tolerance, frame, pose = 2.0, "odom", Pose()

    def __init__(self, ends_at=0.0, succeeds=False, turns="aborts"):
        self._ends_at, self._succeeds, self._turns = ends_at, succeeds, turns

    def go(self, goal):
        if goal:
            self.pose, self._result = Pose(self._ends_at), self._succeeds

    def turn(self, goal):
        self.pose = goal if self._turns == "turns" else self.pose
        self._result = self._turns != "aborts"

    def tend(self):
        pass

    def is_under_way(self):
        return False

    def has_succeeded(self):
        return self._result


def body_of(drive, grid=None, frame="odom", tracks=(), origin=(), transforms=None):
    sensors = SimpleNamespace(
        costmap=lambda: grid and (grid, frame), tracks=lambda: tracks, require_camera=lambda: None
    )
    clock = itertools.count(0, 0.1).__next__
    return RealBody(drive, sensors, Pose(*origin), "map", 1, clock, sensors, transforms)


def verdict(body):
    try:
        while (status := body.progress()) == "moving":
            pass
    except BrokenDown as failure:
        return f"broken {failure.part}"
    return status


@pytest.mark.parametrize(
    ("drive", "grid", "expected"),
    [
        (Scripted(15.1, succeeds=True), None, "arrived"),
        (Scripted(19), None, "arrived"),
        (Scripted(0), window(20, wall_x=4), OBSTACLE),
        (Scripted(0), window(3, wall_x=1), OBSTACLE),
        (Scripted(0), window(20), "broken drive"),
        (Scripted(0), None, "broken drive"),
        (Scripted(8), window(20), "broken drive"),
        (Scripted(0, turns="says so"), window(20), "broken drive"),
        (Scripted(0, turns="turns"), window(20), NO_PATH),
        (Scripted(8, turns="says so"), None, NO_PATH),
        (Scripted(0), window(20, wall_x=-1), NO_PATH),
    ],
)
def test_only_an_obstacle_in_sight_makes_an_abort_an_obstacle(drive, grid, expected):
    body = body_of(drive, grid)
    body.navigate((20, 0), 7)
    assert verdict(body) == expected


@pytest.mark.parametrize(
    ("turns", "grid", "expected"),
    [
        ("turns", None, "arrived"),
        ("says so", None, NOT_FACING),
        ("aborts", window(20, wall_x=0.5), NOT_FACING),
        ("aborts", window(20), "broken drive"),
    ],
)
def test_a_turn_is_judged_by_the_heading(turns, grid, expected):
    body = body_of(drive := Scripted(turns=turns), grid, origin=(0, 0, 1))
    body.face((0, -5))
    assert verdict(body) == expected
    assert (math.sin(drive.pose.yaw + 1) == pytest.approx(-1)) == (expected == "arrived")


@pytest.mark.parametrize("seed", range(40))
def test_a_road_is_never_called_open_with_a_wall_on_it_nor_blocked_without(seed):
    rng = np.random.default_rng(seed)
    side, length = rng.choice([3, 10, 20, 40]), rng.uniform(6, 28)
    wall_x = rng.uniform(1.2, length - 2)
    walled = road_blocker(window(side, wall_x), (0, 0), (length, 0), 7)
    assert walled == OBSTACLE if 8 < side / 2 > wall_x + 2 else walled in (OBSTACLE, NOT_SEEN)
    free = road_blocker(window(side), (0, 0), (length, 0), 7)
    assert free is None if side / 2 > length else free in (None, NOT_SEEN)


@pytest.mark.parametrize(
    ("grid", "frame"),
    [
        (None, "odom"),
        (window(20), "elsewhere"),
        (window(20, fill=-1), "odom"),
        (window(20, fill=100), "odom"),
        (window(20)._replace(corner=Pose(500, 0)), "odom"),
    ],
)
def test_without_a_usable_costmap_a_road_is_not_seen(grid, frame):
    assert body_of(Scripted(), grid, frame).map([(8, 0)], 7) == [NOT_SEEN]


def tree(*links, transforms=None):
    transforms = transforms or Transforms()
    for parent, child, x, turn in links:
        header = {"frame_id": parent, "stamp": {"sec": 0, "nanosec": 0}}
        pose = {
            "translation": {"x": x, "y": 0, "z": 0},
            "rotation": dict(zip("xyzw", turn, strict=True)),
        }
        transforms.add({"header": header, "child_frame_id": child, "transform": pose}, True)
    return transforms


LEVEL, OPTICAL = (0, 0, 0, 1), (-0.5, 0.5, -0.5, 0.5)


@pytest.mark.parametrize(("origin", "x"), [((), 10), ((100, 0, 0), 100)])
def test_tf_places_the_robot_unless_it_was_given_a_start(origin, x):
    transforms = tree(("map", "odom", 10, LEVEL), ("odom", "base", 3, LEVEL))
    tracks = [(Track(1, "car", (1, 2), 1), "base"), (Track(2, "car", (14, 2), 1), "map")]
    body = body_of(Scripted(), tracks=tracks, origin=origin, transforms=transforms)
    assert (body.tend(), body.position()) == (True, (x, 0))
    assert [track.position for track in body.tracks()] == [(x + 4, 2)] * 2


def test_another_robots_odometry_frame_on_a_shared_tf_does_not_move_it():
    transforms = tree(("map", "map_a", 0, LEVEL), ("map", "map_b", 50, LEVEL))
    body = body_of(Scripted(), transforms=transforms)
    for parent in ("map_a", "map_b"):
        tree((parent, "odom", 0, LEVEL), transforms=transforms)
    assert (body.tend(), body.position()) == (True, (0, 0))


@pytest.mark.parametrize("frame", ["elsewhere", "optical"])
def test_tracks_that_cannot_be_placed_are_not_taken_for_an_empty_place(frame):
    transforms = tree(("odom", "optical", 0, OPTICAL))
    body = body_of(Scripted(), tracks=[(Track(1, "car", (1, 2), 1), frame)], transforms=transforms)
    assert body.tracks() == []
    with pytest.raises(BrokenDown, match=f"tracks are in the frame {frame}, which"):
        body.map([(1, 1)], 1)


def test_a_track_that_comes_before_its_transform_is_no_breakdown():
    tracks, transforms = [(Track(1, "car", (1, 2), 1), "base")], tree(("map", "odom", 0, LEVEL))
    body = body_of(Scripted(), tracks=tracks, transforms=transforms)
    assert body.tracks() == []
    tree(("odom", "base", 3, LEVEL), transforms=transforms)
    assert [track.position for track in body.tracks()] == [(4, 2)]
    assert body.map([], 1) == []


def test_a_keep_outs_mask_lies_where_it_does():
    origin, area = Pose(40, -7, 2.0), shapely.box(10, 10, 30, 20)
    mask = mask_of(area, origin, Pose(3, 4))
    for row, column in np.random.default_rng(0).integers(0, 400, (3000, 2)):
        centre = mask.corner.to_parent(Pose(column / 2 + 0.25, row / 2 + 0.25))
        distance = area.distance(shapely.Point(origin.to_parent(centre).point))
        assert 1.3 < distance < 1.5 or mask.costs[row, column] == (100 if distance < 1.4 else 0)
    assert mask.costs.any()
