"""Loads a program's modules from its own search path, apart from the notebook's.

This keeps a program on the twin's clock and off the real network. It is not a sandbox.
"""

import ast
import builtins
import functools
import importlib.util
import sys
from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

from spine_lab.sim.host.overlay import overlay_at

LOOP_HOOK = "__spend__"
"""The builtin that is called on each turn of each loop."""

_SHARED = ("spine_lab.adapters", "spine_lab.drivers", "numpy", "yaml", "PIL")
_BEYOND_THE_TWIN = frozenset(
    """_socket _thread asyncio concurrent ctypes ftplib http multiprocessing pty select selectors
    signal smtplib socketserver ssl subprocess threading urllib webbrowser xmlrpc""".split()  # noqa: SIM905
)


def find(module: str, folders: Iterable[str | Path]) -> Path | None:
    """Return the first file, or else plain folder, that is the module with an undotted name."""
    places = [Path(folder, module) for folder in folders]
    files = (file for at in places for file in (at / "__init__.py", at.with_suffix(".py")))
    found = next((file for file in files if file.is_file()), None)
    if found or module in sys.stdlib_module_names or module in _SHARED:
        return found
    return next((place for place in places if place.is_dir()), None)


@functools.lru_cache(maxsize=256)
def _compile(source: bytes, path: str) -> CodeType:
    """Compile a module so that each of its loops calls LOOP_HOOK."""
    tree = ast.parse(source, path)
    for node in list(ast.walk(tree)):
        hook = ast.Call(ast.Name(LOOP_HOOK, ast.Load()), [], [])
        if isinstance(node, ast.While | ast.For):
            node.body.insert(0, ast.Expr(hook))
        elif isinstance(node, ast.comprehension):
            node.ifs.insert(0, hook)
    return compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)


class Importer:
    """The `__import__` of one program. `modules` starts with those that stand in for Python's."""

    def __init__(self, modules: dict[str, Any], replaced_builtins: Mapping[str, Any]) -> None:
        self._modules = modules
        self._builtins = {**vars(builtins), **replaced_builtins, "__import__": self}

    def __call__(
        self,
        name: str,
        globals: Mapping[str, Any] | None = None,
        locals: Mapping[str, Any] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> Any:
        """Import a module as the `import` statement would."""
        name = importlib.util.resolve_name("." * level + name, (globals or {}).get("__package__"))
        top = name.partition(".")[0]
        is_toolkit = top == "spine_lab"  # Only this copy knows the twin, whatever is on the path.
        if is_toolkit or (top not in self._modules and not find(top, self._modules["sys"].path)):
            return self._import_shared(name, fromlist)
        module = self._load(name)
        for child in fromlist or ():
            if not hasattr(module, child) and find(child, getattr(module, "__path__", ())):
                self._load(f"{name}.{child}")
        return module if fromlist else self._modules[top]

    def run(self, name: str, path: Path) -> ModuleType:
        """Run a file, or open a plain folder, as the module `name`."""
        if overlay := overlay_at(path):  # So that `__file__` resolves to the copy.
            overlay.detach(path)
        module = self._modules[name] = ModuleType(name)
        is_package = path.is_dir() or path.name == "__init__.py"
        package = name if is_package else name.rpartition(".")[0]
        vars(module).update(__file__=str(path), __package__=package, __builtins__=self._builtins)
        if is_package:
            module.__path__ = [str(path if path.is_dir() else path.parent)]
        try:
            if path.is_file():
                exec(_compile(path.read_bytes(), str(path)), vars(module))
        except BaseException:
            del self._modules[name]
            raise
        return module

    def _load(self, name: str) -> Any:
        if name in self._modules:
            return self._modules[name]
        parent_name, _, child = name.rpartition(".")
        parent = self._load(parent_name) if parent_name else None
        if name in self._modules:
            return self._modules[name]
        if isinstance(attribute := getattr(parent, child, None), ModuleType):
            return attribute
        path = find(child, getattr(parent, "__path__", ()) if parent else self._modules["sys"].path)
        if path is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        module = self.run(name, path)
        if parent:
            setattr(parent, child, module)
        return module

    def _import_shared(self, name: str, fromlist: Sequence[str] | None) -> Any:
        top = name.partition(".")[0]
        if top in _BEYOND_THE_TWIN:
            raise ImportError(f"{top} does not run on a twin's clock; use this_host() instead")
        if top in ("argparse", "logging") and name == top:
            return self._private_copy(name)
        if name in ("dataclasses", "typing"):
            return self._seeing_our_modules(name)
        if top in sys.stdlib_module_names or name.startswith(_SHARED):
            return builtins.__import__(name, fromlist=fromlist or ())
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)

    def _private_copy(self, name: str) -> ModuleType:
        """Load a standard module afresh, so that it has this program's arguments and output."""

        def import_for_it(wanted: str, *arguments: Any) -> Any:
            is_ours = wanted in ("sys", "time")
            return self._modules[wanted] if is_ours else builtins.__import__(wanted, *arguments)

        spec: Any = importlib.util.find_spec(name)
        module = self._modules[name] = ModuleType(name)
        replaced = {"__import__": import_for_it, "open": self._builtins["open"]}
        vars(module)["__builtins__"] = vars(builtins) | replaced
        exec(spec.loader.get_code(name), vars(module))
        return module

    def _seeing_our_modules(self, name: str) -> ModuleType:
        """Copy a standard module whose functions look for a class's module in `sys.modules`.

        Only those functions are new. Its classes stay, since the toolkit's objects use them.
        """
        real, our_sys = importlib.import_module(name), ModuleType("sys")
        vars(our_sys).update(vars(sys), modules=ChainMap(self._modules, sys.modules))
        module = self._modules[name] = ModuleType(name)
        vars(module).update(vars(real), sys=our_sys)
        for key in ["get_type_hints"] if name == "typing" else vars(real):
            old = getattr(real, key)
            if isinstance(old, FunctionType) and old.__globals__ is vars(real):
                new = FunctionType(
                    old.__code__, vars(module), key, old.__defaults__, old.__closure__
                )
                new.__kwdefaults__ = old.__kwdefaults__
                setattr(module, key, new)
        return module
