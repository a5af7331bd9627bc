"""Placing and tracking, against where the objects stand in a MuJoCo scene."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spine_lab.adapters.graph import MIN_CONFIDENCE
from spine_lab.hardware.perception.detector import Detection, confidence_of, without_repeats
from spine_lab.hardware.perception.frame import OPTICAL_IN_BODY
from spine_lab.hardware.perception.locating import DepthView
from spine_lab.hardware.perception.tracking import Tracker
from spine_lab.sim.depth_camera import DepthCamera

EYE = (0, 0, 0.7)
GROUND = '<geom type="plane" size="60 60 1"/>'
WALL = '<geom type="box" pos="9 0 2" size=".1 20 2"/>'
POLE = '<geom type="cylinder" pos="2.5 0 1" size=".05 1"/>'
LADDER = "".join(
    f'<geom type="box" pos="5 {y} {z}" size=".03 {wide} {high}" rgba="1 0 0 1"/>'
    for y, z, wide, high in [
        (-0.3, 1, 0.03, 1),
        (0.3, 1, 0.03, 1),
        (0, 0.4, 0.3, 0.03),
        (0, 1.7, 0.3, 0.03),
    ]
)


def barrel(x, y):
    return f'<geom type="cylinder" pos="{x} {y} .45" size=".25 .45" rgba="0 0 1 1"/>'


def camera_in(*geoms):
    return DepthCamera(
        f"<mujoco><worldbody>{''.join(geoms)}{GROUND}</worldbody></mujoco>", 200, 120
    )


def box_of(is_object, loose=0.0):
    rows, columns = np.nonzero(is_object)
    box = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1])
    return tuple(box + loose * np.tile(box[2:] - box[:2], 2) * [-1, -1, 1, 1])


@settings(max_examples=30)
@given(
    distance=st.floats(2, 12),
    bearing=st.floats(-3.1, 3.1),
    off_axis=st.floats(-0.45, 0.45),
    loose=st.floats(0, 0.3),
    holes=st.floats(0, 0.7),
    shrink=st.sampled_from([1, 2]),
    in_mm=st.booleans(),
)
def test_an_object_is_placed_on_its_near_side(
    view, distance, bearing, off_axis, loose, holes, shrink, in_mm
):
    way = np.array([math.cos(bearing), math.sin(bearing)])
    at, rng = (30, -20) + distance * way, np.random.default_rng(0)
    frame, geoms = view(camera_in(barrel(*at)), (30, -20, 0.7), bearing + off_axis)
    depth = frame.depth[::shrink, ::shrink]
    depth = np.where(
        rng.random(depth.shape) < holes, np.nan, depth * rng.normal(1, 0.005, depth.shape)
    )
    depth = np.nan_to_num(depth * 1000).clip(0, 65535).astype(np.uint16) if in_mm else depth
    placed = DepthView(replace(frame, depth=depth)).locate(box_of(geoms == 0, loose))
    assert math.dist(placed.position[:2], at - 0.22 * way) < 0.17
    assert 0.2 < placed.position[2] < 0.7


@pytest.mark.parametrize(
    ("scene", "parts"),
    [
        ((LADDER, WALL), 4),
        ((LADDER,), 4),
        ((barrel(5.2, 0), POLE, WALL), 1),
        (('<geom type="box" pos="5 0 1" size=".01 .4 .3"/>', WALL.replace("9 0", "5.11 0")), 1),
    ],
    ids=["mostly wall in the box", "mostly sky", "behind a pole", "a sign on a wall"],
)
def test_what_else_is_in_its_box_does_not_move_it(view, scene, parts):
    frame, geoms = view(camera_in(*scene), EYE, 0)
    placed = DepthView(frame).locate(box_of((geoms >= 0) & (geoms < parts)))
    assert math.dist(placed.position[:2], (5, 0)) < 0.3


@pytest.mark.parametrize("hole", [0, np.nan, np.inf, -np.inf])
def test_an_object_with_no_depth_is_not_put_on_the_wall_behind_it(view, hole):
    frame, geoms = view(camera_in(barrel(4, 0), WALL), EYE, 0)
    glassy = replace(frame, depth=np.where(geoms == 0, hole, frame.depth))
    assert DepthView(glassy).locate(box_of(geoms == 0, 0.1)) is None


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda f: {"pose": f.pose @ OPTICAL_IN_BODY.T}, "optical frame"),
        (lambda f: {"pose": f.pose * np.nan}, "pose is not"),
        (lambda f: {"pose": None}, "no pose"),
        (lambda f: {"depth": f.depth * 1000}, "floats must be metres"),
        (lambda f: {"depth": np.zeros((120, 200), np.uint16)}, "empty"),
        (lambda f: {"depth": f.colour[..., 0]}, "16 bits"),
        (lambda f: {"depth": f.depth[:, :120]}, "same view"),
    ],
)
def test_a_frame_that_would_misplace_objects_places_none_and_says_why(
    view, by_colour, spoil, problem
):
    frame, _ = view(camera_in(barrel(4, 0)), EYE, 0)
    tracker = Tracker(by_colour, "barrel")
    update = tracker.update(replace(frame, **spoil(frame)))
    assert (problem in update.problem, len(update.sightings), tracker.tracks(1)) == (True, 1, [])


def test_two_like_objects_side_by_side_stay_two_and_one_seen_from_all_sides_stays_one(view):
    truth, rng = [(0, 0.35), (0, -0.35)], np.random.default_rng(1)
    camera, boxes = camera_in(*(barrel(*at) for at in truth)), []
    tracker = Tracker(lambda image, labels: [("barrel", box, 0.8) for box in boxes], "barrel")
    for angle in np.linspace(0, math.tau, 24):
        eye = (-5 * math.cos(angle), -5 * math.sin(angle), 0.7)
        frame, geoms = view(camera, eye, angle)
        boxes[:] = [
            tuple(box_of(geoms == geom) + rng.normal(0, 0.7, 4))
            for geom in rng.permutation(2)
            if (geoms == geom).sum() > 100 and rng.random() < 0.85
        ]
        tracker.update(frame)
    tracks = sorted(tracker.tracks(), key=lambda track: -track.position[1])
    assert [track.position[:2] for track in tracks] == [pytest.approx(at, abs=0.25) for at in truth]
    assert all(track.confidence >= MIN_CONFIDENCE for track in tracks)


def test_confidence_needs_several_frames_and_falls_only_where_the_object_should_show(view):
    frame, geoms = view(camera := camera_in(barrel(5, 0), WALL), EYE, 0)
    found = [("barrel", box_of(geoms == 0), 0.9), ("crate", box_of(geoms == 0), 0.3)]
    tracker = Tracker(lambda image, labels: found, ["Barrel", "crate"])
    tracker.update(frame)
    assert tracker.tracks() == []
    for _ in range(20):
        tracker.update(frame)
    sure, weak = tracker.tracks()
    assert (sure.confidence, weak.confidence) == pytest.approx((0.9, 0.3))
    found.clear()
    turned_away, hidden = view(camera, EYE, 3)[0], view(camera_in(barrel(2, 0)), EYE, 0)[0]
    for other in [turned_away, hidden] * 5:
        tracker.update(other)
    assert sure.confidence == pytest.approx(0.9)
    emptied, _ = view(camera_in(WALL), EYE, 0)
    for _ in range(7):
        tracker.update(emptied)
    assert sure.confidence < MIN_CONFIDENCE


def test_an_object_beyond_the_range_is_boxed_but_not_tracked(view, by_colour):
    frame, _ = view(camera_in(barrel(8, 0)), EYE, 0)
    (sighting,) = Tracker(by_colour, "barrel", max_range=6).update(frame).sightings
    assert sighting.track is None


def test_the_parts_of_an_object_are_dropped_but_its_neighbour_and_its_rider_are_not():
    whole, wheel = Detection("bike", (0, 0, 100, 60), 0.9), Detection("bike", (0, 20, 40, 60), 0.4)
    beside, rider = Detection("bike", (70, 0, 170, 60), 0.5), Detection("man", (20, 0, 80, 60), 0.3)
    assert without_repeats([wheel, rider, beside, whole]) == [whole, beside, rider]
    assert (
        0
        == confidence_of(0)
        < confidence_of(0.1)
        < 0.5
        < confidence_of(0.3)
        < confidence_of(1)
        == 1
    )
