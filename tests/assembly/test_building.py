import json
import shutil

import pytest

import spine_lab as sl
from spine_lab.cli import run
from spine_lab.debug.events import Edited, Performed
from spine_lab.profile import evidence, load_profile


def forgetful(twin):
    """Leave a twin with only its workspace and its world."""
    shutil.rmtree(twin.folder / "profile", ignore_errors=True)
    for name in ("bindings.yaml", "known_good.json", ".secrets"):
        (twin.folder / name).unlink(missing_ok=True)
    return twin


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """Give a copy of a twin whose profile was built with no model."""
    root = tmp_path_factory.mktemp("built")

    def copy(rig, to):
        if not (root / rig).exists():
            build = sl.build_profile(forgetful(sl.Twin(rig, seed=5, folder=root / rig)))
            assert (build.problems, build.doubts, build.passed_live) == ([], [], True)
        return sl.Twin.open(shutil.copytree(root / rig, to / "rig"))

    return copy


@pytest.mark.parametrize(
    "name",
    [  # Each rig's profile gets through one whole watch.
        pytest.param(name, marks=[pytest.mark.full_length] if name.endswith("HW1") else [])
        for name in sl.scenario_names()
    ],
)
def test_a_built_profile_solves_a_published_scenario(built, tmp_path, name):
    scenario = sl.load_scenario(name)
    twin = built(scenario.rig, tmp_path)
    for fault in scenario.faults:
        twin.inject(fault.kind, fault.target)
    assert sl.Case(twin).auto().closed
    assert twin.healthy


@pytest.mark.parametrize(
    ("fault", "causes", "steps"),
    [
        ("wrong_port right_leader", ["setting:right_leader_port"], []),
        (
            "broken left_follower_wire_4",
            ["broken_cable:left_follower_wire_4"],
            ["reseat", "replace"],
        ),
        (
            "crossed left_follower_adapter",
            ["setting:left_follower_port", "setting:right_follower_port"],
            [],
        ),
    ],
)
def test_the_so101_is_diagnosed_with_a_built_profile(built, tmp_path, fault, causes, steps):
    twin = built("so101", tmp_path)
    twin.inject(*fault.split())
    assert not twin.healthy
    case = sl.Case(twin)
    assert case.auto().closed
    assert twin.healthy
    assert sorted(cause for cause, _ in case.history.fixes()) == causes
    assert [event.proposal.verb for event in case.history.all(Performed)] == steps
    assert len(case.history.all(Edited)) == len(causes) * (not steps)


def test_claims_cite_their_lines_and_the_doctor_rejects_one_that_does_not_hold(
    built, tmp_path, rewrite
):
    twin = built("xtrainer", tmp_path)
    folder = twin.folder / "profile"
    cited = {citation.about: citation for citation in evidence.load_record(folder).citations}
    port = cited["configuration.settings.left_leader_port"]
    lines = (twin.folder / "workspace" / port.file).read_text().splitlines()
    assert lines[port.line - 1].startswith("port = /dev/ttyUSB")
    assert not any("twin-sudo-password" in path.read_text() for path in folder.iterdir())
    rewrite(twin, "evidence.yaml", rf"line: {port.line}$", "line: 1", under="profile")
    (problem,) = sl.doctor(folder)
    assert "evidence.yaml: citations[" in problem
    assert ":1 does not say" in problem


def test_a_rebuild_shows_a_diff_and_keeps_what_was_confirmed(built, tmp_path, rewrite):
    twin, asked = built("piper", tmp_path), []
    rewrite(
        twin, "launch/multi_camera.launch", 'name="fps" default="30"', 'name="fps" default="15"'
    )
    mine = rewrite(twin, "safety.yaml", "Is everyone clear", "Is the cat clear", under="profile")
    build = sl.build_profile(twin, confirm=asked.append)
    assert (build.problems, asked) == ([], [])
    assert "+  front_camera: {driver: realsense, fps: 15" in build.diff
    assert (twin.folder / "profile/safety.yaml").read_text() == mine
    assert load_profile(twin.folder / "profile").devices["front_camera"].fps == 30
    assert sl.build_profile(twin, take=["interfaces"]).problems == []
    assert load_profile(twin.folder / "profile").devices["front_camera"].fps == 15


def test_nothing_runs_before_the_commands_are_confirmed(make_twin):
    twin = make_twin("so101")
    (problem,) = sl.build_profile(twin, confirm=lambda text: False).problems
    assert "pipeline.yaml was not confirmed" in problem
    assert not (twin.folder / "workspace/outputs").exists()
    assert not (twin.folder / "profile/manifest.yaml").exists()


def test_a_rig_that_fails_its_live_pass_is_not_sealed_and_keeps_its_old_profile(make_twin):
    twin = make_twin("xtrainer", "latched estop")
    before = {path: path.read_text() for path in (twin.folder / "profile").iterdir()}
    assert "estop:left_follower" in sl.build_profile(twin, take=["all"]).problems[0]
    assert {path: path.read_text() for path in (twin.folder / "profile").iterdir()} == before


