"""Geographic sites. The maps are made here, in metres, and put on the Earth by PROJ."""

import json
import math

import networkx as nx
import numpy as np
import pytest
import shapely
from pyproj import Geod, Transformer

import spine_lab as sl
from spine_lab.adapters.graph_file import as_json, from_json
from spine_lab.adapters.sites import roads

ORIGIN = 52.5, 13.4
STREET = {"highway": "residential"}


def degrees(x, y):
    bearing = math.degrees(math.atan2(x, y))
    return Geod(ellps="WGS84").fwd(*ORIGIN[::-1], bearing, math.hypot(x, y))[:2]


def ring(west, south, east, north):
    return [(west, south), (east, south), (east, north), (west, north), (west, south)]


@pytest.fixture
def osm(tmp_path):
    def load(*ways, nodes=None, missing=(), before="", after="", **options):
        def tags(pairs):
            return "".join(f'<tag k="{k}" v="{v}"/>' for k, v in pairs.items())

        points = list(dict.fromkeys([*(p for way, _ in ways for p in way), *(nodes or {})]))
        text = "".join(
            '<node id="{}" lon="{:.9f}" lat="{:.9f}">'.format(n, *degrees(*p))
            + f"{tags((nodes or {}).get(p, {}))}</node>"
            for n, p in enumerate(points)
            if p not in missing
        )
        for n, (way, pairs) in enumerate(ways):
            refs = "".join(f'<nd ref="{points.index(p)}"/>' for p in way)
            text += f'<way id="{n}">{refs}{tags(pairs)}</way>'
        (path := tmp_path / "site.osm").write_text(f"<osm>{before}{text}{after}</osm>", "utf-8")
        return sl.load_graph(path, origin=ORIGIN, **options)

    return load


@pytest.fixture
def geojson(tmp_path):
    def write(*features, name="site", place=degrees, **members):
        entries = [
            {
                "type": "Feature",
                "properties": properties,
                "geometry": shapely.transform(
                    shape, lambda xy: np.array([place(*point) for point in xy])
                ).__geo_interface__,
            }
            for shape, properties in features
        ]
        data = {"type": "FeatureCollection", "features": entries, **members}
        (path := tmp_path / f"{name}.geojson").write_text(json.dumps(data))
        return path

    return write


def way_length(graph, one, other, crosses=(), needs=()):
    ends = graph.nearest_region(one), graph.nearest_region(other)
    try:
        return nx.shortest_path_length(graph.roads(crosses, needs), *ends, "weight")
    except nx.NetworkXNoPath:
        return None


def multipolygon(*members, tags='<tag k="natural" v="water"/>'):
    ways = "".join(f'<member type="way" ref="{n}" role=""/>' for n in members)
    return f'<relation id="1">{ways}<tag k="type" v="multipolygon"/>{tags}</relation>'


def test_a_way_is_as_long_as_its_geodesics_in_both_directions(osm):
    graph = osm(([(0, 0), (300, 400), (300, 1400)], STREET | {"oneway": "yes"}))
    assert way_length(graph, (300, 1400), (0, 0)) == pytest.approx(1500, rel=1e-5)
    assert max(length for *_, length in graph.graph.edges(data="length")) <= 40.01


@pytest.mark.parametrize(
    ("tags", "terrain"), [({"highway": "steps"}, "stairs"), (STREET | {"surface": "sand"}, "sand")]
)
def test_steps_and_rough_surfaces_are_terrain(osm, tags, terrain):
    graph = osm(([(0, 0), (10, 0)], tags), ([(0, 0), (0, 20), (10, 20), (10, 0)], STREET))
    assert way_length(graph, (0, 0), (10, 0)) == pytest.approx(50, abs=0.01)
    assert way_length(graph, (0, 0), (10, 0), [terrain]) == pytest.approx(10, abs=0.01)


@pytest.mark.parametrize(
    ("tags", "by_default", "with_private"),
    [
        ({"access": "private"}, False, True),
        ({"access": "private", "foot": "yes"}, True, True),
        ({"foot": "no"}, False, False),
        ({"highway": "motorway"}, False, False),
    ],
)
def test_a_robot_goes_where_a_pedestrian_may(osm, tags, by_default, with_private):
    ways = ([(0, 0), (10, 0)], STREET), ([(10, 0), (20, 0)], STREET | tags)
    for private, is_open in ((False, by_default), (True, with_private)):
        assert len(osm(*ways, private=private).names("region")) == 2 + is_open


