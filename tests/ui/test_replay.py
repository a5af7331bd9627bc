import base64
import json
import re
from dataclasses import replace
from queue import SimpleQueue

import numpy as np
import pytest
import trimesh
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

import spine_lab as sl
from spine_lab.debug.events import Observed, Trace
from spine_lab.devices.findings import finding
from spine_lab.engine.data import shipped
from spine_lab.profile import load_profile
from spine_lab.sim.physics.bodies import Bodies
from spine_lab.sim.physics.meshes import MOST_FACES
from spine_lab.sim.rig import load_rig
from spine_lab.study.recordings import trace as traces
from spine_lab.ui.arms import ArmReplay
from spine_lab.ui.browser import embed
from spine_lab.ui.dragging import Dragging
from spine_lab.ui.rig_model import rig_model, scene_of
from spine_lab.ui.runs import MOST_SAMPLES, of_cycle

XTRAINER = load_profile(shipped("hardware", "xtrainer", "profile"))


def link_poses(arm, pose):
    """Work out what the browser must, from what it is sent."""
    found = {"": (np.array(arm["at"]), Rotation.identity())}
    for link in arm["links"]:
        at, turned = found[link["parent"]]
        at = at + turned.apply(link["pose"][:3])
        turned = turned * Rotation.from_euler("xyz", link["pose"][3:])
        if motion := link["motion"]:
            moved = np.multiply(motion["axis"], motion["scale"] * pose[motion["channel"]])
            if motion["slides"]:
                at = at + turned.apply(moved)
            else:
                turned = turned * Rotation.from_rotvec(moved)
        found[link["name"]] = at, turned
    return found


@pytest.mark.parametrize("rig", ["xtrainer", "piper", "so101", "koch"])
def test_the_replay_has_each_link_where_the_physics_has_it(rig):
    scene = load_rig(rig).scene
    side, mount = next(iter(scene.arms.items()))
    bodies = Bodies(scene, "mujoco")
    angles = np.random.default_rng(0).uniform(-1, 1, len(mount.rest)).tolist()
    bodies.place(angles + bodies.targets[len(angles) :], [0] * len(bodies.targets))
    drawn = link_poses(rig_model(scene)["arms"][side], [*angles, 1])
    for link in ["base", *mount.load().names, "flange"]:
        position, rotation = bodies.engine.pose(f"{side}/{link}")
        assert drawn[link][0] == pytest.approx(position, abs=1e-6)
        assert drawn[link][1].as_matrix().ravel() == pytest.approx(np.ravel(rotation), abs=1e-6)


def failing(run):
    return [channel["title"] for channel in run["channels"] if channel["problem"]]


def test_a_flipped_sign_marks_its_joint_alone_until_it_is_mended(make_twin):
    case = sl.Case(make_twin("xtrainer", "flipped_sign right_leader"))
    case.start()
    replay = case.replay()
    sent = []
    replay.observe(sent.append)
    replay.show(sl.Case(case.rig).history.cycles, XTRAINER)
    assert sent == []
    case.after_fix(apply=True)
    replay.show(case.history.cycles, XTRAINER)
    assert ([failing(run) for run in replay.runs], replay.cycle) == ([["right j6"], []], 2)

    page = case.report().read_text("utf-8")
    summary = page[page.index("Causes and repairs") : page.index("<h2>Replay")]
    assert "+joint_signs" in summary
    assert "<b>Cycle 1, right j6:</b>" in page
    assert not re.search(r"""(src|href)=["'](?!data:)""", page)


def described(traces, *findings):
    return of_cycle(1, Observed(is_cycle=True, findings=findings, traces=traces), XTRAINER, None)


def test_a_joint_is_marked_only_by_its_own_name_and_with_its_measured_error():
    led, late = [(0, 0), (1, 0.5), (2, 0.5)], [(0, 1), (1, 0.4), (2, 0.25)]
    traces = [
        Trace(side=side, channel=name, leader=led, follower=late)
        for side in ("left", "right")
        for name in ("j1", "j2")
    ]
    run = described(traces, finding("follows", "left_follower", "follows").failed("j2, not j10"))
    assert failing(run) == ["left j2"]
    assert (run["channels"][1]["error"], run["channels"][1]["worst_at"]) == ("up to 14.3° off", 2)


@settings(max_examples=5)
@given(st.integers(1, 19_998))
def test_a_long_series_is_thinned_and_keeps_a_spike(where):
    series = [(index / 100, float(index == where)) for index in range(20_000)]
    [channel] = described([Trace(side="left", channel="j1", leader=[], follower=series)])[
        "channels"
    ]
    times, values, _ = channel["follower"]
    assert len(times) <= MOST_SAMPLES + 2
    assert times == sorted(times)
    assert (times[values.index(1)], times[-1]) == (where / 100, 199.99)


@pytest.mark.parametrize(
    ("name", "model"), [("DOBOT X-Trainer", "nova2"), ("Our rig", None), ("SO-101", None)]
)
def test_a_real_rig_gets_the_arms_that_it_is_named_for_if_they_fit_and_no_made_up_room(name, model):
    identity = XTRAINER.identity.model_copy(update={"name": name})
    profile = replace(XTRAINER, identity=identity)
    scene = scene_of(None, profile)
    assert (scene and (scene.arms["left"].model, scene.props, scene.cameras)) == (
        model and (model, {}, {})
    )
    assert bool(ArmReplay.of_rig(None, profile, can_drag=True).joints) is False


