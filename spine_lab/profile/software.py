"""Which of a workspace's files are the user's own, and which of those the pipeline loads."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from pathspec import GitIgnoreSpec

from spine_lab.adapters import Workspace
from spine_lab.engine.errors import InputError
from spine_lab.profile.profile import Profile
from spine_lab.profile.references import CODE, SETTINGS, reached_from

MAX_SETTINGS_BYTES = 100_000
"""A larger JSON, YAML or XML file is data."""

_NOT_THE_USERS = {
    *("site-packages", "dist-packages", "node_modules", "__pycache__"),
    *(".git", ".ipynb_checkpoints"),
}
_MARKS_OF_A_TOOL = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt", ".built_by"}
"""A folder with one of these is an environment, a cache or a build."""


class Software:
    """A workspace as it is now, without its environments and the profile's `outputs`."""

    def __init__(self, workspace: Workspace, profile: Profile) -> None:
        self._workspace, self._profile = workspace, profile
        self._ignore_files: dict[str, GitIgnoreSpec] = {}
        self._foreign = {"": False}
        self._texts: dict[str, str | None] = {}
        self.paths = sorted(self._walk(""))
        reached = reached_from(profile, self.paths, self.text)
        self.loaded = {path for path in reached if not self._is_output(path)}
        """The files of any kind that the pipeline's commands lead to."""

    def text(self, path: str) -> str | None:
        """Return a file's text, or None if it is data or cannot be read. It is read once."""
        if path not in self._texts:
            self._texts[path] = self._read(path)
        return self._texts[path]

    def _read(self, path: str) -> str | None:
        with suppress(InputError, OSError):
            size = (self._workspace.root / path).stat().st_size
            if size <= MAX_SETTINGS_BYTES or path.endswith(CODE) or self._is_in_profile(path):
                return self._workspace.read(path)
        return None

    def texts(self, also: Iterable[str] = ()) -> dict[str, str]:
        """Return the user's own code and settings that are loaded, and `also` some others."""
        paths = filter(self.is_own, sorted({*self.loaded, *also}))
        return {path: text for path in paths if (text := self.text(path)) is not None}

    def digests(self) -> dict[str, str]:
        """Fingerprint each file that is loaded."""
        return {path: self._workspace.digest(path) for path in sorted(self.loaded)}

    def is_own(self, path: str) -> bool:
        """Say whether a path, which need not exist, is code or settings that the user keeps."""
        if self._is_in_profile(path):
            return True
        if not path.lower().endswith((*CODE, *SETTINGS)) or Path(path).name == ".env":
            return False
        if self._is_foreign(path.rpartition("/")[0]):
            return False
        return not any(
            path.startswith(folder) and ignored.match_file(path.removeprefix(folder))
            for folder, ignored in self._ignore_files.items()
        )

    def _is_in_profile(self, path: str) -> bool:
        settings = self._profile.configuration.settings.values()
        return any(setting.file == path for setting in settings)

    def _is_foreign(self, folder: str) -> bool:
        """Say whether a folder, or one above it, is an environment, a cache or an output."""
        if folder not in self._foreign:
            root, (parent, _, name) = self._workspace.root, folder.rpartition("/")
            self._foreign[folder] = (
                self._is_foreign(parent)
                or name in _NOT_THE_USERS
                or self._is_output(folder)
                or any(os.path.lexists(f"{root}/{folder}/{mark}") for mark in _MARKS_OF_A_TOOL)
            )
        return self._foreign[folder]

    def _is_output(self, path: str) -> bool:
        return any(fnmatch(path, pattern) for pattern in self._profile.software.outputs)

    def _walk(self, folder: str) -> Iterator[str]:
        """Yield the files under a folder, whose path is empty or ends in a slash."""
        try:
            entries = list(os.scandir(self._workspace.root / folder))
        except OSError:
            return
        for entry in entries:
            path = folder + entry.name
            if entry.is_dir(follow_symlinks=False):
                if not self._is_foreign(path):
                    yield from self._walk(f"{path}/")
            elif entry.name == ".gitignore":
                with suppress(InputError, ValueError):
                    lines = self._workspace.read(path).removeprefix("\ufeff").splitlines()
                    self._ignore_files[folder] = GitIgnoreSpec.from_lines(lines)
            elif entry.name.isprintable() and entry.is_file():
                yield path
