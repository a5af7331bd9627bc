"""Runs the profile's command graph."""

import re
from collections.abc import Iterator

from spine_lab.adapters import Operator, Process
from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.findings import Finding, finding
from spine_lab.debug.verify.by_hand import have_run, judge_effect

POLL_S = 0.1
GRACE_S = 1.0
"""How long a command with no `ready` pattern gets to fail before the next one starts."""


class Pipeline:
    """The commands of one cycle. Use it in a `with` block, which stops them all."""

    def __init__(self, probe: Probe, operator: Operator) -> None:
        self._probe, self._operator = probe, operator
        self._host, self._profile = probe.host, probe.profile
        self._programs = probe.profile.pipeline.commands
        self._effects: dict[str, bool] = {}
        """Whether each command that the operator runs has had its effect."""
        self.processes: dict[str, Process] = {}
        self._unready: set[str] = set()
        self._codes: dict[str, int | None] = {}
        self.outputs: dict[str, str] = {}
        """What each command had written when it was stopped."""

    def __enter__(self) -> "Pipeline":
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()

    @property
    def is_teleoperating(self) -> bool:
        """Whether every teleoperation command is running."""
        last = [name for name, p in self._programs.items() if p.stage == "teleoperation"]
        return all(map(self._is_sound, last))

    def start(self, *stages: str) -> None:
        """Start the commands of some stages, each once those that it waits for are up."""
        for name in self._profile.run_order():
            program = self._programs[name]
            if program.stage not in stages or not all(map(self._is_sound, program.after)):
                continue
            if program.operator_run:
                self._effects[name] = have_run(self._probe, self._operator, program)
            else:
                self.processes[name] = self._host.start(self._profile.command(name))
                self._await(name)

    def stop(self) -> None:
        """Note which commands have ended by themselves, and end the others."""
        for name, process in self.processes.items():
            self._codes.setdefault(name, process.poll())
            self.outputs.setdefault(name, process.output())
        for process in reversed(self.processes.values()):
            process.stop()

    def findings(self, rig_worked: bool) -> Iterator[Finding]:
        """Judge each command, once stopped. If the rig worked, a missing ready line is no fault."""
        for name, program in self._programs.items():
            runs = finding("runs", name, "runs", "terminal")
            if name in self._effects:
                yield judge_effect(name, program, self._effects[name])
                continue
            if name not in self.processes:
                yield runs.blocked(f"it was not started; it waits for {', '.join(program.after)}")
                continue
            code = self._codes[name]
            last_words = " | ".join(_last_lines(self.outputs[name])) or "(no output)"
            if program.stage == "set_up" and code == 0:
                yield runs.passed("it ran to its end")
            elif code is not None:
                yield runs.failed(f"it exited with code {code}: {last_words}")
            elif program.stage == "set_up" or (name in self._unready and not rig_worked):
                yield runs.failed(f"it was not ready after {program.timeout_s:g} s: {last_words}")
            else:
                yield runs.passed("it kept running")

    def _is_sound(self, name: str) -> bool:
        if name in self._effects:
            return self._effects[name]
        wanted = 0 if self._programs[name].stage == "set_up" else None
        return name in self.processes and self.processes[name].poll() == wanted

    def _await(self, name: str) -> None:
        program, process = self._programs[name], self.processes[name]
        is_silent = program.stage != "set_up" and not program.ready
        deadline = self._host.now() + (GRACE_S if is_silent else program.timeout_s)
        while process.poll() is None:
            if program.ready and re.search(program.ready, process.output()):
                return
            if self._host.now() >= deadline:
                self._unready |= set() if is_silent else {name}
                return
            self._host.sleep(POLL_S)


def _last_lines(output: str) -> list[str]:
    """Return the last two things said, leaving out repeats and a traceback's frames."""
    latest = output.rpartition("Traceback (most recent call last):")[2]
    said = [line for line in latest.splitlines() if line[:1].strip()]
    return [line[:200] for line in dict.fromkeys(reversed(said))][1::-1]
