import html
import re
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

import spine_lab as sl
from spine_lab.adapters.connection import Connection
from spine_lab.assembly.person import Person
from spine_lab.debug import playbook
from spine_lab.debug.edits import Edit
from spine_lab.debug.events import Handled, Opened
from spine_lab.engine.lock import locked
from spine_lab.profile import load_profile
from spine_lab.sim.rig import rig_folder, rig_names
from spine_lab.ui.bench import verbs_of_twin
from spine_lab.ui.word_diff import word_diff

COMMAND_LINE = re.compile(r"spine-lab |`debug |--yes|--json")


def click(console, row, label):
    row.buttons[label].click()
    console.worker.wait()
    assert not COMMAND_LINE.search(shown(console))


def answer(shower, text, label, eventually):
    choices = shower.worker.dialogue.choices
    eventually(lambda: text in shown(shower, "prompt") and label in choices.buttons)
    choices.buttons[label].click()


def shown(console, *panes):
    every = console.screen.panes
    return html.unescape("".join(every.get(pane, "") for pane in panes or every))


def main_buttons(row):
    return [label for label, button in row.buttons.items() if button.choice.is_main]


def test_the_buttons_take_a_case_from_start_to_the_incident_memory(make_twin):
    case = sl.Case(make_twin(scenario="D-HY2"))
    console = case.console
    click(console, console.replies, "Start")
    assert console.bench.part == "control_cable"
    assert (main_buttons(console.bench.verbs), main_buttons(console.replies)) == (["Reseat"], [])
    total, *shares = map(int, re.findall(r"(\d+)%", shown(console, "bench")))
    assert (len(shares), sum(shares)) == (2, total)
    assert f">{total}%<" in shown(console, "wiring")
    assert all(f">{share}%<" in shown(console, "suspects") for share in shares)
    click(console, console.bench.verbs, "Inspect")
    assert "Inspect the control cable: loose." in shown(console, "bench")
    click(console, console.bench.verbs, "Reseat")
    assert main_buttons(console.replies) == ["Done"]
    for label in ("Done", "Approve", "Approve"):
        click(console, console.replies, label)
    assert [len(console.replay.runs[-1][key]) for key in ("channels", "frames")] == [14, 3]
    assert [run["outcome"] for run in console.replay.runs] == ["failed"] * 3 + ["passed"]
    for label in ("Finish", "Open the report", "Store the incident"):
        click(console, console.replies, label)
    assert case.status.closed
    assert case.journal.path.with_name("report.html").exists()
    assert "Start" in console.replies.buttons


def test_done_counts_only_once_the_twin_has_been_handled(make_twin):
    case = sl.Case(make_twin("so101_pair", "broken follower_wire_3"))
    console = case.console
    click(console, console.replies, "Start")
    click(console, console.bench.verbs, "Inspect")
    click(console, console.replies, "Done")
    assert "select the follower wire 3 and press Reseat" in shown(console, "message")
    assert (len(case.history.cycles), case.status.next.verb) == (1, "reseat")
    assert "other causes" not in case.status.next.why
    click(console, console.bench.verbs, "Plug")  # Another way than the one proposed counts too.
    click(console, console.replies, "Done")
    assert (len(case.history.cycles), case.status.next.verb) == (2, "replace")
    assert "% with the other causes that it cures" in case.status.next.why
    assert "the failure of the follower wire 3" in shown(console, "suspects")


def test_a_reply_to_a_proposal_that_no_longer_stands_changes_nothing(make_twin):
    twin = make_twin("piper", "wrong_serial left_wrist_camera")
    case = sl.Case(twin)
    case.start()
    console = case.console
    sl.Case(twin).proceed(done=False)
    click(console, console.replies, "Approve")
    assert "moved on" in shown(console, "message")
    assert list(console.replies.buttons) == ["Offer it again", "Start afresh"]
    assert "Rejected: Change line" in shown(console, "history")


def test_errors_and_blockers_are_shown_with_no_word_of_the_command_line(make_twin):
    twin = make_twin("rover")
    console = sl.Case(twin).console
    safety = twin.folder / "profile/safety.yaml"
    safety.write_text(f"{safety.read_text()}\n# Changed since it was sealed.\n")
    click(console, console.replies, "Start")
    assert "sl.doctor" in shown(console, "suspects")
    safety.write_text("nonsense")
    click(console, console.replies, "Run a cycle")
    assert "safety.yaml: expected a mapping" in shown(console, "message")
    assert not console.screen.busy


def test_what_a_program_prints_stays_text(make_twin, rewrite):
    twin = make_twin()
    markup = "<script>alert(1)</script>"
    rewrite(twin, "experiments/launch_nodes.py", "^SERVER_HOST", f"exit('{markup}')\nSERVER_HOST")
    case = sl.Case(twin)
    case.start()
    for page in ("".join(case.console.screen.panes.values()), case.report().read_text()):
        assert "&lt;script&gt;" in page
        assert markup not in page


