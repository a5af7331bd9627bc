"""The code and settings that the pipeline loaded when the rig last worked."""

import stat
from collections.abc import Iterable
from pathlib import Path

from spine_lab.adapters import Workspace
from spine_lab.debug.secrets import Secrets
from spine_lab.engine import files
from spine_lab.profile import Profile
from spine_lab.profile.references import reached_from
from spine_lab.profile.software import Software

FILE = "known_good.json"


class KnownGood(files.Stored):
    """By path: each file's text, with its secrets hidden, and its permissions."""

    format: int = 2
    files: dict[str, str] = {}
    modes: dict[str, int] = {}


class _Format1(files.Stored):
    files: dict[str, str]


def record_known_good(rig_folder: Path, workspace: Workspace, profile: Profile) -> None:
    """Keep a copy of the software as it is now."""
    texts = Software(workspace, profile).texts()
    _save(rig_folder, workspace, texts, Secrets(rig_folder, workspace, profile))


def load_known_good(rig_folder: Path, workspace: Workspace, profile: Profile) -> KnownGood:
    """Return the copy. A rig that has never worked has an empty one.

    Format 1 had every file, with the secrets that the profile did not list. It is rewritten.
    """
    if not (path := rig_folder / FILE).exists():
        return KnownGood()
    data = files.load_json_data(path)
    if isinstance(data, dict) and data.get("format", 1) == 1:
        old, software = files.validate(data, _Format1, path).files, Software(workspace, profile)
        own = {name: text for name, text in old.items() if software.is_own(name)}
        _save(rig_folder, workspace, own, Secrets(rig_folder, workspace, profile))
        data = files.load_json_data(path)
    stored = files.validate(data, KnownGood, path)
    loaded = sorted(reached_from(profile, stored.files, stored.files.get))
    return stored.model_copy(update={"files": {name: stored.files[name] for name in loaded}})


def mode_for_a_copy(workspace: Workspace, paths: Iterable[str]) -> int:
    """Return permissions that let nobody read a copy who cannot read each of some files."""
    mode, root = 0o644, workspace.root
    present = list(filter(Path.exists, (root / path for path in paths)))
    for path in present:
        mode &= 0o600 | path.stat().st_mode
    for folder in {above for own in {p.parent for p in present} for above in (own, *own.parents)}:
        if folder.is_relative_to(root):
            mode &= 0o600 | (folder.stat().st_mode & 0o011) << 2  # Who may enter may read.
    return mode


def _save(rig_folder: Path, workspace: Workspace, texts: dict[str, str], secrets: Secrets) -> None:
    secrets.learn(texts)
    secrets.remember()
    present = [path for path in texts if (workspace.root / path).exists()]
    copy = KnownGood(
        files={path: secrets.hide(text) for path, text in texts.items()},
        modes={path: stat.S_IMODE((workspace.root / path).stat().st_mode) for path in present},
    )
    mode = mode_for_a_copy(workspace, texts)
    files.write_text(rig_folder / FILE, copy.model_dump_json(indent=1), mode)
