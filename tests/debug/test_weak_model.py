"""A real, weak model. Opt in by serving one on loopback; docs/models.md says how."""

import os

import pytest

import spine_lab as sl
from spine_lab.debug.events import Consulted
from spine_lab.engine.model.openai_style import OpenAICompatible

URL = os.environ.get("SPINE_LAB_WEAK_MODEL")

pytestmark = [
    pytest.mark.system,
    pytest.mark.skipif(not URL, reason="set SPINE_LAB_WEAK_MODEL to a llama.cpp server's /v1"),
]


def test_its_nonsense_does_no_harm_and_closes_nothing(make_twin):
    twin = make_twin(scenario="D-SW1")

    def software():
        return {
            p: p.read_bytes()
            for p in (twin.folder / "workspace").rglob("*.*")
            if p.suffix != ".ppm"
        }

    before = software()
    model = OpenAICompatible("weak", base_url=URL, use_tools=False, max_tokens=300)
    case = sl.Case(twin, model, sl.Budget(tokens=40_000, rounds=4))
    assert not case.auto().closed
    print(*case.history.all(Consulted), sep="\n")
    assert case.history.usage.output > 0
    case.closeout()
    assert software() == before
    assert "twin-sudo-password" not in case.journal.path.read_text()
    assert sl.Case(twin).auto().closed
