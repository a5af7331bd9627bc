import math
import shutil
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import gymnasium
import numpy as np
import pybullet_data
import pytest
from gymnasium.utils.env_checker import check_env
from scipy.stats import binomtest

import spine_lab as sl
from spine_lab.sim.physics.bodies import Bodies
from spine_lab.sim.physics.engine import ENGINES
from spine_lab.sim.physics.tabletop import TABLE
from spine_lab.sim.rig import load_rig, rig_folder
from spine_lab.study.tasks.arm import TaskArm
from spine_lab.study.tasks.pick_and_place import PickAndPlace

RIGS = ["so101_pair", "koch", "piper", "xtrainer"]
engines = pytest.mark.parametrize("physics", ENGINES)


@pytest.fixture
def make_env():
    made = []

    def make(*arguments, **options):
        made.append(sl.PickAndPlaceEnv(*arguments, **options))
        return made[-1]

    yield make
    for env in made:
        env.close()


def play(env, seed=0, faults=None, policy=None):
    """Return each kind of observation over an episode, and its last info."""
    policy = policy or sl.ScriptedPolicy(env.arm.rig, side=env.arm.side, rate_hz=env.rate_hz)
    observation, info = env.reset(seed=seed, options=faults and {"faults": faults})
    seen, has_ended = [observation], False
    while not has_ended:
        observation, reward, terminated, truncated, info = env.step(policy(observation))
        assert reward == terminated == info["is_success"] and observation in env.observation_space
        seen.append(observation)
        has_ended = terminated or truncated
    return {key: np.array([each[key] for each in seen]) for key in observation}, info


def tabletop_bodies(physics, **changes):
    arm = TaskArm("so101_pair")
    task = PickAndPlace(arm, np.random.default_rng(0))
    return (
        arm,
        task,
        Bodies(load_rig("so101_pair").scene, physics, replace(task.tabletop, **changes)),
    )


@engines
@pytest.mark.parametrize("rig", RIGS)
def test_the_scripted_policy_lifts_the_block_and_sets_it_on_the_goal(make_env, rig, physics):
    env = make_env(rig, physics=physics)
    for seed in (500, 501):
        seen, info = play(env, seed)
        block, goal, side = seen["block"][:, :3], seen["goal"][0], env.arm.block_side
        assert info["is_success"]
        assert math.dist(block[0], goal) > 3 * side and block[:, 2].max() > 1.5 * side
        assert block[-1] == pytest.approx(goal, abs=side / 2)
        assert block[-1, 2] == pytest.approx(side / 2, abs=5e-4)


@engines
def test_only_friction_holds_the_block(make_env, monkeypatch, physics):
    # Two fingers of 2 N lift 30 g if the coefficient is above 0.074.
    for friction, is_lifted in ((0.3, True), (0.02, False)):
        monkeypatch.setattr(f"spine_lab.sim.physics.{physics}_engine.FRICTION", friction)
        heights = play(make_env(physics=physics, limit_s=6))[0]["block"][:, 2]
        assert (np.ptp(heights) > 0.02) == is_lifted


@engines
def test_a_limp_arm_lands_on_the_table_and_with_no_task_falls_through_it(physics):
    arm, _, solid = tabletop_bodies(physics)
    lowest = []
    for bodies in (solid, Bodies(load_rig("so101_pair").scene, physics)):
        follower = bodies.arms["main"]
        follower.aim([0, 0.6, -0.6, 0, 0])
        bodies.place(bodies.targets, [0.0] * len(bodies.targets))
        follower.set_limp(True)
        for _ in range(600):
            bodies.step()
        lowest.append(arm.tool(np.array(follower.joints))[0][2])
        bodies.engine.close()
    assert max(map(abs, follower.speeds)) < 0.01
    assert lowest[0] > -0.002 and lowest[1] < -0.02


@engines
def test_success_needs_the_block_on_the_goal_for_a_while(physics):
    _, task, bodies = tabletop_bodies(physics)
    bodies.engine.close()
    x, y, side = *task.goal[:2], task.tabletop.side
    for off, verdicts in ((0.9, [False, True]), (1.1, [False, False])):
        _, task, bodies = tabletop_bodies(physics, block_at=(x + off * side, y, 0.3))
        for _ in range(20):
            bodies.step()
        assert bodies.engine.touching_block() == {TABLE}
        assert [task.is_done(bodies, now) for now in (0, 0.5)] == verdicts
        bodies.engine.close()


