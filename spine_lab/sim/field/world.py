"""A field world: the ground truth, and the team's prior map. Lengths are in metres."""

import itertools
import math
import random
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from spine_lab.adapters.geography import Origin
from spine_lab.adapters.graph import MAP_NAME, Point, SemanticGraph, label_of
from spine_lab.adapters.graph_file import OriginEntry, refuse_degrees
from spine_lab.adapters.layout import Layout, outlines
from spine_lab.adapters.platforms import PlatformSpec
from spine_lab.adapters.vocabulary import ATTRIBUTES, TERRAINS
from spine_lab.engine import files
from spine_lab.engine.data import shipped
from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.field.ground import Ground

WALL_THICKNESS = 0.04
"""Of the boxes that stand along a mapped obstacle's outline."""


class Box(NamedTuple):
    """A wall or a building. `heading` is the direction of its long axis, in radians."""

    x: float
    y: float
    length: float
    width: float
    heading: float = 0.0


@dataclass
class WorldObject:
    """An object's ground truth. A phantom is a false detection, with nothing there."""

    name: str
    at: Point
    attributes: dict[str, str] = field(default_factory=dict)
    is_phantom: bool = False
    is_carried: bool = False

    @property
    def label(self) -> str:
        """The object's class, such as `car`."""
        return label_of(self.name)


@dataclass
class FieldWorld:
    """The ground truth of a world. The team is given only the `prior` map."""

    prior: SemanticGraph
    objects: list[WorldObject]
    obstacles: list[Box] = field(default_factory=list)
    """The buildings and barriers that the prior map lacks."""
    terrain: dict[str, str] = field(default_factory=dict)
    """The difficult terrain of each region that has some, unless the site's layout has its area."""
    blocked: list[tuple[str, str]] = field(default_factory=list)
    radio_range: float = math.inf
    moves: int = 0
    """How many times an object has been put down somewhere."""
    _grounds: dict[object, Ground] = field(default_factory=dict, init=False, repr=False)

    def walls(self) -> list[Box]:
        """Return all that robots collide with: the outlines of mapped obstacles, and the others."""
        sides = outlines((self.prior.layout or Layout()).obstacles).tolist()
        return [*itertools.starmap(_wall, sides), *self.obstacles]

    def ground(self, spec: PlatformSpec) -> Ground | None:
        """Return where a platform cannot go, or None if it flies. Robots of a kind share one."""
        key = spec.crosses, spec.needs, spec.radius
        if not spec.flies and key not in self._grounds:
            self._grounds[key] = Ground(self.prior, *key)
        return None if spec.flies else self._grounds[key]


class _ObjectEntry(files.Schema):
    at: Point
    known: bool = True
    attributes: dict[str, str] = {}


class _WorldFile(files.Versioned):
    start: str
    radio_range: float
    regions: dict[str, Point]
    roads: list[tuple[str, str]]
    chargers: list[str] = []
    terrain: dict[str, str] = {}
    geographic_origin: OriginEntry | None = None
    buildings: list[tuple[float, float, float, float]] = []
    objects: dict[str, _ObjectEntry] = {}


def world_names() -> list[str]:
    """List the worlds that ship with spine_lab."""
    return sorted(path.stem for path in shipped("sim", "worlds").glob("*.yaml"))


def load_world(source: str | Path, seed: int = 0) -> FieldWorld:
    """Return a shipped world by its name, one from a file, or for `random` a new one."""
    if isinstance(source, str) and not Path(source).suffix:
        name = choose(source, [*world_names(), "random"], "world")
        if name == "random":
            return _build(_random_world(random.Random(seed)))
        source = shipped("sim", "worlds", f"{name}.yaml")
    content = files.load(Path(source), _WorldFile)
    try:
        return _build(content)
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def world_from_graph(graph: SemanticGraph) -> FieldWorld:
    """Return a world that matches a graph. An object's extras become its attributes."""
    if not (regions := graph.names("region")):
        raise InputError("a world needs a graph with at least one region")
    prior = refuse_degrees(graph).copy()
    prior.location = graph.start
    objects = [
        WorldObject(
            name,
            graph[name]["coords"],
            {k: str(v) for k, v in graph[name]["extras"].items() if k != MAP_NAME},
        )
        for name in graph.names("object")
    ]
    layout = graph.layout or Layout()
    terrains = {region: graph.terrain(region).difference(layout.terrain) for region in regions}
    return FieldWorld(prior, objects, terrain={r: min(t) for r, t in terrains.items() if t})


