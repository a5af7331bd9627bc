"""How a file differs from its known-good text, one line or statement at a time."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

from spine_lab.debug.edits import lines_of
from spine_lab.profile.settings import line_end, without_comments

MAX_DIFFERENCES, MAX_PAIRS = 60, 200_000
"""With more differences, or more pairs of equal lines to compare, a file is one difference."""

_CONTINUES = re.compile(r"\s*(else\b|elif\b|except\b|finally\b|fi\b|done\b|</)")
_UNFINISHED = re.compile(r"^\s*@|\\$")

_Span = tuple[int, int, int, int]
"""Where a difference starts and stops among the lines of code: today's, then the known-good."""


class _Code:
    """A file's lines, and those of them that are more than comments and blanks."""

    def __init__(self, path: str, text: str) -> None:
        self.lines = lines_of(text)
        bare = [line.rstrip() for line in lines_of(without_comments(path, text))]
        self.numbers = [number for number, line in enumerate(bare) if line]
        self.code = [bare[number] for number in self.numbers]


def reversions(path: str, text: str, good: str) -> Iterator[str]:
    """Yield `text` with one difference from `good` taken back, for each difference in turn.

    Comments, blank lines and line ends are no difference, and stay as they are in `text`.
    """
    if text == good:
        return
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    newline = line_end(text)
    now, then = _Code(path, text.removeprefix(mark)), _Code(path, good.removeprefix("\ufeff"))
    if now.code == then.code:
        return
    counts = Counter(_names(then.code))
    is_quick = sum(counts[name] for name in _names(now.code)) <= MAX_PAIRS
    spans = list(_differences(now.code, then.code)) if is_quick else []
    if not (now.code and 0 < len(spans) <= MAX_DIFFERENCES):
        yield good
        return
    for start, stop, good_start, good_stop in spans:
        lines = list(now.lines)
        if (stop - start, good_stop - good_start) == (1, 1):
            number = now.numbers[start]
            lines[number] = then.code[good_start] + lines[number][len(now.code[start]) :]
        else:
            restored = then.numbers[good_start:good_stop]
            block = then.lines[restored[0] : restored[-1] + 1] if restored else []
            if stop > start:
                at = now.numbers[start]
            elif start:  # Nothing stands there now, so it goes after the line of code before.
                at = now.numbers[start - 1] + 1
            else:
                at = 0
            for number in now.numbers[start:stop]:
                lines[number] = ""
            if at and not lines[at - 1].endswith(("\r", "\n")):
                lines[at - 1] += newline
            lines[at:at] = [line.rstrip("\r\n") + newline for line in block]
        yield mark + "".join(lines)


def _differences(now: list[str], then: list[str]) -> Iterator[_Span]:
    """Compare lines of code. Neighbours that each kept their name count as separate changes."""
    for tag, start, stop, good_start, good_stop in _compare(now, then):
        if tag == "equal":
            continue
        names, good_names = _names(now[start:stop]), _names(then[good_start:good_stop])
        for inner, first, last, good_first, good_last in _compare(names, good_names):
            span = start + first, start + last, good_start + good_first, good_start + good_last
            if inner == "equal":
                for line, good_line in zip(range(span[0], span[1]), range(*span[2:]), strict=True):
                    yield line, line + 1, good_line, good_line + 1
            else:
                yield from _by_statement(now, then, span)


def _by_statement(now: list[str], then: list[str], span: _Span) -> Iterator[_Span]:
    """Split new lines into statements. What was there before replaces the one most like it."""
    start, stop, good_start, good_stop = span
    starts, depth = [start], 0
    for at in range(start + 1, stop):
        depth += sum(map(now[at - 1].count, "([{")) - sum(map(now[at - 1].count, ")]}"))
        goes_on = _CONTINUES.match(now[at]) or _UNFINISHED.search(now[at - 1])
        if depth <= 0 and not goes_on and _indent(now[at]) <= _indent(now[starts[-1]]):
            starts.append(at)
    statements = list(pairwise([*starts, stop]))
    old = "".join(then[good_start:good_stop])
    most_alike = max(
        statements,
        key=lambda s: SequenceMatcher(None, "".join(now[s[0] : s[1]]), old).quick_ratio(),
    )
    for statement in statements:
        if statement == most_alike:
            yield *statement, good_start, good_stop
        else:
            yield *statement, good_start, good_start


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _compare(one: list[str], other: list[str]) -> Sequence[tuple[str, int, int, int, int]]:
    return SequenceMatcher(None, one, other, autojunk=False).get_opcodes()


def _names(lines: list[str]) -> list[str]:
    return [line.partition("=")[0].rstrip() for line in lines]
