"""Goals as users write them, in Python and in YAML."""

import re
from itertools import pairwise

import pytest

import spine_lab as sl
from spine_lab.adapters.constraints import Constraints, KeepOut
from spine_lab.team.generation.goal_checks import check_goals

TWIN = sl.FieldTwin("campus")
TEAM = {robot.capabilities.name: robot.capabilities for robot in TWIN.robots}

SHORT = """
in_order:
  - {do: count, objects: Red Cars, robot: Spot, by: 10 min}
  - if: {do: inspect, at: Door 1, quality: shut}
    then: {do: deliver, payload: key, from: [1, 2.5], to: "the Gym, (3, -4)"}
    else: [{do: patrol, at: [gate, [0, 9]], for: 1h 30min, not before: 90}]
keep_out: [Quad, {around: pond, radius: 20, robots: drone}]
deadline: 2 hours
"""


def load(tmp_path, text):
    (path := tmp_path / "goals.yaml").write_text(text)
    return check_goals(sl.load_goals(path), TWIN.prior, TEAM, is_typed=True)


def test_short_forms_mean_the_same_as_every_field_spelled_out(tmp_path):
    cars = sl.Objects(label="car", qualities=("red",))
    branch = sl.If(
        test=sl.Goal(do="inspect", at=("door_1",), quality="closed"),
        then=(sl.Goal(do="deliver", payload="key", source=(1, 2.5), at=("gym", (3, -4))),),
        otherwise=(sl.Goal(do="patrol", at=("gate", (0, 9)), seconds=5400, not_before_s=90),),
    )
    count = sl.Goal(do="count", objects=cars, robots=("spot",), by_s=600)
    keep_out = KeepOut(around="quad"), KeepOut(around="pond", radius=20, robots=("uav",))
    assert load(tmp_path, SHORT) == sl.Goals(
        goals=(sl.InOrder(in_order=(count, branch)),),
        constraints=Constraints(keep_out=keep_out, deadline_s=7200),
    )


def test_goals_come_back_from_their_own_json(tmp_path):
    goals = load(tmp_path, SHORT)
    assert load(tmp_path, goals.model_dump_json()) == goals


def test_a_description_has_every_part(tmp_path):
    assert sl.describe(load(tmp_path, SHORT), TWIN.prior) == (
        "Have Spot count the red cars within 10 min of the start, then inspect door 1 to see "
        "whether it is closed; if so, bring the key from (1, 2.5) to the gym and (3, -4); if not, "
        "patrol the gate and (0, 9) for 90 min not before 90 s from the start. "
        "Keep out of the 8 m around the quad. The UAV must keep out of the 20 m around the pond. "
        "Finish within 120 min."
    )


@pytest.mark.parametrize(
    ("phrase", "which"),
    [
        *[("red car", "all"), ("the red cars", "all"), ("every red car", "all")],
        *[("a red car", "any"), ("The red car", "the"), ("the closest red car", "nearest")],
        ("furthest red car", "farthest"),
    ],
)
def test_a_phrase_says_how_many_are_wanted(phrase, which):
    wanted = sl.Objects(label="car", qualities=("red",), which=which)
    assert sl.Goal(do="find", objects=phrase).objects == wanted


BOMB = "a: &a [x, x, x, x, x, x]\n" + "".join(
    f"{new}: &{new} [{', '.join(['*' + old] * 9)}]\n" for old, new in pairwise("abcdefghij")
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("- {do: go, at: libary}", "the map has no 'libary'; did you mean library?"),
        ("- {do: go, at: parking lot}", "could be parking_lot_1 or parking_lot_2"),
        ("- {do: inspect, at: bicycles}", "write `objects: bicycles`"),
        ("- {do: serch, at: gym}", "no robot can 'serch'; choose from: go, return"),
        ("- {do: find, objects: bicyle}", "not in the dictionary; did you mean bicycle?"),
        ("- {do: find, at: gym}", "`find` needs `objects`"),
        ("- {do: deliver, at: gym}", "needs a `payload`"),
        ("- {do: go, at: gym, robots: spto}", "the team has no spto; it has spot_1, husky_1"),
        ("- {do: go, at: gym, not_robots: huksy}", "the team has no huksy"),
        ("- {do: go, at: gym, by: noon}", "goals[0].by_s: write a time as 90, 90 s, 10 min"),
        ("- {do: go, at: gym, by: 10 m}", "write a time as"),
        ("- {do: go, at: gym, by: 5, not_before: 9}", "before it may start"),
        ("- {do: go, at: gym, by: 5, by_s: 9}", "'by_s' is given twice"),
        ("- {do: go, at: [[1, 2, 3]]}", "goals[0].at[0]: a place is a name, or x and y"),
        ("- {do: go, place: gym}", "goals[0]: unknown field 'place'; choose from: do, at"),
        ("- in_order: [go to the gym]", "in_order[0]: a step is a mapping with `do`"),
        ("goals: {do: map}\nkeep_out: qaud", "did you mean quad?"),
        ("keep_out: quad", "it has no `goals`"),
        ("format: 2\ngoals: {do: map}", "format 2 is unknown"),
        ("", "expected a mapping"),
        ("goals: &a [{in_order: *a}]", "nested more than"),
        (BOMB, "more than 20,000 values"),
    ],
)
def test_a_mistake_gets_a_message_that_says_what_would_do(tmp_path, text, message):
    with pytest.raises(sl.InputError, match=re.escape(message)):
        load(tmp_path, text)
