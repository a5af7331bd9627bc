import math
import random
from itertools import pairwise

import numpy as np
import pytest

import spine_lab as sl
from spine_lab.adapters.graph_file import from_json
from spine_lab.adapters.platforms import shipped_platforms
from spine_lab.sim.field.costmap import Costmap
from spine_lab.sim.field.physics import Sphere, start_physics
from spine_lab.sim.field.sensors import Sensors
from spine_lab.sim.field.world import Box, FieldWorld, WorldObject

both_engines = pytest.mark.parametrize("physics", ["mujoco", "pybullet"])


@both_engines
def test_a_body_goes_at_its_velocity_until_it_meets_a_wall_or_another(physics):
    spheres = [Sphere(0, 0, 0.4, 0.4), Sphere(0, 20, 0.4, 0.4), Sphere(8, 20, 0.4, 0.4)]
    engine = start_physics(physics, spheres, [Box(10, 0, 2, 10)])
    velocities = [(1, 0), (1, 0), (-1, 0)]
    assert engine.drive(velocities, 100)[0] == pytest.approx((2, 0), abs=0.1)
    at_the_wall, one, other = engine.drive(velocities, 600)
    assert at_the_wall[0] == pytest.approx(8.6, abs=0.1)
    assert other[0] - one[0] == pytest.approx(0.8, abs=0.1)
    rays = np.array([[1.0, 0, 0], [0, 1.0, 0]])
    assert engine.cast((2, 0), rays, 30) == pytest.approx([7, math.inf], abs=0.05)


@both_engines
def test_a_detector_sees_only_its_labels_in_range_and_in_view(physics):
    places = {"car_1": (0, 10), "car_2": (10, 0), "car_3": (0, -20), "dog_1": (0, 5)}
    world = FieldWorld(sl.FieldTwin().prior, [WorldObject(*place) for place in places.items()])
    engine = start_physics(physics, [Sphere(0, 0, 0.4, 0.4)], [Box(5, 0, 1, 4)])
    sensors = Sensors(world, engine, shipped_platforms()["spot"], random.Random(0))
    sensors.labels = {"car"}
    (track,) = [track for _ in range(20) for track in sensors.detect((0, 0))]
    assert 0 < math.dist(track.position, places["car_1"]) < 1


@pytest.mark.parametrize("seed", range(20))
def test_a_planned_path_keeps_off_all_that_was_sensed(seed):
    rng, costmap = random.Random(seed), Costmap()
    hits = [(rng.randint(4, 26), rng.randint(-8, 8)) for _ in range(12)]
    costmap.mark(hits, "obstacle")
    path = [(0, 0), *costmap.plan((0, 0), (30, 0), (0, 0), leeway=15)]
    points = [p for a, b in pairwise(path) for p in np.linspace(a, b, 200)]
    assert path[-1] == (30, 0)
    assert min(math.dist(point, hit) for point in points for hit in hits) > 1


def test_radios_forward_over_several_hops():
    line = from_json({"regions": [{"name": "base", "coords": [0, 0]}]})
    field = sl.FieldTwin(line, ["spot"] * 3, radio_range=50).field
    for body, x in zip(field.bodies.values(), (45, 90, 135), strict=True):
        body.at = (x, 0)
    assert field.in_contact() == {"spot_1", "spot_2", "spot_3"}
    field.dead.add("spot_2")
    assert field.in_contact() == {"spot_1"}


def test_a_relay_saves_the_way_back_into_range():
    def makespan(text):
        mission = sl.Mission(text, sl.FieldTwin("storm", ["jackal", "spot"])).run()
        assert mission.answer.objects[0].details == "state: closed"
        return mission.makespan_s

    alone = "Have Spot inspect door 1."
    assert makespan(f"Hold Jackal at lane 2. {alone}") < makespan(alone) - 40
