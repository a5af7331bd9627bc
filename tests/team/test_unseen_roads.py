"""What a robot could not see, reach or face is not reported as seen, blocked or absent."""

import pytest

import spine_lab as sl
from spine_lab.adapters.robot import NO_PATH, NOT_FACING, NOT_SEEN

WORLD = """
start: base
radio_range: 500
regions: {base: [0, 0], east: [40, 0], north: [20, 30]}
roads: [[base, east], [base, north], [north, east]]
objects: {crate_1: {at: [3, 8]}}
"""


@pytest.fixture
def jackal(tmp_path):
    def start(*faults):
        (path := tmp_path / "world.yaml").write_text(WORLD)
        twin = sl.FieldTwin(path, ["jackal"], faults=faults)
        return twin, twin.field.bodies["jackal_1"]

    return start


@pytest.mark.parametrize("is_blocked", [False, True])
def test_a_road_that_was_not_seen_is_driven(jackal, is_blocked):
    twin, body = jackal(*[{"kind": "blocked_road", "target": "north east"}] * is_blocked)
    body.map = lambda toward, leeway: [NOT_SEEN] * len(toward)
    answer = sl.Mission("Is the road from north to east open?", twin).run().answer
    assert answer.text.lower().startswith("no" if is_blocked else "yes")
    assert len(answer.blocked_roads) == is_blocked


def test_a_twin_with_a_short_lidar_does_not_see_a_whole_road(jackal):
    _, body = jackal()
    body.spec = body.spec.model_copy(update={"lidar_range": 10})
    assert body.map([(8, 0), (40, 0)], 7) == [None, NOT_SEEN]


def test_a_planner_that_finds_no_path_closes_no_road(jackal):
    twin, body = jackal()
    goals, navigate, progress = [], body.navigate, body.progress
    body.navigate = lambda goal, leeway: goals.append(goal) or navigate(goal, leeway)
    body.progress = lambda: NO_PATH if len(goals) == 1 else progress()
    mission = sl.Mission("Go to east.", twin).run()
    assert mission.visited["jackal_1"][-2:] == ["north", "east"]
    assert "closed" not in twin.robots[0].autonomy.graph.graph.edges["base", "east"]


def test_an_object_that_it_cannot_face_is_not_called_absent(jackal):
    twin, body = jackal()
    body.face = lambda point: setattr(body, "_status", NOT_FACING)
    body.look = lambda *question: None
    answer = sl.Mission("Inspect crate 1.", twin).run().answer
    assert ("could not turn to face" in answer.text, "not there" in answer.text) == (True, False)
