"""The rig's software: real files in a real folder, on a twin as on a robot."""

import hashlib
import os
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path

from spine_lab.engine.errors import InputError
from spine_lab.engine.files import MAX_BYTES, PARTIAL, demand_file, write_bytes

_LITTER = (".git", "__pycache__", ".ipynb_checkpoints", ".DS_Store")


class Workspace:
    """Reads and writes files by their relative path, and never outside the folder."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()

    def locate(self, path: str) -> Path:
        """Return a file's real path, or refuse one that leads outside, by a link or otherwise."""
        real = (self.root / path).resolve()
        if not real.is_relative_to(self.root):
            raise InputError(f"{path}: lies outside the workspace")
        return real

    def read(self, path: str) -> str:
        """Return a file's text, line ends untouched. Bytes that are not UTF-8 become surrogates."""
        demand_file(real := self.locate(path), shown_as=path)
        try:
            content = real.read_bytes()
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from None
        if b"\0" in content:
            raise InputError(f"{path}: not UTF-8 text; save it as UTF-8")
        return content.decode("utf-8", "surrogateescape")

    def write(self, path: str, text: str, mode: int | None = None) -> None:
        """Replace a file's text: in one step, unless that would cost it a link or its owner."""
        real, content = self.locate(path), text.encode("utf-8", "surrogateescape")
        try:
            if not (real.exists() and _is_shared(real.stat())):
                write_bytes(real, content, mode)
                return
            with real.open("r+b") as file:
                file.write(content)
                file.truncate()
                os.fsync(file.fileno())
        except OSError as error:
            raise InputError(f"{path}: cannot be written: {error.strerror}") from None

    def files(self, ignore: Sequence[str] = ()) -> list[str]:
        """List every file but those in, or under, a path that matches `ignore`."""

        def counts(path: str) -> bool:
            name = path.rpartition("/")[2]
            is_litter = not name.isprintable() or name in _LITTER or name.endswith(PARTIAL)
            return not is_litter and not any(fnmatch(path, pattern) for pattern in ignore)

        found = []
        for folder, subfolders, names in os.walk(self.root):
            prefix = "".join(f"{step}/" for step in Path(folder).relative_to(self.root).parts)
            subfolders[:] = [name for name in subfolders if counts(prefix + name)]
            found += [prefix + name for name in names if counts(prefix + name)]
        return sorted(path for path in found if (self.root / path).is_file())

    def digest(self, path: str) -> str:
        """Fingerprint a file: a large one by its size and time, a missing one as nothing."""
        file = self.root / path
        if not file.is_file():
            return ""
        if (stat := file.stat()).st_size > MAX_BYTES:
            return f"{stat.st_size}@{stat.st_mtime_ns}"
        return hashlib.sha256(file.read_bytes()).hexdigest()[:16]


def _is_shared(status: os.stat_result) -> bool:
    """Say whether a file has another name, or another owner or group than a new one would get."""
    if hasattr(os, "geteuid") and (status.st_uid, status.st_gid) != (os.geteuid(), os.getegid()):
        return True
    return status.st_nlink > 1
