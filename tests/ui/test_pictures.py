import html
import json
import re

import numpy as np
import pytest

import spine_lab as sl
from spine_lab.sim.physics.bodies import Bodies
from spine_lab.sim.rig import load_rig
from spine_lab.ui.arms import skeleton


@pytest.mark.parametrize("rig", ["xtrainer", "piper", "so101"])
def test_the_replay_has_each_joint_where_the_physics_has_it(rig):
    scene = load_rig(rig).scene
    bodies, mount = Bodies(scene, "mujoco"), scene.arms["left"]
    angles = np.random.default_rng(0).uniform(-1, 1, len(mount.rest)).tolist()
    bodies.place(angles + bodies.targets[len(angles) :], [0] * len(bodies.targets))
    links = ["base", *(f"j{n + 1}" for n in range(len(angles))), "flange"]
    true = [bodies.engine.pose(f"left/{link}")[0] for link in links]
    assert np.allclose(skeleton(mount.load(), mount.at, angles, 1)[: len(links)], true, atol=1e-3)


def test_a_replay_moves_as_its_case_did_and_fetches_nothing(make_twin):
    case = sl.Case(make_twin("piper"))
    case.start()
    page = html.unescape(case.replay()._repr_html_())
    arms = json.loads(re.search(r"const scene = (.*);", page)[1])["arms"]
    hands = {(a["side"], a["role"]): np.array(a["frames"])[:, -5] for a in arms}
    assert np.ptp(hands["left", "follower"], axis=0).max() > 0.05
    assert np.allclose(hands["left", "follower"][-1], hands["left", "leader"][-1], atol=0.01)
    assert not re.search(r"https?:|src=", page)


def test_the_packet_view_plays_pauses_and_shows_a_decoders_error_as_text(eventually):
    def decode(packets):
        raise ValueError("<b>")

    view = sl.Lab(1).watch("can", decode)
    first = view.table.value
    view.buttons.buttons["Play"].click()
    eventually(lambda: view.table.value != first)
    view.buttons.buttons["Pause"].click()
    eventually(lambda: "Play" in view.buttons.buttons)
    assert ("2A5" in first, "ValueError: &lt;b&gt;" in first) == (True, True)


def test_a_mysterys_console_counts_actions_and_gives_no_advice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    console = sl.Lab(2).mystery(1).console
    for row, label in ((console.probes, "Probe"), (console.bench.verbs, "Inspect")):
        row.buttons[label].click()
        console.worker.wait()
    shown = repr(console.widget)
    assert ("1 action so far" in shown, "✗ failed" in shown, "Why:" in shown) == (True, True, False)