def _wall(one: Point, other: Point) -> Box:
    (ax, ay), (bx, by) = one, other
    length, heading = math.dist(one, other) + WALL_THICKNESS, math.atan2(by - ay, bx - ax)
    return Box((ax + bx) / 2, (ay + by) / 2, length, WALL_THICKNESS, heading)


def _build(content: _WorldFile) -> FieldWorld:
    prior = SemanticGraph()
    terrain = {
        choose(name, content.regions, "region"): kind.strip().lower()
        for name, kind in content.terrain.items()
    }
    if origin := content.geographic_origin:
        prior.origin = Origin(origin.latitude, origin.longitude)
    for name, at in content.regions.items():
        ground = terrain.get(name)
        key = "description" if ground in TERRAINS else "terrain"
        prior.add("region", name, at, {key: ground} if ground else {})
    for road in content.roads:
        prior.connect(*road)
    for name, obj in content.objects.items():
        if obj.known:
            prior.add("object", name, obj.at, {})
            prior.connect(name, prior.nearest_region(obj.at))
    prior.location = choose(content.start, content.regions, "start")
    prior.chargers = [choose(name, content.regions, "charger") for name in content.chargers]
    return FieldWorld(
        refuse_degrees(prior),
        [WorldObject(name, obj.at, dict(obj.attributes)) for name, obj in content.objects.items()],
        [Box(*building) for building in content.buildings],
        terrain,
        radio_range=content.radio_range,
    )


def _random_world(rng: random.Random) -> _WorldFile:
    """Return a grid of streets, 36 m apart, with buildings between them and things along them."""
    columns, rows = rng.randint(3, 5), rng.randint(3, 4)
    cells = list(itertools.product(range(columns), range(rows)))
    kinds = [rng.choice(["road", "yard", "field", "lot", "lane", "square"]) for _ in cells]
    names = {
        cell: f"{kind}_{kinds[: n + 1].count(kind)}"
        for n, (cell, kind) in enumerate(zip(cells, kinds, strict=True))
    }
    regions = {
        names[x, y]: (36 * x + rng.randint(-3, 3), 36 * y + rng.randint(-3, 3)) for x, y in cells
    }
    roads = [
        (names[x, y], names[other])
        for x, y in cells
        for other in ((x + 1, y), (x, y + 1))
        if other in names and (other[0] > x or x in (0, columns - 1) or rng.random() < 0.6)
    ]
    objects: dict[str, _ObjectEntry] = {}
    for x, y in rng.sample(list(regions.values()), 9):
        label = rng.choice(["car", "truck", "crate", "barrel"])
        bearing, distance = rng.uniform(0, math.tau), rng.uniform(3.5, 6)
        objects[f"{label}_{sum(name.startswith(label) for name in objects) + 1}"] = _ObjectEntry(
            at=(
                round(x + distance * math.cos(bearing), 1),
                round(y + distance * math.sin(bearing), 1),
            ),
            known=len(objects) < 5,
            attributes={
                "colour": rng.choice(ATTRIBUTES["colour"][:4]),
                "condition": rng.choice(["damaged", "intact"]),
            },
        )
    blocks = [(x, y) for x, y in cells if x and y and rng.random() < 0.7]
    return _WorldFile(
        start=names[0, 0],
        radio_range=rng.choice([110, 400]),
        regions=regions,
        roads=roads,
        buildings=[
            (36 * x - 18, 36 * y - 18, rng.randint(8, 16), rng.randint(8, 16)) for x, y in blocks
        ],
        objects=objects,
    )
