"""Rigs that are made from a LeRobot command, on a twin and so with the stand-in for LeRobot."""

import json
import shutil

import pytest

import spine_lab as sl
from spine_lab.cli import run
from spine_lab.profile import load_profile


@pytest.fixture(autouse=True)
def terminal(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("HF_HOME", "HF_LEROBOT_HOME", "HF_LEROBOT_CALIBRATION", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)


def command_for(twin, more=""):
    follower, leader = (twin.state.parts[f"{arm}_adapter"].node for arm in ("follower", "leader"))
    return (
        f"lerobot-teleoperate --robot.type=so101_follower --robot.port={follower} "
        f"--robot.id=follower --teleop.type=so101_leader --teleop.port={leader} "
        f"--teleop.id=leader {more}"
    ).strip()


def install_calibration(twin, folder=".cache/huggingface/lerobot/calibration"):
    return shutil.copytree(twin.folder / "workspace/calibration", twin.folder.parent / folder)


@pytest.mark.parametrize(
    ("variable", "folder"),
    [
        (None, ".cache/huggingface/lerobot/calibration"),
        ("XDG_CACHE_HOME", "x/huggingface/lerobot/calibration"),
        ("HF_HOME", "x/lerobot/calibration"),
        ("HF_LEROBOT_HOME", "x/calibration"),
        ("HF_LEROBOT_CALIBRATION", "x"),
    ],
)
def test_calibration_comes_from_where_lerobot_takes_it(
    make_twin, monkeypatch, tmp_path, variable, folder
):
    twin = make_twin("so101_pair")
    install_calibration(twin, folder)
    if variable:
        monkeypatch.setenv(variable, str(tmp_path / "x"))
    rig = sl.adopt_command("mine", command_for(twin), twin=twin)
    monkeypatch.delenv(variable or "HOME")  # It is debugged from another terminal.
    monkeypatch.chdir(twin.folder)
    status = sl.Case(rig).auto()
    assert (status.closed, status.fixes, status.command) == (True, [], None)


def test_a_rig_that_was_never_calibrated_is_brought_up(make_twin, tmp_path):
    twin = make_twin("so101_pair")
    status = sl.Case(sl.adopt_command("mine", command_for(twin), twin=twin)).auto()
    assert [repair for _, repair in status.fixes] == ["calibrate follower", "calibrate leader"]
    assert len(list(tmp_path.glob(".cache/huggingface/lerobot/calibration/*/*/*.json"))) == 2


def test_a_rehearsal_never_overwrites_a_real_arms_calibration(make_twin):
    twin = make_twin("so101_pair")
    file = install_calibration(twin) / "robots/so_follower/follower.json"
    motors = json.loads(file.read_text())
    real = json.dumps({name: m | {"homing_offset": 1000 + m["id"]} for name, m in motors.items()})
    file.write_text(real)
    status = sl.Case(sl.adopt_command("mine", command_for(twin), twin=twin)).auto()
    assert (status.closed, file.read_text()) == (False, real)
    assert "is of another arm" in str(status)


def test_units_that_differ_between_the_arms_are_made_the_same(make_twin):
    twin = make_twin("so101_pair")
    install_calibration(twin)
    command = command_for(twin, "--robot.use_degrees false")
    status = sl.Case(sl.adopt_command("mine", command, twin=twin)).auto()
    assert (status.closed, status.command) == (True, f"{command} --teleop.use_degrees=false")


def test_two_pairs_with_all_four_ports_wrong_are_corrected_at_once(make_twin):
    twin = make_twin("so101")
    arms = [
        (group, role, side)
        for group, role in (("robot", "follower"), ("teleop", "leader"))
        for side in ("left", "right")
    ]
    ports = [twin.state.parts[f"{side}_{role}_adapter"].node for _, role, side in arms]

    def command(ports):
        lines = ["lerobot-teleoperate"]
        for group, role, under in (
            ("robot", "follower", "robots"),
            ("teleop", "leader", "teleoperators"),
        ):
            lines += [f"--{group}.type=bi_so_{role}", f"--{group}.id=bimanual"]
            lines.append(
                f"--{group}.calibration_dir='my rig/workspace/calibration/{under}/so101_{role}'"
            )
        lines += [
            f"--{g}.{s}_arm_config.port={p}" for (g, _, s), p in zip(arms, ports, strict=True)
        ]
        return " \\\n  ".join(lines)

    status = sl.Case(sl.adopt_command("mine", command(ports[1:] + ports[:1]), twin=twin)).auto()
    assert (status.closed, len(status.fixes), status.command) == (True, 1, command(ports))


@pytest.mark.parametrize(
    "setting",
    [
        "HF_TOKEN=hf_0123456789 ",
        "HF_HUB_OFFLINE=1 HF_TOKEN='hf_0123456789' ",
        'export HF_TOKEN="hf_0123456789"\n',
    ],
)
def test_a_token_in_the_environment_or_the_command_is_not_repeated(make_twin, monkeypatch, setting):
    twin = make_twin("so101_pair")
    install_calibration(twin)
    monkeypatch.setenv("WANDB_API_KEY", "wb_0123456789")
    command = setting + command_for(twin).replace("--robot.id=follower", "--robot.id=x")
    rig = sl.adopt_command("mine", command, twin=twin)
    status = sl.Case(rig).auto()
    assert status.closed
    stored = [p for p in rig.folder.rglob("*") if p.is_file() and "workspace" not in p.parts]
    assert [p.name for p in stored if b"0123456789" in p.read_bytes()] == []
    assert "0123456789" not in str(status)
    assert (rig.folder / "workspace/command.sh").read_text().startswith(f"{setting}lerobot")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            "lerobot-teleoperate",
            "python train.py",
            "choose from: lerobot-teleoperate, lerobot-record",
        ),
        ("so101_follower", "lekiwi", "unknown --robot.type 'lekiwi'; choose from: so101_follower"),
        ("--teleop.type=so101_leader", "", "the command has no --teleop.type"),
        ("--robot.port", "--robot.pot", "the command has no --robot.port"),
        ("so101_leader", "bi_so_leader", "must both have one arm, or both two"),
        (
            "--teleop.id=leader",
            "--robot.cameras='{front: {type: opencv'",
            "not a valid YAML mapping",
        ),
        ("--teleop.id=leader", "--robot.cameras=0", "must be a mapping, such as"),
        ("--teleop.id=leader", "--config_path=gone.yaml", "gone.yaml: there is no such file"),
        ("--teleop.id=leader", "x" * 20_000, "longer than the limit"),
    ],
)
def test_a_command_that_cannot_make_a_rig_gets_one_message(
    make_twin, capsys, tmp_path, old, new, message
):
    twin = make_twin("so101_pair")
    command = command_for(twin).replace(old, new)
    assert (
        run(["rig", "new", "mine", "--command", command, "--twin", str(twin.folder), "--json"]) == 2
    )
    assert message in json.loads(capsys.readouterr().out)["error"]
    assert not (tmp_path / "mine").exists()


@pytest.mark.parametrize(
    "program",
    [
        "uv run lerobot-record",
        "python -m lerobot.scripts.lerobot_teleoperate",
        "/opt/lr/bin/lerobot-teleoperate",
    ],
)
def test_other_ways_to_start_lerobot_are_known(make_twin, program):
    twin = make_twin("so101_pair")
    rig = sl.adopt_command(
        "mine", command_for(twin).replace("lerobot-teleoperate", program), twin=twin
    )
    assert list(load_profile(rig.folder / "profile").devices) == ["follower", "leader"]