def pdf_of(*lines):
    from pypdf import PdfWriter
    from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

    def entries(**values):
        return DictionaryObject(
            {
                NameObject(f"/{k}"): NameObject(v) if isinstance(v, str) else v
                for k, v in values.items()
            }
        )

    writer, text = PdfWriter(), DecodedStreamObject()
    page = writer.add_blank_page(600, 800)
    page[NameObject("/Resources")] = entries(
        Font=entries(F=entries(Subtype="/Type1", BaseFont="/Courier"))
    )
    text.set_data(
        f"BT /F 10 Tf 14 TL 50 700 Td {' '.join(f'({line}) Tj T*' for line in lines)} ET".encode()
    )
    page.replace_contents(text)
    return writer


def test_the_run_book_can_be_a_pdf_and_the_rig_need_not_be_there(make_twin, tmp_path, capsys):
    workspace = make_twin("xtrainer").folder / "workspace"
    (workspace / "README.md").unlink()
    book = (
        "Start up",
        "1. source setup.env",
        "2. python experiments/launch_nodes.py",
        "3. python experiments/run_control.py",
    )
    pdf_of(*book).write(tmp_path / "manual.pdf")
    line = ["profile", "build", str(tmp_path / "lab"), "--workspace", str(workspace), "--offline"]
    assert run([*line, "--document", str(tmp_path / "manual.pdf"), "--yes", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["passed_live"] is False
    profile = load_profile(tmp_path / "lab/profile")
    assert profile.run_order() == ["launch_nodes", "run_control"]
    assert len(profile.devices) == 10
    (tmp_path / "manual.pdf").write_text("not a PDF")
    assert run([*line[:3], "--document", str(tmp_path / "manual.pdf"), "--json"]) == 2


def test_a_models_claims_are_cited_reviewed_and_ruled_on(make_twin):
    twin, prompts, complaints = forgetful(make_twin()), [], []
    cite = {"file": "README.md", "line": 1, "quote": "X-Trainer teleoperation"}
    good = {"path": "identity.description", "value": '"Two arms."', **cite}
    tries = {
        "identity": [
            [good | {"quote": "Invented"}],
            [good, good | {"path": "identity.name", "value": '"Doubted"'}],
        ],
        "pipeline": [
            [
                {
                    "path": "pipeline.commands.x",
                    "value": '{"stage": "set_up", "run": "rm -r ."}',
                    **cite,
                }
            ]
        ],
        "diagnostics": [[{"path": "diagnostics.tolerances.joint_rad", "value": "9", **cite}]],
        "components": [[{"path": "components.parts.estop.via", "value": '"nowhere"', **cite}]],
    }

    def scripted(request):
        prompt = request.messages[0]["content"]
        prompts.append(prompt.split()[3].strip("."))
        assert "twin-sudo-password" not in request.model_dump_json()
        complaints.extend(message["content"] for message in request.messages[2:])
        if "extractor" in prompt[:30]:
            return {"claims": (tries.get(prompt.split("`")[1]) or [[]]).pop(0)}
        return (
            {"doubted": [1], "reasons": ""} if "reviewer" in prompt[:30] else {"accepted": [0, 2]}
        )

    build = sl.build_profile(twin, model=scripted)
    assert [prompts.count(role) for role in ("extractor", "reviewer", "adjudicator")] == [
        9 + 3,
        9,
        1,
    ]
    for reason in (
        "does not say 'Invented'",
        "what gets run must stand in the quote",
        "not yours to set",
    ):
        assert any(reason in complaint for complaint in complaints)
    identity = load_profile(twin.folder / "profile").identity
    assert (identity.name, identity.description) == ("X-Trainer teleoperation", "Two arms.")
    assert (build.problems, build.doubts) == (
        [],
        ["left out, as it would make the profile invalid: components.parts.estop.via"],
    )


def test_a_live_build_after_an_offline_one_keeps_what_it_learns(make_twin):
    twin = make_twin("so101")
    assert sl.build_profile(twin, live=False).problems == []
    assert sl.build_profile(twin).passed_live
    profile = load_profile(twin.folder / "profile")
    assert profile.goals.streams["top_camera"].preview == "outputs/top.ppm"
    assert profile.pipeline.commands["teleoperate"].ready == r"Teleoperating at \d+ fps"


@pytest.mark.parametrize("fault", ["wrong_version_check client", "wrong_port left_gripper"])
def test_an_offline_rebuild_does_not_take_broken_software_for_good(built, tmp_path, fault):
    twin = built("xtrainer", tmp_path)
    twin.inject(*fault.split())
    sl.build_profile(twin, live=False)
    assert sl.Case(twin).auto().closed
    assert twin.healthy


def test_the_operator_is_asked_about_short_summaries(make_twin):
    twin, asked = forgetful(make_twin()), []
    build = sl.build_profile(twin, live=False, confirm=lambda text: not asked.append(text))
    assert (build.problems, build.left_out) == ([], [])
    commands, devices, wiring = asked
    assert "With source setup.env:\n  1. python experiments/launch_nodes.py\n" in commands
    assert "left_follower: dobot at 192.168.5.1" in devices
    assert "left_follower and left_gripper must follow left_leader" in wiring
    assert max(text.count("\n") for text in asked) < 20


def test_a_wrong_calibration_is_not_sealed_as_the_truth(make_twin, rewrite):
    twin = forgetful(make_twin())
    rewrite(twin, "dobot_settings.ini", "joint_offsets = 4.7124", "joint_offsets = 4.5124")
    assert "left_leader" in " ".join(sl.build_profile(twin).problems)
