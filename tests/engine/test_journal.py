import pytest
from pydantic import BaseModel, TypeAdapter

from spine_lab.engine.errors import InputError
from spine_lab.engine.journal import Journal


class Note(BaseModel):
    text: str


def journal(path):
    return Journal(path, TypeAdapter(Note))


def test_a_line_cut_at_any_byte_is_no_event_and_gets_replaced(tmp_path):
    path = tmp_path / "journal.jsonl"
    journal(path).append(Note(text="first"))
    kept = path.stat().st_size
    journal(path).append(Note(text="second"))
    whole = path.read_bytes()
    for size in range(kept, len(whole)):
        path.write_bytes(whole[:size])
        journal(path).append(Note(text="third"))
        assert [note.text for note in journal(path).events()] == ["first", "third"]


def test_it_sees_what_another_writer_added(tmp_path):
    one, other = journal(tmp_path / "j"), journal(tmp_path / "j")
    for writer, text in ((one, "a"), (other, "b"), (one, "c")):
        writer.append(Note(text=text))
    assert [note.text for note in other.events()] == ["a", "b", "c"]


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"format": 9}\n', "format 9 is unknown"), ('{"format": 1}\nnonsense\n', "line 2")],
)
def test_a_journal_that_cannot_be_read_says_why(tmp_path, text, message):
    (tmp_path / "j").write_text(text)
    with pytest.raises(InputError, match=message):
        journal(tmp_path / "j").events()


def test_text_that_could_not_be_read_back_is_not_written(tmp_path):
    notes = journal(tmp_path / "j")
    notes.append(Note(text="café"))
    with pytest.raises(InputError, match="only valid UTF-8"):
        notes.append(Note(text="caf\udce9"))
    assert journal(tmp_path / "j").events() == [Note(text="café")]
