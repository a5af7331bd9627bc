"""Hashes the user's own objects with all that their code can reach, the same in every process.

A pickle will not do: it holds line numbers, a notebook's cell numbers and the order of sets, and
of a function in a module only its name.
"""

import copyreg
import dis
import os
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from importlib import import_module
from importlib.util import resolve_name
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import cloudpickle

from spine_lab.study.environment import digest, is_installed
from spine_lab.study.sources import is_users, source_digest

_PLAIN = (type(None), bool, int, float, complex, str)

_BEFORE_TRIALS: dict[str, str] = {}
"""For the hash of an object that trials have changed, the hash that it had before."""


def fingerprint(own: object) -> str:
    """Hash an object as it is in memory, and its modules as they are on disk."""
    walk = _Walk()
    return digest(walk.from_root(own), source_digest(walk.modules))


@contextmanager
def keeping_fingerprints(objects: Iterable[object]) -> Iterator[None]:
    """Keep objects' fingerprints as they are, even if the block changes their state."""
    before = [(own, _Walk().from_root(own)) for own in objects]
    try:
        yield
    finally:
        for own, earlier in before:
            if (now := _Walk().from_root(own)) != earlier:
                _BEFORE_TRIALS[now] = earlier


class _Walk:
    """One pass over an object, which notes the modules that it meets."""

    def __init__(self) -> None:
        self.modules: set[str] = set()
        self._seen: dict[int, tuple[object, str]] = {}  # Holds each object, so no id is reused.

    def from_root(self, own: object) -> str:
        try:
            found = self._hash(own)
        except RecursionError:
            return uuid.uuid4().hex  # What cannot be compared is never taken to be the same.
        return _BEFORE_TRIALS.get(found, found)

    def _hash(self, value: Any) -> str:
        if type(value) in _PLAIN or type(value) is bytes:
            return digest(type(value).__name__, value if type(value) is bytes else repr(value))
        if id(value) not in self._seen:
            self._seen[id(value)] = value, "cycle"
            hashes = [self._hash(part) for part in self._parts(value)]
            in_order = sorted(hashes) if isinstance(value, set | frozenset) else hashes
            self._seen[id(value)] = value, digest(type(value).__name__, *in_order)
        return self._seen[id(value)][1]

    def _parts(self, value: Any) -> Iterable[Any]:
        """Return all that decides how a value behaves."""
        if type(value) in (list, tuple) or isinstance(value, set | frozenset):
            return list(value)
        if type(value) in (dict, MappingProxyType):
            return list(value.items())
        if isinstance(value, CodeType):
            arguments = value.co_argcount, value.co_kwonlyargcount, value.co_varnames
            body = value.co_code, value.co_exceptiontable, value.co_consts, value.co_names
            return *body, arguments
        if isinstance(value, FunctionType):
            return self._of_function(value)
        if isinstance(value, type):
            return self._of_class(value)
        if isinstance(value, ModuleType):
            return self._of_module(value)
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, cached_property):
            return [value.func]
        return [] if value is os.environ else _of_instance(value)

    def _of_function(self, function: FunctionType) -> Iterator[Any]:
        self.modules.add(function.__module__ or "")
        yield from (function.__qualname__, function.__defaults__, function.__kwdefaults__)
        held = [*vars(function).items()]
        for name, cell in zip(
            function.__code__.co_freevars, function.__closure__ or (), strict=True
        ):
            with suppress(ValueError):  # The cell is empty.
                held.append((name, cell.cell_contents))
        yield held
        file = function.__code__.co_filename
        if file.startswith("<frozen") or (not file.startswith("<") and is_installed(file)):
            yield function.__module__
            return
        yield function.__code__
        steps = list(_instructions(function.__code__))
        names = {step.argval for step in steps if step.opcode in dis.hasname}
        texts = {step.argval for step in steps if step.opname == "LOAD_CONST"}
        texts = {text for text in texts if isinstance(text, str)}
        used = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}
        if used & {"globals", "eval"}:
            used |= texts
        scope = function.__globals__
        reached = [(name, scope[name]) for name in sorted(used) if name in scope]
        reached += self._imported(steps, scope.get("__package__"))
        yield reached
        yield list(self._attributes([value for _, value in held + reached], names | texts))
        if names & {"environ", "getenv"}:
            yield [(name, os.environ[name]) for name in sorted(texts.intersection(os.environ))]

    def _imported(self, steps: list[dis.Instruction], package: str | None) -> list[Any]:
        """Return the user's modules that a function imports when it is called."""
        names = []
        for level, listed, step in zip(steps, steps[1:], steps[2:], strict=False):
            if step.opname == "IMPORT_NAME":
                with suppress(ImportError):
                    name = resolve_name("." * level.argval + step.argval, package)
                    names += [name, *(f"{name}.{each}" for each in listed.argval or ())]
        self.modules.update(names)
        modules = []
        for name in filter(is_users, names):
            with suppress(Exception):  # The trial will report it.
                modules.append((name, import_module(name)))
        return modules

    def _attributes(self, values: list[Any], names: set[str]) -> Iterator[Any]:
        """Yield what a function may take from the user's modules, by the names in its code."""
        modules = [value for value in values if isinstance(value, ModuleType)]
        for module in modules:
            scope = vars(module) if is_users(module.__name__) else {}
            for name in sorted(names.intersection(scope)):
                yield name, scope[name]
                if isinstance(scope[name], ModuleType) and scope[name] not in modules:
                    modules.append(scope[name])

    def _of_class(self, kind: type) -> Iterator[Any]:
        self.modules.add(kind.__module__)
        yield kind.__qualname__
        is_named = getattr(sys.modules.get(kind.__module__), kind.__name__, None) is kind
        if is_named and not is_users(kind.__module__):
            yield kind.__module__
            return
        yield kind.__bases__
        for name, member in sorted(vars(kind).items()):
            # Python and libraries keep internal state under such names, some only once in use.
            is_internal = name.startswith(("__", "_abc_")) and name != "__pydantic_fields__"
            if not is_internal or isinstance(member, FunctionType | classmethod | staticmethod):
                yield name, member

    def _of_module(self, module: ModuleType) -> Iterator[Any]:
        self.modules.add(module.__name__)
        yield module.__name__
        if is_users(module.__name__):
            members = sorted(vars(module).items())
            yield [item for item in members if isinstance(item[1], FunctionType | type)]


def _of_instance(value: Any) -> list[Any]:
    """Return what a pickle would hold. Of a connection or a lock, that leaves out its state."""
    kind, fields = type(value), getattr(value, "__dict__", {})
    package = kind.__module__.partition(".")[0]
    is_third_party = package not in sys.stdlib_module_names and not is_users(kind.__module__)
    if is_third_party and not _pickles(value):
        return [kind, [item for item in fields.items() if _is_a_setting(item[1])]]
    try:
        reducer = copyreg.dispatch_table.get(kind)
        reduced = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:
        return [kind]
    if isinstance(reduced, str):
        return [kind, reduced, getattr(value, "__module__", None), fields.get("__wrapped__")]
    return [kind, *reduced[:3], *(list(items or ()) for items in reduced[3:5])]


def _is_a_setting(value: object) -> bool:
    return isinstance(value, FunctionType | MethodType) or _pickles(value)


def _pickles(value: object) -> bool:
    try:
        cloudpickle.dumps(value)
    except Exception:
        return False
    return True


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    """Yield a function's instructions, and those of the functions and classes inside it."""
    yield from (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)
