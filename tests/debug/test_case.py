"""A case worked by hand, interrupted, repeated and remembered."""

import itertools
import json
import multiprocessing
import os
import re
import sqlite3
import subprocess
import sys

import pytest

import spine_lab as sl
from spine_lab.debug.events import Edited, Opened
from spine_lab.debug.memory import Memory


def software(twin):
    files = (twin.folder / "workspace").rglob("*")
    return {p.name: p.read_bytes() for p in files if p.is_file() and p.suffix != ".ppm"}


def test_saying_done_without_doing_it_fixes_nothing(make_twin):
    twin = make_twin("rover", "latched estop")
    case = sl.Case(twin)
    asked = [case.start().next.verb, case.proceed().next.verb, case.proceed().next.verb]
    assert asked == ["release", "reseat", "release"]
    twin.do("release", "estop")
    assert case.proceed().ready


def test_a_step_that_cannot_be_done_is_not_asked_for_again(make_twin):
    case = sl.Case(make_twin("rover", "unplugged camera_cable"))
    assert case.start().next.verb == "reseat"
    assert case.proceed(done=False).next.verb == "replace"
    assert len(case.history.cycles) == 1


def test_an_edit_waits_for_approval_and_can_be_undone(make_twin):
    twin = make_twin("rover", "wrong_serial camera")
    case, broken = sl.Case(twin), software(twin)
    assert case.start().next.kind == case.after_fix().next.kind == "edit"
    with pytest.raises(sl.InputError, match="after-fix --apply"):
        case.proceed()
    assert software(twin) == broken
    assert case.after_fix(apply=True).ready
    case.undo()
    assert software(twin) == broken
    assert not case.finish().closed
    assert case.after_fix().next is None


def test_an_outside_fix_is_adopted(make_twin, rewrite):
    twin = make_twin("rover", "wrong_bitrate can_adapter")
    case = sl.Case(twin)
    case.start()
    rewrite(twin, "robot.ini", r"bitrate = \d+", "bitrate = 1000000")
    assert case.after_fix().ready
    assert (case.finish().closed, case.history.all(Edited)) == (True, [])


def test_the_same_seed_gives_the_same_journal(make_twin):
    def journal(name, seed, work):
        case = sl.Case(make_twin(scenario="D-SW2", seed=seed, name=name))
        work(case)
        return re.sub(r', "wall_time": "[^"]*"', "", case.journal.path.read_text())

    whole = journal("one", 1, sl.Case.auto)
    assert journal("another", 1, sl.Case.auto) == whole
    begins_alike = [whole.startswith(journal(f"seed {n}", n, sl.Case.start)) for n in (1, 2)]
    assert begins_alike == [True, False]


def test_a_tie_between_two_repairs_is_broken_alike_in_every_process(make_twin):
    script = "import sys, spine_lab as sl; print(sl.Case(sl.Twin.open(sys.argv[1])).start().next)"
    faults, printed = ("packet_loss leader_wire_1", "packet_loss follower_wire_1"), set()
    for seed in "123":
        command = [sys.executable, "-c", script, make_twin("so101_pair", *faults, name=seed).folder]
        printed.add(subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}))
    assert len(printed) == 1


def debug_until_killed(folder, writes):
    """Die without any clean-up, at a write that is on disk but perhaps not yet in its place."""
    count = itertools.count(1)
    os.fsync = lambda file: next(count) == writes and os._exit(9)
    case = sl.Case(sl.Twin.open(folder))
    case.auto()
    case.closeout()


def test_a_case_that_is_killed_at_any_write_resumes(make_twin):
    right = software(make_twin("rover", name="healthy"))
    for writes in itertools.count(1):
        twin = make_twin("rover", "latched estop", "wrong_bitrate can_adapter", name=str(writes))
        broken = software(twin)
        fork = multiprocessing.get_context("fork")
        process = fork.Process(target=debug_until_killed, args=(twin.folder, writes))
        process.start()
        process.join()
        if process.exitcode != 9:
            break
        finished = {name: data for name, data in software(twin).items() if ".partial" not in name}
        assert finished in (broken, right)
        case = sl.Case(twin)
        assert (case.status if case.history.closed else case.auto()).closed
        case.closeout()
        assert software(twin) == right
        assert len(case.history.all(Edited)) == 1
        assert Memory(twin.folder).counts()["setting:bitrate"] == 1
    assert (process.exitcode, writes > 10) == (0, True)


def test_two_commands_at_once_take_turns(make_twin):
    twin = make_twin("so101_pair", "wrong_port leader", "unplugged follower_cable")
    command = [sys.executable, "-m", "spine_lab", "debug", "auto", str(twin.folder), "--json"]
    both = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    assert [json.loads(process.communicate()[0])["closed"] for process in both] == [True, True]
    assert sl.Case(twin).history.all(Edited) == [], "the second found a healthy rig"
    assert twin.healthy


def break_the_cable(twin):
    twin.inject("broken", "camera_cable")
    case = sl.Case(twin)
    status = case.start()
    return case, next(s for s in status.suspects if s.id == "broken_cable:camera_cable")


def test_a_verified_fix_raises_its_causes_prior(make_twin):
    twin = make_twin("rover")
    case, at_first = break_the_cable(twin)
    case.auto()
    assert Memory(twin.folder).counts() == {}
    case.closeout()
    case.closeout()
    assert Memory(twin.folder).counts() == {"broken_cable:camera_cable": 1}
    case, next_time = break_the_cable(twin)
    assert next_time.probability > 2 * at_first.probability
    assert (case.journal.path.parent.name, len(case.history.all(Opened))) == ("002", 1)


def test_a_fix_that_was_not_verified_is_not_remembered(make_twin):
    twin = make_twin("rover", "wrong_bitrate can_adapter", "latched estop")
    case = sl.Case(twin)
    case.start()
    case.after_fix(apply=True)
    assert not case.closeout().closed
    with sqlite3.connect(twin.folder / "memory.sqlite") as database:
        assert database.execute("SELECT resolved FROM incidents").fetchall() == [(0,)]
        assert database.execute("SELECT * FROM fixes").fetchall() == []
    with pytest.raises(sl.InputError, match="no case is open"):
        case.after_fix()
