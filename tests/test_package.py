import subprocess
import sys

import pytest

import spine_lab as sl

HEAVY = {"numpy", "scipy", "pandas", "mujoco", "networkx", "PIL", "matplotlib", "IPython"}


def modules_loaded_by(code):
    report = "import sys; print(*sys.modules, file=sys.stderr)"
    run = subprocess.run(
        [sys.executable, "-c", f"{code}\n{report}"], capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return set(run.stderr.split())


def test_the_import_loads_no_heavy_library():
    assert not modules_loaded_by("import spine_lab") & {*HEAVY, "pydantic"}


def test_no_help_page_loads_a_heavy_library():
    loaded = modules_loaded_by(
        "from spine_lab.cli import root, run\n"
        "for name, command in root.commands.items():\n"
        "    for words in [[], [name], *([name, n] for n in getattr(command, 'commands', ()))]:\n"
        "        assert run([*words, '--help']) == 0"
    )
    assert not loaded & {*HEAVY, "pydantic", "yaml"}


def test_a_status_is_read_without_the_twin_the_debugger_or_a_heavy_library(tmp_path):
    case = sl.Case(sl.Twin("xtrainer", folder=tmp_path / "rig"))
    assert case.start().ready  # So its profile is loaded too, to see whether a file has changed.
    arguments = ["debug", "status", str(case.rig.folder)]
    loaded = modules_loaded_by(f"from spine_lab.cli import run; assert run({arguments}) == 0")
    assert not loaded & {*HEAVY, "spine_lab.assembly.twin", "spine_lab.debug.case"}


def test_every_public_name_loads():
    assert [getattr(sl, name).__name__ for name in sl.__all__] == sl.__all__


def test_a_wrong_name_lists_the_right_ones():
    with pytest.raises(AttributeError, match="Twin"):
        sl.Twins  # noqa: B018


def test_the_tests_cannot_reach_a_robot():
    with pytest.raises(RuntimeError, match="loopback"):
        sys.audit("socket.connect", None, ("192.168.5.1", 29999))
