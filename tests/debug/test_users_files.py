"""After any case, killed or not, each byte is the user's but for edits that were needed."""

import multiprocessing
import os
import random
import signal
import stat

import pytest

import spine_lab as sl
from spine_lab.adapters import Workspace
from spine_lab.debug import examination
from spine_lab.debug.events import Tried
from spine_lab.profile import load_profile
from spine_lab.profile.software import Software

LEADER, FOLLOWER = "xtrainer/leader.py", "xtrainer/follower.py"
FAULTS = [
    (LEADER, b"* math.pi / 2048", b"* 3.1 / 2048"),
    (FOLLOWER, b"pose[6]", b"1.0"),
    (FOLLOWER, b"1_000_000", b"9600"),
]


def everything(twin):
    """Each entry of the workspace, with its permissions and its bytes."""
    root = twin.folder / "workspace"
    paths = [p for p in root.rglob("*") if p.relative_to(root).parts[0] != "run"]
    return {
        p.relative_to(root).as_posix(): (p.lstat().st_mode, p.is_file() and p.read_bytes())
        for p in paths
    }


def swap(twin, path, old, new):
    file = twin.folder / "workspace" / path
    assert old in file.read_bytes()
    file.write_bytes(file.read_bytes().replace(old, new, 1))


def work_on_it(twin, rng):
    """Make harmless changes all over: new statements, comments in Latin-1, a lost last line end."""
    for file in sorted((twin.folder / "workspace").rglob("*.py")):
        lines = file.read_bytes().splitlines(keepends=True)
        tops = [n for n, line in enumerate(lines) if line.startswith((b"def ", b"class "))]
        for n in sorted(rng.sample(tops, min(len(tops), rng.randrange(3))), reverse=True):
            if not lines[n - 1].startswith(b"@"):
                lines[n:n] = [b"MINE = %d\n" % rng.randrange(3) for _ in range(rng.randint(1, 2))]
        file.write_bytes(b"".join(lines).rstrip(b"\n" * rng.randrange(2)))
    with (twin.folder / "workspace/setup.env").open("ab") as file:
        file.write(b"export MINE=1  # r\xe9glage\n")
    (twin.folder / "workspace/xtrainer/guards.py").chmod(0o750)


def debug_until_killed(folder, cycles):
    observe = examination.observe

    def last_words(*arguments):
        nonlocal cycles
        if not (cycles := cycles - 1):
            os.kill(os.getpid(), signal.SIGKILL)
        return observe(*arguments)

    examination.observe = last_words
    sl.Case(sl.Twin.open(folder)).auto()


@pytest.mark.parametrize("seed", range(3))
def test_only_the_fault_is_taken_back_from_among_many_changes(make_twin, eventually, seed):
    rng, twin = random.Random(seed), make_twin()
    work_on_it(twin, rng)
    wanted = everything(twin)
    swap(twin, *FAULTS[seed % len(FAULTS)])
    left = everything(twin)
    fork = multiprocessing.get_context("fork")
    process = fork.Process(target=debug_until_killed, args=(twin.folder, rng.randint(2, 4)))
    process.start()
    process.join()
    assert process.exitcode == -signal.SIGKILL
    eventually(lambda: not (twin.folder / ".originals.json").exists())
    assert everything(twin) == left
    status = sl.Case(twin).auto()
    assert (status.closed, len(status.fixes)) == (True, 1)
    assert everything(twin) == wanted


def test_between_commands_the_files_are_the_users(make_twin):
    twin = make_twin()
    work_on_it(twin, random.Random(1))
    (twin.folder / "workspace/xtrainer/rpc.py").unlink()
    (twin.folder / "workspace/experiments/configparser.py").write_text(
        "raise SystemExit('not the library')"
    )
    left, case = everything(twin), sl.Case(twin)
    status = case.start()
    while status.next and status.next.edit:
        status = case.after_fix(apply=True)
        assert everything(twin) == left
    assert len(case.history.all(Tried)) == 2


def test_a_failure_that_does_not_return_keeps_no_revert(make_twin):
    twin = make_twin()
    swap(twin, "xtrainer/guards.py", b"0.6, 0.9", b"0.5, 0.8")
    (shadow := twin.folder / "workspace/experiments/configparser.py").write_text(
        "raise SystemExit(1)"
    )
    case = sl.Case(twin)
    assert case.start().next.target == "xtrainer/guards.py"
    shadow.unlink()
    left = everything(twin)
    assert case.after_fix(apply=True).ready
    assert everything(twin) == left


def test_a_lost_script_comes_back_whole_and_goes_again_on_undo(make_twin):
    case = sl.Case(twin := make_twin("rover"))
    (script := twin.folder / "workspace/settings.py").chmod(0o750)
    assert case.auto().closed
    whole = everything(twin)
    script.unlink()
    assert case.auto().closed
    assert everything(twin) == whole
    case.undo()
    assert not script.exists()


def test_an_edit_keeps_links_the_owner_and_a_comment_in_gbk(make_twin, tmp_path):
    twin = make_twin()
    settings = twin.folder / "workspace/dobot_settings.ini"
    settings.write_bytes(right := settings.read_bytes() + "# 左手配置\n".encode("gbk"))
    os.link(settings, tmp_path / "other name")
    if os.geteuid() == 0:
        os.chown(settings, 1234, 1234)
    owner = settings.stat().st_uid
    workspace = Workspace(settings.parent)
    workspace.write(settings.name, workspace.read(settings.name).replace("2000000", "57600"))
    assert (tmp_path / "other name").read_bytes() == right.replace(b"2000000", b"57600")
    assert (settings.stat().st_uid, stat.S_IMODE(settings.stat().st_mode)) == (owner, 0o644)


def test_only_what_the_commands_lead_to_is_software(make_twin):
    twin = make_twin()
    root, profile = twin.folder / "workspace", load_profile(twin.folder / "profile")
    before = Software(Workspace(root), profile).texts().keys()
    assert before == {p for p in everything(twin) if p.endswith((".py", ".ini", ".env"))}
    loaded = {
        "xtrainer/extra.py": "from . import (\n a)\nopen(f'{x}/gains.yaml'); f('poses', 'rate')",
        "xtrainer/a.py": "import_module(f'drivers.{name}'); open('local.yaml'); open('big.json')",
        "drivers/arm.py": "",
        "config/gains.yaml": "include: $(find pkg)/launch/more.launch",
        "p/launch/more.launch": "<!-- old.launch --><node type='node.py'/>",
        "p/scripts/node.py": "import numpy",
        "poses/left/home.json": "{}",
        "config/rate.toml": "",
    }
    others = {
        "train.py": "import xtrainer.extra",
        "p/launch/old.launch": "",
        "other/more.launch": "",
        ".gitignore": "local.*",
        "local.yaml": "",
        "big.json": "0" * 200_000,
        "env/pyvenv.cfg": "",
        "env/lib/numpy.py": "",
    }
    for path, text in (loaded | others).items():
        Workspace(root).write(path, text)
    swap(twin, LEADER, b"import math", b"import math, xtrainer.extra")
    assert Software(Workspace(root), profile).texts().keys() - before == loaded.keys()


def test_a_link_that_a_trial_has_set_up_wrongly_is_set_up_again(make_twin):
    twin = make_twin("piper", "wrong_bitrate right_can_adapter", "backlash right_follower")
    assert sl.Case(twin).auto().closed
    assert twin.state.parts["right_can_adapter"].bitrate == 1_000_000
