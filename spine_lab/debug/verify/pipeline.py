"""Runs the profile's command graph."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from spine_lab.adapters import Command, Operator, Process, SerialRelay
from spine_lab.debug.checks.context import CheckContext
from spine_lab.debug.program_errors import Run, explain
from spine_lab.debug.program_errors.output import has_an_error, summary
from spine_lab.debug.verify.by_hand import have_run, judge_effect
from spine_lab.devices.findings import Finding, finding
from spine_lab.engine.errors import InputError
from spine_lab.profile.stacks import Stack

POLL_S = 0.1
READ_EVERY_S = 1.0
GRACE_S = 1.0
"""How long a command with no `ready` pattern gets to fail before the next one starts."""
SHOW_AFTER_S = 2.0
"""A command that takes longer than this to start gets a progress bar."""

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
        self._hung: set[str] = set()
        """The commands that are alive, but have failed."""
        self._errors: dict[str, str] = {}
        """By command: its output when the first error came, which may since have scrolled away."""
        self._read_at: dict[str, float] = {}
        self._commands: dict[str, Command] = {}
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
        """Whether, when it was stopped, no command but those of the set-up had ended or failed."""
        lasting = (name for name in self._codes if self._programs[name].stage != "set_up")
        return not self._hung and all(self._codes[name] is None for name in lasting)

    def start(self, *stages: str, checks_passed: bool = True) -> None:
        """Start the commands of some stages, each once those that it waits for are up.

        A software stack, such as LeRobot, is not started on a rig that has failed a check.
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
            if name not in self._codes:
                self._codes[name], output = process.poll(), process.output()
                self._read(name)
                earlier = self._errors.get(name, "")
                has_scrolled = not output.startswith(earlier[:200])
                self.outputs[name] = f"{earlier}\n...\n{output}" if has_scrolled else output
        for name, process in reversed(self.processes.items()):
            if self._programs[name].stack and process.poll() is None:
                process.interrupt()
                deadline = self._host.now() + CLEAN_EXIT_S
                while process.poll() is None and self._host.now() < deadline:
                    self._host.sleep(POLL_S)
            process.stop()
        self._cleanup.close()

    def findings(self, was_idle: bool) -> Iterator[Finding]:
        """Judge each command, once stopped.

        One that ran on with an error, or with no ready line, fails only if something `was_idle`
        that it should have kept going.
        """
        for name, program in self._programs.items():
            runs = finding("runs", name, "runs", "terminal")
            if name in self._effects:
                yield judge_effect(name, program, self._effects[name])
            elif name not in self.processes:
                why = self._not_started.get(name, f"it waits for {', '.join(program.after)}")
                yield runs.blocked(f"it was not started; {why}")
            elif how := self._failure(name, was_idle):
                output, has_exited = self.outputs[name], self._codes[name] is not None
                failed = runs.failed(f"{how}: {summary(output, has_exited)}")
                run = Run(name, self._commands[name], output, has_exited)
                yield failed.explained(explain(self._context, run))
            else:
                is_over = program.stage == "set_up"
                yield runs.passed("it ran to its end" if is_over else "it kept running")

    def _failure(self, name: str, was_idle: bool) -> str:
        program, code = self._programs[name], self._codes[name]
        if code is not None:
            return "" if (program.stage, code) == ("set_up", 0) else f"it exited with code {code}"
        if name in self._hung or (was_idle and name in self._errors):
            return "it reported an error, and did not exit"
        if program.stage == "set_up" or (was_idle and name in self._unready):
            return f"it was not ready after {program.timeout_s:g} s"
        return ""

    def _start(self, name: str) -> None:
        stack = self._profile.stack(name)
        try:
            command = self._relayed(name, stack) if stack else self._profile.command(name)
        except InputError as error:
            self._not_started[name] = str(error)
            return
        for record in (self._codes, self.outputs, self._errors):
            record.pop(name, None)
        self._commands[name], self.processes[name] = command, self._host.start(command)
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
        if name not in self.processes or self.processes[name].poll() != wanted:
            return False
        if self._host.now() >= self._read_at.get(name, 0.0) + READ_EVERY_S:
            self._read(name)
        return name not in self._hung

    def _read(self, name: str) -> None:
        """Look for errors in what a command has written."""
        program, process = self._programs[name], self.processes[name]
        output, self._read_at[name] = process.output(), self._host.now()
        if name not in self._errors and has_an_error(output):
            self._errors[name] = output
        if program.failed and process.poll() is None and re.search(program.failed, output):
            self._hung.add(name)

    def _await(self, name: str) -> None:
        """Wait until a command is ready, has ended or has failed, or until its time is up."""
        program, process = self._programs[name], self.processes[name]
        is_silent = program.stage != "set_up" and not program.ready
        started, patience_s = self._host.now(), GRACE_S if is_silent else program.timeout_s
        text, is_shown = f"Waiting for {name} to start.", False
        while process.poll() is None:
            self._read(name)
            if name in self._hung:
                self._host.sleep(POLL_S)  # So that it can finish what it is saying.
                break
            if program.ready and re.search(program.ready, process.output()):
                break
            if self._host.now() >= started + patience_s:
                if not is_silent:
                    (self._hung if name in self._errors else self._unready).add(name)
                break
            if is_shown := (waited_s := self._host.now() - started) > SHOW_AFTER_S:
                self._operator.show_wait(text, waited_s, patience_s)
            self._host.sleep(POLL_S)
        if is_shown:
            self._operator.show_wait(text, patience_s, patience_s)
