"""The published protocol on a real rig: implanted faults, a blind operator, and a wall clock."""

import random
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from spine_lab.adapters.operator import display_name
from spine_lab.assembly.rig import open_rig
from spine_lab.assembly.scenario import Scenario, load_scenario, scenario_names
from spine_lab.debug import Case
from spine_lab.debug.events import Edited
from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.engine.lock import locked
from spine_lab.sim.faults import Fault
from spine_lab.study.costs import LIMIT_S, time_scores
from spine_lab.study.environment import versions
from spine_lab.study.jobs import kinds_in
from spine_lab.study.store import REAL, Row, Store

FILE = "protocol.json"


class Run(BaseModel):
    """One line of the administrator's sheet."""

    number: int
    scenario: str
    rig: str
    kinds: str
    repeat: int
    arm: str
    operator: str
    implant: list[str]
    began: float | None = None
    """Seconds since 1970."""
    stopped: float | None = None


class _Sheet(files.Stored):
    runs: list[Run]
    limit_s: float


class Protocol:
    """A user study on a real rig, in which people repair faults that an administrator implants.

    Create its run sheet with `draw`. Then call `start`, `stop` and `score` for each run. Only the
    administrator should see the sheet.
    """

    def __init__(self, folder: str | Path) -> None:
        """Open a sheet that `draw` has made."""
        self.folder = Path(folder)
        if not (self.folder / FILE).is_file():
            raise InputError(f"{folder}: has no sheet; make one with `spine-lab protocol new`")

    @classmethod
    def draw(
        cls,
        folder: str | Path,
        scenarios: Sequence[str | Path | Scenario],
        operators: Sequence[str],
        arms: Sequence[str] = ("spine", "unaided"),
        trials: int = 1,
        seed: int | None = None,
    ) -> "Protocol":
        """Make a sheet, in random order, on which nobody meets the same scenario twice.

        Args:
            folder: A study's folder, which may hold trials on twins too.
            scenarios: Ids, files or Scenarios. The name of a rig stands for its published ones.
            operators: A code for each person.
            arms: The study's conditions, such as with the debugger and without it.
            trials: The number of runs of each scenario in each condition.
            seed: Seeds the order. By default the order is unpredictable.
        """
        people, rng = list(dict.fromkeys(operators)), random.Random(seed)
        slots = [(arm, repeat) for arm in dict.fromkeys(arms) for repeat in range(trials)]
        if not 0 < len(slots) <= len(people):
            raise InputError(
                f"{len(arms)} arms with {trials} trials each need {max(len(slots), 1)} operators, "
                "since whoever has met a scenario knows its faults"
            )
        if Path(folder, FILE).exists():
            raise InputError(f"{folder}: already has a sheet")
        rng.shuffle(people)
        lines: list[dict[str, Any]] = [
            {"scenario": scenario.name, "rig": scenario.rig, "kinds": kinds_in(scenario)}
            | {"arm": arm, "repeat": repeat, "operator": people[(turn + slot) % len(people)]}
            | {"implant": list(map(_instruction, scenario.faults))}
            for turn, scenario in enumerate(_load_scenarios(scenarios))
            for slot, (arm, repeat) in enumerate(slots)
        ]
        rng.shuffle(lines)
        runs = [Run(number=number, **line) for number, line in enumerate(lines, 1)]
        _save(Path(folder), _Sheet(runs=runs, limit_s=LIMIT_S))
        return cls(folder)

    @property
    def runs(self) -> list[Run]:
        """The runs on the sheet, in order."""
        return self._sheet.runs

    def __repr__(self) -> str:
        ended = Store(self.folder).latest()
        lines = ["For the administrator only. Implant with the operator out of the room."]
        for run in self.runs:
            state = "scored" if _key(run) in ended else "begun" if run.began else "to do"
            lines.append(f"Run {run.number} ({state}): {run.operator}, {run.arm}, {run.scenario}")
            lines += [f"  {number}. {text}" for number, text in enumerate(run.implant, 1)]
        return "\n".join(lines)

    def start(self, number: int) -> str:
        """Start a run's clock, once its faults are in. Returns what the operator may be told."""
        run = self._record_time(number, "began")
        minutes = self._sheet.limit_s / 60
        return (
            f"Run {number}, {run.operator}, {run.arm}: make the rig teleoperate in {minutes:g} min."
        )

    def stop(self, number: int) -> float:
        """Stop its clock when the operator says that it works, or gives up. Returns the seconds."""
        run = self._record_time(number, "stopped")
        return (run.stopped or 0) - (run.began or 0)

    def score(
        self, number: int, resolved: Sequence[int], claimed: bool, rig: str | Path | None = None
    ) -> Row:
        """Store a run as a trial of the study.

        Args:
            number: The run.
            resolved: The numbers of its faults that the administrator confirms to be gone.
            claimed: Whether the operator said that the rig works.
            rig: A rig folder whose latest case is this run's, to count its steps from.
        """
        sheet = self._sheet
        run = self._run(sheet, number)
        if run.began is None or run.stopped is None:
            raise InputError(f"run {number} has not been started and stopped")
        if not set(resolved) <= set(range(1, len(run.implant) + 1)):
            raise InputError(f"the faults of run {number} are numbered 1 to {len(run.implant)}")
        oss = len(set(resolved)) / len(run.implant) if run.implant else 1.0
        scores = time_scores(claimed and oss == 1, round(run.stopped - run.began, 1), sheet.limit_s)
        scores |= {"closed": claimed, "oss": oss, "false_close": claimed and oss < 1}
        if rig:
            history = Case(open_rig(Path(rig))).history
            scores |= {"cycles": len(history.cycles), "edits": len(history.all(Edited))}
            scores |= {"operator_actions": history.operator_actions, "tokens": history.usage.tokens}
        labels = {"subject": run.scenario, "kinds": run.kinds, "rig": run.rig, "severity": 1.0}
        labels |= {"operator": run.operator, "agent": run.arm, "physics": REAL, "seed": run.repeat}
        row = Row(key=_key(run), status="scored", labels=labels, scores=scores, versions=versions())
        with locked(self.folder):
            Store(self.folder).append(row)
        return row

    @property
    def _sheet(self) -> _Sheet:
        return files.load_json(self.folder / FILE, _Sheet)

    def _run(self, sheet: _Sheet, number: int) -> Run:
        if not 1 <= number <= len(sheet.runs):
            raise InputError(f"there is no run {number}; they are numbered 1 to {len(sheet.runs)}")
        return sheet.runs[number - 1]

    def _record_time(self, number: int, field: str) -> Run:
        with locked(self.folder):
            sheet = self._sheet
            run = self._run(sheet, number)
            if getattr(run, field) is not None:
                raise InputError(f"run {number} already {field}")
            if field == "stopped" and run.began is None:
                raise InputError(f"run {number} has not been started")
            setattr(run, field, time.time())
            _save(self.folder, sheet)
        return run


def _key(run: Run) -> str:
    return f"{REAL}-{run.number}"


def _save(folder: Path, sheet: _Sheet) -> None:
    files.write_text(folder / FILE, sheet.model_dump_json(indent=1), mode=0o600)


def _load_scenarios(given: Sequence[str | Path | Scenario]) -> list[Scenario]:
    published = [load_scenario(name) for name in scenario_names()]
    return [
        scenario
        for one in given
        for scenario in [s for s in published if s.rig == one]
        or [one if isinstance(one, Scenario) else load_scenario(one)]
    ]


def _instruction(fault: Fault) -> str:
    if fault.domain == "hardware":
        cleanup = "put the part back as it was"
    else:
        cleanup = "restore the workspace and the computer from your copy"
    written = ", ".join(sorted(fault.sites - {fault.target})) if fault.is_in_files else ""
    where = display_name(fault.target)
    if written and fault.domain == "software":
        where += f" ({written})"
    return f"Implant at the {where}: {fault.text or fault.kind}. Afterwards {cleanup}."
