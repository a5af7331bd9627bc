"""Programs in a twin's workspace."""

import logging
import sys
import textwrap
from pathlib import Path

import pytest

from spine_lab.adapters import Command
from spine_lab.sim.session import scratch_copy


@pytest.fixture
def stage(make_twin):
    with make_twin("xtrainer").stage() as opened:
        yield opened


def run(stage, code, *arguments, seconds=1.0, source=()):
    stage.host.workspace.write("main.py", textwrap.dedent(code))
    process = stage.host.start(Command(("python", "main.py", *arguments), source))
    stage.host.sleep(seconds)
    return process


def test_a_program_sleeps_on_the_twins_clock(stage):
    process = run(stage, "import time\nfor _ in range(99): time.sleep(1); print('x')", seconds=3.5)
    assert (process.poll(), process.output()) == (None, "x\n" * 3)


@pytest.mark.parametrize(
    "code",
    [
        "while True: pass",
        "import itertools\nsum(1 for _ in itertools.count())",
        "import time\nwhile True:\n    try: time.sleep(1)\n    except BaseException: pass",
        "import time\ntry: time.sleep(9)\nfinally:\n    while True: pass",
    ],
)
def test_an_endless_loop_neither_hangs_the_host_nor_survives_a_stop(stage, code):
    process = run(stage, code)
    assert process.poll() is None
    process.stop()
    assert process.poll() == -15


@pytest.mark.parametrize(
    ("code", "exit_code", "output"),
    [
        ("import sys; sys.exit(3)", 3, ""),
        ("exit('no')", 1, "no\n"),
        ("x = (", 1, "SyntaxError"),
        ("\n1 / 0", 1, '  File "main.py", line 2, in <module>\n    1 / 0\nZeroDivisionError'),
        ("import nonesuch", 1, "No module named 'nonesuch'"),
        ("import spine_lab.sim", 1, "No module named 'spine_lab.sim'"),
        (
            f"import sys; sys.path.append({str(Path(__file__).parents[2])!r})\n"
            "from spine_lab.adapters import this_host; print(this_host().links()[0].name)",
            0,
            "lo\n",
        ),
        ("import subprocess", 1, "does not run on a twin's clock"),
        ("import socket; socket.create_connection(('10.0.0.1', 80))", 1, "Network is unreachable"),
        (
            "import os.path; print(os.path.basename(__file__), open('setup.env').name[-3:])",
            0,
            "py env",
        ),
    ],
)
def test_a_program_ends_as_it_would_under_python(stage, code, exit_code, output):
    process = run(stage, code)
    assert process.poll() == exit_code
    assert output in process.output()


def test_nothing_leaks_between_a_program_and_the_notebook(stage):
    stage.host.workspace.write("helpers/mine.py", "NAME = 'mine'")
    stage.host.workspace.write("extra.env", 'export PYTHONPATH="$PYTHONPATH:helpers" WHO=me # c\n')
    before = list(sys.path), list(logging.root.handlers)
    code = """
        import argparse, logging, os, mine
        parser = argparse.ArgumentParser()
        parser.add_argument("--n")
        logging.basicConfig(format="%(message)s")
        logging.warning("%s %s %s", mine.NAME, parser.parse_args().n, sorted(os.environ))
    """
    process = run(stage, code, "--n", "5", source=("extra.env",))
    assert process.output() == "mine 5 ['HOME', 'PYTHONPATH', 'WHO']\n"
    assert "mine" not in sys.modules
    assert (sys.path, logging.root.handlers) == before


def test_a_port_is_held_by_one_program_until_it_ends(stage):
    code = """
        from spine_lab.adapters import this_host
        host = this_host()
        host.open_serial("/dev/ttyUSB0", 1_000_000)
        host.listen("127.0.0.1", 6001)
        host.sleep(99)
    """
    process = run(stage, code)
    assert [holder.pid for holder in stage.host.holders("/dev/ttyUSB0")] == [process.pid]
    with pytest.raises(OSError, match="busy"):
        stage.host.open_serial("/dev/ttyUSB0", 1_000_000)
    with pytest.raises(OSError, match="Address already in use"):
        stage.host.listen("0.0.0.0", 6001)
    process.stop()
    assert stage.host.holders("/dev/ttyUSB0") == []
    stage.host.listen("0.0.0.0", 6001)