def test_a_way_breaks_at_a_locked_gate_and_where_the_extract_lacks_a_node(osm):
    way = [(x, 0) for x in range(0, 50, 10)], STREET
    gate = {(20, 0): {"barrier": "gate", "access": "no"}}
    assert way_length(osm(way), (0, 0), (40, 0))
    assert way_length(osm(way, nodes=gate), (0, 0), (40, 0)) is None
    assert way_length(osm(way, missing=[(20, 0)]), (0, 0), (40, 0)) is None


def test_a_bridge_does_not_join_the_road_under_it(osm, geojson):
    under, over = [(-20, 0), (20, 0)], [(0, -20), (0, 20)]
    assert way_length(osm((under, STREET), (over, STREET)), (-20, 0), (0, 20)) is None
    for tags, length in (({}, pytest.approx(40, abs=0.01)), ({"bridge": True}, None)):
        path = geojson((shapely.LineString(under), {}), (shapely.LineString(over), tags))
        assert way_length(sl.load_graph(path, origin=ORIGIN), (-20, 0), (0, 20)) == length


def test_hand_drawn_lines_join_across_a_small_gap_only(geojson):
    for gap, length in ((1.5, pytest.approx(40, abs=0.01)), (5, None)):
        lines = [(-20, 0), (20, 0)], [(0, gap), (0, 20)]
        path = geojson(*((shapely.LineString(line), None) for line in lines))
        assert way_length(sl.load_graph(path, origin=ORIGIN), (-20, 0), (0, 20)) == length


def test_a_multipolygon_has_its_courtyard_and_a_passage_through_it(osm):
    outer = ring(-20, 10, 20, 50)
    ways = (outer[:3], {}), (outer[2:][::-1], {}), (ring(-10, 20, 10, 40), {})
    building = multipolygon(0, 1, 2, tags='<tag k="building" v="yes"/>')
    graph = osm(*ways, ([(0, 0), (0, 30)], STREET), after=building)
    assert graph.layout.obstacles.area == pytest.approx(1600 - 400 - 10 * 2.4, abs=0.5)


def test_a_river_that_the_extract_cuts_is_the_water_between_its_banks(osm):
    (west, south), (east, north) = degrees(-100, -100), degrees(100, 100)
    bounds = f'<bounds minlon="{west}" minlat="{south}" maxlon="{east}" maxlat="{north}"/>'
    banks = [([(-200, y), (200, y)], {}) for y in (20, 50)]
    road = [(-50, 0), (50, 0)], STREET
    graph = osm(*banks, road, before=bounds, after=multipolygon(0, 1, 99))
    assert graph.layout.terrain["water"].bounds == pytest.approx((-100, 20, 100, 50), abs=0.1)
    graph = osm(*banks, road, after=multipolygon(0, 1, 99))
    assert "only a part of its outline" in graph.layout.notes[0]


def test_a_lake_has_its_own_ways_which_join_the_land_at_a_pier():
    graph = sl.load_graph("marina")
    boat, water = graph.roads((), ["water"]), graph.layout.terrain["water"]
    afloat = [name for name in graph.names("region") if graph.terrain(name) == {"water"}]
    assert nx.is_connected(boat.subgraph(afloat)) and len(water.geoms[0].interiors) == 1
    for one, other in boat.edges:
        assert water.covers(shapely.LineString([graph[one]["coords"], graph[other]["coords"]]))
    assert any(n.startswith("pier") for region in afloat for n in graph.graph[region])
    assert nx.has_path(graph.roads(()), graph.location, graph.region_of("tree_1"))


def test_a_pool_beside_a_lake_gets_no_regions(osm):
    lake, pool = ((ring(*box), {"natural": "water"}) for box in [(50, 9, 150, 99), (0, 5, 15, 20)])
    graph = osm(([(0, 0), (60, 0)], STREET), lake, pool)
    assert min(graph[n]["coords"][0] for n in graph.names("region") if graph.terrain(n)) > 50


