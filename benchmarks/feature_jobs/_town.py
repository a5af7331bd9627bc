"""Makes a town's map, and writes it as OpenStreetMap XML or as GeoJSON."""

import itertools
import json
import math
import random
from collections.abc import Iterator
from pathlib import Path

BLOCK_M = 60
NODES_PER_BLOCK = 12
SYLLABLES = ("al", "ber", "cas", "dun", "el", "fen", "gar", "hol", "ken", "lin", "mor", "wick")

Feature = tuple[list[tuple[float, float]], dict[str, str]]
"""Some points, in metres, and their tags."""


def town(nodes: int, seed: int) -> Iterator[Feature]:
    """Yield crooked streets, and between them houses, shops, trees, benches and ponds."""
    rng, side = random.Random(seed), round(math.sqrt(nodes / NODES_PER_BLOCK))

    def name() -> str:
        return "".join(rng.choices(SYLLABLES, k=4)).title()

    steps = range(2 * side + 1)
    at = {
        (x, y): (x * BLOCK_M / 2 + rng.uniform(-3, 3), y * BLOCK_M / 2 + rng.uniform(-3, 3))
        for x, y in itertools.product(steps, steps)
    }
    for line in steps[::2]:
        yield [at[line, n] for n in steps], {"highway": "residential", "name": f"{name()} Street"}
        yield [at[n, line] for n in steps], {"highway": "footway"}
    for x, y in itertools.product(range(0, side * BLOCK_M, BLOCK_M), repeat=2):
        if rng.random() < 0.03:
            yield _box(x + 8, y + 8, 44, 44), {"natural": "water"}
            continue
        for left in (8, 33):
            tags = {"building": "yes"} | ({"name": f"{name()} House"} if rng.random() < 0.1 else {})
            yield _box(x + left, y + 8, rng.uniform(10, 19), rng.uniform(10, 40)), tags
        things = [{"natural": "tree"}, {"amenity": "bench"}, {"shop": "bakery", "name": name()}]
        yield [(x + rng.uniform(8, 52), y + 54)], rng.choice(things)


def _box(x: float, y: float, width: float, depth: float) -> list[tuple[float, float]]:
    return [(x, y), (x + width, y), (x + width, y + depth), (x, y + depth), (x, y)]


def _degrees(point: tuple[float, float]) -> tuple[float, float]:
    return round(11 + point[0] / 74_600, 7), round(48 + point[1] / 111_200, 7)


def write_osm(path: Path, nodes: int, seed: int) -> None:
    """Write a town of about this many nodes, as the OpenStreetMap website would."""
    numbers, node_tags, ways = dict[tuple[float, float], int](), {}, []
    for points, tags in town(nodes, seed):
        ids = [numbers.setdefault(point, len(numbers) + 1) for point in points]
        text = "".join(f'<tag k="{key}" v="{value}"/>' for key, value in tags.items())
        if len(ids) == 1:
            node_tags[ids[0]] = text
        else:
            ways.append("".join(f'<nd ref="{n}"/>' for n in ids) + text)
    lines = [
        '<node id="{}" lon="{}" lat="{}">{}</node>'.format(n, *_degrees(at), node_tags.get(n, ""))
        for at, n in numbers.items()
    ]
    lines += [f'<way id="{n}">{text}</way>' for n, text in enumerate(ways)]
    path.write_text("\n".join(["<osm>", *lines, "</osm>"]))


def write_geojson(path: Path, nodes: int, seed: int) -> None:
    """Write the same town as if it were drawn by hand, so that its junctions must be found."""
    features = []
    for points, tags in town(nodes, seed):
        line = list(map(_degrees, points))
        if len(line) == 1:
            geometry = {"type": "Point", "coordinates": line[0]}
        elif line[0] == line[-1]:
            geometry = {"type": "Polygon", "coordinates": [line]}
        else:
            geometry = {"type": "LineString", "coordinates": line}
        features.append({"type": "Feature", "properties": tags, "geometry": geometry})
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
