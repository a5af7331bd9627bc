"""The MCP server, through the SDK's own client over standard input and output."""

import asyncio
import json
import os
import sys

from mcp import Client, StdioServerParameters

import spine_lab as sl
from spine_lab.cli import run
from spine_lab.cli.mcp_server import make_server

CLIENT = "experiments/run_control.py"


def session(server, *calls):
    """Make some calls in one run of a server, and return each one's text, or the tools' names."""

    async def talk():
        texts = []
        async with Client(server) as client:
            for name, arguments in calls:
                if name == "list":
                    texts.append([tool.name for tool in (await client.list_tools()).tools])
                else:
                    result = await client.call_tool(name, arguments)
                    texts.append("REFUSED " * result.is_error + result.content[0].text)
        return texts

    return asyncio.run(talk())


def stdio(folder, *options):
    return StdioServerParameters(
        command=sys.executable,
        args=["-m", "spine_lab", "mcp", str(folder), *options],
        env={"PYTHONPATH": os.environ.get("PYTHONPATH", "")},
    )


def test_an_agent_with_no_hint_works_a_case_over_two_runs_of_the_server(make_twin, rewrite):
    twin = make_twin("xtrainer", "latched estop")
    rewrite(twin, "xtrainer/cameras.py", "FPS = 90", "FPS = 45")
    edit = {"file": "xtrainer/cameras.py", "old": "FPS = 45", "new": "FPS = 90", "why": "the diff"}
    first = session(
        stdio(twin.folder, "--no-hint"),
        ("run_cycle", {}),
        ("carry_out", {}),
        ("close_case", {}),
        ("read_evidence", {}),
        ("search_evidence", {"text": "passcode"}),
        ("read_evidence", {"path": "../.twin/world.json"}),
        ("scan", {}),
        ("propose_edit", edit | {"new": "FPS = eval('90')"}),
        ("propose_step", {"verb": "release", "part": "estop", "why": "alarm 116"}),
    )
    cycle, too_soon, not_closed, brief, found, outside, scan, bad_edit, _ = first
    assert "alarm 116" in cycle and "alarm 116" in brief
    assert not any(word in cycle + not_closed + brief for word in ("%", "Next:", "latched:"))
    assert "nothing is proposed" in too_soon
    assert not_closed.startswith("Not ready")
    assert "<hidden passcode>" in found and "twin-sudo-password" not in "".join(first)
    assert outside.startswith("REFUSED") and bad_edit.startswith("REFUSED")
    assert scan.startswith("Devices:")
    step, _, edited, closed = session(
        stdio(twin.folder, "--no-hint"),
        *(("carry_out", {}), ("propose_edit", edit), ("carry_out", {}), ("close_case", {})),
    )
    assert step.startswith("The operator: done")
    assert edited.startswith("The edit was made.\nReady")
    assert closed.startswith("Closed") and twin.healthy


def test_a_step_that_was_refused_by_mistake_is_proposed_again(make_twin):
    case = sl.Case(twin := make_twin("rover", "latched estop"))
    step, server = case.start().next, make_server(twin.folder)
    assert session(server, ("retry", {}))[0].startswith("REFUSED")
    assert case.proceed(done=False).next != step
    assert f"Next: {step.text}" in session(server, ("retry", {}))[0]
    assert case.status.next == step


def test_on_a_real_rig_an_agent_proposes_and_only_the_operator_acts(make_twin, monkeypatch, capsys):
    twin = make_twin("xtrainer", "wrong_version_check client")
    case = sl.Case(twin)
    case.start()
    # The twin's devices stand in for real ones: the tools are told that it is no twin.
    monkeypatch.setattr("spine_lab.cli.mcp_server.rig_tools.twin_of", lambda rig: None)
    before = (twin.folder / "workspace" / CLIENT).read_text()
    old = next(line for line in before.splitlines() if line.startswith("OLDEST"))
    edit = {"file": CLIENT, "old": old, "new": "OLDEST_FIRMWARE = (3, 0, 0, 0)", "why": "the log"}
    proposed, *refused = session(
        make_server(twin.folder),
        *(("propose_edit", edit), ("carry_out", {}), ("run_cycle", {}), ("close_case", {})),
        ("retry", {}),
    )
    assert "--apply` in their own terminal" in proposed
    assert all("this is a real rig, so nothing was done" in text for text in refused)
    assert (len(case.history.cycles), case.status.next.why) == (1, "the log")
    assert (twin.folder / "workspace" / CLIENT).read_text() == before
    assert run(["mcp", str(twin.folder), "--yes"]) == 2


def test_an_agent_plans_a_set_mission_over_two_runs_and_the_user_scores_it(tmp_path, capsys):
    assert run(["assignment", "new", str(tmp_path), "vague-ambulance"]) == 0
    road = {"one": "road_2", "other": "cafeteria"}
    answer = {"answer": {"outcome": "done", "text": "A road is shut.", "blocked_roads": [road]}}
    tools, status, guess, planned = session(
        stdio(tmp_path),
        *(("list", {}), ("mission_status", {}), ("answer", answer)),
        ("plan", {"goals": [{"do": "check_roads"}]}),
    )
    assert tools == ["mission_status", "find_nodes", "plan", "answer"]
    assert "An ambulance is coming" in status
    assert not any(truth in status for truth in ("closed:", "car_3", "vague-", "blocked_road"))
    assert guess.startswith("REFUSED") and "no robot has found a road" in guess
    assert "cafeteria (closed: obstacle)" in planned
    assert run(["assignment", "score", str(tmp_path)]) == 2
    ended, again = session(stdio(tmp_path), ("answer", answer), ("answer", answer))
    assert ended.startswith("The mission has ended") and again.startswith("REFUSED")
    capsys.readouterr()
    assert run(["assignment", "score", str(tmp_path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["failures"] == []
    assert '"ended"' in (tmp_path / "missions/001/journal.jsonl").read_text()


def test_an_agent_starts_its_own_mission_but_only_on_a_shipped_world(tmp_path):
    start = {"text": "Is anyone hurt?", "world": "storm", "robots": ["spot", "uav"]}
    find = {"goals": [{"do": "find", "objects": "an injured person", "at": ["farmhouse"]}]}
    none, file, _, typo, found = session(
        make_server(tmp_path),
        ("mission_status", {}),
        ("start_mission", start | {"world": "world.yaml"}),
        ("start_mission", start),
        ("plan", {"goals": [{"do": "go", "where": ["barn"]}]}),
        ("plan", find),
    )
    assert "no mission has been started" in none and "unknown world" in file
    assert typo.startswith("REFUSED") and "where" in typo
    assert "condition: injured" in found
