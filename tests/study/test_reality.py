import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import spine_lab as sl
from spine_lab.cli import run


def test_a_broken_rig_is_not_recorded(make_twin):
    with pytest.raises(sl.SpineError, match="debug the rig first: estop"):
        sl.record_trace(make_twin(scenario="D-HW1"))


def test_a_scenario_fails_the_same_hardware_checks_on_both_hosts():
    checks = sl.compare_hosts("D-HW3")
    direct = checks[checks.index.str.match("reachable|usb|servos|listed|setting")]
    assert direct.same.all()
    assert (direct.LinuxHost == "failed").sum() == 2


def test_on_a_sheet_nobody_meets_a_scenario_twice(tmp_path):
    people = [f"p{number}" for number in range(6)]
    runs = sl.Protocol.draw(tmp_path, ["piper"], people, trials=3, seed=0).runs
    assert len({(r.scenario, r.operator) for r in runs}) == len(runs) == 5 * 2 * 3
    assert [r.scenario for r in runs] != sorted(r.scenario for r in runs)
    with pytest.raises(sl.InputError, match="need 6 operators"):
        sl.Protocol.draw(tmp_path / "other", ["piper"], people[:5], trials=3)


def test_real_runs_land_beside_twin_trials_and_are_never_pooled(tmp_path, monkeypatch, capsys):
    with ThreadPoolExecutor(1) as executor:
        sl.Study(faults={"rigs": "rover", "count": 1}).run(tmp_path, executor=executor)
    protocol, folder = sl.Protocol.draw(tmp_path, ["D-HY2"], ["a", "b"]), str(tmp_path)
    for line in protocol.runs:
        monkeypatch.setattr(time, "time", lambda: 1000.0)
        assert "D-HY2" not in protocol.start(line.number)
        monkeypatch.setattr(time, "time", lambda: 1600.0)
        protocol.stop(line.number)
        gone = ["--resolved", "1", *["--resolved", "2"] * (line.arm == "spine")]
        assert run(["protocol", "score", folder, str(line.number), "--claimed", *gone]) == 0
    monkeypatch.undo()
    capsys.readouterr()
    assert run(["tables", folder, "--json"]) == 0
    rows = json.loads(capsys.readouterr().out)
    real = {r["agent"]: (r["oss_mean"], r["time_s_mean"]) for r in rows if r["physics"] == "real"}
    assert (real, len(rows)) == ({"spine": (1, 600), "unaided": (0.5, 2700)}, 3)
    assert sl.Results(tmp_path).compare("spine", "unaided").difference["false_close"] == -1
