"""A copy of the user's world file or rig folder. Trials run on it, so no edit can reach them."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from spine_lab.adapters import Workspace
from spine_lab.debug.secrets import Secrets
from spine_lab.engine.errors import InputError
from spine_lab.profile import load_profile
from spine_lab.profile.secret_keys import blank_secrets
from spine_lab.sim.rig import load_rig
from spine_lab.study.environment import digest

_SHORTEST_SECRET = len("'word'")


@dataclass(frozen=True)
class Inputs:
    """A file or a folder called `name`. Each path in `contents` starts with that name."""

    name: str
    contents: dict[str, bytes]

    @classmethod
    def of(cls, path: Path) -> "Inputs":
        """Read a world's file, or those files of a rig's folder that its twins are made from."""
        path = path.resolve() if path.is_dir() else path
        paths = sorted(_rig_files(path)) if path.is_dir() else [path]
        try:
            contents = {p.relative_to(path.parent).as_posix(): p.read_bytes() for p in paths}
        except OSError as error:
            raise InputError(f"{error.filename}: {error.strerror}") from None
        return cls(path.name, contents)

    @cached_property
    def digest(self) -> str:
        """A hash of the names and contents, wherever they came from."""
        return digest(*(part for item in sorted(self.contents.items()) for part in item))

    def write(self, folder: Path) -> None:
        """Write the files into a folder."""
        for name, content in self.contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content)

    @contextmanager
    def unpacked(self) -> Iterator[Path]:
        """Yield the path of a temporary copy."""
        with tempfile.TemporaryDirectory(prefix="spine-lab-") as scratch:
            self.write(Path(scratch))
            yield Path(scratch, self.name)

    def without_secrets(self) -> "Inputs":
        """Return a copy to share, with a placeholder for each secret of a rig's software."""
        if self.name in self.contents:
            return self
        texts = {
            name: content.decode(errors="surrogateescape")
            for name, content in self.contents.items()
            if not name.startswith(f"{self.name}/profile/") and b"\0" not in content
        }
        with self.unpacked() as rig:
            if (rig / "profile").exists():
                secrets = Secrets(rig, Workspace(rig / "workspace"), load_profile(rig / "profile"))
                texts = {name: secrets.mask(text) for name, text in texts.items()}
        shared = dict(self.contents)
        for name, blanked in blank_secrets(texts).items():
            shared[name] = blanked.encode(errors="surrogateescape")
        return Inputs(self.name, shared)


def _rig_files(folder: Path) -> set[Path]:
    models = [Path(f"{mount.model}.yaml") for mount in load_rig(folder).scene.arms.values()]
    found = {folder / "rig.yaml", folder / "faults.yaml"}
    found |= {model for model in models if model.is_relative_to(folder) and ".." not in model.parts}
    for part in ("workspace", "profile"):
        found |= set(_files_under(folder / part))
    return {path for path in found if path.is_file()}


def _files_under(folder: Path) -> Iterator[Path]:
    """Follow links to folders too, as a twin's copy does."""
    for path in folder.iterdir() if folder.is_dir() else ():
        if path.name not in ("__pycache__", ".git", ".ipynb_checkpoints"):
            yield from _files_under(path) if path.is_dir() else [path]
