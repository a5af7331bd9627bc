import json
import re
import subprocess
import sys
from pathlib import Path

import pytest

from spine_lab.cli import run


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(line):
        code = run([*line.split(), "--json"])
        return code, json.loads(capsys.readouterr().out)

    return call


def test_a_case_can_be_worked_from_the_json_alone(cli):
    assert cli("twin new rig --scenario D-HY2")[0] == 0
    assert cli("twin status rig")[0] == 1
    code, checked = cli("check rig")
    assert (code, checked["ready"]) == (1, False)
    assert {"id", "part", "evidence"} <= set(checked["blockers"][0])
    code, status = cli("debug start rig")
    while step := status["next"]:
        assert code == 1
        if step["kind"] == "edit":
            code, status = cli("debug after-fix rig --apply")
        else:
            cli(f"twin do rig {step['verb']} {step['target']}")
            code, status = cli("debug continue rig --done")
    assert (code, status["ready"], status["closed"], status["blockers"]) == (0, True, False, [])
    assert cli("debug finish rig")[1]["closed"]
    assert cli("closeout rig")[0] == 0
    assert cli("twin status rig") == (0, {"healthy": True, "complaints": []})


def test_before_a_dear_repair_it_asks_and_the_answer_decides(cli, tmp_path):
    cli("twin new rig --rig xtrainer")
    playbooks = tmp_path / "rig/profile/procedures.yaml"
    dear = "playbooks:\n" + "".join(
        f"  - {{verb: {verb}, applies_to: [{kind}], text: Do it., seconds: 600, cures: [{mode}]}}\n"
        for verb, kind, mode in [
            ("power_on", "arm", "unpowered"),
            ("power_cycle", "arm", "unpowered"),
            ("replace", "ethernet_cable", "broken_cable"),
        ]
    )
    playbooks.write_text(playbooks.read_text() + dear)
    cli("profile doctor rig")
    cli("twin inject rig unpowered left_follower")
    question = cli("debug start rig")[1]["next"]
    assert (question["kind"], question["answers"]) == ("question", ["dark", "lit"])
    assert "choose from: dark, lit" in cli("debug continue rig --answer blue")[1]["error"]
    assert cli("debug continue rig --answer Dark")[1]["next"]["verb"] == "power_on"


def test_faults_and_the_doctor(cli, tmp_path):
    listed = [(row["kind"], row["target"], row["class"]) for row in cli("faults xtrainer")[1]]
    assert ("latched", "estop", "hardware") in listed
    cli("twin new rig --rig piper")
    assert cli("profile doctor rig") == (0, {"problems": []})
    (tmp_path / "rig/profile/safety.yaml").unlink()
    code, report = cli("profile doctor rig")
    assert (code, len(report["problems"])) == (1, 1)


@pytest.mark.parametrize(
    "line",
    [
        "trial D-XX9",
        "trial missing.yaml",
        "trial D-HW1 --physics havok",
        "trial D-HW1 --seed x",
        "faults ur5",
        "check nowhere",
        "twin new other",
        "twin new rig --rig piper",
        "twin new other --rig piper --scenario D-HW1",
        "twin inject rig melted estop",
        "twin do rig kick estop",
        "debug finish rig",
        "debug continue rig",
        "closeout rig",
        "report rig",
        "profile doctor nowhere",
        "dance",
    ],
)
def test_bad_input_exits_2_with_one_message(cli, line):
    cli("twin new rig --rig xtrainer")
    code, output = cli(line)
    assert (code, list(output)) == (2, ["error"])


def test_standard_output_is_one_json_value_even_on_pybullet(tmp_path):
    scenario = tmp_path / "cable.yaml"
    scenario.write_text("rig: so101_pair\nfaults: [{kind: unplugged, target: leader_cable}]")
    command = [sys.executable, "-m", "spine_lab", "trial", scenario, "--physics", "pybullet"]
    result = json.loads(subprocess.check_output([*command, "--json"]))
    assert (result["closed"], result["healthy"], result["oss"]) == (True, True, 1)
    assert (result["cycles"], result["edits"], result["operator_actions"]) == (2, 0, 1)
    assert result["simulated_s"] > 10


def test_the_demo_tells_the_case_and_writes_a_report(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert run(["demo"]) == 0
    told = capsys.readouterr().out
    assert "no carrier" in told
    assert '+    "left": "192.168.5.1",' in told
    case, mission = (tmp_path / path for path in re.findall(r"Report: (.+)", told))
    assert "Closed: the rig teleoperates." in case.read_text()
    assert "between the crossroads and lane 2" in mission.read_text()


@pytest.mark.parametrize(
    "path",
    [
        ".twin/world.json",
        "cases/001/journal.jsonl",
        "bindings.yaml",
        "known_good.json",
        ".secrets",
        "memory.sqlite",
    ],
)
def test_a_damaged_file_in_the_rig_folder_is_named(cli, tmp_path, path):
    cli("twin new rig --scenario D-HW1")
    cli("debug start rig")
    (tmp_path / "rig" / path).write_bytes(b"x\x80\n" * 99)
    code, output = cli("debug after-fix rig")
    assert (code, path in output["error"]) == (2, True)


def test_a_refused_step_can_be_retried_and_a_repair_of_your_own_recorded(cli):
    def reply(line):
        return cli(line)[1]

    cli("twin new rig --rig rover")
    cli("twin inject rig latched estop")
    first = reply("debug start rig")["next"]
    assert reply("debug continue rig --cant")["can_retry"]
    assert reply("debug retry rig")["next"] == first
    assert "choose from" in reply("debug record-step rig release the_moon")["error"]
    assert reply("debug start rig --afresh")["next"] == first
    cli("debug record-step rig release estop")
    assert '"event": "handled"' in Path("rig/cases/002/journal.jsonl").read_text()
