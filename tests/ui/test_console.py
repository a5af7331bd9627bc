from contextlib import contextmanager

import spine_lab as sl
from spine_lab.adapters.connection import Connection
from spine_lab.assembly.person import Person


def click(console, row, label):
    row.buttons[label].click()
    console.worker.wait()


def answer(shower, text, label, eventually):
    choices = shower.worker.dialogue.choices
    eventually(lambda: text in shown(shower) and label in choices.buttons)
    choices.buttons[label].click()


def shown(console):
    boxes = [console.widget]
    for box in boxes:
        boxes += getattr(box, "children", ())
    return "".join(box.value for box in boxes if type(box).__name__ == "HTML")


def test_the_buttons_take_a_case_from_start_to_the_incident_memory(make_twin):
    case = sl.Case(make_twin(scenario="D-HY2"))
    console = case.console
    click(console, console.commands, "Start")
    assert console.bench.part.value == "control_cable"
    assert 'class="suspect"' in shown(console)
    click(console, console.bench.verbs, "Inspect")
    assert "Inspect the control cable: loose." in shown(console)
    click(console, console.bench.verbs, "Reseat")
    for label in ("Done", "Approve", "Approve"):
        click(console, console.replies, label)
    assert [len(console.replay.runs[-1][key]) for key in ("channels", "frames")] == [14, 3]
    for label in ("Finish", "Store the incident"):
        click(console, console.commands, label)
    assert case.status.closed
    assert "Start" in console.commands.buttons


def test_an_error_is_shown_and_the_buttons_come_back(make_twin):
    twin = make_twin()
    console = sl.Case(twin).console
    (twin.folder / "profile/safety.yaml").write_text("nonsense")
    click(console, console.commands, "Start")
    assert "safety.yaml: expected a mapping" in shown(console)
    assert not console.commands.buttons["Start"].disabled


def test_what_a_program_prints_stays_text(make_twin, rewrite):
    twin = make_twin()
    markup = "<script>alert(1)</script>"
    rewrite(twin, "experiments/launch_nodes.py", "^SERVER_HOST", f"exit('{markup}')\nSERVER_HOST")
    case = sl.Case(twin)
    case.start()
    for html in (shown(case.console), case.report().read_text()):
        assert "&lt;script&gt;" in html
        assert markup not in html


def test_a_real_rig_puts_its_questions_in_the_console(make_twin, tmp_path, monkeypatch, eventually):
    twin = make_twin("xtrainer", "wrong_endpoint client")
    rig = sl.adopt(
        tmp_path / "lab", twin.folder / "profile", twin.folder / "workspace", twin=twin.folder
    )

    @contextmanager
    def with_a_person():
        with twin.stage() as stage:
            yield Connection(stage.host, Person(rig.dialogue))

    monkeypatch.setattr(rig, "connect", with_a_person)
    console = sl.Case(rig).console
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


def test_the_builder_asks_for_each_confirmation(make_twin, eventually):
    twin = make_twin("so101")
    builder = sl.ProfileBuilder(twin)
    builder.commands.buttons["Build the profile"].click()
    for text in ("the commands", "devices?", "wired"):
        answer(builder, text, "Yes", eventually)
    builder.worker.wait()
    assert "Sealed, after a live pass." in shown(builder)


def test_a_rig_made_from_a_command_has_its_twins_bench_and_hands_the_command_back(
    make_twin, tmp_path
):
    twin = make_twin("so101_pair")
    right = (twin.folder / "workspace/command.sh").read_text().strip()
    wrong = right.replace(twin.state.parts["leader_adapter"].node, "/dev/ttyACM7")
    case = sl.Case(
        sl.adopt_command(tmp_path / "mine", f"cd '{twin.folder}/workspace'\n{wrong}", twin=twin)
    )
    console = case.console
    click(console, console.commands, "Fix it for me")
    assert "leader" in dict(console.bench.part.options).values()
    assert "Your command, corrected" in shown(console)
    assert list(case.replay().rig["arms"]) == ["main"]
    assert "Your command, corrected" in case.report().read_text()
