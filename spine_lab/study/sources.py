"""Hashes modules as they are on disk, which is where a worker process imports them from."""

import ast
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import resolve_name
from pathlib import Path

from spine_lab.study.environment import digest, is_installed, package_digest


def source_digest(modules: Iterable[str]) -> str:
    """Hash some modules and all that they import. Comments and layout make no difference."""
    waiting, found, installed = list(modules), dict[str, str](), set[str]()
    while waiting:
        name = waiting.pop()
        package = name.partition(".")[0]
        if name in found or package in ("", "__main__", "spine_lab"):
            continue
        waiting.append(name.rpartition(".")[0])
        found[name] = ""
        if not (spec := _find(name)) or not (path := spec.origin) or not spec.has_location:
            continue
        if is_installed(path):
            if package not in sys.stdlib_module_names:
                installed.add(package)
            continue
        with suppress(OSError):
            found[name] = digest(content := Path(path).read_bytes())
            with suppress(SyntaxError, ValueError):
                found[name] = digest(ast.dump(tree := ast.parse(content)))
                waiting += _imports(tree, spec.parent or "")
    found |= {package: package_digest(package) for package in installed}
    return digest(*(digest(name, text) for name, text in sorted(found.items()) if text))


def is_users(name: str) -> bool:
    """Say whether a module is the user's, without importing it."""
    if not (spec := _find(name)):
        return name == "__main__" or name in sys.modules
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations or ()
    return name == "__main__" or any(place and not is_installed(place) for place in places)


def _find(name: str) -> ModuleSpec | None:
    """Find a module without running the packages above it."""
    if spec := getattr(sys.modules.get(name), "__spec__", None):
        return spec  # type: ignore[no-any-return]
    folders = None
    if parent := name.rpartition(".")[0]:
        above = _find(parent)
        if not (folders := above.submodule_search_locations if above else None):
            return None
    for finder in sys.meta_path:
        with suppress(ImportError, KeyError, AttributeError):
            if spec := finder.find_spec(name, folders):
                return spec
    return None


def _imports(tree: ast.AST, package: str) -> Iterator[str]:
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                base = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{base}.{alias.name}" for alias in node.names)
