"""Flattens INI, YAML, JSON, launch XML, shell and Python into values that know where they stand."""

import ast
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import PurePosixPath

import yaml

from spine_lab.devices.drafting import Fact
from spine_lab.profile import settings
from spine_lab.profile.schema import Place

_Found = Iterator[tuple[int, tuple[str, ...], str]]
"""A line number, the names that lead to a value, and the value."""


def place_of(fact: Fact, text: str, value: str | None = None) -> Place | None:
    """Return how to find a fact, or a part of it, again when it has changed."""
    value = value or fact.value
    if fact.file.lower().endswith((".ini", ".cfg")):
        return Place(file=fact.file, section=fact.names[0], key=fact.names[1])
    code = settings.without_comments(fact.file, text)
    lines = [line.strip() for line in code.splitlines()]
    before, _, after = lines[fact.line - 1].partition(value)
    is_named = re.search("[a-zA-Z]", before) and not before.endswith(("[", '["'))
    tail = None if is_named else re.match(r"\W*(?:[\d.]+\W+)?\w+", after)
    own = rf"{_loosely(before)}([^\s\"',)}}\]]*){_loosely(tail[0] if tail else '')}"
    patterns = [rf"^[ \t]*{own}"]
    for name in reversed(fact.names[:-1]):
        patterns.append(rf"^[ \t]*[\"']?{re.escape(name)}\b[\s\S]*?{patterns[-1]}")
    for pattern in patterns:
        place = Place(file=fact.file, pattern=pattern)
        if (
            len(re.findall(pattern, code, re.MULTILINE)) <= 1
            and settings.read(place, text) == value
        ):
            return place
    return None


def facts_in(sources: Mapping[str, str]) -> list[Fact]:
    """Return every value of every source that parses."""
    found = []
    for path, text in sources.items():
        if reader := _READERS.get(PurePosixPath(path).suffix.lower()):
            with suppress(SyntaxError, ValueError, yaml.YAMLError, RecursionError):
                found += [Fact(path, *each) for each in reader(path, text.removeprefix("\ufeff"))]
    return found


def _loosely(text: str) -> str:
    """Return a pattern for a text, whatever its spacing and its kind of quotes."""
    pieces = re.findall(r"\s+|.", text)
    return "".join(
        r"[ \t]*" if p.isspace() else "[\"']?" if p in "\"'" else re.escape(p) for p in pieces
    )


def _lines(path: str, text: str) -> Iterator[tuple[int, str]]:
    return enumerate(settings.without_comments(path, text).splitlines(), start=1)


def _ini(path: str, text: str) -> _Found:
    section = ""
    for number, line in _lines(path, text):
        if header := re.match(r"\s*\[(.+)\]", line):
            section = header[1]
        elif section and (entry := re.match(r"\s*([^=:]+?)\s*[=:]\s*(.*?)\s*$", line)):
            yield number, (section, entry[1]), entry[2]


def _yaml(path: str, text: str) -> _Found:
    seen = set()

    def walk(node: yaml.Node | None, names: tuple[str, ...]) -> _Found:
        if id(node) in seen:  # An alias, which could repeat without end.
            return
        seen.add(id(node))
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                yield from walk(value, (*names, str(key.value)))
        elif isinstance(node, yaml.SequenceNode):
            for item in node.value:
                yield from walk(item, names)
        elif node and names:
            yield node.start_mark.line + 1, names, node.value

    return walk(yaml.compose(text.replace("\t", " "), yaml.SafeLoader), ())


def _xml(path: str, text: str) -> _Found:
    for number, line in _lines(path, text):
        if entry := re.search(
            r'<(?:arg|param)\s+name="([^"]+)".*?(?:default|value)="([^"]*)"', line
        ):
            yield number, (entry[1],), entry[2]


def _shell(path: str, text: str) -> _Found:
    for number, line in _lines(path, text):
        if entry := re.match(
            r"""\s*(?:export\s+)?(\w+)(?:\["?([^"\]]+)"?\])?=["']?([^"'\s]*)""", line
        ):
            yield number, tuple(filter(None, entry.groups()[:2])), entry[3]


def _python(path: str, text: str) -> _Found:
    def walk(node: ast.AST | None, names: tuple[str, ...]) -> _Found:
        match node:
            case ast.Constant(value=str() | int() | float() as value) if names:
                yield node.lineno, names, str(value)
            case ast.Dict():
                for key, item in zip(node.keys, node.values, strict=True):
                    if isinstance(key, ast.Constant):
                        yield from walk(item, (*names, str(key.value)))
            case ast.Call():
                for keyword in node.keywords:
                    yield from walk(keyword.value, (*names, keyword.arg or ""))

    for statement in ast.walk(ast.parse(text)):
        match statement:
            case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
                yield from walk(statement.value, (name,))


_READERS = {
    **dict.fromkeys((".ini", ".cfg"), _ini),
    **dict.fromkeys((".yaml", ".yml", ".json"), _yaml),
    **dict.fromkeys((".launch", ".xml"), _xml),
    **dict.fromkeys((".sh", ".bash", ".env"), _shell),
    ".py": _python,
}
