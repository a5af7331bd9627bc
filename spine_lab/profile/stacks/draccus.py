"""Options as the draccus library takes them: dotted flags, over a YAML or JSON config file."""

import copy
from typing import Any, NamedTuple

import yaml

from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.profile.command_line import CommandLine, Word


class _Flag(NamedTuple):
    value: str
    word: Word
    """The word that has the value."""
    prefix: str
    """What stands before the value in that word."""


class Options:
    """The options of one command. Each scalar is text."""

    def __init__(self, line: CommandLine) -> None:
        self._line, self._flags = line, dict[str, _Flag]()
        for word, following in zip(line.words, [*line.words[1:], None], strict=True):
            if word.value.startswith("--"):
                name, equals, value = word.value[2:].partition("=")
                if equals:
                    self._flags[name] = _Flag(value, word, f"--{name}=")
                elif following and not following.value.startswith("--"):
                    self._flags[name] = _Flag(following.value, following, "")
        self._tree: dict[str, Any] = {}
        if config := self._flags.get("config_path"):
            path = line.path(config.value)
            if not isinstance(data := files.load_data(path), dict):
                raise InputError(f"{path}: expected a mapping of options")
            self._tree = copy.deepcopy(data)
        for name, flag in self._flags.items():
            branch = _parse(name, flag.value)
            for key in reversed(name.split(".")):
                branch = {key: branch}
            _merge(self._tree, branch)

    def get(self, option: str) -> Any:
        """Return the text or the mapping at a dotted name, or None."""
        found: Any = self._tree
        for key in option.split("."):
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def with_value(self, option: str, value: str, whole: str | None = None) -> str:
        """Return the command's text with an option changed. A config file is never changed.

        `whole` names the mapping that the option is in, if that can be given only as one flag.
        """
        name = whole or option
        flag = self._flags.get(name)
        if whole:
            keys = option.removeprefix(f"{whole}.").split(".")
            edited = _with_scalar(flag.value, keys, value) if flag else None
            value = edited or _flow(_with_key(self.get(whole), keys, value))
        if flag:
            return self._line.with_word(flag.word, flag.prefix + value)
        return self._line.with_more(f"--{name}={value}")

    def argv_with(self, overrides: dict[str, str]) -> list[str]:
        """Return the command's arguments with some flags changed or added."""
        flags = {name: self._flags[name] for name in overrides.keys() & self._flags.keys()}
        changed = {flag.word: flag.prefix + overrides[name] for name, flag in flags.items()}
        added = [f"--{name}={value}" for name, value in overrides.items() if name not in flags]
        return [*(changed.get(word, word.value) for word in self._line.words), *added]


def _parse(name: str, value: str) -> Any:
    if not value.lstrip().startswith("{"):
        return value
    try:
        return copy.deepcopy(files.parse_yaml(value))
    except yaml.YAMLError as error:
        problem = getattr(error, "problem", error)
        raise InputError(f"--{name} is not a valid YAML mapping: {problem}") from None


def _merge(tree: dict[str, Any], more: dict[str, Any]) -> None:
    for key, value in more.items():
        if isinstance(value, dict) and isinstance(tree.get(key), dict):
            _merge(tree[key], value)
        else:
            tree[key] = value


def _with_key(tree: Any, keys: list[str], value: str) -> Any:
    if not keys:
        return value
    mapping = tree if isinstance(tree, dict) else {}
    return mapping | {keys[0]: _with_key(mapping.get(keys[0]), keys[1:], value)}


def _with_scalar(text: str, keys: list[str], value: str) -> str | None:
    """Return YAML with one scalar replaced and all else as it was written, if it has that one."""
    node = yaml.compose(text, yaml.SafeLoader)
    for key in keys:
        pairs = node.value if isinstance(node, yaml.MappingNode) else ()
        node = next((child for name, child in pairs if name.value == key), None)
    if not isinstance(node, yaml.ScalarNode):
        return None
    mark = node.style or ""
    return f"{text[: node.start_mark.index]}{mark}{value}{mark}{text[node.end_mark.index :]}"


def _flow(tree: Any) -> str:
    """Write a tree of text on one line, so that its numbers read as numbers again."""
    if isinstance(tree, dict):
        return "{" + ", ".join(f"{key}: {_flow(value)}" for key, value in tree.items()) + "}"
    return "null" if tree is None else str(tree)
