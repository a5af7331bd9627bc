"""A notebook's rig after a restart of its kernel. tests/ui has the same in a real one."""

import pytest

import spine_lab as sl
from spine_lab.assembly import resuming
from spine_lab.debug.events import ClosedOut, Opened


@pytest.fixture
def restart(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def in_a_new_kernel(code="the cell"):
        monkeypatch.setattr(resuming, "_running_cell", lambda: code)
        monkeypatch.setattr(resuming, "_cells_run", set())

    return in_a_new_kernel


def with_a_case(rig):
    sl.Case(rig).journal.append(Opened(rig="any"))
    return rig


def test_a_cell_gets_its_twin_back_only_after_a_restart_and_while_its_case_is_open(restart, capsys):
    restart()
    first = with_a_case(sl.Twin("rover"))
    restart()
    assert sl.Twin("rover", seed=1).folder != first.folder
    assert sl.Twin("rover").folder == first.folder
    assert "Resumed" in capsys.readouterr().out
    fresh = with_a_case(sl.Twin("rover"))
    assert fresh.folder != first.folder
    assert first.folder.name in capsys.readouterr().out
    restart("another cell")
    assert sl.Twin("rover").folder != fresh.folder
    sl.Case(fresh).journal.append(ClosedOut(resolved=False))
    restart()
    assert sl.Twin("rover").folder not in (first.folder, fresh.folder)


def test_a_script_always_gets_a_new_twin(restart):
    assert with_a_case(sl.Twin("rover")).folder != sl.Twin("rover").folder


def test_running_the_notebook_again_does_not_undo_a_repair(restart):
    def notebook():
        twin = sl.Twin("so101_pair")
        twin.inject("unplugged", "follower_wire_4")
        command = (twin.folder / "workspace/command.sh").read_text()
        return twin, sl.adopt_command(None, command, twin=twin)

    restart()
    twin, rig = notebook()
    with_a_case(rig)
    twin.do("plug", "follower_wire_4")
    restart()
    twin, same = notebook()
    assert same.folder == rig.folder
    assert twin.state.parts["follower_wire_4"].plugged
    assert "unplugged" not in (twin.folder / resuming.FILE).read_text()
    twin.inject("unplugged", "follower_wire_4")
    assert not twin.state.parts["follower_wire_4"].plugged
