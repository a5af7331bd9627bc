"""A copy-on-write copy of some folders, for programs that run in this process.

Small files are copied at once. Environments, data and whatever else is large are absolute links to
the originals, and an audit hook replaces such a link with a copy just before Python writes to it.
"""

import errno
import functools
import os
import shutil
import sys
import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path
from typing import Any

from spine_lab.adapters import Workspace
from spine_lab.adapters.host import RUNNING_ON
from spine_lab.engine.files import MAX_BYTES

MAX_ENTRIES, MAX_COPIED_BYTES = 500, 10_000_000
"""How much of each folder is copied at once, from the top down."""

_PREFIX = "spine-lab-"
_ENVIRONMENT_MARKS = frozenset(("pyvenv.cfg", "conda-meta"))
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC
_CHANGES_CONTENT = ("os.chmod", "os.chown", "os.utime", "os.truncate", "sqlite3.connect")
_CHANGES_ENTRY = {
    "os.mkdir": [(0, 2)],
    "os.remove": [(0, 1)],
    "os.rename": [(0, 2), (1, 3)],
    "os.symlink": [(1, 2)],
    "os.link": [(1, 3)],
}
"""By audit event, where among its arguments each path is, and that path's `dir_fd`."""
_EVENTS = frozenset(("open", "os.rmdir", "shutil.rmtree", *_CHANGES_CONTENT, *_CHANGES_ENTRY))

_OPEN: dict[Path, "Overlay"] = {}
_IS_COPYING = ContextVar("is_copying", default=False)


class Overlay:
    """Copies of `originals` in `root`, each under its own name."""

    def __init__(self, root: Path, originals: Iterable[Path]) -> None:
        self.root = root
        self._copies = {folder.resolve(): root / folder.name for folder in originals}
        self._temporary: set[Path] = set()
        for original, copy in self._copies.items():
            copy.mkdir()
            self._fill(original, copy)

    def detach(self, path: Path, keep_content: bool = True) -> Path:
        """Replace each link to an original on the way to `path`, and return its real path."""
        if _is_within(path, self.root) and not self._has_link(path):
            return path
        token, at = _IS_COPYING.set(True), Path(path.anchor)
        try:
            for part in path.parts[1:]:
                at = at.parent if part == ".." else at / part
                if not at.is_symlink():
                    continue
                target = at.readlink()
                is_original = target.is_absolute() and not target.is_relative_to(self.root)
                if is_original and at.is_relative_to(self.root):
                    self._replace_link(at, target, keep_content)
                else:
                    at = self.detach(at.parent / target, keep_content)
            return at
        finally:
            _IS_COPYING.reset(token)

    def redirect(self, path: Path, is_written: bool) -> Path:
        """Return the file to open in place of `path`. One outside is written as a copy inside."""
        real = self.detach(path) if is_written else path.resolve()
        if path.is_relative_to(self.root) and (real.is_relative_to(self.root) or not is_written):
            return path
        copy = self._copy_of(real) or self.root.joinpath("elsewhere", *real.parts[1:])
        if is_written and not self._may_write(real) and real.parent.is_dir():
            copy.parent.mkdir(parents=True, exist_ok=True)
            if real.is_file() and not copy.exists():
                shutil.copyfile(real, copy)
            return copy
        return copy if copy.is_file() else path

    def demand_writable(self, real: Path) -> None:
        """Refuse a change to a real path that is not the copy's."""
        if not self._may_write(real):
            raise PermissionError(errno.EACCES, "a copy of a twin may not change", str(real))

    def _has_link(self, path: Path) -> bool:
        """Say whether a path within the root goes through a link, or up."""
        at = str(self.root)
        for part in path.parts[len(self.root.parts) :]:
            if part == ".." or os.path.islink(at := f"{at}{os.sep}{part}"):  # noqa: PTH114
                return True
        return False

    def _may_write(self, real: Path) -> bool:
        if _is_within(real, self.root) or real.is_char_device():
            return True
        temporary = self.root.parent
        if temporary not in real.parents or self._copy_of(real):
            return False
        top = temporary / real.relative_to(temporary).parts[0]
        if not top.exists():
            self._temporary.add(top)
        # The garbage collector may remove another twin's folder in the middle of a program.
        return top in self._temporary or top.name.startswith(_PREFIX)

    def _copy_of(self, real: Path) -> Path | None:
        for original, copy in self._copies.items():
            if real.is_relative_to(original):
                return copy / real.relative_to(original)
        return None

    def _fill(self, original: Path, copy: Path) -> None:
        entries_left, bytes_left = MAX_ENTRIES, MAX_COPIED_BYTES
        folders, copies_left = deque([(list(original.iterdir()), copy)]), MAX_ENTRIES
        while folders:
            entries, into = folders.popleft()
            for entry in sorted(entries):
                if entry.is_symlink() or not os.access(entry, os.R_OK) or copies_left == 0:
                    self._link(entry, into)
                elif entry.is_dir() and (inside := _listing(entry, entries_left)) is not None:
                    (into / entry.name).mkdir()
                    folders.append((inside, into / entry.name))
                    entries_left -= len(inside)
                elif entry.is_file() and entry.stat().st_size <= min(MAX_BYTES, bytes_left):
                    shutil.copy2(entry, into)
                    bytes_left, copies_left = bytes_left - entry.stat().st_size, copies_left - 1
                else:
                    self._link(entry, into)

    def _link(self, entry: Path, into: Path) -> None:
        """Link to an original. A link of the user's within the originals leads to the copy."""
        target = entry
        if entry.is_symlink():
            target = Path(os.path.realpath(entry))
            if copy := self._copy_of(target):
                target = Path(os.path.relpath(copy, into))
        try:
            (into / entry.name).symlink_to(target, entry.is_dir())
        except OSError:  # Windows makes links only with a privilege.
            (shutil.copytree if entry.is_dir() else shutil.copy2)(entry, into / entry.name)

    def _replace_link(self, link: Path, original: Path, keep_content: bool) -> None:
        if original.is_char_device():
            return
        link.unlink()
        if original.is_dir():
            link.mkdir()
            for entry in original.iterdir():
                self._link(entry, link)
        elif original.is_file() and keep_content:
            shutil.copy2(original, link)


