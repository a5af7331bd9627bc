"""The X-Trainer's settings hold a sudo password."""

import pytest

import spine_lab as sl

INI, PASSWORD = "dobot_settings.ini", "twin-sudo-password"


def solve(twin):
    case = sl.Case(twin)
    told = str(case.start())
    assert case.auto().closed
    case.closeout()
    case.report()
    outside = [p for p in twin.folder.rglob("*") if p.is_file() and "workspace" not in p.parts]
    return told.encode() + b"".join(path.read_bytes() for path in outside)


@pytest.mark.parametrize(
    "typo", ["passcode ", "passcode", "pascode ", "pascode = ", "#passcode = "]
)
def test_it_stays_hidden_and_in_its_file_when_its_line_is_mistyped(make_twin, rewrite, typo):
    twin = make_twin()
    rewrite(twin, INI, "passcode = ", typo)
    assert PASSWORD.encode() not in solve(twin)
    assert PASSWORD in (twin.folder / "workspace" / INI).read_text()


def test_a_new_one_is_kept_and_hidden_even_if_a_program_prints_it(make_twin, rewrite):
    twin = make_twin("xtrainer", "port_taken launcher")
    mine = rewrite(twin, INI, PASSWORD, "hunter2")
    rewrite(twin, "experiments/launch_nodes.py", "^SERVER_HOST", "print('hunter2')\nSERVER_HOST")
    assert b"hunter2" not in solve(twin)
    assert (twin.folder / "workspace" / INI).read_text() == mine
    assert (twin.folder / ".secrets").stat().st_mode & 0o777 == 0o600


def test_a_lost_file_comes_back_with_it(make_twin):
    twin = make_twin()
    settings = twin.folder / "workspace" / INI
    before = settings.read_text()
    settings.unlink()
    assert PASSWORD.encode() not in solve(twin)
    assert settings.read_text() == before


def test_one_that_is_also_a_word_of_the_code_does_not_spoil_the_known_good(make_twin, rewrite):
    twin = make_twin()
    rewrite(twin, INI, PASSWORD, "dobot")
    solve(twin)
    mine = rewrite(twin, INI, "= dobot", "= hidden")
    rewrite(twin, INI, "joint_signs = 1", "joint_signs = -1")
    solve(twin)
    assert (twin.folder / "workspace" / INI).read_text() == mine
    assert len(sl.Case(twin).history.cycles) == 3
