"""Installs the Claude Code skills into a rig folder."""

import json
import shlex
import shutil
import sys
from pathlib import Path
from string import Template

from pydantic import BaseModel

from spine_lab.adapters import Workspace
from spine_lab.engine import files
from spine_lab.profile.builder.first_pass import without_secrets
from spine_lab.profile.builder.sources import read_sources

_SHIPPED = Path(__file__).with_name("claude_code")
_DENY_RULES = (
    *("Read(./.twin/**)", "Read(./.secrets)", "Read(./known_good.json)"),
    *("Read(./workspace/**/.env)", "Edit(./.twin/**)", "Edit(./cases/**)"),
)


class _Permissions(BaseModel, extra="allow"):
    deny: list[str] = []


class _Settings(BaseModel, extra="allow"):
    permissions: _Permissions = _Permissions()


def skill_names() -> list[str]:
    """List the skills, as they are typed."""
    return sorted(f"/{skill.name}" for skill in (_SHIPPED / "skills").iterdir())


def install_skills(root: Path) -> list[str]:
    """Write the skills and the deny rules. Return the files that were kept, as they differ."""
    path = root / ".claude" / "settings.json"
    settings = files.load_json(path, _Settings) if path.exists() else _Settings()
    sources = read_sources(Workspace(root / "workspace"), ())
    private = [name for name, text in without_secrets(sources).items() if text != sources[name]]
    rules = [
        *settings.permissions.deny,
        *_DENY_RULES,
        *(f"Read(./workspace/{name})" for name in private),
    ]
    settings.permissions.deny = list(dict.fromkeys(rules))
    files.write_text(path, json.dumps(settings.model_dump(), indent=2) + "\n")
    program = (
        "spine-lab"
        if shutil.which("spine-lab")
        else shlex.join([sys.executable, "-m", "spine_lab"])
    )
    kept = []
    for page in sorted(_SHIPPED.rglob("*.md")):
        text = Template(page.read_text(encoding="utf-8")).safe_substitute(spine_lab=program)
        name = Path(".claude") / page.relative_to(_SHIPPED)
        if (root / name).exists() and files.read_text(root / name) != text:
            kept.append(name.as_posix())
        else:
            files.write_text(root / name, text)
    return kept
