import json

import pytest

from spine_lab.adapters.graph_file import load_graph
from spine_lab.cli import run

CLEAN = {
    "regions": [
        {"name": "gate", "coords": [0, 0]},
        {"name": "yard", "coords": [8, -6], "description": "muddy"},
    ],
    "objects": [{"name": "crate", "coords": [9.25, 2]}],
    "region_connections": [["gate", "yard"]],
    "object_connections": [["crate", "yard"]],
    "current_location": "gate",
}


def printed(tmp_path, capsys, content):
    (tmp_path / "g.json").write_text(json.dumps(content))
    return run(["graph", str(tmp_path / "g.json"), "--json"]), json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    "spelling",
    [
        {},
        {"objects": [{"name": "crate", "coords": ["9.25", "2"]}]},
        {"objects": [{"name": "crate", "coords": "[9.25, 2.0]"}]},
        {"region_connections": ["gate, yard"], "object_connections": ["yard,crate"]},
        {"region_connections": [["yard", "gate"], ["gate", "yard"], ["gate", "gate"]]},
        {"objects": [{"Name": "crate", "COORDS": [9.25, 2]}]},
        {"current_location": None, "robot_location": "gate", "origin": [1, 2]},
    ],
)
def test_every_spelling_gives_the_same_graph(tmp_path, capsys, spelling):
    assert printed(tmp_path, capsys, CLEAN | spelling) == (0, CLEAN)


@pytest.mark.parametrize(
    "edge", [["gate", "yard", "wet, narrow"], "gate, yard, description: wet, narrow"]
)
def test_an_edge_keeps_its_description_through_writing_and_reading(tmp_path, capsys, edge):
    _, written = printed(tmp_path, capsys, CLEAN | {"region_connections": [edge]})
    assert written["region_connections"] == [["gate", "yard"]]
    assert printed(tmp_path, capsys, written) == (0, written)
    read = load_graph(tmp_path / "g.json")
    assert read.graph.edges["yard", "gate"] == {"length": 10, "description": "wet, narrow"}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"region_connections": ["gate, shed"]}, "leads to 'shed', which is no node"),
        ({"region_connections": ["gate"]}, "the connection gate needs two names"),
        ({"objects": [{"name": "gate", "coords": [1, 1]}]}, "the name 'gate' is used twice"),
        ({"objects": [{"name": "crate"}]}, "'crate' needs two numbers"),
        ({"objects": [{"name": "crate", "coords": [1]}]}, "'crate' needs two numbers"),
        ({"objects": [{"name": "crate", "coords": ["1", "nan"]}]}, "'crate' needs two numbers"),
        ({"objects": [{"coords": [1, 1]}]}, "objects[0] has no name"),
        ({"current_location": "crate"}, "the location 'crate' is no region"),
        ({"region_conections": []}, "did you mean 'region_connections'?"),
        ({"objects": [{"name": "crate", "coords": [1, 1], "h": 1e999}]}, "'crate' has a number"),
        ({"regions": "gate"}, "regions: Input should be a valid list"),
    ],
)
def test_a_mistake_is_named(tmp_path, capsys, mistake, message):
    code, output = printed(tmp_path, capsys, CLEAN | mistake)
    assert (code, "g.json: " in output["error"], message in output["error"]) == (2, True, True)
