import lemminflect
import pytest

import spine_lab as sl
from spine_lab.adapters import dictionary
from spine_lab.adapters.robot import Subtask
from spine_lab.adapters.vocabulary import LABELS, detectable, split_label
from spine_lab.team.generation.plan import Answer, Plan


@pytest.mark.parametrize(
    ("label", "meant"),
    [
        *((label, "person") for label in ("injured person", "People", "SURVIVORS", "casualties")),
        *((label, "car") for label in ("Cars", " red_car ", "the damaged blue automobiles")),
        *[("buses", "bus"), ("boxes", "box"), ("benches", "bench"), ("Bikes", "bicycle")],
        *[("lorries", "truck"), ("fire hydrants", "Fire Hydrant"), ("battery", "batteries")],
        *((label, None) for label in ("fire", "fire truck", "cart", "cares", "red", "", "child")),
    ],
)
def test_a_label_means_a_known_one_however_it_is_written(label, meant):
    assert detectable(label, [*LABELS, "Fire Hydrant", "batteries"]) == meant


def test_no_two_labels_are_confused():
    assert [detectable(label) for label in LABELS] == list(LABELS)


def test_a_phrase_keeps_its_qualities():
    assert split_label("every hurt, not red Person") == ("person", ("injured",), ("red",))


def test_the_twins_detector_sees_people_when_asked_for_an_injured_person():
    def planner(situation):
        if situation.results:
            return Plan(answer=Answer(outcome="done", text=""))
        look = Subtask(id="look", function="uav_map", node="sports_field")
        return Plan(subtasks=[look], labels=["Injured people"])

    graph = sl.Mission("Look.", sl.FieldTwin("campus", ["uav"]), planner=planner).run().graph
    assert [graph[n]["label"] for n in graph.names("object") if "seen" in graph[n]] == ["person"]


def test_the_dictionary_says_what_lemminflect_does():
    words = ["leaves", "sheep", "buoys", "cactus", "abdomen", "anybody", "a", "zoo", "zymurgy"]
    words += ["rusty", "overturned"]
    for word in words:
        nouns = lemminflect.getAllLemmas(word).get("NOUN", [None])
        plurals = lemminflect.getAllInflections(word, "NOUN").get("NNS", [None])
        assert (dictionary.singular(word), dictionary.plural(word)) == (nouns[0], plurals[0])
    assert list(filter(dictionary.is_adjective, words)) == ["rusty", "overturned"]