def test_dataclasses_and_type_hints_find_the_programs_own_modules(stage):
    code = """
        from __future__ import annotations
        import dataclasses, typing
        from dataclasses import InitVar, dataclass
        from typing import ClassVar
        from spine_lab.adapters import Command
        Gain = float

        @dataclass(slots=True)
        class Gains:
            count: ClassVar[int] = 0
            scale: InitVar[int] = 1
            p: Gain = 2.0

        print(dataclasses.asdict(Gains()), typing.get_type_hints(Gains)["p"])
        print(dataclasses.replace(Command(("a",)), conda="b").argv)
    """
    stage.host.workspace.write("mine.py", textwrap.dedent(code))
    assert run(stage, "import mine").output() == "{'p': 2.0} <class 'float'>\n('a',)\n"


@pytest.mark.parametrize("options", ["-u", "-uB -W ignore -Xutf8", "-s --"])
def test_options_links_and_other_encodings_work_as_under_python(stage, options):
    root = stage.host.workspace.root
    (root / "src").mkdir()
    (root / "src/beside.py").write_bytes("# coding: gbk\nSIDE = '左手'\n".encode("gbk"))
    (root / "src/real.py").write_text(
        "import beside, os, sys; print(beside.SIDE, os.environ['A'], sys.argv[1:])"
    )
    (root / "link.py").symlink_to("src/real.py")
    (root / "my.env").write_bytes("# 左手\r\n".encode("gbk") + b"export A=1 # caf\xe9\r\n")
    command = Command(("python", *options.split(), "link.py", "-u"), ("my.env",))
    process = stage.host.start(command)
    stage.host.sleep(1)
    assert process.output() == "左手 1 ['-u']\n"
    assert stage.host.resolve_import("beside", command).path == "src/beside.py"


def test_a_rig_is_healthy_with_linked_settings_that_have_a_gbk_comment(make_twin):
    settings = (twin := make_twin("xtrainer")).folder / "workspace/dobot_settings.ini"
    settings.with_name("lab_a.ini").write_bytes("# 左手\n".encode("gbk") + settings.read_bytes())
    settings.unlink()
    settings.symlink_to("lab_a.ini")
    assert twin.complaints() == []


def test_a_scratch_copy_links_to_what_is_large_and_changes_no_real_file(make_twin, tmp_path):
    def contents():
        return {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}

    work = (twin := make_twin("xtrainer")).folder / "workspace"
    names = [".venv/pyvenv.cfg", ".venv/lib/helper.py", *(f"data/{n}" for n in range(600))]
    for path in (*(work / name for name in names), tmp_path / "other/file", tmp_path / "log"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("1")
    (work / "large").write_bytes(bytes(2_000_000))
    links = {"out": "../../other", "in": work / "data/5", "loop": ".", "gone": tmp_path / "gone"}
    for name, target in links.items():
        (work / name).symlink_to(target)
    code = f"""
        import logging, os, shutil, sys, tempfile
        from pathlib import Path
        here, log = Path(__file__).resolve().parent, {str(tmp_path / "log")!r}
        sys.path.append(str(here / ".venv/lib"))
        import helper
        Path(helper.__file__).resolve().write_text("2")
        for name in ("data/1", "loop/data/new", "large", "out/file", "in", "gone"):
            with (here / name).open("a") as file:
                file.write("2")
        (here / "data/2").unlink()
        (here / "data/3").rename(here / "moved")
        (here / "moved").write_text("2")
        shutil.rmtree(here / ".venv")
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "mine").write_text("2")
        logging.basicConfig(filename=log, format="%(message)s")
        logging.error("2")
        print(*(open(name).read() for name in ("data/1", "data/4", "data/5", "out/file", log)))
        os.remove(log)
    """
    before = contents()
    with scratch_copy(twin.folder) as stage:
        root = stage.host.workspace.root
        assert all((root / name).is_symlink() for name in (".venv", "data", "large"))
        stage.host.workspace.write("data/4", "3")
        output = run(stage, code).output()
    assert output.startswith("12 3 12 12 12\n")
    assert "a copy of a twin may not change" in output
    assert contents() == before


@pytest.mark.parametrize("use", ["write_text('lost')", "read_text()", "unlink()", "rename('b')"])
def test_a_relative_path_never_reaches_the_users_own_directory(stage, tmp_path, monkeypatch, use):
    monkeypatch.chdir(tmp_path)
    Path("notes.txt").write_text("mine")
    process = run(stage, f"from pathlib import Path\nPath('notes.txt').{use}")
    assert "build this one from __file__: 'notes.txt'" in process.output()
    assert Path("notes.txt").read_text() == "mine"
