"""Makes a folder so that it appears whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from spine_lab.engine.errors import InputError


@contextmanager
def new_folder(folder: Path) -> Iterator[Path]:
    """Yield a draft beside `folder`, which takes its place if the block succeeds."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: already exists and is not an empty folder")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        scratch = tempfile.TemporaryDirectory(prefix=".new-", dir=folder.parent)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None
    with scratch:
        draft = Path(scratch.name, "draft")
        draft.mkdir()
        yield draft
        if not folder.exists():
            draft.rename(folder)
        else:  # A shell may be standing in it.
            for entry in sorted(draft.iterdir(), reverse=True):
                entry.rename(folder / entry.name)
