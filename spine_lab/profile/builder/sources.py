"""The texts that a profile is built from: the workspace's own, and any documents."""

import functools
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import chain, count
from pathlib import Path, PurePosixPath

from spine_lab.adapters import Workspace
from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.engine.progress import progress
from spine_lab.profile.path_index import PathIndex
from spine_lab.profile.references import CODE, SETTINGS

PROSE = (".md", ".txt", ".rst")
DOCUMENTS = "documents/"
"""Where a document from outside the workspace stands among the sources."""

MAX_PAGES = 500

_GENERATED = {"build", "devel", "install", "logs", "venv"}
"""At the top of the workspace, or beside a `src`."""
_NEVER_READ = {
    "site-packages",
    "dist-packages",
    "node_modules",
    "__pycache__",
    ".ipynb_checkpoints",
    ".git",
    ".venv",
    ".claude",
    ".pixi",
}
_VENDORED = re.compile(
    r"(?i)(?:^|/)(?:(?:third|3rd)[_-]?party|vendor(?:ed)?|externals?|deps|submodules)/"
)
_NOT_THE_RIGS = re.compile(r"(?i)(?:^|/)(?:tests?/|test_|\.\w+/)")


def read_sources(workspace: Workspace, documents: Iterable[Path]) -> dict[str, str]:
    """Return each text by its path. A workspace file that is not text is left out.

    A document whose name is taken goes into a numbered folder, as `documents/2/README.md`.
    """
    paths, sources = source_paths(workspace), dict[str, str]()
    for document in dict.fromkeys(documents):
        folders = chain([DOCUMENTS], (f"{DOCUMENTS}{number}/" for number in count(2)))
        names = (folder + document.name for folder in folders)
        name = next(name for name in names if name not in sources and name not in paths)
        sources[name] = _read_document(document)
    for path in progress(paths.paths, desc="Reading the files"):
        with suppress(InputError):
            sources[path] = workspace.read(path).encode(errors="replace").decode()
    return sources


def source_paths(workspace: Workspace) -> PathIndex:
    """Return the code, settings and documents of a workspace, outside builds and environments."""

    def walk() -> Iterator[str]:
        for folder, subfolders, names in os.walk(workspace.root):
            prefix = Path(folder).relative_to(workspace.root).as_posix() + "/"
            if prefix != "./" and ("pyvenv.cfg" in names or "conda-meta" in subfolders):
                subfolders.clear()
                continue
            skipped = _NEVER_READ | (_GENERATED if prefix == "./" or "src" in subfolders else set())
            subfolders[:] = [name for name in subfolders if name not in skipped]
            for name in names:
                if name.isprintable() and name.lower().endswith((*CODE, *SETTINGS, *PROSE)):
                    yield f"{prefix}{name}".removeprefix("./")

    return PathIndex(sorted(walk()))


def is_third_party(path: str) -> bool:
    """Say whether a path's own name shows it to be a test, or another project's file."""
    return bool(_VENDORED.search(path) or _NOT_THE_RIGS.search(path))


def vendored_paths(workspace: Workspace, paths: Iterable[str]) -> set[str]:
    """Return those that are tests, or lie in a copy of another project.

    Such a copy is in a folder like `third_party`, or is a submodule, or has its own licence.
    """

    @functools.cache
    def is_a_project(folder: PurePosixPath) -> bool:
        marks = (".git", "LICENSE", "LICENSE.txt", "LICENSE.md", "COPYING")
        return any((workspace.root / folder / mark).exists() for mark in marks)

    return {
        path
        for path in paths
        if is_third_party(path) or any(map(is_a_project, PurePosixPath(path).parents[:-1]))
    }


def is_prose(path: str) -> bool:
    """Say whether a source is written for people."""
    return PurePosixPath(path).suffix.lower() in (*PROSE, ".pdf")


def _read_document(path: Path) -> str:
    if path.suffix.lower() != ".pdf":
        return files.read_text(path)
    from pypdf import PdfReader
    from pypdf.errors import PyPdfError

    try:
        if len(pages := PdfReader(path).pages) > MAX_PAGES:
            raise InputError(f"{path}: has more than the limit of {MAX_PAGES} pages")
        text = "\n".join(page.extract_text() for page in progress(pages, desc=path.name))
    except (PyPdfError, OSError) as error:
        raise InputError(f"{path}: not a readable PDF: {error}") from None
    if not text.strip():
        raise InputError(f"{path}: has no text; a scan needs OCR first")
    return text
