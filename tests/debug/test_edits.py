import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spine_lab.debug.edits import Edit, last_line_first
from spine_lab.debug.narrowing import narrow
from spine_lab.debug.reversions import reversions
from spine_lab.engine.errors import InputError


class NoSecrets:
    hide = reveal = staticmethod(lambda text: text)
    for_writing = staticmethod(lambda text, present: text)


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


@given(texts, texts)
def test_all_differences_can_be_taken_back_at_once(today, good):
    reverted = list(reversions("f.py", today, good))
    for edit in last_line_first(Edit.between("f", today, text, NoSecrets) for text in reverted):
        today = edit.result(today, NoSecrets)
    assert list(reversions("f.py", today, good)) == []


@given(st.integers(1, 70).flatmap(lambda n: st.tuples(st.just(n), st.sets(st.integers(0, n - 1)))))
def test_narrowing_finds_just_the_edits_that_are_needed_by_halves(drawn):
    count, needed = drawn[0], set(sorted(drawn[1])[-3:]) or {0}
    asked = []
    found = narrow(range(count), lambda some: asked.append(some) or needed <= set(some))
    assert set(found) == needed
    assert len(asked) <= len(needed) * (count.bit_length() + 3)


@pytest.mark.parametrize(
    "order", list(itertools.permutations(["guilty", "define", "use", "other"]))
)
def test_a_new_name_in_two_places_is_not_kept_beside_the_guilty_edit(order):
    def works(some):
        return "guilty" in some and ("define" in some) == ("use" in some)

    assert narrow(order, works) == ["guilty"]
