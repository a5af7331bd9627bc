"""Programs in a twin's workspace."""

import logging
import sys
import textwrap

import pytest

from spine_lab.adapters import Command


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
