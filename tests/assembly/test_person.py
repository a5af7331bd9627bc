"""A person at the rig. The hands are a twin's; what is asked and shown is what a person gets."""

from contextlib import contextmanager

import pytest

import spine_lab as sl
from spine_lab.adapters import Command, Move
from spine_lab.adapters.connection import Connection
from spine_lab.assembly.person import Person, Terminal
from spine_lab.debug.events import Edited, Performed


class Lab:
    """A rig, and a Dialogue that answers from a table: the first phrase that fits decides."""

    def __init__(self, twin, answers, yes=False, before=lambda stage: None):
        self.folder, self._twin, self._answers = twin.folder, twin, answers
        self._yes, self._before = yes, before
        self.asked, self.shown, self.waits, self._instruction = [], [], [], ""
        self.instead, self.presses_enter = {}, False

    @contextmanager
    def connect(self):
        with self._twin.stage() as self.stage:
            self._before(self.stage)
            yield Connection(self.stage.host, Person(self, self._yes))

    def ask(self, text, choices):
        self.asked.append(text)
        if "at its start pose, with" in text:
            self.stage.operator.rest_leaders()
        answer = next((a for phrase, a in self._answers.items() if phrase in text), choices[0])
        return answer(self.stage) if callable(answer) else answer

    def show(self, instruction, progress):
        if instruction != self._instruction:
            self._instruction = instruction
            self.obey(instruction)
        if "both ways" in instruction:
            self.shown.append(("left" if "left" in instruction else "right", progress))

    def obey(self, instruction):
        kinds = {"one at a time": "in_turn", "both ways": "sweep", "at once": "together"}
        kinds["back to its start pose"] = "to_rest"
        kind = next(kind for phrase, kind in kinds.items() if phrase in instruction)
        for side, opening in (("left", 0.4), ("right", 0.6)):
            if side in instruction or kind == "together":
                self.stage.operator.begin(Move(side, opening, kind=self.instead.get(kind, kind)))

    def show_wait(self, text, elapsed_s, total_s):
        self.waits.append((text, elapsed_s, total_s))

    def has_finished(self):
        return self.presses_enter and not self.stage.operator.is_moving()


@pytest.mark.parametrize(("rig", "channels"), [("piper", 7), ("xtrainer", 6)])
def test_one_side_at_a_time_is_named_and_awaited_until_every_joint_has_moved(
    make_twin, rig, channels
):
    lab = Lab(make_twin(rig), {})
    assert sl.Case(lab).start().ready
    sides = [side for side, _ in lab.shown]
    assert sides == sorted(sides)
    left = [progress for side, progress in lab.shown if side == "left"]
    assert left[0].startswith("Moved: nothing yet. Still to move: j1, j2")
    assert (left[-1].endswith("Now hold still."), left[-1].count(",") + 1) == (True, channels)


def test_auto_shows_each_edit_and_makes_none_that_is_not_approved(make_twin):
    lab = Lab(make_twin("xtrainer", "wrong_endpoint client"), {"Make this edit?": "no"})
    case = sl.Case(lab)
    assert case.auto().next.kind == "edit"
    assert "+SERVER_PORT = 6001" in lab.asked[-1]
    assert case.history.all(Edited) == []


def test_with_nobody_to_ask_a_step_stays_proposed(make_twin):
    lab = Lab(make_twin("xtrainer", "latched estop"), {"": None}, yes=True)
    case = sl.Case(lab)
    assert case.auto().next.verb == "release"
    assert case.history.all(Performed) == []


def test_without_a_terminal_nothing_prompts_and_nothing_is_confirmed():
    assert not Person(Terminal()).confirm("Move?")
    assert Person(Terminal(), yes=True).confirm("Move?")
    assert not Person(Terminal(), yes=True).permit("End it?")


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_another_program_is_ended_only_if_the_operator_names_it(make_twin, answer):
    twin = make_twin()
    port = twin.state.parts["left_leader_adapter"].node

    def leave_one_running(stage):
        code = f"h = this_host(); h.open_serial({port!r}, 1); h.sleep(1e6)"
        stage.host.workspace.write("stale.py", f"from spine_lab.adapters import this_host\n{code}")
        stage.host.start(Command(("python", "stale.py")))
        stage.host.sleep(0.1)

    lab = Lab(twin, {"End it?": answer}, before=leave_one_running)
    status = sl.Case(lab).start()
    assert "process 4000 (`python stale.py`)" in lab.asked[1]
    assert status.ready == (answer == "yes")
    assert status.ready or (
        "python stale.py" in status.next.text and status.next.verb == "configure"
    )


