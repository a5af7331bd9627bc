"""The texts that a profile is built from: the workspace's own, and any documents."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from spine_lab.adapters import Workspace
from spine_lab.engine import files
from spine_lab.engine.errors import InputError
from spine_lab.profile.references import CODE, SETTINGS

PROSE = (".md", ".txt", ".rst")
DOCUMENTS = "documents/"
"""Where a document from outside the workspace stands among the sources."""

MAX_PAGES = 500

_GENERATED = ("build", "devel", "install", "logs", "*site-packages", ".venv", "venv", ".claude")


def read_sources(workspace: Workspace, documents: Iterable[Path]) -> dict[str, str]:
    """Return each text by its path. A workspace file that is not text is left out."""
    sources = {f"{DOCUMENTS}{path.name}": _read_document(path) for path in documents}
    for path in workspace.files(_GENERATED):
        if PurePosixPath(path).suffix.lower() in (*CODE, *SETTINGS, *PROSE):
            with suppress(InputError):
                sources[path] = workspace.read(path).encode(errors="replace").decode()
    return sources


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
        text = "\n".join(page.extract_text() for page in pages)
    except (PyPdfError, OSError) as error:
        raise InputError(f"{path}: not a readable PDF: {error}") from None
    if not text.strip():
        raise InputError(f"{path}: has no text; a scan needs OCR first")
    return text
