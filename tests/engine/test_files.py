from typing import Literal

import pytest

from spine_lab.engine import files
from spine_lab.engine.errors import InputError


class Sample(files.Versioned):
    serial: str
    side: Literal["left", "right"] = "left"


def load(tmp_path, content):
    path = tmp_path / "sample.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return files.load(path, Sample)


@pytest.mark.parametrize(
    "text",
    [
        "serial: 0123\nside: right\n",
        "\ufeffserial: 0123\r\nside: right\r\n",
        "---\n# mine\nSerial: '0123'  \nSIDE: Right",
        '{"serial": "0123", "side": "right"}',
        "serial:\t0123\t# mine\nside: right\t\n",
        "serial: !!int 0123\nside: right",
        "<<: [&a {<<: {serial: 9}, serial: 0123}, *a, {side: left}]\nside: right",
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(tmp_path, text):
    assert load(tmp_path, text) == Sample(serial="0123", side="right")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("serail: 1", "unknown field 'serail'; choose from: format, serial, side"),
        ("serial: 1\nside: up", "side: Input should be 'left' or 'right', not 'up'"),
        ("side: left", "serial: Field required"),
        ("serial: 1\nserial: 2", "line 2: not valid YAML: 'serial' is given twice"),
        ("serial:\n\t- 1", "line 2: not valid YAML: it is indented with a tab"),
        ("serial: !!python/name:os.system x", "not valid YAML"),
        ("serial:\u00a01\nside: left", "line 1 has a non-breaking space"),
        ("serial: [1", "not valid YAML"),
        ("", "expected a mapping with the fields: format, serial, side"),
        ("format: 2\nserial: 1", "format 2 is unknown"),
        ("serial: 1".encode("utf-16"), "not UTF-8"),
        ("#" * (files.MAX_BYTES + 1), "larger than the limit"),
        ("[" * 5000, "not valid YAML"),
    ],
    ids=range(13),
)
def test_a_bad_file_gives_one_message_that_names_it(tmp_path, content, message):
    with pytest.raises(InputError, match=r"sample\.yaml") as error:
        load(tmp_path, content)
    assert message in str(error.value)
    assert "\n" not in str(error.value)


def test_writing_keeps_the_mode(tmp_path):
    path = tmp_path / "run.sh"
    path.write_text("old")
    path.chmod(0o750)
    files.write_text(path, "new\r\n")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new\r\n", 0o750)
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"[" * 200_000, "not valid JSON"),
        (b'{"a": [{"b": 1, "c": 2, "c": 3}]}', "'c' is given twice"),
        (b"9" * 5000, "5000 digits$"),
        ('"Zoë"'.encode("cp1252"), "not UTF-8"),
    ],
    ids=range(4),
)
def test_bad_json_is_refused_with_its_cause(tmp_path, content, message):
    (path := tmp_path / "graph.json").write_bytes(content)
    with pytest.raises(InputError, match=message):
        files.load_json(path, files.Stored)


def test_text_that_is_not_utf8_is_refused_before_it_is_saved():
    with pytest.raises(InputError, match=r"/home/j.udcf6rg.*not valid UTF-8"):
        files.dump_yaml({"directory": b"/home/j\xf6rg".decode(errors="surrogateescape")})
