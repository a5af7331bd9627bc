"""Which of a workspace's files are software."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from spine_lab.adapters import Workspace
from spine_lab.engine.errors import InputError
from spine_lab.profile.profile import Profile

CODE = (".py", ".sh", ".bash")
SETTINGS = (".ini", ".cfg", ".conf", ".env", ".yaml", ".yml", ".json", ".toml", ".xml", ".launch")


def software_files(workspace: Workspace, profile: Profile) -> Iterator[tuple[str, str]]:
    """Yield the path and text of each readable file of code or settings."""
    for path in workspace.files(profile.software.outputs):
        if PurePosixPath(path).suffix.lower() in (*CODE, *SETTINGS):
            try:
                yield path, workspace.read(path)
            except InputError:
                continue
