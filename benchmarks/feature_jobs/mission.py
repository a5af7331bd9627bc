"""Run a mission in words, from the reading to the answer, with one robot of each kind."""

import json
import math
import random
from pathlib import Path

import spine_lab as sl

SIZES = "a search of 20 places that inspects 5 cars, and one of 200 places and 50 cars"
TEXT = "How many red cars are there? Then come back."
SPACING_M = 20


def make(folder: Path, scale: int, seed: int) -> None:
    rng, count = random.Random(seed), 20 * scale
    side = math.ceil(math.sqrt(count))
    at = [[SPACING_M * step + rng.uniform(-3, 3) for step in divmod(n, side)] for n in range(count)]
    roads = [(n - 1, n) for n in range(count) if n % side]
    roads += [(n - side, n) for n in range(side, count) if n % side == 0 or rng.random() < 0.6]
    cars = [
        {"name": f"car_{n}", "coords": [x + 4, y + 4], "colour": ("red", "blue")[n % 2]}
        for n, (x, y) in enumerate(rng.sample(at, count // 4))
    ]
    site = {
        "regions": [{"name": f"lot_{n}", "coords": point} for n, point in enumerate(at)],
        "objects": cars,
        "region_connections": [[f"lot_{one}", f"lot_{other}"] for one, other in roads],
    }
    (folder / "site.json").write_text(json.dumps(site))


def _mission(folder: Path) -> sl.Mission:
    return sl.Mission(TEXT, sl.FieldTwin(folder / "site.json"))


def _check(mission: sl.Mission) -> None:
    red = sum(car.attributes["colour"] == "red" for car in mission.team.field.world.objects)
    assert [count.number for count in mission.answer.counts] == [red], mission


def python(folder: Path) -> None:
    _check(_mission(folder).run())


def command(folder: Path) -> list[str]:
    return ["mission", TEXT, "--graph", "site.json"]


def widget(folder: Path) -> None:
    mission = _mission(folder)
    mission._repr_mimebundle_()
    mission.console.do("speed", math.inf)
    mission.console.do("run", TEXT)
    mission.console.wait()
    _check(mission)
