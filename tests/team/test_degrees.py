"""Latitude and longitude in missions, goals, keep-outs and answers."""

import math
import random
import re

import pytest
import shapely

import spine_lab as sl
from spine_lab.adapters.degrees import read_degrees
from spine_lab.adapters.geography import Origin
from spine_lab.team.generation.plan import Situation
from spine_lab.team.generation.reader.replies import Dialogue

ORIGIN = Origin(39.9522, -75.1932)
NORTH_M, EAST_M = 111_034, 85_453
"""The lengths of a degree there, from the series for the WGS 84 ellipsoid."""


def degrees(x, y):
    return round(ORIGIN.latitude + y / NORTH_M, 7), round(ORIGIN.longitude + x / EAST_M, 7)


def twin(robots=("spot",), origin=ORIGIN):
    made = sl.FieldTwin("campus", robots)
    made.prior.origin = origin
    return made


def read(text):
    """Return the places of a mission's first goal, or the question."""
    made, dialogue = twin(), Dialogue(text)
    team = {robot.capabilities.name: robot.capabilities for robot in made.robots}
    reading = dialogue.read(Situation([""], made.prior, team, dict.fromkeys(team, "gate")))
    return reading.goals.goals[0].at if reading else dialogue.question


def spellings(latitude, longitude):
    def split(angle):
        whole, seconds = divmod(round(abs(angle) * 3600, 3), 3600)
        return (
            f"{whole:.0f}",
            f"{seconds // 60:02.0f}",
            f"{seconds % 60:06.3f}",
            f"{seconds / 60:.5f}",
        )

    (d, m, s, minutes), (e, n, t, others) = split(latitude), split(longitude)
    ns, ew, lat, lon = "NS"[latitude < 0], "EW"[longitude < 0], abs(latitude), abs(longitude)
    return [
        f"{latitude:.6f}, {longitude:.6f}",
        f"({latitude:.6f} {longitude:.6f})",
        f"{lat:.6f}{ns} {lon:.6f}{ew}",
        f"{lon:.6f}° {ew}, {lat:.6f}° {ns}",
        f"{d}°{m}'{s}\"{ns} {e}°{n}'{t}\"{ew}",
        f"{d}º {m}\u2032 {s}\u2033 {ns}, {e}º {n}\u2032 {t}\u2033 {ew}",
        f"{d} {m} {s} {ns} {e} {n} {t} {ew}",
        f"{ns}{d}°{minutes}' {ew}{e}°{others}'",
        f"longitude: {longitude:.6f}, latitude: {latitude:.6f}",
        f"geo:{latitude:.6f},{longitude:.6f}",
    ]


def test_each_way_of_writing_a_place_gives_that_place():
    rng = random.Random(0)
    for place in [
        (-0.5, -0.25),
        *((rng.uniform(-89, 89), rng.uniform(-179, 179)) for _ in range(50)),
    ]:
        for text in spellings(*place):
            assert read_degrees(text) == pytest.approx(place, abs=1e-6), text


def test_a_mission_takes_them_all():
    for text in spellings(*degrees(40, 90)):
        (at,) = read(f"Go to {text}.")
        assert math.dist(at, (40, 90)) < 0.2, text


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("Go to (40, -75).", ((40, -75),)),
        ("Explore 50 m north of the gym.", ((72, 122),)),
        ("Go to a point 10 m south-west of (0, 0).", ((-7.07, -7.07),)),
        ("Map the north parking lot.", ("parking_lot_2",)),
    ],
)
def test_metres_and_compass_directions(text, wanted):
    assert read(text) == wanted


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        ("-75.1927, 39.9526", "longitude first"),
        ("39.9526, 75.1927", "over 100 km"),
        ("39.9926 N, 75.2927 W", "km from the nearest region"),
        ("39°77'N 75°11'W", "under 60"),
    ],
)
def test_a_slip_is_asked_about(place, cause):
    assert cause in read(f"Go to {place}.")


def test_goals_and_keep_outs_take_degrees_and_the_answer_gives_them():
    corners = [(26, 26), (46, 26), (46, 46), (26, 46)]
    latitude, longitude = degrees(*twin().prior["gym"]["coords"])
    goals = [
        {"do": "go", "at": {"latitude": latitude, "longitude": longitude}},
        {"do": "inspect", "at": "door_1"},
    ]
    free, kept = twin(), twin()
    sl.Mission(goals, free).run()
    keep_out = {"keep_out": [{"polygon": [degrees(*corner) for corner in corners]}]}
    answer = sl.Mission(goals, kept, constraints=keep_out).run().answer
    before, after = (
        shapely.LineString([at[1:] for at in t.field.tracks["spot_1"]]) for t in (free, kept)
    )
    assert before.intersects(shapely.Polygon(corners))
    assert after.disjoint(shapely.Polygon(corners))
    assert after.distance(shapely.Point(kept.prior["gym"]["coords"])) < 1
    (door,) = answer.objects
    assert (door.latitude, door.longitude) == pytest.approx(degrees(door.x, door.y), abs=1e-6)
    said = re.search(r"Door 1 .* at (.* W)", answer.text)[1]
    assert read_degrees(said) == pytest.approx(degrees(door.x, door.y), abs=2e-6)


@pytest.mark.parametrize(
    "place", ["39.9526 N, 75.1927 W", "39.9526, -75.1927", {"lat": 40, "lon": -75}]
)
def test_without_an_origin_the_refusal_says_how_to_add_one(place):
    for goals, constraints in (([{"do": "go", "at": place}], None), ("Map.", {"keep_out": place})):
        with pytest.raises(sl.InputError, match="geographic_origin"):
            sl.Mission(goals, twin(origin=None), constraints=constraints)


def test_a_team_files_geofence_may_be_in_degrees(tmp_path):
    corners = [(-20, -20), (165, -20), (165, 140)]
    fence = [list(degrees(*corner)) for corner in corners]
    (path := tmp_path / "team.yaml").write_text(
        f"geofence: {fence}\nrobots: {{a: {{name: a, type: spot}}}}"
    )
    found = sl.FieldTwin(twin().prior, path).prior.geofence
    assert max(map(math.dist, found, corners)) < 0.1
    assert sl.FieldTwin(twin().prior, path, prior=twin().prior).prior.geofence == found