class OverlayWorkspace(Workspace):
    """A workspace in an Overlay. A file that it locates is first made the copy's own."""

    def __init__(self, root: Path, overlay: Overlay) -> None:
        super().__init__(root)
        self._overlay = overlay

    def locate(self, path: str) -> Path:
        """Return a file's path in the copy."""
        self._overlay.detach(self.root / path)
        return super().locate(path)


@contextmanager
def overlay_of(originals: Iterable[Path]) -> Iterator[Overlay]:
    """Yield an Overlay in a temporary folder."""
    install_hook()
    with tempfile.TemporaryDirectory(prefix=_PREFIX) as name:
        root = Path(name).resolve()
        _OPEN[root] = Overlay(root, originals)
        try:
            yield _OPEN[root]
        finally:
            del _OPEN[root]


def overlay_at(path: Path) -> Overlay | None:
    """Return the open Overlay that a path lies in."""
    return next((o for root, o in _OPEN.copy().items() if _is_within(path, root)), None)


def _is_within(path: Path, folder: Path) -> bool:
    """Do as Path.is_relative_to does, at a tenth of its cost."""
    return path.parts[: len(folder.parts)] == folder.parts


def _listing(folder: Path, limit: int) -> list[Path] | None:
    """List a folder, unless it is a repository, an environment, or has over `limit` entries."""
    names = os.listdir(folder)  # noqa: PTH208
    is_copied = folder.name != ".git" and _ENVIRONMENT_MARKS.isdisjoint(names)
    return [folder / name for name in names] if is_copied and len(names) <= limit else None


@functools.cache
def install_hook() -> None:
    """Have this process check each path that a twin's program opens or changes."""
    sys.addaudithook(_before_change)


def _before_change(event: str, arguments: tuple[Any, ...]) -> None:
    if event not in _EVENTS or _IS_COPYING.get() or (RUNNING_ON.get(None) is None and not _OPEN):
        return
    if event == "open":
        if arguments[1] is not None:  # `os.open` has no mode, and may be relative to a `dir_fd`.
            _refuse_if_relative(arguments[0])
        if arguments[2] & _WRITING:
            _prepare(arguments[0], keep_content=not arguments[2] & os.O_TRUNC)
    elif event in _CHANGES_ENTRY:
        if event == "os.link":  # A hard link to an original could be written through.
            _prepare(arguments[0])
        for path, dir_fd in _CHANGES_ENTRY[event]:
            if arguments[dir_fd] in (None, -1):
                _prepare(arguments[path], is_entry=True)
    elif (event in _CHANGES_CONTENT or arguments[1] in (None, -1)) and arguments[0] != ":memory:":
        _prepare(arguments[0])


def _prepare(name: Any, is_entry: bool = False, keep_content: bool = True) -> None:
    """Get a file, or only its entry in its folder, ready to be changed."""
    _refuse_if_relative(name)
    if isinstance(name, int) or not _OPEN:
        return
    path, host = Path(os.fsdecode(name)).absolute(), RUNNING_ON.get(None)
    running_in = overlay_at(host.workspace.root) if host else None
    if overlay := overlay_at(path) or running_in:
        if is_entry:
            real = overlay.detach(path.parent) / path.name
        else:
            real = overlay.detach(path, keep_content)
        overlay.demand_writable(real)


def _refuse_if_relative(name: Any) -> None:
    """A twin's program shares the user's working directory, so such a path would lead astray."""
    host = RUNNING_ON.get(None)
    if host is None or isinstance(name, int) or os.path.isabs(path := os.fsdecode(name)):  # noqa: PTH117
        return
    if Path.cwd() != host.workspace.root:
        advice = "on a twin only `open` takes a relative path; build this one from __file__"
        raise OSError(errno.EINVAL, advice, path)
