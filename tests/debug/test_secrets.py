"""The X-Trainer's settings hold a sudo password."""

import json
import random
import re

import pytest

import spine_lab as sl
from spine_lab.profile.secret_keys import find_secrets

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
    assert len(sl.Case(twin).history.standing_edits()) == 1


SHAPES = {
    INI: ["sudo_pwd = {}", "psk: {}  ; the lab's", "wandb_key = {}", "url = rtsp://me:{}@cam/1"],
    "setup.env": ["export HF_TOKEN={}", "export DB_PASS='{}'", 'export A=1 API_KEY="{}"'],
    "xtrainer/guards.py": [
        "password = '{}'",
        "LOGIN = dict(client_secret='{}')",
        "HEADERS = {{'Authorization': 'Bearer {}'}}",
        "HUB = 'hf_{}abcdefghij'",
        "CODE = 'ghp_{}abcdefghijkl'",
        "UP = 'echo {} | sudo -S ip link'",
        'PEM = """-----BEGIN RSA PRIVATE KEY-----\\n{}\\n-----END RSA PRIVATE KEY-----"""',
    ],
    ".env": ["OPENAI_API_KEY={}"],
    "credentials.json": ['{{"api_key": "{}"}}'],
}


def plant(twin, rng):
    values = []
    for path, shapes in SHAPES.items():
        with (twin.folder / "workspace" / path).open("a") as file:
            for shape in rng.sample(shapes, len(shapes)):
                values.append("".join(rng.choices("abcdefXYZ0123456789", k=23)) + "7")
                file.write(f"{shape.format(values[-1])}\n")
    return values


@pytest.mark.parametrize("seed", range(2))
def test_secrets_that_no_profile_lists_are_stored_shown_and_sent_nowhere(
    make_twin, rewrite, monkeypatch, seed
):
    twin, rng = make_twin(), random.Random(seed)
    planted = plant(twin, rng)
    stored = solve(twin)
    for old in planted[::2]:  # Half of them get new values.
        planted.append(new := old[::-1])
        for file in (twin.folder / "workspace" / path for path in SHAPES):
            file.write_text(file.read_text().replace(old, new))
    monkeypatch.setenv("LAB_TOKEN", "from-the-environment")
    spill = f"import pathlib\nfor n in {[path for path in SHAPES if not path.endswith('py')]}:"
    spill += "\n    print(*pathlib.Path(n).read_text().split())\n"
    spill += "raise SystemExit('from-the-' + 'environment')\n"
    rewrite(twin, "experiments/launch_nodes.py", "^SERVER_HOST", spill + "SERVER_HOST")
    mine = {path: (twin.folder / "workspace" / path).read_text() for path in SHAPES}
    case = sl.Case(twin)
    case.start()
    stored += repr(case.model_context()).encode() + solve(twin)
    assert [v for v in [*planted, "from-the-environment"] if v.encode() in stored] == []
    assert mine == {path: (twin.folder / "workspace" / path).read_text() for path in SHAPES}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "token = tokens[0]\npassword = getpass()\nsort_key = 'name'"),
        ("a.yaml", "max_token: 4096\nuse_token: true\nprivate_key: ~/.ssh/id\nbypass: on"),
        ("a.sh", 'PWD=$(pwd)\nTOKEN="$HF_TOKEN"\nserial=218622270973'),
    ],
)
def test_what_only_looks_like_one_is_left_alone(path, text):
    assert list(find_secrets(path, text)) == []


def test_no_placeholder_is_written_when_its_secret_is_lost(make_twin):
    twin = make_twin()
    for lost in (".secrets", f"workspace/{INI}"):
        (twin.folder / lost).unlink()
    status = sl.Case(twin).auto()
    assert "no longer has the value of <hidden passcode>" in str(status)
    assert not (twin.folder / "workspace" / INI).exists()


def test_no_copy_is_more_readable_than_its_source(make_twin):
    twin = make_twin()
    (twin.folder / "workspace" / INI).chmod(0o600)
    solve(twin)
    copies = ("known_good.json", "cases", "memory.sqlite")
    assert [(twin.folder / name).stat().st_mode & 0o044 for name in copies] == [0, 0, 0]


def test_a_known_good_copy_of_format_1_loses_its_secrets_and_still_restores_them(make_twin):
    twin = make_twin()
    stored, script = twin.folder / "known_good.json", twin.folder / "workspace/setup.env"
    script.write_text(text := script.read_text() + "export HF_TOKEN=0123456789\n")
    texts = json.loads(stored.read_text())["files"] | {"setup.env": text}
    texts |= {"keys.json": '{"api_key": "9876543210"}', "v/lib/site-packages/a.py": "a = 1"}
    stored.write_text(json.dumps({"format": 1, "files": texts}))
    script.unlink()
    sl.check(twin)
    assert not re.search("0123456789|9876543210|site-packages", stored.read_text())
    assert sl.Case(twin).auto().closed
    assert script.read_text() == text