@engines
def test_a_block_that_is_held_on_the_goal_is_no_success(make_env, physics):
    env, scripted, least = make_env(physics=physics, limit_s=9), sl.ScriptedPolicy(), [1.0]
    held = []

    def never_let_go(observation):
        action = held[0] if held else scripted(observation)
        if action[-1] > least[0]:
            held.append(np.append(action[:-1], np.float32(-1)))
        least[0] = min(least[0], action[-1])
        return held[0] if held else action

    seen, info = play(env, policy=never_let_go)
    assert seen["block"][-1, :3] == pytest.approx(seen["goal"][0], abs=0.01)
    assert not info["is_success"] and len(seen["block"]) == 9 * 30 + 1


@pytest.mark.parametrize("rig", RIGS)
def test_inverse_kinematics_agree_with_the_engine(rig):
    arm, bodies = TaskArm(rig), Bodies(load_rig(rig).scene, "mujoco")
    follower, mount = bodies.arms[arm.side], load_rig(rig).scene.arms[arm.side]
    for seed in range(5):
        goal = PickAndPlace(arm, np.random.default_rng(seed)).goal
        angles, is_reached = arm.solve(goal, arm.rest)
        follower.aim(angles.tolist())
        bodies.place(bodies.targets, [0.0] * len(bodies.targets))
        tips = follower.tool_pose(mount.load().gripper.length)[:3]
        assert is_reached and arm.base + tips == pytest.approx(goal, abs=1e-3)
        assert follower.flange()[1][8] == pytest.approx(-1, abs=1e-4)
    assert not arm.solve(arm.base + np.array([2, 0, 0]), arm.rest)[1]


@engines
def test_gymnasiums_checker_has_nothing_to_say(make_env, physics):
    with warnings.catch_warnings(action="error"):
        check_env(make_env("koch", physics=physics, camera="wrist_camera"))


def test_gymnasium_makes_it_by_name_with_nothing_else_imported():
    code = (
        "import gymnasium\n"
        "envs = gymnasium.make_vec('spine_lab.envs:PickAndPlace-v0', 2, rig='piper', limit_s=0.1)\n"
        "envs.reset(seed=0)\n"
        "print([envs.step(envs.action_space.sample())[3].all().item() for _ in range(4)])"
    )
    said = subprocess.check_output(
        [sys.executable, "-W", "error::UserWarning", "-c", code], text=True
    )
    assert said.strip() == "[False, False, True, False]"


@engines
def test_a_seed_fixes_an_episode_whatever_came_before(make_env, physics):
    used, fresh = (make_env(physics=physics, camera="front_camera", limit_s=4) for _ in range(2))
    faults = [("packet_loss", "follower_cable", 0.6), ("loose_contact", "follower_cable", 0.1)]
    other = play(used, 2, ["half_swept", "backlash"])[0]
    first, second = (play(env, 1, faults)[0] for env in (used, fresh))
    assert all(np.array_equal(first[key], second[key]) for key in first)
    assert not np.array_equal(first["goal"][0], other["goal"][0])


def test_joints_are_read_in_encoder_ticks_at_the_stated_rate(make_env):
    seen, info = play(make_env(rate_hz=20, limit_s=1))
    ticks = 2057 + seen["joints"][:, 0].astype(float) * 651.9
    assert ticks == pytest.approx(ticks.round(), abs=1e-3) and np.ptp(ticks) > 20
    assert len(ticks) == 21 and info["time_s"] == pytest.approx(1, abs=0.006)


@engines
def test_pictures_show_the_block_and_the_goal(make_env, physics):
    env = make_env(physics=physics, camera="front_camera", render_mode="rgb_array")
    observation, _ = env.reset(seed=1)
    red, green, blue = env.render().astype(int).transpose(2, 0, 1)
    assert (red > 2 * green).sum() > 50 and (green > 1.5 * np.maximum(red, blue)).sum() > 50
    assert observation["camera"].std() > 10
    assert env.reset(options={"faults": ["covered_lens"]})[0]["camera"].max() <= 2


