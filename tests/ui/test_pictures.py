import spine_lab as sl


def test_the_packet_view_plays_pauses_and_shows_a_decoders_error_as_text(eventually):
    def decode(packets):
        raise ValueError("<b>")

    view = sl.Lab(1).watch("can", decode)
    first = view.widget.panes["table"]
    view.buttons.buttons["Play"].click()
    eventually(lambda: view.widget.panes["table"] != first)
    view.buttons.buttons["Pause"].click()
    eventually(lambda: "Play" in view.buttons.buttons)
    assert ("2A5" in first, "ValueError: &lt;b&gt;" in first) == (True, True)


def test_a_mysterys_console_counts_actions_and_gives_no_advice(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    console = sl.Lab(2).mystery(1).console
    for row, label in ((console.probes, "Probe"), (console.bench.verbs, "Inspect")):
        row.buttons[label].click()
        console.worker.wait()
    shown = "".join(console.screen.panes.values())
    assert ("so far: 1" in shown, "✗ failed" in shown, "Why:" in shown) == (True, True, False)
