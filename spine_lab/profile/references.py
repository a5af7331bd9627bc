"""Follows the pipeline's commands to the files that they name, import and include."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache

from spine_lab.profile.path_index import PathIndex
from spine_lab.profile.profile import Profile
from spine_lab.profile.settings import without_comments

CODE = (".py", ".sh", ".bash")
SETTINGS = (".ini", ".cfg", ".conf", ".env", ".yaml", ".yml", ".json", ".toml", ".xml", ".launch")

MAX_ALIKE = 30
"""A name that fits more files than this, such as a folder's, is one of data."""

_KINDS = (*CODE, *SETTINGS)
_WORD = re.compile(r"[\w./@+-]+")
_DOCSTRING = re.compile(r"""(?sm)^[ \t]*r?("{3}|'{3}).*?\1""")
_STRING = re.compile(r"\"([^\"\n]*)\"|'([^'\n]*)'")
_IMPORT = re.compile(r"(?:\bfrom +\.*([\w.]*) +)?\bimport\b *(\([^)]*\)|[^\n;]*)")


def reached_from(
    profile: Profile, paths: Collection[str], read: Callable[[str], str | None]
) -> set[str]:
    """Return those of `paths` that the pipeline may load. In doubt, a file counts.

    If the commands lead to no code, as an installed program's do not, all code and settings count.
    """
    index, commands = _index_of(frozenset(paths)), profile.pipeline.commands.values()
    named = [setting.file for setting in profile.configuration.settings.values()]
    named += [path for each in profile.software.environments.values() for path in each.source]
    named += [command.run_file for command in commands if command.run_file]
    started = index.named_in(" ".join(command.run for command in commands), "")
    reached = started | {path for path in named if path in index}
    if not any(path.endswith(CODE) for path in [*started, *(c.run_file or "" for c in commands)]):
        reached |= {path for path in paths if path.endswith(_KINDS)}
    pending = list(reached)
    while pending:
        path = pending.pop()
        can_refer = path.lower().endswith(_KINDS) or "." not in _name(path)
        if can_refer and (text := read(path)):
            new = index.named_by(path, text) - reached
            reached |= new
            pending += new
    return reached


def _name(path: str) -> str:
    return path.rpartition("/")[2]


@lru_cache(maxsize=8)
def _index_of(paths: frozenset[str]) -> "_Index":
    """Keep the latest indexes, as a case follows the same files many times over."""
    return _Index(paths)


class _Index(PathIndex):
    """Finds files by the ways in which a text can name them."""

    def __init__(self, paths: Collection[str]) -> None:
        super().__init__(paths)
        self._last_read: dict[str, tuple[str, set[str]]] = {}
        """By path: the text that it last had, and the files that this refers to."""
        self._suffixes: dict[str, set[str]] = defaultdict(set)
        """Those of the code and the settings, by the rest of the file's name."""
        by_folder: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            folder, _, name = path.rpartition("/")
            if name.endswith(_KINDS):
                stem, dot, suffix = name.rpartition(".")
                self._suffixes[stem].add(dot + suffix)
            by_folder[folder].append(path)
        self._under: dict[str, list[str]] = defaultdict(list)
        """The files at any depth, by the name of a folder."""
        for folder, inside in by_folder.items():
            for name in set(filter(None, folder.split("/"))):
                self._under[name] += inside

    def named_by(self, path: str, text: str) -> set[str]:
        """Return the files that a file refers to, given its whole text."""
        known = self._last_read.get(path)
        if known is None or known[0] != text:
            known = self._last_read[path] = text, self.named_in(without_comments(path, text), path)
        return known[1]

    def named_in(self, text: str, source: str) -> set[str]:
        """Return the files that the text of one file, without its comments, refers to."""
        found: set[str] = set()
        is_python = source.endswith(".py")
        if is_python:
            text = _DOCSTRING.sub("", text)
            for package, names in _IMPORT.findall(text):
                for name in re.findall(r"[\w.]+", names) or ["*"]:
                    found.update(self._modules(f"{package}.{name}".strip(".")))
        strings = list(map("".join, _STRING.findall(text)))
        words = _WORD.findall(" ".join(strings) if is_python else text)
        for word in {*strings, *words}:
            found.update(self._files(word, source))
            name = _name(word.rstrip("/."))
            for suffix in self._suffixes.get(name, ()):
                if suffix in SETTINGS or not is_python:
                    found.update(self._files(name + suffix, source))
            if "." in word and "/" not in word:
                found.update(self._modules(word))
            if len(inside := self._under.get(name, [])) <= MAX_ALIKE:
                # A package's name with a dot after it is the start of a computed import.
                kinds = (".py",) if word.endswith(".") else SETTINGS
                found.update(path for path in inside if path.endswith(kinds))
        return found

    def _modules(self, dotted: str) -> Iterator[str]:
        names = dotted.split(".")
        for count in range(1, len(names) + 1):
            stem = "/".join(names[:count])
            yield from self.ending_in(f"{stem}.py")
            yield from self.ending_in(f"{stem}/__init__.py")

    def _files(self, word: str, source: str) -> list[str]:
        """Return the files of that name whose paths end most like the word."""
        ending = self.longest_ending(word)
        if len(alike := self.ending_in(ending)) <= MAX_ALIKE:
            return alike
        near = (ending, source.removesuffix(_name(source)) + ending)
        return [path for path in near if path in self]
