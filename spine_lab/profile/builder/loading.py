"""Follows a run book's commands to the files that they are seen to load.

To the debugger a file in doubt counts as loaded. Here it does not, as it may be another rig's.
"""

import ast
import posixpath
import re
import sys
import warnings
from collections.abc import Iterator, Mapping

from spine_lab.profile.builder.run_book import Step
from spine_lab.profile.builder.sources import is_prose
from spine_lab.profile.path_index import PathIndex
from spine_lab.profile.settings import without_comments

_FILE_NAME = re.compile(r"(?<![\w./+-])[\w./+-]+\.[a-z]+\b")
_WITHOUT_SUFFIX = re.compile(r"""\b(?:config[_-]name|executable|exec)\s*[= ]\s*["']?([\w-]+)""")
_CLASS = re.compile(r"\b((?:[a-z_]\w*\.)+)[A-Z]\w+")
"""As settings name one: `arms.ur.Robot`."""


def loaded_by(steps: list[Step], sources: Mapping[str, str]) -> list[str]:
    """List the files that some commands lead to, the nearest first."""
    paths = PathIndex(path for path in sources if not is_prose(path))
    found = [step.script for step in steps if step.script]
    for step in steps:
        arguments = (word for word in step.argv if not (step.script or "").endswith(word))
        found += _named(" ".join(arguments), step.script or "", paths)
        found += [path for path in step.terminal.source if path in sources]
    loaded: dict[str, None] = {}
    for path in found:  # It grows meanwhile.
        if path not in loaded:
            loaded[path] = None
            found += _referred_to(path, sources[path].removeprefix("\ufeff"), paths)
    return list(loaded)


def _referred_to(path: str, text: str, paths: PathIndex) -> Iterator[str]:
    if not path.endswith(".py"):
        text = without_comments(path, text)
        yield from _named(text, path, paths)
        for module in _CLASS.findall(text):
            yield from _modules(module.rstrip("."), path, paths)
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            nodes = list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError, RecursionError):
        return
    docstrings = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        match node:
            case ast.Import(names):
                yield from (p for alias in names for p in _modules(alias.name, path, paths))
            case ast.ImportFrom(module, names, level):
                package = path.split("/")[:-level] if level else []
                for alias in names:
                    dotted = ".".join(filter(None, [*package, module, alias.name]))
                    yield from _modules(dotted, path, paths)
            case ast.Constant(str() as string) if id(node) not in docstrings and " " not in string:
                yield from _named(string, path, paths)
            case ast.keyword(name, ast.Constant(str() as string)) if " " not in string:
                yield from _named(f"{name}={string}", path, paths)


def _named(text: str, source: str, paths: PathIndex) -> Iterator[str]:
    """Yield the file that each name in a text means: of namesakes, the nearest to the source."""
    stems = _WITHOUT_SUFFIX.findall(text)
    for name in (*_FILE_NAME.findall(text), *(s + x for s in stems for x in (".yaml", ".py"))):
        if alike := paths.most_like(name):
            yield max(alike, key=lambda path: len(posixpath.commonprefix([path, source])))


def _modules(dotted: str, source: str, paths: PathIndex) -> Iterator[str]:
    """Yield a module's file and those of its packages: from above the source, or the only one."""
    names, parents = dotted.split("."), source.split("/")[:-1]
    above = [parents[:depth] for depth in range(len(parents), -1, -1)]
    for count in range(1, len(names) + 1) if names[0] not in sys.stdlib_module_names else ():
        stem = "/".join(names[:count])
        endings = f"{stem}.py", f"{stem}/__init__.py"
        nearest = ("/".join([*folder, ending]) for folder in above for ending in endings)
        anywhere = [paths.ending_in(ending) for ending in endings]
        if path := next(filter(paths.__contains__, nearest), None):
            yield path
        elif sum(map(len, anywhere)) == 1 and (count > 1 or len(names) <= 2):
            yield from max(anywhere)