URDF = """<robot name="one"><link name="base"/>
<link name="rod"><inertial><mass value="0.1"/></inertial>
  <collision><geometry><box size="0.2 0.02 0.02"/></geometry></collision>
  <visual><origin xyz="0.1 0 0" rpy="0 0 1.5707963"/>
    <geometry><mesh filename="{}" scale="0.01 0.1 0.02"/></geometry>
    <material name="red"><color rgba="1 0 0 1"/></material></visual></link>
<joint name="turn" type="revolute"><parent link="base"/><child link="rod"/>
  <origin xyz="0 0 0.1"/><axis xyz="0 0 1"/><limit lower="-2" upper="2" effort="3"/></joint>
</robot>"""


def shapes_of_the_rod(folder, mesh):
    (folder / "one.urdf").write_text(URDF.format(mesh))
    [arm] = rig_model(load_rig(folder / "one.urdf").scene)["arms"].values()
    return next(link["shapes"] for link in arm["links"] if link["name"] == "j1")


@pytest.mark.parametrize(
    ("file", "kind", "detail"),
    [("a.stl", "stl", 6), ("a.stl", "stl_ascii", 2), ("a.obj", "obj", 2)],
)
def test_a_models_mesh_is_drawn_in_its_place_and_is_light(tmp_path, file, kind, detail):
    trimesh.creation.icosphere(detail).export(tmp_path / file, kind)
    [shape] = shapes_of_the_rod(tmp_path, file)
    vertices = np.frombuffer(base64.b64decode(shape["vertices"]), "<f4").reshape(-1, 3)
    faces = np.frombuffer(base64.b64decode(shape["faces"]), "<u2").reshape(-1, 3)
    mesh = trimesh.Trimesh(vertices, faces)
    assert (shape["colour"], len(faces) <= MOST_FACES) == ("#ff0000", True)
    assert mesh.bounds.ravel() == pytest.approx([0, -0.01, -0.02, 0.2, 0.01, 0.02], abs=1e-3)
    assert mesh.volume == pytest.approx(4 / 3 * np.pi * 0.1 * 0.01 * 0.02, rel=0.05)


@pytest.mark.parametrize("file", ["a.stl", "a.dae"])
def test_a_mesh_that_cannot_be_read_leaves_the_links_plain_shape(tmp_path, file):
    (tmp_path / file).write_text("not a mesh")
    assert [shape["kind"] for shape in shapes_of_the_rod(tmp_path, file)] == ["box"]


def drag(twin, goal):
    """Hold a leader's goal for three seconds, as the browser would, and return the last answer."""
    answers = SimpleQueue()
    dragging = Dragging(twin.folder, answers.put)
    for _ in range(12):
        dragging.receive({"session": "a", "goals": {"main": goal}, "seconds": 0.25})
        answer = answers.get(timeout=60)
    dragging.receive({"session": "a", "stop": True})
    assert "ended" in answers.get(timeout=60)
    return answer["samples"][-1]["arms"]["main"], answer["problem"]


def test_a_dragged_leader_is_followed_as_the_twins_faults_allow_and_the_twin_stays(make_twin):
    twin, goal = make_twin("so101_pair"), [0.7, 0.3, -0.3, 0.1, -0.7, 0.3]
    before = twin.state
    pair, problem = drag(twin, goal)
    assert (pair["leader"], problem) == (pytest.approx(goal), "")
    assert (pair["follower"], any(pair["is_off"])) == (pytest.approx(goal, abs=0.1), False)
    assert twin.state == before
    twin.inject("jammed", "follower")
    pair, _ = drag(twin, goal)
    stuck = np.abs(np.subtract(pair["follower"], goal)) > 0.25
    assert (pair["is_off"], stuck.sum()) == (stuck.tolist(), 1)
    twin.inject("unplugged", "follower_cable")
    assert "ended" in drag(twin, goal)[1]


def test_a_users_text_cannot_end_the_script_that_holds_it():
    text = "</script><!-- <script>"
    [held] = re.findall(r"<script[^>]*>([^<]*)</script>", embed("replay.js", {"text": text}))
    assert json.loads(held) == {"text": text}


def test_a_recording_is_replayed_with_its_commands_as_the_leader(make_twin):
    trace = sl.record_trace(make_twin("piper"), seconds=2)
    [run], track = sl.replay(trace).runs, trace.tracks["right"]
    [j2] = [channel for channel in run["channels"] if channel["title"] == "right j2"]
    assert (j2["arm"], j2["index"], run["seconds"]) == (
        "right",
        1,
        pytest.approx(np.ptp(track.times), abs=0.1),
    )
    assert j2["follower"][1] == pytest.approx(track.measured[:, 1], abs=1e-4)
    assert j2["leader"][1][-1] == pytest.approx(track.commanded[-1, 1], abs=1e-4)


def test_a_datasets_joints_are_replayed_on_their_own_arms_whatever_their_order():
    names = [f"{side}_joint{n}" for side in ("right", "left") for n in (6, 5, 4, 3, 2, 1)]
    names += ["right_gripper", "left_gripper"]
    angles = np.tile(np.arange(14) / 100, (50, 1))
    track = traces.Track(tuple(names), np.arange(50) / 10, angles, angles, frozenset(names[12:]))
    [run] = sl.replay(traces.Trace("piper", "a bag", {"0": track})).runs
    drawn = {
        (c["arm"], c["index"]): names[round(100 * c["follower"][1][0])] for c in run["channels"]
    }
    assert drawn == {
        (side, index): f"{side}_gripper" if index == 6 else f"{side}_joint{index + 1}"
        for side in ("left", "right")
        for index in range(7)
    }
