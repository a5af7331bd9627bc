"""Shows an edit in a narrow column: each changed line once, with the words that go and come."""

import difflib
import re
from collections.abc import Iterator

from spine_lab.debug.edits import Edit

Span = tuple[str, str]
"""`same`, `removed` or `added`, and some text."""

ALIKE = 0.6
"""The share of two lines' words that must be the same for them to be shown as one."""


def word_diff(edit: Edit) -> Iterator[list[Span]]:
    """Yield each line that changes."""
    lines = difflib.SequenceMatcher(None, edit.old, edit.new).get_opcodes()
    for tag, start, end, new_start, new_end in lines:
        old, new = edit.old[start:end], edit.new[new_start:new_end]
        if tag == "equal":
            continue
        merged = list(map(_merged, old, new))
        if len(old) == len(new) and all(merged):
            yield from merged
        else:
            yield from ([("removed", line.rstrip("\r\n"))] for line in old)
            yield from ([("added", line.rstrip("\r\n"))] for line in new)


def _merged(old_line: str, new_line: str) -> list[Span]:
    old, new = (re.findall(r"-?[\w.]+|[^\r\n]", line) for line in (old_line, new_line))
    words = difflib.SequenceMatcher(None, old, new)
    if words.ratio() < ALIKE:
        return []
    spans = []
    for tag, start, end, new_start, new_end in words.get_opcodes():
        spans.append(("same" if tag == "equal" else "removed", "".join(old[start:end])))
        if tag != "equal":
            spans.append(("added", "".join(new[new_start:new_end])))
    return [span for span in spans if span[1]]
