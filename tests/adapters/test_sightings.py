import pytest

from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.graph_changes import Seen


@pytest.mark.parametrize(("confidence", "cars"), [(0.5, 1), (0.8, 2)])
def test_only_a_sure_detection_beside_a_mapped_car_makes_a_second_car(confidence, cars):
    graph = SemanticGraph()
    graph.add("region", "road_1", (0, 0), {})
    graph.add("object", "car_1", (4, 0), {})
    graph.connect("car_1", "road_1")
    for name, at, sure in (("a", (4, 2.3), confidence), ("b", (4.1, 0), 0.7)):
        seen = Seen(kind="object", name=name, label="car", coords=at, confidence=sure, observer="r")
        graph.apply(seen)
    assert len(graph.names("object")) == cars