@pytest.mark.parametrize(("rig", "camera"), [("so101_pair", "front_camera"), ("piper", None)])
def test_each_kind_of_fault_that_it_takes_changes_what_is_observed(make_env, rig, camera):
    env = make_env(rig, camera=camera, limit_s=3)

    def bend_slowly():
        shares = np.linspace(0, 1, 90)
        actions = (env.arm.action([*(env.arm.rest + 0.3 * share), share]) for share in shares)
        return lambda _: next(actions)

    healthy = play(env, policy=bend_slowly())[0]
    kinds = {fault.kind: fault.target for fault in env.catalogue()}
    assert {"backlash", "packet_loss", "unplugged"} < kinds.keys()
    for fault in kinds.items():
        seen = play(env, 0, [fault], bend_slowly())[0]
        assert not all(np.array_equal(seen[key], healthy[key]) for key in seen), fault


@pytest.mark.parametrize(
    ("rig", "fault"),
    [("koch", ("sluggish", "follower", 0.25)), ("xtrainer", ("latency", "network_switch", 0.25))],
)
def test_a_fault_has_the_size_that_the_catalogue_gives_it(make_env, rig, fault):
    env = make_env(rig, limit_s=1)
    step = env.arm.action([env.arm.rest[0] + 0.2, *env.arm.rest[1:], 1])
    runs = (play(env, 0, faults, lambda _: step)[0]["joints"][:, 0] for faults in (None, [fault]))
    healthy, late = (np.argmax(run > env.arm.rest[0] + 0.1) / 30 for run in runs)
    assert late - healthy == pytest.approx(0.25 * 1.2, abs=0.04)


def test_an_arm_that_cannot_be_reached_says_why_and_its_readings_stand_still(make_env):
    seen, info = play(
        make_env(limit_s=1, faults=[{"kind": "unplugged", "target": "follower_cable"}])
    )
    assert "could not open port" in info["errors"] and not np.ptp(seen["joints"], axis=0).any()


def test_a_fault_adds_to_a_tuning(make_env):
    def lag(tuning, faults=None):
        env = make_env("piper", tuning=tuning, limit_s=1)
        step = env.arm.action([0.2, *env.arm.rest[1:], 1])
        return np.argmax(play(env, 0, faults, lambda _: step)[0]["joints"][:, 0] > 0.1) / 30

    tuning, sluggish = sl.Tuning(delay_s=0.2), [("sluggish", "left_follower", 0.25)]
    added = np.subtract([lag(tuning), lag(tuning, sluggish)], lag(None))
    assert added == pytest.approx([0.2, 0.5], abs=0.04)


def test_it_takes_a_users_folder_and_the_other_side(make_env, tmp_path, monkeypatch):
    shutil.copytree(rig_folder("piper"), tmp_path / "my rig")
    monkeypatch.chdir(tmp_path)
    seen, info = play(make_env("my rig", side="right"))
    assert info["is_success"] and seen["goal"][0, 1] < 0


def one_jaw_arm():
    """Return a five-joint URDF. As a mesh's would, its hand's box reaches to the fingertips."""
    links = [
        ("0 0 1", "0 0 0.05", (0.03, 0.03, 0.05)),
        ("0 1 0", "0 0 0.05", (0.03, 0.03, 0.13)),
        ("0 1 0", "0 0 0.13", (0.03, 0.03, 0.13)),
        ("0 1 0", "0 0 0.13", (0.03, 0.03, 0.05)),
        ("0 0 1", "0 0 0.05", (0.04, 0.08, 0.1)),
        ("-1 0 0", "0 0.005 0.02", (0.02, 0.01, 0.08)),
    ]
    text = '<link name="l0"/>'
    for n, (axis, at, (x, y, z)) in enumerate(links, 1):
        low, high = (0, 1.5) if n == 6 else (-2.4, 2.4)
        text += f"""<link name="l{n}"><collision><origin xyz="0 0 {z / 2}"/>
        <geometry><box size="{x} {y} {z}"/></geometry></collision></link>
        <joint name="{"gripper" if n == 6 else f"q{n}"}" type="revolute"><parent link="l{n - 1}"/>
        <child link="l{n}"/><origin xyz="{at}"/><axis xyz="{axis}"/>
        <limit lower="{low}" upper="{high}" effort="3" velocity="5"/></joint>"""
    return f'<robot name="arm">{text}</robot>'


