"""A graph's geographic origin, against PROJ's geodesics, and its open terrains."""

import math
import random

import pytest
import shapely
from pyproj import Geod

from spine_lab import InputError
from spine_lab.adapters.geography import Origin
from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.graph_file import as_json, from_json
from spine_lab.adapters.layout import Layout


@pytest.mark.parametrize("origin", [(39.95, -75.19), (-33.9, 151.2), (78.2, 15.6), (-17, 179.999)])
def test_lengths_and_bearings_agree_with_the_geodesic(origin):
    rng, site = random.Random(0), Origin(*origin)
    for _ in range(20):
        bearing, distance = rng.uniform(0, 360), rng.uniform(1, 10_000)
        longitude, latitude, _ = Geod(ellps="WGS84").fwd(*origin[::-1], bearing, distance)
        east, north = (distance * f(math.radians(bearing)) for f in (math.sin, math.cos))
        assert site.to_site(latitude, longitude) == pytest.approx((east, north), abs=0.01)
        assert site.to_geographic(east, north) == pytest.approx((latitude, longitude), abs=1e-6)


def test_a_place_that_cannot_be_on_the_site_is_refused():
    graph = SemanticGraph()
    with pytest.raises(InputError, match="no geographic origin"):
        graph.to_site(40, -75)
    graph.origin = Origin(40, -75)
    for place, cause in ((-75, 40), "100 km"), ((-40, 105), "100 km"), ((140, 0), "no place"):
        with pytest.raises(InputError, match=cause):
            graph.to_site(*place)


def test_origin_terrain_and_layout_survive_saving_and_copying():
    graph = SemanticGraph()
    for x, name in enumerate(["gate", "pier", "bay", "lake"]):
        graph.add("region", name, (10 * x, 0), {"terrain": "Water"} if x > 1 else {})
    graph.connect("gate", "pier", terrain="scree")
    graph.connect("pier", "bay")
    graph.connect("bay", "lake")
    graph.origin = Origin(40, -75)
    graph.layout = Layout(shapely.box(0, 5, 1 / 3, 9), {"water": shapely.box(15, -5, 40, 5)})
    for other in (graph.copy(), from_json(as_json(graph))):
        assert (other.origin, as_json(other)) == (graph.origin, as_json(graph))
        assert other.layout.obstacles.area == pytest.approx(4 / 3)
        assert not other.roads([]).edges
        assert list(other.roads(["scree"]).edges) == [("gate", "pier")]
        assert list(other.roads(["scree"], needs=["water"]).edges) == [("bay", "lake")]
