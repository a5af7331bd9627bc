"""The files are read back by rosbags' own MCAP reader, and decoded by mcap-ros2-support."""

import io
import json
from collections import defaultdict

import numpy as np
import pytest
from mcap.records import Schema
from mcap_ros2.decoder import DecoderFactory
from PIL import Image
from rosbags.rosbag2 import Reader

import spine_lab as sl
from spine_lab.cli import run
from spine_lab.study.recordings.trace import Trace, Track
from spine_lab.team import events


def read(path):
    """Return, by topic, each message with its time."""
    topics, factory = defaultdict(list), DecoderFactory()
    with Reader(path) as bag:
        for link, time_ns, data in bag.messages():
            schema = Schema(link.id, link.msgdef.data.encode(), "ros2msg", link.msgtype)
            topics[link.topic].append((time_ns / 1e9, factory.decoder_for("cdr", schema)(data)))
    return topics


def test_a_trace_has_every_sample_and_opens_again(tmp_path, motion):
    runs = {"first": motion(1), "second": motion(2)}
    runs["second"].measured[5, 1] = np.nan
    tracks = {
        name: Track(r.joints, r.times, r.commanded, r.measured, frozenset({"wrist_roll"}))
        for name, r in runs.items()
    }
    path = sl.export_mcap(Trace("koch", "made up", tracks), tmp_path / "trace.mcap")
    topics = read(path)
    for topic in ("commanded", "measured"):
        times, states = zip(*topics[f"/{topic}"], strict=True)
        assert (np.diff(times) > 0).all()
        assert tuple(states[0].name) == runs["first"].joints
        expected = np.vstack([getattr(run, topic) for run in runs.values()])
        np.testing.assert_array_equal([state.position for state in states], expected)
    again = sl.load_trace(path)
    assert (again.twin, again.source, list(again.tracks)) == ("koch", "made up", list(runs))
    for name, track in again.tracks.items():
        assert track.grippers == {"wrist_roll"}
        np.testing.assert_allclose(track.times, runs[name].times, atol=1e-8)
        np.testing.assert_array_equal(track.measured, runs[name].measured)


def test_a_case_has_its_findings_joints_pictures_and_events(make_twin, tmp_path):
    twin = make_twin("piper", scenario="P-HW1")
    assert run(["debug", "auto", str(twin.folder), "--yes"]) == 0
    assert run(["export", str(twin.folder), str(tmp_path / "case.mcap")]) == 0
    case, topics = sl.Case(twin), read(tmp_path / "case.mcap")
    journal, cycles = case.journal.events(), case.history.cycles
    assert [json.loads(text.data)["event"] for _, text in topics["/events"]] == [
        e.event for e in journal
    ]
    errors = {(line.name, line.msg) for _, line in topics["/log"] if line.level == 40}
    failed = {(f.id, f.evidence) for f in cycles[0].findings if f.status == "failed"}
    assert failed and failed <= errors
    plotted = next(t for t in cycles[-1].traces if (t.side, t.channel) == ("left", "j2"))
    angles = [state.position[state.name.index("j2")] for _, state in topics["/left/follower"]]
    assert angles[-len(plotted.follower) :] == [angle for _, angle in plotted.follower]
    for camera in cycles[-1].pictures:
        assert Image.open(io.BytesIO(topics[f"/cameras/{camera}"][-1][1].data)).format == "PNG"
    assert read(sl.export_mcap(case, tmp_path / "same.mcap")).keys() == topics.keys()


def test_a_mission_has_its_robots_map_and_answer(tmp_path):
    mission = sl.Mission(
        "How many cars are there?", sl.FieldTwin("yard"), journal=tmp_path / "m.jsonl"
    )
    with pytest.raises(sl.InputError, match="nothing to export"):
        sl.export_mcap(mission, tmp_path / "early.mcap")
    mission.run()
    topics = read(sl.export_mcap(mission, tmp_path / "mission.mcap"))
    fixes = [event for event in mission.events if isinstance(event, events.Located)]
    for robot in mission.events[0].robots:
        trail = [(fix.time, *fix.positions[robot]) for fix in fixes if robot in fix.positions]
        poses = [(t, m.pose.position.x, m.pose.position.y) for t, m in topics[f"/robots/{robot}"]]
        np.testing.assert_allclose(poses, trail)
    cloud = np.frombuffer(topics["/map/objects"][-1][1].data, "<f4").reshape(-1, 3)
    assert len(cloud) == len(mission.graph.names("object"))
    labels = {marker.text for marker in topics["/map/markers"][-1][1].markers}
    assert labels >= set(mission.graph.names("object"))
    assert topics["/log"][-1][1].msg == mission.answer.text
    assert run(["export", str(tmp_path / "m.jsonl"), str(tmp_path / "same.mcap")]) == 0
    assert (tmp_path / "same.mcap").read_bytes() == (tmp_path / "mission.mcap").read_bytes()


def test_a_recording_is_not_written_over_itself(tmp_path):
    (path := tmp_path / "run.mcap").write_bytes(b"mine")
    assert run(["export", str(path), str(path), "--units", "degrees"]) == 2
    with pytest.raises(sl.InputError, match="name a new one"):
        sl.export_mcap(path, path)
    assert path.read_bytes() == b"mine"
