"""ROS maps, against the pixels that they are drawn with."""

import math

import networkx as nx
import numpy as np
import pytest
import shapely
from PIL import Image
from scipy import ndimage

import spine_lab as sl
from spine_lab.adapters.graph_file import as_json, from_json
from spine_lab.adapters.sites import ros_map


def write_map(folder, pixels, image="map.pgm", **settings):
    Image.fromarray(pixels.astype(np.uint8)).save(folder / image)
    settings = {"image": image, "resolution": 0.05, "origin": [0, 0, 0]} | settings
    (path := folder / "map.yaml").write_text("".join(f"{k}: {v}\n" for k, v in settings.items()))
    return path


def one_room():
    """A room 4 m by 2 m, 1 m from the image's left and 0.5 m from its bottom, in unknown space."""
    pixels = np.full((200, 200), 205)
    pixels[148:192, 18:102] = 0
    pixels[150:190, 20:100] = 254
    return pixels


@pytest.mark.parametrize(
    ("shades", "settings"),
    [
        ({}, {"free_thresh": 0.25}),
        ({}, {"image": "map.png", "mode": "Trinary", "saved_by": "someone"}),
        ({0: 255, 205: 128, 254: 0}, {"negate": 1}),
        ({205: 0, 254: 150}, {"mode": "scale"}),
        ({0: 100, 205: 255, 254: 0}, {"mode": "raw"}),
    ],
)
def test_free_space_lies_where_the_origin_and_its_yaw_put_it(tmp_path, shades, settings):
    pixels = np.vectorize(lambda shade: shades.get(shade, shade))(one_room())
    graph = sl.load_graph(write_map(tmp_path, pixels, origin=[10, 20, math.pi / 2], **settings))
    (hole,) = graph.layout.obstacles.geoms[0].interiors
    assert hole.bounds == pytest.approx((7.5, 21, 9.5, 25), abs=0.03)
    assert shapely.Polygon(hole).contains(shapely.Point(graph[graph.location]["coords"]))


@pytest.mark.parametrize("seed", range(3))
def test_the_graph_is_connected_clear_of_walls_and_near_all_that_a_robot_can_reach(tmp_path, seed):
    rng, is_free = np.random.default_rng(seed), np.ones((300, 400), bool)
    for row, column, length, is_upright in rng.integers((0, 0, 40, 0), (300, 400, 200, 2), (14, 4)):
        height, width = (length, 2) if is_upright else (2, length)
        is_free[row : row + height, column : column + width] = False
    graph = sl.load_graph(write_map(tmp_path, is_free[::-1] * 254))
    clearance = ndimage.distance_transform_edt(np.pad(is_free, 1))[1:-1, 1:-1] * 0.05
    assert nx.is_connected(graph.graph)
    for ends in graph.graph.edges:
        points = np.linspace(*(graph[name]["coords"] for name in ends), 100)
        assert clearance[tuple((points / 0.05).astype(int).T[::-1])].min() > 0.2
    parts, _ = ndimage.label(clearance > 0.45)
    x, y = graph[graph.location]["coords"]
    reachable = np.argwhere(parts == parts[int(y / 0.05), int(x / 0.05)])[::50, ::-1] * 0.05
    assert max(math.dist(at, graph[graph.nearest_region(at)]["coords"]) for at in reachable) < 5


@pytest.mark.parametrize(("robot", "outcome"), [("jackal", "done"), ("husky", "impossible")])
def test_only_a_robot_that_fits_goes_through_a_narrow_door(robot, outcome):
    graph = from_json(as_json(sl.load_graph("lab")))
    twin = sl.FieldTwin(graph, [robot])
    mission = sl.Mission(f"Go to {graph.nearest_region((14, -4))}.", twin).run()
    assert mission.answer.outcome == outcome
    assert not mission.graph.blocked_roads()
    track = shapely.LineString([point[1:] for point in twin.field.tracks[f"{robot}_1"]])
    assert not track.intersects(graph.layout.obstacles)


def test_a_map_that_cannot_be_used_is_refused_with_the_cause(tmp_path, monkeypatch):
    with pytest.raises(sl.InputError, match="check its negate and resolution"):
        sl.load_graph(write_map(tmp_path, one_room(), negate=1))
    path = write_map(tmp_path, one_room())
    with pytest.raises(sl.InputError, match="give the ROS map's YAML"):
        sl.load_graph(image := tmp_path / "map.pgm")
    image.write_bytes(image.read_bytes()[:500])
    with pytest.raises(sl.InputError, match="not a whole"):
        sl.FieldTwin(path)
    monkeypatch.setattr(ros_map, "MAX_PIXELS", 1000)
    with pytest.raises(sl.InputError, match="limit of 1,000 pixels"):
        sl.load_graph(path)
    image.unlink()
    with pytest.raises(sl.InputError, match="is not there"):
        sl.load_graph(path)
