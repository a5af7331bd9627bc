from hypothesis import given
from hypothesis import strategies as st

from spine_lab.profile.path_index import PathIndex

PATH = st.lists(st.sampled_from(["a", "ba", "c.py"]), min_size=1, max_size=4).map("/".join)


@given(st.lists(PATH, unique=True), st.lists(PATH, min_size=1, max_size=3))
def test_it_agrees_with_a_search_through_every_path(paths, questions):
    index = PathIndex(paths)
    for asked in questions:
        assert index.ending_in(asked) == [p for p in paths if f"/{p}".endswith(f"/{asked}")]
        assert (asked in index.folders) == any(p.startswith(f"{asked}/") for p in paths)


def test_the_files_most_like_a_path_share_most_of_its_end():
    index = PathIndex(["left/config/arm.yaml", "right/config/arm.yaml", "old/arm.yaml", "run.py"])
    assert index.most_like("/home/me/config/./arm.yaml") == list(index.paths)[:2]
    assert index.most_like("me/right/config/arm.yaml") == ["right/config/arm.yaml"]
    assert index.most_like("../run.py") == ["run.py"]
    assert index.most_like("config/farm.yaml") == []
