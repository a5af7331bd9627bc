"""Finds a workspace's files by the ends of their paths, in a time that its size does not change."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property


class PathIndex:
    """Relative paths, with slashes. Each answer has them in the order in which they were given."""

    def __init__(self, paths: Iterable[str]) -> None:
        self.paths = dict.fromkeys(paths)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in self.paths:
            self._by_name[path.rpartition("/")[2]].append(path)
        self._by_ending: dict[str, list[str]] = {}

    def __contains__(self, path: object) -> bool:
        return path in self.paths

    @cached_property
    def folders(self) -> set[str]:
        """Every folder that has a file somewhere under it."""
        parents = {posixpath.dirname(path) for path in self.paths}
        return {
            "/".join(names[:count])
            for names in (parent.split("/") for parent in parents if parent)
            for count in range(1, len(names) + 1)
        }

    def ending_in(self, ending: str) -> list[str]:
        """List the paths that end in some whole names, such as `config/arm.yaml`."""
        name = ending.rpartition("/")[2]
        if name not in self._by_ending and name in self._by_name:
            by_ending = defaultdict(list)
            for path in self._by_name[name]:
                for end in _endings(path):
                    by_ending[end].append(path)
            self._by_ending.update(by_ending)
        return self._by_ending.get(ending, [])

    def longest_ending(self, path: str) -> str:
        """Return as much of the end of a path as any file shares with it. That may be nothing."""
        if not self.ending_in(path.rpartition("/")[2]):
            return ""
        return next(filter(self.ending_in, _endings(path)))

    def most_like(self, path: str) -> list[str]:
        """List the files whose paths end most like one, or only the file that is that ending."""
        ending = self.longest_ending(posixpath.normpath(path))
        return [ending] if ending in self else self.ending_in(ending)


def _endings(path: str) -> list[str]:
    names = path.split("/")
    return ["/".join(names[start:]) for start in range(len(names))]
