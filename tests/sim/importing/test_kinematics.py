"""An imported arm, against its original in a reader that is not ours."""

import mujoco
import numpy as np
import pybullet
import pytest

from spine_lab.sim.physics.bodies import Bodies
from spine_lab.sim.physics.engine import ENGINES
from spine_lab.sim.rig import load_rig


def random_poses(scene, engine):
    """Yield the file's joint positions, and the Bodies, in some poses that devices ask for."""
    bodies, model = Bodies(scene, engine), scene.arms["main"].load()
    arm, rng = bodies.arms["main"], np.random.default_rng(0)
    for _ in range(10):
        angles = rng.uniform(*np.transpose(arm.limits)).tolist()
        arm.aim(angles)
        bodies.place(bodies.targets, [0.0] * len(bodies.targets))
        assert arm.joints == pytest.approx(angles)
        position, _ = arm.flange()
        assert model.frames(angles)[-1][:3, 3] == pytest.approx(position, abs=1e-5)
        yield dict(zip(arm.names, angles, strict=True)), bodies


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", ["franka_panda/panda.urdf", "kuka_iiwa/model.urdf"])
def test_a_urdf_is_posed_as_pybullet_poses_the_original(bullet, name, engine):
    client = {"physicsClientId": pybullet.connect(pybullet.DIRECT)}
    body = pybullet.loadURDF(str(bullet / name), useFixedBase=True, **client)
    for pose, bodies in random_poses(load_rig(bullet / name).scene, engine):
        assert len(pose) == 7
        for index, (joint, angle) in enumerate(pose.items()):
            assert pybullet.getJointInfo(body, index, **client)[1].decode() == joint
            pybullet.resetJointState(body, index, angle, **client)
            *_, position, turn = pybullet.getLinkState(body, index, 0, 1, **client)
            theirs = [*position, *pybullet.getMatrixFromQuaternion(turn)]
            ours = np.hstack(bodies.engine.pose(f"main/j{index + 1}"))
            assert ours == pytest.approx(theirs, abs=1e-5)
    pybullet.disconnect(**client)


@pytest.mark.parametrize("engine", ENGINES)
def test_an_mjcf_is_posed_as_mujoco_poses_the_original(small_arm, engine):
    model = mujoco.MjModel.from_xml_path(str(small_arm / "arm.xml"))
    data = mujoco.MjData(model)
    for pose, bodies in random_poses(load_rig(small_arm).scene, engine):
        data.qpos[:5] = *pose.values(), 0.03, -0.03
        mujoco.mj_kinematics(model, data)
        for link, body in (("finger1", "pad_a"), ("finger2", "pad_b")):
            theirs = [*data.body(body).xpos, *data.body(body).xmat]
            assert np.hstack(bodies.engine.pose(f"main/{link}")) == pytest.approx(theirs, abs=1e-5)


def test_fused_links_keep_the_originals_inertia_and_weight(small_arm):
    text = (small_arm / "parts/arm.xml").read_text()
    load = '<body pos="0.05 0.03 0" euler="20 30 0"><geom type="box" size=".01 .02 .03"/></body>'
    (small_arm / "parts/arm.xml").write_text(
        text.replace('<body name="pad_a"', load + '<body name="pad_a"')
    )
    original = mujoco.MjModel.from_xml_path(str(small_arm / "arm.xml"))
    ours = Bodies(load_rig(small_arm).scene, "mujoco").engine.model
    torques = []
    for model in (original, ours):
        data = mujoco.MjData(model)
        data.qpos[:5], data.qvel[:3] = (0.3, 0.9, -0.5, 0.02, -0.02), (1, -2, 3)
        mujoco.mj_forward(model, data)
        torques.append(data.qfrc_bias[:3])
    assert torques[1] == pytest.approx(torques[0], abs=2e-4)
    assert abs(torques[0][1]) > 0.1


@pytest.mark.parametrize("engine", ENGINES)
def test_slides_mimics_and_hinged_fingers_move_as_the_file_says(gantry, engine):
    bodies = Bodies(load_rig(gantry).scene, engine)
    arm = bodies.arms["main"]
    assert arm.names == ["travel", "slew", "luff", "roll"]
    arm.aim([arm.limits[0][1], 0.5, 3.5, -1])
    arm.grip(0)
    for _ in range(500):
        bodies.step()
    travel, slew, balance, luff, roll, left, right = bodies.positions
    assert (travel, slew, luff, roll) == pytest.approx((0.3, 0.5, 3.5, -1), abs=0.01)
    assert balance == pytest.approx(-0.5 * 3.5 + 0.1, abs=0.01)
    assert (left, right) == pytest.approx((0.6, -0.6), abs=0.01)  # It closes away from zero.
    assert arm.opening == pytest.approx(0, abs=0.02)
    assert arm.stroke == pytest.approx(2 * 0.06 * np.sin(0.6), rel=0.1)
    along_the_rail = 0.1 + 0.3 * np.cos(0.4), 0.3 * np.sin(0.4), 0.07
    assert bodies.engine.pose("main/j1")[0] == pytest.approx(along_the_rail, abs=0.002)


def test_a_passive_linkage_follows_its_driver(tmp_path):
    (tmp_path / "linkage.xml").write_text("""<mujoco><compiler angle="radian"/>
      <default><geom type="capsule" size="0.005"/><joint damping="0.02" armature="0.001"/></default>
      <worldbody><body><joint name="wrist" axis="1 0 0" range="-2 2"/>
        <geom size="0.02" type="sphere"/>
        <body name="crank" pos="0.03 0 0">
          <joint name="finger" range="0 0.8"/><geom fromto="0 0 0 0.05 0 0"/>
          <body name="pad" pos="0.05 0 0"><joint name="knee"/><geom fromto="0 0 0 0 0.02 0"/></body>
        </body>
        <body name="rocker" pos="0.03 0.02 0">
          <joint name="hip"/><geom fromto="0 0 0 0.05 0 0"/>
        </body>
      </body></worldbody>
      <equality><connect body1="rocker" body2="pad" anchor="0.05 0 0"/></equality>
      <actuator><position joint="wrist" kp="9"/><position joint="finger" kp="2" ctrlrange="0 0.8"/>
      </actuator></mujoco>""")
    arms = "arms: {main: {gripper: {finger: [0, 0.8]}}}"
    (tmp_path / "rig.yaml").write_text(f"model: linkage.xml\n{arms}")
    at_rest = Bodies(load_rig(tmp_path).scene, "mujoco").positions
    assert at_rest == pytest.approx([0, 0.8, -0.8, 0.8], abs=0.02)  # It is a parallelogram.
