"""Runs the profile's command graph."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from spine_lab.adapters import Command, Operator, Process, SerialRelay
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.verify.by_hand import have_run, judge_effect
from spine_lab.devices.findings import Finding, finding
from spine_lab.engine.errors import InputError
from spine_lab.profile.stacks import Stack

POLL_S = 0.1
GRACE_S = 1.0
"""How long a command with no `ready` pattern gets to fail before the next one starts."""
CLEAN_EXIT_S = 10.0
"""How long a stack's command gets to end after Ctrl-C."""


class Pipeline:
    """The commands of one cycle. Use it in a `with` block, which stops them all."""

    def __init__(self, context: CheckContext, operator: Operator) -> None:
        self._context, self._operator = context, operator
        self._host, self._profile = context.host, context.profile
        self._programs = context.profile.pipeline.commands
        self._effects: dict[str, bool] = {}
        """Whether each command that the operator runs has had its effect."""
        self.processes: dict[str, Process] = {}
        self.relays: dict[str, SerialRelay] = {}
        """By part: the serial ports on which a stack's command can be overheard."""
        self._cleanup = ExitStack()
        self._not_started: dict[str, str] = {}
        """Why not, by command."""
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

    @property
    def had_kept_running(self) -> bool:
        """Whether, when it was stopped, no command but those of the set-up had ended."""
        lasting = (name for name in self._codes if self._programs[name].stage != "set_up")
        return all(self._codes[name] is None for name in lasting)

    def start(self, *stages: str, checks_passed: bool = True) -> None:
        """Start the commands of some stages, each once those that it waits for are up.

        Other people's software is not set loose on a rig that is known to be wrong.
        """
        for name in self._profile.run_order():
            program = self._programs[name]
            if program.stage not in stages or not all(map(self._is_sound, program.after)):
                continue
            if program.operator_run:
                self._effects[name] = have_run(self._context, self._operator, program)
            elif program.stack and not checks_passed:
                self._not_started[name] = "the checks before it must pass first"
            else:
                self._start(name)

    def stop(self) -> None:
        """Note which commands have ended by themselves, and end the others."""
        for name, process in self.processes.items():
            self._codes.setdefault(name, process.poll())
            self.outputs.setdefault(name, process.output())
        for name, process in reversed(self.processes.items()):
            if self._programs[name].stack and process.poll() is None:
                process.interrupt()
                deadline = self._host.now() + CLEAN_EXIT_S
                while process.poll() is None and self._host.now() < deadline:
                    self._host.sleep(POLL_S)
            process.stop()
        self._cleanup.close()

    def findings(self, rig_worked: bool) -> Iterator[Finding]:
        """Judge each command, once stopped. If the rig worked, a missing ready line is no fault."""
        for name, program in self._programs.items():
            runs = finding("runs", name, "runs", "terminal")
            if name in self._effects:
                yield judge_effect(name, program, self._effects[name])
                continue
            if name not in self.processes:
                why = self._not_started.get(name, f"it waits for {', '.join(program.after)}")
                yield runs.blocked(f"it was not started; {why}")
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

    def _start(self, name: str) -> None:
        stack = self._profile.stack(name)
        try:
            command = self._relayed(name, stack) if stack else self._profile.command(name)
        except InputError as error:
            self._not_started[name] = str(error)
            return
        self._codes.pop(name, None)
        self.outputs.pop(name, None)
        self.processes[name] = self._host.start(command)
        self._await(name)

    def _relayed(self, name: str, stack: Stack) -> Command:
        """Return a stack's command, with a relay in place of each port that it names."""
        context, replaced = self._context, {}
        line = self._profile.command_line(name, self._host.workspace)
        parts = {context.bound(part, "port"): part for part in context.seen}
        for port in stack.serial_ports(line):
            node = self._host.device_node(port)
            if node and node in parts:
                with suppress(OSError):  # The command then meets the same error.
                    relay = self._cleanup.enter_context(closing(self._host.relay_serial(node)))
                    self.relays[parts[node]], replaced[port] = relay, relay.path
        scratch = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="spine-lab-"))
        argv = stack.launch(line, replaced, Path(scratch))
        return line.command(argv, self._profile.command(name))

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
                if not is_silent:
                    self._unready.add(name)
                return
            self._host.sleep(POLL_S)


def _last_lines(output: str) -> list[str]:
    """Return the last exception's first two lines, or else the last two that are no repeats."""
    _, traceback, latest = output.rpartition("Traceback (most recent call last):")
    said = [line[:200] for line in latest.splitlines() if line[:1].strip()]
    if traceback:
        return list(dict.fromkeys(said))[:2]
    last_two = list(dict.fromkeys(reversed(said)))[:2]
    return last_two[::-1]
