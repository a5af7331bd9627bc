"""Places as real maps name them."""

import pytest

import spine_lab as sl
from spine_lab.adapters.graph import MAP_NAME, SemanticGraph


@pytest.fixture
def town():
    graph = SemanticGraph()
    street = [f"hauptstraße_{n}" for n in range(1, 61)]
    for n, name in enumerate(street):
        graph.add("region", name, (20 + n, 0), {MAP_NAME: "Hauptstraße"})
    graph.add("region", "st_marys_church", (0, 0), {MAP_NAME: "St Mary's Church"})
    graph.add("region", "café_süd", (10, 0), {MAP_NAME: "Café Süd"})
    for road in zip(["st_marys_church", "café_süd", *street], ["café_süd", *street], strict=False):
        graph.connect(*road)
    graph.location = "café_süd"
    return sl.FieldTwin(graph, ["jackal"])


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("St Mary's Church", "St Mary's Church"),
        ("St. Mary\u2019s church", "St Mary's Church"),
        ("Saint Marys Church", "St Mary's Church"),
        ("cafe sud", "Café Süd"),
        ("Hauptstrasse", "hauptstraße 1"),
    ],
)
def test_words_and_goals_name_a_place_and_the_answer_writes_it_as_the_map_does(town, written, said):
    for task in (f"Go to {written}.", [{"do": "go", "at": written}]):
        assert sl.Mission(task, town).run().answer.text == f"Jackal reached {said}."


def test_a_street_is_searched_whole_and_is_too_long_for_a_keep_out(town):
    mission = sl.Mission([{"do": "find", "objects": "kayaks", "at": "Hauptstraße"}], town)
    assert mission.text == "Find all kayaks at 60 places of Hauptstraße."
    assert (
        "limit is 50"
        in sl.Mission("Map everything, and avoid Hauptstraße.", town).run().answer.text
    )
    with pytest.raises(sl.InputError, match="limit is 50"):
        sl.Mission("Map everything.", town, constraints={"keep_out": "Hauptstraße"})


@pytest.fixture
def shore():
    graph = SemanticGraph()
    graph.add("region", "gate", (0, 0), {})
    for n in range(1, 11):
        graph.add("region", f"pier_{n}", (0, 20 * n), {})
        name = f"st_annaweg_rue_du_lac_{n}"
        graph.add("region", name, (20 * n, 0), {MAP_NAME: "St. Annaweg/Rue du Lac"})
        graph.connect("gate", f"pier_{n}")
        graph.connect("gate", name)
    graph.add("object", "bench_1", (21, 2), {})
    graph.connect("bench_1", "st_annaweg_rue_du_lac_1")
    return sl.FieldTwin(graph, ["jackal"])


@pytest.mark.parametrize("written", ["St. Annaweg", "rue du lac", "St. Annaweg/Rue du Lac"])
def test_a_street_with_two_names_has_either_and_is_one_keep_out_in_words(shore, written):
    assert sl.Mission(f"Go to pier 1, and avoid {written}.", shore).run().understood == (
        "Go to pier 1. Keep out of the 8 m around each of 10 places of St. Annaweg/Rue du Lac."
    )


def test_an_object_is_by_a_street_as_the_map_writes_it(shore):
    answer = sl.Mission("Inspect the bench.", shore).run().answer
    assert "by St. Annaweg/Rue du Lac, at (21, 2)" in answer.text


def test_a_question_counts_the_options_that_it_does_not_list(shore):
    assert "pier_8 or 2 more?" in sl.Mission("Go to the pier.", shore).run().answer.text