@pytest.mark.parametrize("rig", rig_names())
def test_every_step_of_a_shipped_playbook_can_be_done_at_the_bench(make_twin, rig):
    twin = make_twin(rig)
    if not (rig_folder(rig) / "profile").exists() and not (twin.folder / "profile").exists():
        sl.build_profile(twin, live=False)
    profile, bench = load_profile(twin.folder / "profile"), verbs_of_twin(twin)
    steps = {action.key for action in playbook.actions(profile)}
    steps |= {("configure", part) for part in (*profile.devices, "computer")}
    assert [(verb, part) for verb, part in steps if verb not in bench[part]] == []
    with twin.stage() as stage:
        replies = [stage.operator.perform(playbook.Step(*step)) for step in sorted(steps)]
    assert [reply for reply in replies if "choose from" in reply.answer] == []
    in_the_diagram = re.findall(r'data-part="(\w+)"', shown(sl.Case(twin).console, "wiring"))
    assert set(in_the_diagram) == set(bench)


def with_a_person(twin, tmp_path, monkeypatch):
    rig = sl.adopt(
        tmp_path / "lab", twin.folder / "profile", twin.folder / "workspace", twin=twin.folder
    )

    @contextmanager
    def connect():
        with twin.stage() as stage:
            yield Connection(stage.host, Person(rig.dialogue))

    monkeypatch.setattr(rig, "connect", connect)
    monkeypatch.setattr(rig, "_twin", None)
    return rig


def test_a_real_rig_puts_its_questions_in_the_console(make_twin, tmp_path, monkeypatch, eventually):
    rig = with_a_person(make_twin("xtrainer", "wrong_endpoint client"), tmp_path, monkeypatch)
    case = sl.Case(rig)
    console = case.console
    console.commands.buttons["Fix it for me"].click()
    for text, label in (
        ("everyone clear", "Yes"),
        ("start pose, with", "Done"),
        ("+SERVER_PORT", "No"),
    ):
        answer(console, text, label, eventually)
    console.worker.wait()
    assert console.worker.dialogue.choices.buttons == {}
    assert list(console.replies.buttons) == ["Approve", "Reject"]
    console.bench.part = "control_cable"
    click(console, console.bench.verbs, "Replace")
    assert case.history.all(Handled) == [Handled(verb="replace", part="control_cable")]


def test_a_builder_that_is_left_at_a_question_makes_way_for_the_next(make_twin, eventually):
    twin = make_twin("so101")
    first = sl.ProfileBuilder(twin)
    first.commands.buttons["Build the profile"].click()
    eventually(lambda: first.worker.dialogue.choices.buttons)
    builder = sl.ProfileBuilder(twin)
    first.worker.wait()
    with locked(twin.folder, patience_s=0):
        assert "taken this rig over" in shown(first)
    builder.commands.buttons["Build the profile"].click()
    for text in ("the commands", "devices?", "wired"):
        eventually(lambda text=text: text in shown(builder, "prompt"))
        assert shown(builder, "prompt").count("<li") < 20
        answer(builder, text, "Yes", eventually)
    builder.worker.wait()
    assert "The profile is ready, and passed a test on the rig." in shown(builder)


def test_a_rig_made_from_a_command_has_its_twins_bench_and_hands_the_command_back(
    make_twin, tmp_path
):
    twin = make_twin("so101_pair")
    right = (twin.folder / "workspace/command.sh").read_text().strip()
    wrong = right.replace(twin.state.parts["leader_adapter"].node, "/dev/ttyACM7")
    case = sl.Case(
        sl.adopt_command(tmp_path / "mine", f"cd '{twin.folder}/workspace'\n{wrong}", twin=twin)
    )
    case.journal.append(Opened(rig="mine"))
    console = case.console
    assert set(load_profile(case.rig.folder / "profile").parts) <= set(console.bench.parts)
    console.bench.part = "leader"
    click(console, console.bench.verbs, "Inspect")
    assert "inspect the leader" in shown(console, "history")
    click(console, console.commands, "Fix it for me")
    assert "Your command, corrected" in shown(console)
    assert list(case.replay().rig["arms"]) == ["main"]
    assert "Your command, corrected" in case.report().read_text()


@given(*[st.lists(st.text("ab =.", max_size=8).map("{}\n".format), max_size=4)] * 2)
def test_a_word_diff_shows_every_line_that_goes_and_comes(old, new):
    lines = list(word_diff(Edit(file="f", line=1, above="", old=old, new=new)))
    for side, other, left_out in ((old, new, "added"), (new, old, "removed")):
        rebuilt = {"".join(t for kind, t in spans if kind != left_out) + "\n" for spans in lines}
        assert set(side) - set(other) <= rebuilt <= {*side, "\n"}


def test_a_scan_gives_the_next_step_in_python(make_twin, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = sl.scan(make_twin("so101_pair"))._repr_html_()
    assert not COMMAND_LINE.search(html.unescape(page).replace(str(tmp_path), ""))
    exec(html.unescape(re.search("<pre>(.*)</pre>", page, re.DOTALL)[1]), names := {"sl": sl})
    assert isinstance(names["rig"], sl.Rig)


def test_an_interrupted_study_says_so_in_one_line(tmp_path):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    executor = type("Client", (), {"get_executor": interrupted})()
    with pytest.raises(KeyboardInterrupt) as caught:
        sl.Study(scenarios=["D-HW1"]).run(tmp_path, executor=executor)
    (line,) = caught.value._render_traceback_()
    assert "it resumes" in line