@engines
def test_imported_arms_grasp_with_two_fingers_or_against_a_fixed_jaw(make_env, tmp_path, physics):
    (tmp_path / "arm.urdf").write_text(one_jaw_arm())
    for model in (tmp_path / "arm.urdf", f"{pybullet_data.getDataPath()}/franka_panda/panda.urdf"):
        env = make_env(model, physics=physics)
        seen, info = play(env)
        assert info["is_success"] and seen["block"][:, 2].max() > 1.5 * env.arm.block_side
    with pytest.raises(sl.InputError, match="needs a gripper"):
        make_env(f"{pybullet_data.getDataPath()}/kuka_iiwa/model.urdf")


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"faults": [("encoder_noise", "leader")]}, "cannot affect this task"),
        ({"faults": ["wrong_port"]}, "cannot affect this task"),
        ({"faults": ["missing_calibration"]}, "cannot affect this task"),
        ({"faults": ["covered_lens"]}, "cannot affect this task"),
        ({"faults": [("unplugged", "leader_cable")]}, "aim it at: follower_cable"),
        ({"faults": ["backslash"]}, "choose from: .*backlash"),
        ({"faults": [("jammed", "follower", 0.5)]}, "no severity"),
        ({"faults": [("sag", "follower", "big")]}, "kind, target, severity"),
        ({"faults": "sag"}, "is a list"),
        ({"faults": ("sag", "follower", 0.5)}, "is a list"),
        ({"rig": "rover"}, "has no arm"),
        ({"camera": "top"}, "front_camera"),
        ({"rate_hz": 0}, "rate_hz"),
        ({"tuning": 0.5}, "apply"),
    ],
)
def test_what_cannot_work_is_refused(make_env, options, said):
    with pytest.raises(sl.InputError, match=said):
        make_env(**options)


def test_a_wrong_action_or_option_is_refused(make_env):
    env = make_env()
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(np.zeros(6))
    with pytest.raises(sl.InputError, match="faults"):
        env.reset(options={"fault": ["sag"]})
    env.reset()
    for action in (np.zeros(5), np.full(6, np.nan), None):
        with pytest.raises(sl.InputError, match="6 finite numbers"):
            env.step(action)


def test_a_study_has_exact_intervals_for_each_engine_and_twin():
    with ThreadPoolExecutor(1) as executor:
        cost = sl.fault_cost(
            "piper",
            "jammed",
            physics=ENGINES,
            tuning=sl.Tuning(delay_s=3),
            seeds=2,
            limit_s=7,
            executor=executor,
        )
    table = cost.table()
    assert table.success.tolist() == [1, 0, 0, 0, 1, 0, 0, 0]
    assert table.index[-1] == ("pybullet", "fitted", 1)
    for row in table.itertuples():
        exact = binomtest(round(2 * row.success), 2).proportion_ci()
        assert (row.low, row.high) == pytest.approx(tuple(exact))
    assert [len(axes.containers) for axes in cost.plot().axes] == [2, 2]


def test_a_study_runs_a_users_policy_in_other_processes_and_reports_its_error():
    options = {"severities": [0.5], "seeds": [7, 9], "workers": 1, "limit_s": 0.5}
    episodes = sl.fault_cost("koch", "sag", policy=lambda _: np.zeros(6), **options).episodes
    assert episodes.seed.tolist() == [7, 9] and not episodes.success.any()
    with ThreadPoolExecutor(1) as executor, pytest.raises(sl.SpineError, match="KeyError"):
        sl.fault_cost(
            "koch", "sag", policy=lambda seen: seen["pixels"], executor=executor, **options
        )


@pytest.mark.parametrize(
    "options", [{"seeds": 0}, {"seeds": 10**9}, {"severities": [11]}, {"tuning": 1}]
)
def test_a_study_that_cannot_run_is_refused_at_once(options):
    with pytest.raises(sl.InputError):
        sl.fault_cost("koch", "sag", **options)
