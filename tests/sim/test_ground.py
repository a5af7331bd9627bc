"""The static layer of a costmap, and physics that loads a large site piecemeal."""

import random

import numpy as np
import pytest
import shapely

from spine_lab.adapters.graph import SemanticGraph
from spine_lab.adapters.layout import Layout
from spine_lab.sim.field import physics
from spine_lab.sim.field.costmap import Costmap
from spine_lab.sim.field.ground import Ground
from spine_lab.sim.field.sensors import scan_directions
from spine_lab.sim.field.world import Box


def plan(graph, start, goal, crosses=(), needs=(), radius=0.4):
    way = Costmap(Ground(graph, crosses, needs, radius)).plan(start, goal, start, 22)
    return way if isinstance(way, str) else shapely.LineString([start, *way])


def river_bend():
    graph = SemanticGraph()
    for name, at in {"west": (0, 0), "bend": (20, 0), "north": (20, 20)}.items():
        graph.add("region", name, at, {"terrain": "water"})
    graph.connect("west", "bend")
    graph.connect("bend", "north")
    return graph


def test_a_robot_that_needs_water_goes_round_the_bend_and_not_ashore():
    graph, river = river_bend(), shapely.LineString([(0, 0), (20, 0), (20, 20)])
    assert river.buffer(6).covers(plan(graph, (0, 0), (20, 20), needs=["water"]))
    assert plan(graph, (0, 0), (0, 15), needs=["water"]) == "the edge of the water"
    graph.layout = Layout(terrain={"water": river.buffer(2)})
    assert river.buffer(2).covers(plan(graph, (0, 0), (20, 20), needs=["water"]))


def test_a_road_bridges_the_water_which_a_boat_passes_under():
    graph, water = river_bend(), shapely.box(-40, -3, 40, 3)
    graph.layout = Layout(terrain={"water": water})
    assert plan(graph, (0, -8), (0, 8)) == "water"
    graph.add("region", "south_bank", (10, -8), {})
    graph.add("region", "north_bank", (10, 8), {})
    graph.connect("south_bank", "north_bank")
    assert plan(graph, (0, -8), (0, 8)).intersection(water).bounds[::2] == pytest.approx(
        (10, 10), abs=1.2
    )
    assert plan(graph, (0, 0), (20, 0), needs=["water"]).length == 20


def test_a_door_lets_through_only_a_robot_that_fits():
    graph = SemanticGraph()
    graph.layout = Layout(shapely.box(-30, 0, 30, 0.1) - shapely.box(1, -1, 1.8, 1), cell=0.1)
    assert plan(graph, (0, -1), (0, 1), radius=0.3).distance(graph.layout.obstacles) > 0.28
    costmap = Costmap(Ground(graph, (), (), 0.45))
    assert costmap.plan((0, -1), (0, 1), (0, -1), 2.5) == "a wall"
    grid = costmap.local_grid((0, 0), 3)
    assert (grid.costs > 0).sum() * grid.resolution**2 == pytest.approx((7 - 0.8) * 0.1)


def test_walls_that_are_loaded_piecemeal_give_the_same_scans(monkeypatch):
    rng, robot = random.Random(0), [physics.Sphere(0, 0, 0.4, 0.4)]
    boxes = [Box(x, rng.choice([-1, 1]) * rng.uniform(5, 40), 6, 1, x) for x in range(210)]
    piecemeal = physics.start_physics("mujoco", robot, boxes)
    monkeypatch.setattr(physics, "MAX_LOADED_WALLS", 1000)
    whole, rays = physics.start_physics("mujoco", robot, boxes), scan_directions(64)
    for _ in range(20):
        (at,) = piecemeal.drive([(8, 0)], 50)
        assert np.allclose(piecemeal.cast(at, rays, 30), whole.cast(at, rays, 30))
    assert at[0] == pytest.approx(160, rel=0.04)