@pytest.mark.parametrize("is_run", [True, False])
def test_a_command_for_the_operator_is_shown_and_judged_by_its_effect(make_twin, rewrite, is_run):
    twin = make_twin("piper")
    by_hand = "run: sudo python can_config.py\n    operator_run: true\n    effect: can_links"
    rewrite(twin, "pipeline.yaml", r"run: python can_config.py", by_hand, under="profile")
    assert sl.doctor(twin.folder / "profile") == []

    def run_it(stage):
        if is_run:
            stage.host.start(Command(("python", "can_config.py")))
        return "yes"

    lab = Lab(twin, {"another terminal": run_it})
    assert sl.Case(lab).start().ready
    assert not any("sudo" in text for text in lab.asked), "its effect was there already"
    twin.do("reseat", "left_can_adapter")
    status = sl.Case(lab).after_fix()
    assert any("sudo python can_config.py" in text for text in lab.asked)
    assert status.ready == is_run


def test_the_doctor_refuses_a_command_that_would_run_sudo(make_twin, rewrite):
    twin = make_twin("piper")
    rewrite(twin, "pipeline.yaml", r"run: python can", "run: sudo python can", under="profile")
    assert "must be marked operator_run" in sl.doctor(twin.folder / "profile")[0]


@pytest.mark.parametrize("rig", ["xtrainer", "piper"])
@pytest.mark.parametrize(
    ("asked", "done", "evidence"),
    [("sweep", "pose", "of the 45° needed"), ("together", "pose", "all move at once")],
)
def test_an_operator_who_moves_too_little_gets_no_part_blamed(
    make_twin, rig, asked, done, evidence
):
    lab = Lab(make_twin(rig), {"Did its leader": "no", "Did their leaders": "no"})
    lab.instead, lab.presses_enter = {asked: done}, True
    if asked == "together":  # Each leader is left where it is.
        obey, lab.obey = lab.obey, lambda text: "at once" in text or obey(text)
    status = sl.Case(lab).start()
    assert (status.ready, status.next) == (False, None)
    assert evidence in status.blockers[0].evidence


@pytest.mark.full_length
def test_the_watch_comes_once_at_the_end_and_its_progress_is_shown(make_twin):
    lab = Lab(make_twin("piper", "unplugged left_follower_wire"), {})
    case = sl.Case(lab)
    step = case.start().next
    lab._twin.do(step.verb, step.target)
    while not (status := case.proceed()).ready:
        lab._twin.do(status.next.verb, status.next.target)
    assert {total_s for _, _, total_s in lab.waits} <= {10}  # Those within a cycle.
    lab.waits.clear()
    assert case.finish().closed
    assert case.finish().closed
    elapsed = [seconds for _, seconds, _ in lab.waits]
    assert (elapsed == sorted(elapsed), elapsed[0], elapsed[-1]) == (True, 0, 90)
    assert len(elapsed) > 80


@pytest.mark.parametrize("by_itself", ["yes", "no"])
@pytest.mark.full_length
def test_a_failure_that_went_away_by_itself_is_an_intermittent_fault(make_twin, by_itself):
    twin = make_twin("piper", "unplugged left_follower_wire")
    lab = Lab(twin, {"go away by itself": by_itself})
    case = sl.Case(lab)
    assert not case.start().ready
    twin.update("left_follower_wire", plugged=True)
    assert case.after_fix().ready
    status = case.finish()
    if by_itself == "yes":
        assert "came and went by itself" in status.blockers[0].evidence
        assert (status.closed, status.next.target) == (False, "left_follower_wire")
    else:
        assert (status.closed, status.fixes, lab.waits[-1][2]) == (True, [], 180)
        assert "can_traffic:left_follower went away" in status.not_covered[-1]


@pytest.mark.full_length
def test_without_leave_to_move_the_close_watches_the_devices_alone_and_says_so(make_twin):
    twin = make_twin("piper")
    assert sl.Case(twin).start().ready
    status = sl.Case(Lab(twin, {"": None})).finish()
    assert status.covered[-1] == "Watched for 90 s: every device."
    assert any("motion was not allowed" in sentence for sentence in status.not_covered)
