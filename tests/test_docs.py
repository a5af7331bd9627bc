import re
from pathlib import Path

import pytest

import spine_lab as sl

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run_and_the_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    for example in re.findall(r"(?s)```python\n(.*?)```", text):
        exec(example, {})
    links = re.findall(r"\]\(([^)#:]+)[)#]", text)
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_api_reference_lists_each_public_name_once():
    page = (ROOT / "docs/api.md").read_text(encoding="utf-8")
    assert sorted(re.findall(r"\.\. auto\w+:: spine_lab\.(\w+)", page)) == sorted(sl.__all__)


def test_each_example_of_the_language_is_understood_and_done():
    page = (ROOT / "docs/mission-language.md").read_text(encoding="utf-8")
    table = page.partition("| To | Examples |")[2].partition("\n\n")[0]
    rows = re.findall(r"\| ([A-Z][^|]+[.?]) \|", table)
    sentences = [sentence for row in rows for sentence in re.split(r"(?<=[.?]) (?!Mean)", row)]
    assert len(sentences) > 35
    answers = {text: sl.Mission(text, sl.FieldTwin()).run().answer for text in sentences}
    assert {text: a.text for text, a in answers.items() if a.outcome != "done"} == {}