def test_an_exported_site_opens_with_the_same_roads(tmp_path):
    sl.to_geojson(graph := sl.load_graph("marina"), path := tmp_path / "marina.geojson")
    again = sl.load_graph(path, origin=graph.origin)
    roads = [set(map(frozenset, site.roads(["mud"]).edges)) for site in (graph, again)]
    assert roads[0] == roads[1]
    assert len(again.graph) == pytest.approx(len(graph.graph), abs=3)


def test_a_mission_speaks_of_a_sites_names(osm):
    shops = {(30, 5): "Orange", (-30, 5): "St. Ann's Café", (60, 5): "Spot", (10, 5): "Code Red"}
    graph = osm(
        ([(-30, 0), (0, 0), (30, 0), (60, 0)], STREET),
        ([(0, 0), (0, -20)], STREET),
        ([(0, -20), (0, -40)], STREET | {"name": "Mill Lane"}),
        nodes={at: {"shop": "yes", "name": name} for at, name in shops.items()}
        | {(5, -38): {"amenity": "bench", "colour": "orange"}},
    )
    ends = {"Send Spot to Orange.": (30, 5), "Go to St. Ann's Café.": (-30, 5)}
    for text, end in (ends | {"Go to Mill Lane.": (0, -20)}).items():
        twin = sl.FieldTwin(graph, ["spot"])
        assert sl.Mission(text, twin).run().answer.outcome == "done"
        assert math.dist(twin.field.tracks["spot_1"][-1][1:], end) < 1.5
    for colour, is_found in (("an orange", True), ("a red", False)):
        mission = sl.Mission(f"Find {colour} bench on Mill Lane.", sl.FieldTwin(graph, ["spot"]))
        assert mission.run().answer.text.startswith("Found bench 1" if is_found else "No red")


def test_layers_in_a_projected_system_give_the_same_site_as_degrees(geojson):
    to_mercator = Transformer.from_crs(4326, 3857, always_xy=True).transform
    options = {
        "place": lambda x, y: to_mercator(*degrees(x, y)),
        "crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::3857"}},
    }
    paths = [
        geojson((shapely.LineString([(0, 0), (0, 90)]), {"ID": 1}), name="roads", **options),
        geojson((shapely.box(5, 0, 15, 20), {"HEIGHT": 9}), name="Buildings", **options),
    ]
    graph = sl.load_graph(paths, origin=ORIGIN)
    assert way_length(graph, (0, 0), (0, 90)) == pytest.approx(90, abs=0.01)
    assert graph.layout.obstacles.bounds == pytest.approx((5, 0, 15, 20), abs=0.01)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ([[37.8, -122.4], [37.81, -122.4]], "longitude first"),
        ([[39.95, -75.19], [39.96, -75.19]], "longitude first"),
        ([[390000, 5820000], [390050, 5820000]], "not degrees"),
        ([[0, 0], [40, 30]], "km from the site"),
        ([[0, 0]], r"features\[0\]"),
        ([[0, 0], [float("nan"), 0]], "not finite"),
    ],
)
def test_coordinates_that_are_no_site_are_refused_with_the_cause(tmp_path, line, cause):
    (path := tmp_path / "a.json").write_text(
        json.dumps({"type": "LineString", "coordinates": line})
    )
    with pytest.raises(sl.InputError, match=cause):
        sl.load_graph(path)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.osm", '<!DOCTYPE osm [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><osm>&b;</osm>', "entity"),
        ("a.osm", "<osm><node", "not valid XML"),
        ("a.osm", '<osm><node id="1" lat="1,5" lon="2"/></osm>', "line 1"),
        ("a.osm", '<osm><way id="1"><nd ref="1"/></way></osm>', "out geom"),
        ("a.osm", "<osm/>", "no features"),
        ("a.xml", "<gpx/>", "not OpenStreetMap"),
        ("a.osm.pbf", "", "osmium cat"),
        ("a.json", '{"elements": []}', "export it as GeoJSON"),
        ("a.geojson", '{"type": "Point", "coordinates": [1, 2]}', "no road"),
    ],
)
def test_a_file_that_is_no_site_is_refused_with_the_cause(tmp_path, name, text, cause):
    (path := tmp_path / name).write_text(text)
    with pytest.raises(sl.InputError, match=f"{name}: .*{cause}"):
        sl.FieldTwin(path)


