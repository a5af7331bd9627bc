"""Finds the errors in what a program has printed, wherever they stand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

KEPT_OUTPUT, QUOTED = 4000, 300
"""Characters: of each command's output in a journal, and of each error in a finding."""

_FRAME = re.compile(r'  File "(?P<file>[^"\n]+)", line (?P<line>\d+)')
_EXCEPTION = re.compile(r"(?P<kind>[A-Za-z_][\w.]*)(?::(?P<message>.*))?$")
_CHAINED = ("During handling of the above exception", "The above exception was the direct cause")
_ERROR_LINE = re.compile(
    r"\[\s*(?:ERROR|FATAL|CRITICAL)\s*\]|\b(?:ERROR|FATAL|CRITICAL)\b[: ]|\b[Ee]rror:|\w(?:Error"
    r"|Exception):"
    r"|terminate called|what\(\):|Segmentation fault|command not found|No such file or directory"
    r"|Permission denied|error while loading shared|is required to read the password"
)
_HINTS = (
    "rror",
    "ERROR",
    "FATAL",
    "CRITICAL",
    'File "',
    "Exception",
    "terminate",
    "fault",
    "not found",
    "No such",
    "denied",
    "password",
)
_LIBRARY = re.compile(r"(site|dist)-packages/|/lib/python\d|^<")
_KNOCK_ON_ERRORS = ("process has died", "Exception ignored")
_NO_FAILURE = ("KeyboardInterrupt", "GeneratorExit", "SystemExit")


class Frame(NamedTuple):
    """One step of a traceback."""

    file: str
    line: int
    code: str


@dataclass(frozen=True)
class ProgramError:
    """An exception, or with no `kind` a line that reports an error."""

    kind: str
    message: str
    frames: tuple[Frame, ...] = ()
    cause: "ProgramError | None" = None
    """The exception that was being handled."""
    at: int = 0
    """The number of its first line in the output, from 0."""

    @property
    def text(self) -> str:
        """It as the program has printed it."""
        return ": ".join(filter(None, (self.kind, self.message)))

    @property
    def place(self) -> Frame | None:
        """Its innermost frame in the user's own code, or else in any."""
        own = [frame for frame in self.frames if not _LIBRARY.search(frame.file)]
        return next(reversed(own or self.frames), None)

    def chain(self) -> Iterator["ProgramError"]:
        """Yield it, and each exception that led to it."""
        yield self
        if self.cause:
            yield from self.cause.chain()

    def __str__(self) -> str:
        place = f" ({self.place.file}, line {self.place.line})" if self.place else ""
        *_, root = self.chain()
        after = f", after {root.text[:QUOTED]}" if root.text not in self.text else ""
        return f"{self.text[:QUOTED]}{place}{after}"


def has_an_error(output: str) -> bool:
    """Say whether a program has reported any. Most have not, and that is found quickly."""
    return any(hint in output for hint in _HINTS) and bool(errors_in(output, has_exited=False))


def errors_in(output: str, has_exited: bool) -> list[ProgramError]:
    """Return the errors, the likeliest reason first: exceptions before lines that report one.

    A program exits over its last exception. If it is alive, the first has set off the others.
    """
    lines = output.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    exceptions, quoted = _exceptions(lines)
    reports = [
        ProgramError("", line.strip(), at=number)
        for number, line in enumerate(lines)
        if number not in quoted and _ERROR_LINE.search(line)
    ]
    reports.sort(key=lambda report: any(words in report.message for words in _KNOCK_ON_ERRORS))
    errors = [*(exceptions[::-1] if has_exited else exceptions), *reports]
    distinct: dict[str, ProgramError] = {}
    for error in errors:
        distinct.setdefault(error.text, error)
    return list(distinct.values())


def summary(output: str, has_exited: bool) -> str:
    """Quote why a program has failed."""
    errors = errors_in(output, has_exited)
    exceptions = [error for error in errors if error.kind]
    if exceptions:
        first = min(exceptions, key=lambda error: error.at)
        return f"{exceptions[0]}" + ("" if first is exceptions[0] else f" | earlier: {first}")
    said = [line.strip()[:QUOTED] for line in output.splitlines() if line.strip()]
    last = list(dict.fromkeys(reversed(said)))[:2][::-1] if has_exited or not errors else []
    return " | ".join(dict.fromkeys([*map(str, errors[:1]), *last])) or "(no output)"


def excerpt(output: str, size: int = KEPT_OUTPUT) -> str:
    """Return the end of an output, and before it the first error if that lies further back."""
    if len(output) <= size:
        return output
    tail, errors = output[-size:], errors_in(output, has_exited=False)
    if not errors or errors[0].message[:80] in tail:
        return tail
    lines = output.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    block = "\n".join(lines[errors[0].at : errors[0].at + 3 * len(errors[0].frames) + 4])
    return f"{block[-size // 2 :]}\n...\n{output[-size // 2 + 5 :]}"


def _exceptions(lines: list[str]) -> tuple[list[ProgramError], set[int]]:
    """Return each traceback's exception, and the numbers of the lines that tracebacks take up."""
    found: list[ProgramError] = []
    quoted: set[int] = set()
    end = 0
    for start, line in enumerate(lines):
        if start in quoted or not (frame := _FRAME.search(line)):
            continue
        before = "\n".join(lines[max(end, start - 6) : start])
        error, numbers = _read_traceback(lines, start, prefix=line[: frame.start()])
        quoted.update(numbers)
        end = max(numbers) + 1
        if error is None or "Exception ignored" in before:
            continue
        if found and any(words in before for words in _CHAINED):
            cause = found.pop()
            error = replace(error, cause=cause, at=cause.at)
        found.append(error)
    return [error for error in found if error.kind not in _NO_FAILURE], quoted


def _read_traceback(
    lines: list[str], start: int, prefix: str
) -> tuple[ProgramError | None, list[int]]:
    """Read from a first frame on. A launcher mixes programs, each with its own `prefix`."""
    stamp = re.compile(
        re.sub(r"(?<!-)\d+", r"\\d+", re.escape(prefix.rstrip())) + " ?" * bool(prefix)
    )
    frames: list[Frame] = []
    numbers: list[int] = []
    own = (
        (n, lines[n][found.end() :])
        for n in range(start, len(lines))
        if (found := stamp.match(lines[n]))
    )
    for number, line in islice(own, 400):
        numbers.append(number)
        if frame := _FRAME.search(line):
            frames.append(Frame(frame["file"], int(frame["line"]), ""))
        elif line.startswith(" ") and frames:
            frames[-1] = frames[-1]._replace(code=frames[-1].code or line.strip())
        elif (exception := _EXCEPTION.match(line)) and re.search(
            "[A-Z]|error|timeout", exception["kind"]
        ):
            said = [(exception["message"] or "").strip()]
            for number, line in islice(own, 6):  # A message may go on over some lines.
                if any(words in line for words in (*_CHAINED, "Traceback (", '  File "')):
                    break
                if line.strip() and (
                    not any(said) or said[-1].endswith(":") or line.startswith((" ", "\t"))
                ):
                    said.append(line.strip())
                    numbers.append(number)
                elif line.strip():
                    break
            message = " ".join(filter(None, said))
            return ProgramError(exception["kind"], message, tuple(frames), at=start), numbers
    return None, numbers or [start]
