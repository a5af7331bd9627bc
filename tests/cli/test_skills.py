import json
import re
import shlex

import yaml

from spine_lab.cli import root, run


def test_the_skills_are_installed_beside_the_users_own_settings(make_twin):
    twin = make_twin()
    (twin.folder / ".claude").mkdir()
    settings = twin.folder / ".claude/settings.json"
    settings.write_text(
        '{"model": "mine", "permissions": {"allow": ["Read"], "deny": ["WebFetch"]}}'
    )
    assert [run(["skills", str(twin.folder)]) for _ in range(2)] == [0, 0]
    kept = json.loads(settings.read_text())
    assert (kept["model"], kept["permissions"]["allow"]) == ("mine", ["Read"])
    deny = kept["permissions"]["deny"]
    assert (deny[0], deny.count("Read(./workspace/dobot_settings.ini)")) == ("WebFetch", 1)
    pages = {path: path.read_text() for path in (twin.folder / ".claude").rglob("*.md")}
    heads = {path: yaml.safe_load(text.split("---\n")[1]) for path, text in pages.items()}
    skills = {head["name"] for path, head in heads.items() if path.name == "SKILL.md"}
    assert skills == {"spine-profile-build", "spine-debug", "spine-check", "spine-closeout"}
    assert {head["tools"] for path, head in heads.items() if path.parent.name == "agents"} == {
        "Read, Grep, Glob"
    }
    lines = re.findall(r"`[^`]*spine[-_]lab ([^`]+)`", "".join(pages.values()))
    assert len(lines) > 10
    for words in map(shlex.split, lines):
        command = root
        while words[0] in getattr(command, "commands", ()):
            command = command.commands[words.pop(0)]
        command.make_context("skill", words)  # Raises if the command line has no such options.


def test_a_skill_that_the_user_edited_is_kept(make_twin, capsys):
    folder = make_twin().folder
    run(["skills", str(folder)])
    (page := folder / ".claude/skills/spine-debug/SKILL.md").write_text("mine")
    run(["skills", str(folder)])
    assert page.read_text() == "mine"
    assert "Kept .claude/skills/spine-debug/SKILL.md" in capsys.readouterr().out


def test_an_outside_agent_reads_the_evidence_and_proposes_its_own_edit(make_twin, rewrite, capsys):
    twin = make_twin()
    rewrite(twin, "xtrainer/cameras.py", "FPS = 90", "FPS = 45")

    def cli(*words):
        run(["debug", words[0], str(twin.folder), *words[1:], "--json"])
        return json.loads(capsys.readouterr().out)

    assert "Couldn't resolve requests" in cli("start")["outputs"]["teleoperation"]
    evidence = twin.folder / cli("evidence")["folder"]
    assert "+FPS = 45" in (evidence / "changes.diff").read_text()
    assert "<hidden passcode>" in (evidence / "workspace/dobot_settings.ini").read_text()
    edit = "propose", "edit", "xtrainer/cameras.py", "--why", "45 is no mode", "--old"
    assert "must stand once" in cli(*edit, "FPS", "--new", "x")["error"]
    (twin.folder / "workspace/cloud.yaml").write_text("passwd: okay7\n")
    guesses = (("propose", "edit", "cloud.yaml", "--why", "x", "--old", f"d: {g}") for g in "ox")
    assert cli(*next(guesses), "--new", "y") == cli(*next(guesses), "--new", "y")
    assert cli(*edit, "FPS = 45", "--new", "FPS = 30")["next"]["diff"].endswith("+FPS = 30")
    assert cli("after-fix", "--apply")["ready"]
    assert cli("finish")["closed"]