def test_too_much_road_is_refused(osm, monkeypatch):
    monkeypatch.setattr(roads, "MAX_REGIONS", 10)
    with pytest.raises(sl.InputError, match="limit of 10 regions"):
        osm(([(0, 0), (1000, 0)], STREET))


def test_a_missions_finds_and_trails_are_exported_in_degrees(osm, tmp_path):
    graph = osm(([(0, 0), (30, 0), (30, 30)], STREET), nodes={(33, 30): {"amenity": "bench"}})
    prior = from_json(as_json(graph))
    prior.graph.remove_node("bench_1")
    mission = sl.Mission("Find a bench.", sl.FieldTwin(graph, ["jackal"], prior=prior)).run()
    data = sl.to_geojson(mission, path := tmp_path / "out.geojson")
    (find,) = (f for f in data["features"] if f["properties"].get("found"))
    assert find["geometry"]["coordinates"] == pytest.approx(degrees(33, 30), abs=1e-5)
    (trail,) = (f for f in data["features"] if f["properties"]["kind"] == "trail")
    geodesic = Geod(ellps="WGS84").line_length(*zip(*trail["geometry"]["coordinates"], strict=True))
    assert geodesic == pytest.approx(trail["properties"]["length"], rel=0.005)
    again = sl.load_graph(path, origin=ORIGIN)
    assert set(again.graph) == set(mission.graph.graph)
    assert way_length(again, (0, 0), (30, 30)) == pytest.approx(60, abs=0.01)


@pytest.mark.parametrize(
    ("name", "tags", "areas"),
    [
        ("waterloo", {"building": "yes"}, (200, 0)),
        ("water", {"building": "boathouse"}, (200, 0)),
        ("Stillwater", {}, (0, 0)),
        ("NHDWaterbody", {}, (0, 200)),
        ("osm_water_a", {}, (0, 200)),
    ],
)
def test_a_files_name_makes_water_only_of_what_it_means(geojson, name, tags, areas):
    road = shapely.LineString([(0, 0), (0, 90)]), {}
    layout = sl.load_graph(geojson(road, (shapely.box(5, 0, 15, 20), tags), name=name)).layout
    water = layout.terrain.get("water", shapely.Polygon())
    assert (layout.obstacles.area, water.area) == pytest.approx(areas, abs=0.1)


def test_a_geofence_may_be_a_line_if_that_closes(geojson):
    def load(fence, tags, name="edge"):
        road = geojson((shapely.LineString([(0, 0), (0, 90)]), {}))
        return sl.load_graph([road, geojson((shapely.LineString(fence), tags), name=name)])

    corners = ring(-10, -10, 10, 50)
    for graph in load(corners, {"kind": "geofence"}), load(corners, {}, "GeoFence"):
        assert shapely.Polygon(graph.geofence).area == pytest.approx(1200, abs=0.1)
    with pytest.raises(sl.InputError, match="a line that ends at its start"):
        load(corners[:-1], {"kind": "geofence"})


@pytest.mark.parametrize("where", ["before", "after"])
def test_a_node_keeps_its_tags_wherever_overpass_repeats_it(osm, where):
    bare = '<node id="2" lon="{:.9f}" lat="{:.9f}"/>'.format(*degrees(5, 3))
    graph = osm(([(0, 0), (10, 0)], STREET), nodes={(5, 3): {"amenity": "bench"}}, **{where: bare})
    assert graph.names("object") == ["bench_1"]


def test_bounds_that_enclose_nothing_leave_out_the_water_that_they_would_cut(osm):
    bounds = '<bounds minlon="13.4" minlat="52.5" maxlon="13.4" maxlat="52.5"/>'
    ways = ([(-200, 20), (200, 20)], {"natural": "coastline"}), ([(-50, 0), (50, 0)], STREET)
    assert "only a part of its outline" in osm(*ways, before=bounds).layout.notes[0]
