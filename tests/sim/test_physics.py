import math
import random

import numpy as np
import pytest
from piper_sdk import C_PiperForwardKinematics

from spine_lab.sim.physics.bodies import Bodies
from spine_lab.sim.physics.engine import ENGINES
from spine_lab.sim.rig import load_rig, rig_names

NOVA_2 = [  # Dobot's table: theta offset, alpha, d, a.
    (0, 90, 0.2234, 0),
    (-90, 0, 0, -0.280),
    (0, 0, 0, -0.225),
    (-90, 90, 0.1175, 0),
    (0, -90, 0.120, 0),
    (0, 0, 0.088, 0),
]


def nova_flange(joints):
    pose = np.eye(4)
    for joint, (offset, alpha, d, a) in zip(joints, NOVA_2, strict=True):
        c, s = math.cos(joint + math.radians(offset)), math.sin(joint + math.radians(offset))
        ca, sa = math.cos(math.radians(alpha)), math.sin(math.radians(alpha))
        rows = (
            [c, -s * ca, s * sa, a * c],
            [s, c * ca, -c * sa, a * s],
            [0, sa, ca, d],
            [0, 0, 0, 1],
        )
        pose = pose @ rows
    return pose


def posed(bodies, joints):
    bodies.place([*joints, *bodies.positions[6:]], [0.0] * len(bodies.positions))
    return bodies.arms["left"]


def random_poses(arm):
    rng = random.Random(0)
    return [[rng.uniform(*limits) for limits in arm.limits] for _ in range(20)]


@pytest.mark.parametrize("engine", ENGINES)
def test_the_nova_matches_its_published_table(engine):
    bodies = Bodies(load_rig("xtrainer").scene, engine)
    for joints in random_poses(bodies.arms["left"]):
        position, rotation = posed(bodies, joints).flange()
        assert position == pytest.approx(nova_flange(joints)[:3, 3], abs=1e-5)
        assert rotation == pytest.approx(nova_flange(joints)[:3, :3].ravel(), abs=1e-5)


@pytest.mark.parametrize("engine", ENGINES)
def test_the_piper_matches_the_vendors_sdk(engine):
    bodies = Bodies(load_rig("piper").scene, engine)
    x, y, z, _, pitch, _ = posed(bodies, [0] * 6).tool_pose()
    assert (x, y, z) == pytest.approx((0.056128, 0, 0.213266), abs=1e-5)
    assert math.degrees(pitch) == pytest.approx(85, abs=0.01)
    for joints in random_poses(bodies.arms["left"]):
        millimetres = C_PiperForwardKinematics(dh_is_offset=1).CalFK(joints)[-1][:3]
        position = np.array(posed(bodies, joints).flange()[0])
        assert position * 1000 == pytest.approx(millimetres, abs=0.02)


@pytest.mark.parametrize(
    ("rig", "kilograms"),
    [
        ("xtrainer", [0.803, 1.578, 0.999, 0.442, 0.575, 0.124]),
        ("piper", [0.71, 1.16, 0.50, 0.38, 0.383, 0.007]),
    ],
)
def test_the_links_have_their_published_masses(rig, kilograms):
    model = Bodies(load_rig(rig).scene, "mujoco").engine.model
    assert model.body_mass[model.jnt_bodyid[:6]] == pytest.approx(kilograms)


@pytest.mark.parametrize("rig", [name for name in rig_names() if load_rig(name).reach])
def test_the_engines_agree_on_a_move_and_on_what_the_cameras_see(rig):
    description = load_rig(rig)
    side = next(iter(description.reach))
    pair = [Bodies(description.scene, engine) for engine in ENGINES]
    goal = np.add(description.scene.arms[side].rest, description.reach[side]).tolist()
    for _ in range(round(1.5 / description.scene.tick_s)):
        for bodies in pair:
            bodies.arms[side].head_for(goal, 0.5 * description.scene.tick_s)
            bodies.arms[side].grip(0.3)
            bodies.step()
        assert pair[0].arms[side].joints == pytest.approx(pair[1].arms[side].joints, abs=0.01)
    short = 0.1 if description.tolerance_rad > 0.1 else 0.01  # As recorded hobby arms rest.
    for bodies in pair:
        assert bodies.arms[side].joints == pytest.approx(goal, abs=short)
        assert bodies.arms[side].opening == pytest.approx(0.3, abs=0.01)
    for camera in description.scene.cameras:
        assert abs(pair[0].view(camera).astype(int) - pair[1].view(camera)).mean() < 3


@pytest.mark.parametrize("engine", ENGINES)
def test_motors_hold_an_arm_against_gravity_and_without_them_it_falls(engine):
    bodies = Bodies(load_rig("piper").scene, engine)
    held, limp = bodies.arms["left"], bodies.arms["right"]
    height = held.flange()[0][2]
    limp.set_limp(True)
    for _ in range(100):
        bodies.step()
    assert held.flange()[0][2] == pytest.approx(height, abs=0.005)
    assert abs(held.torques[2]) > 1
    assert limp.flange()[0][2] < height - 0.05
