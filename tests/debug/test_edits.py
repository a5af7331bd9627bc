import pytest
from hypothesis import given
from hypothesis import strategies as st

from spine_lab.debug.edits import Edit
from spine_lab.debug.known_good import reversions
from spine_lab.engine.errors import InputError


class NoSecrets:
    hide = reveal = staticmethod(lambda text: text)


texts = st.lists(st.sampled_from(["a = 1\n", "a = 2\r\n", "b\n", "\n", "# c\n", "d"])).map("".join)


@given(texts, texts)
def test_an_edit_makes_the_change_and_its_inverse_undoes_it(before, after):
    edit = Edit.between("f", before, after, NoSecrets)
    assert edit.result(before, NoSecrets) == after
    assert edit.inverse().result(after, NoSecrets) == before


def test_an_edit_finds_its_place_in_a_file_that_has_shifted():
    edit = Edit.between("f", "[A]\nid = 1\n[B]\nid = 1\n", "[A]\nid = 1\n[B]\nid = 2\n", NoSecrets)
    shifted = "# one\n# two\n[A]\nid = 1\n[B]\nid = 1\n"
    assert edit.result(shifted, NoSecrets) == "# one\n# two\n[A]\nid = 1\n[B]\nid = 2\n"
    with pytest.raises(InputError, match="no longer fits"):
        edit.result("[B]\nid = 3\n", NoSecrets)


@pytest.mark.parametrize(
    ("today", "expected"),
    [
        ("\ufeff# mine\r\na = 1  # note\r\n\r\nb = 2", []),
        ("a = 9  # note\nb = 8\n", ["a = 1  # note\nb = 8\n", "a = 9  # note\nb = 2\n"]),
        ("a = 9\nnew = 0\nb = 2\n", ["a = 1\nnew = 0\nb = 2\n", "a = 9\nb = 2\n"]),
        ("a = 1\r\n# b = 2\r\n", ["a = 1\r\nb = 2\r\n# b = 2\r\n"]),
        ("a = 1", ["a = 1\nb = 2\n"]),
    ],
)
def test_each_difference_is_taken_back_alone_and_comments_stay(today, expected):
    assert list(reversions("f.ini", today, "a = 1\nb = 2\n")) == expected


@given(texts, texts)
def test_taking_back_one_difference_after_another_ends_at_the_known_good(today, good):
    for _ in range(60):
        today = next(reversions("f.py", today, good), today)
    assert list(reversions("f.py", today, good)) == []
