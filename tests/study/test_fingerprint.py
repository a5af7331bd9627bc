import importlib
import os
import subprocess
import sys
import types

import pytest

from spine_lab.engine.model.openai_style import OpenAICompatible
from spine_lab.study.fingerprint import fingerprint, keeping_fingerprints

CELL = """
import dataclasses, enum, functools, os, re, threading
import numpy as np
import pydantic

LIMIT = 101
TABLE = {"a": [102], "b": {"x", "y", "z", "w103"}}
WEIGHTS = np.array([104.0] * 5000)
PATTERN = re.compile("105")

class Mode(enum.Enum):
    FAST = 106

class Options(pydantic.BaseModel):
    depth: int = 107

@functools.cache
def cached(n):
    return n + 108 if n < 1 else cached(n - 1)

def scaled(factor):
    return lambda n, shift=109, *, by=110: n * factor + shift + by

class Base:
    size = 111

    @property
    def reach(self):
        return 112

    @staticmethod
    def rank():
        return [cached(n) + LIMIT for n in range(113) if "a" in {"a", "b", "c"}]

@dataclasses.dataclass
class Agent(Base):
    steps: list
    lock: object = dataclasses.field(default_factory=threading.Lock)

    def __call__(self, briefing):
        return TABLE, WEIGHTS, PATTERN, Mode.FAST, Options(), briefing.results, os.getenv("MODE")

agent = Agent([functools.partial(scaled(114), 115)])
"""


def run_cell(text, number=1):
    scope = {"__name__": "__main__"}
    exec(compile(text, f"/cells/{number}.py", "exec"), scope)
    return scope


@pytest.mark.parametrize("number", range(101, 116))
def test_an_edit_to_anything_that_an_agent_reaches_changes_it(number):
    edited = CELL.replace(str(number), "999")
    assert fingerprint(run_cell(edited)["agent"]) != fingerprint(run_cell(CELL)["agent"])


def test_comments_cell_numbers_use_and_other_variables_do_not(monkeypatch):
    before = fingerprint(run_cell(CELL)["agent"])
    agent = run_cell(f"# A note.\n\nresults = object()\n{CELL}", number=7)["agent"]
    agent(types.SimpleNamespace(results=agent.rank()))
    assert fingerprint(agent) == before
    monkeypatch.setenv("MODE", "careful")
    assert fingerprint(agent) != before


def test_it_is_the_same_in_every_process():
    script = (
        f"{CELL}\nfrom spine_lab.study.fingerprint import fingerprint\nprint(fingerprint(agent))"
    )
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in ("1", "2")
    }
    assert len(printed) == 1


@pytest.mark.parametrize(
    "cell",
    [
        "import my_lab.rules\ndef agent(b): return my_lab.rules.pick(b)",
        "from my_lab.rules import pick as agent",
        "def agent(b):\n    from my_lab import rules\n    return rules.pick(b)",
    ],
)
def test_a_module_counts_as_it_is_on_disk_and_as_it_is_loaded(cell, tmp_path, monkeypatch):
    (package := tmp_path / "my_lab").mkdir()
    (package / "rules.py").write_text("from . import limits\ndef pick(b): return limits.MOST")
    (package / "limits.py").write_text("MOST = 1")
    monkeypatch.syspath_prepend(tmp_path)
    try:
        agent = run_cell(cell)["agent"]
        first = fingerprint(agent)
        (package / "limits.py").write_text("MOST = 1  # A note.")
        assert fingerprint(agent) == first
        (package / "limits.py").write_text("MOST = 20")
        edited = fingerprint(agent)
        importlib.reload(sys.modules["my_lab.limits"])
        assert len({first, edited, fingerprint(agent)}) == 3
    finally:
        for name in [name for name in sys.modules if name.startswith("my_lab")]:
            del sys.modules[name]


def test_what_trials_change_is_no_edit():
    scope = run_cell("calls = []\ndef model(request): calls.append(request)")
    before = fingerprint(model := scope["model"])
    with keeping_fingerprints([model]):
        model("a request")
    assert fingerprint(model) == before
    scope["calls"].append("by hand")
    assert fingerprint(model) != before


def test_a_model_with_a_connection_is_known_by_its_settings():
    def model(name):
        return fingerprint(OpenAICompatible(name, base_url="http://127.0.0.1:9/v1"))

    assert model("small") == model("small") != model("large")
