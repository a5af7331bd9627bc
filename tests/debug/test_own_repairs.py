"""The ways on from a refusal, and the repairs that the operator makes unasked."""

import pytest

import spine_lab as sl
from spine_lab.debug.events import Handled, Mended
from spine_lab.ui.account import as_text, repairs


@pytest.mark.parametrize("slip", ["reject", "undo"])
def test_a_needed_edit_can_be_offered_again(make_twin, slip):
    twin = make_twin("rover", "wrong_serial camera")
    case = sl.Case(twin)
    needed = case.start().next
    with pytest.raises(sl.InputError, match="nothing has been refused"):
        case.retry()
    if slip == "reject":
        assert case.proceed(done=False).next is None
    else:
        case.after_fix(apply=True)
        case.undo()
    assert case.status.can_retry
    assert case.retry().next.edit == needed.edit
    assert not case.status.can_retry
    assert case.after_fix(apply=True).ready


def test_a_step_that_was_only_said_to_be_done_is_offered_again_or_in_a_new_case(make_twin):
    case = sl.Case(make_twin("rover", "unpowered drive"))
    first = case.start().next
    while case.status.next:
        case.proceed(done=len(case.history.cycles) < 2)
    assert case.status.ruled_out
    assert case.retry().next == first
    case.proceed(done=False)
    assert case.start(afresh=True).next == first
    assert case.journal.path.parent.name == "002"


def test_repairs_at_the_bench_and_in_a_file_are_in_the_history(make_twin, rewrite):
    twin = make_twin("xtrainer", "unplugged top_camera_cable")
    rewrite(twin, "experiments/run_control.py", "SERVER_PORT = 6001", "SERVER_PORT = 6007")
    case = sl.Case(twin)
    case.start()
    twin.do("reseat", "control_cable")  # It was sound, so this gets no credit.
    twin.do("plug", "top_camera_cable")
    rewrite(twin, "experiments/run_control.py", "SERVER_PORT = 6007", "SERVER_PORT = 6001")
    assert case.after_fix().ready
    fixes = {repair: cause for cause, repair in case.history.fixes()}
    assert fixes.keys() == {"plug top_camera_cable", "edit experiments/run_control.py"}
    assert fixes["plug top_camera_cable"] == "unplugged:top_camera_cable"
    for text in (as_text(case.history), case.report().read_text()):
        assert "reseat the control cable" in text
        assert "plug the top camera cable" in text
        assert "run_control.py changed outside the debugger" in text


def test_a_proposed_step_that_is_done_at_the_bench_counts_once(make_twin):
    twin = make_twin("rover", "unplugged camera_cable")
    case = sl.Case(twin)
    step = case.start().next
    twin.do(step.verb, step.target)
    assert case.proceed().ready
    assert (len(list(case.history.fixes())), case.history.all(Mended)) == (1, [])


@pytest.mark.parametrize("is_reported", [True, False])
def test_the_debugger_knows_of_a_repair_only_what_it_is_told(make_twin, is_reported):
    twin = make_twin("rover", "unplugged camera_cable")
    case = sl.Case(twin)
    case.start()
    twin.update("camera_cable", plugged=True)
    if is_reported:
        case.record_step("Reseat", "camera_cable")
    assert case.after_fix().ready
    (repair,) = repairs(case.history)
    assert len(case.history.all(Handled)) == len(list(case.history.fixes())) == is_reported
    assert repair.step.startswith("reseat the camera" if is_reported else "went away")


def test_a_repair_is_credited_when_its_check_can_next_run(make_twin):
    twin = make_twin("rover", "covered_lens camera")
    case = sl.Case(twin)
    case.start()
    twin.do("replace", "camera")  # The spare's serial keeps the picture from being checked.
    assert case.after_fix().next.edit
    assert case.after_fix(apply=True).ready
    assert ("covered:camera", "replace camera") in case.history.fixes()
    assert len(repairs(case.history)) == 2
