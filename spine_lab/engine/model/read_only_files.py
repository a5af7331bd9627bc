"""In-memory files that a model may read. Its tools work on a copy, so they change nothing."""

from collections.abc import Mapping

from spine_lab.engine.model.session import Refused, Tool

PAGE = 200
"""The most lines that `read_file` returns."""


class ReadOnlyFiles:
    """Texts by file name, with tools to list, read and search them."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self.texts = dict(texts)
        self.tools: list[Tool] = [self.list_files, self.read_file, self.search]

    def list_files(self) -> str:
        """List the files that can be read."""
        return "\n".join(self.texts)

    def read_file(self, path: str, first_line: int) -> str:
        """Read 200 numbered lines of a file, from first_line, which starts at 1."""
        if path not in self.texts:
            raise Refused(f"there is no file {path!r}; list_files names those that there are")
        numbered = [f"{n}: {line}" for n, line in enumerate(self.texts[path].splitlines(), 1)]
        return "\n".join(numbered[max(first_line, 1) - 1 :][:PAGE])

    def search(self, text: str) -> str:
        """Find the lines, in all files, that contain a text in any letter case."""
        return "\n".join(
            f"{path}:{number}: {line}"
            for path, content in self.texts.items()
            for number, line in enumerate(content.splitlines(), 1)
            if text.lower() in line.lower()
        )
