"""Gives a draft the failure modes, playbooks and checks that go with its kinds of part."""

from typing import Any

from spine_lab.engine import files
from spine_lab.engine.data import shipped
from spine_lab.profile.builder.draft import Draft
from spine_lab.profile.doctor import CHECK_FOR_DRIVER
from spine_lab.profile.schema import FailureMode, Playbook, Signature


class _Library(files.Versioned):
    before_motion: str
    teleoperate: str
    failure_modes: dict[str, FailureMode]
    playbooks: list[Playbook]
    signatures: list[Signature]


def add_knowledge(draft: Draft) -> None:
    """Copy from hardware/playbooks.yaml whatever applies to a part that the draft has."""
    library = files.load(shipped("hardware", "playbooks.yaml"), _Library)
    parts = draft.get("components.parts")
    present = {*parts, *(part["kind"] for part in parts.values())}

    def fitted(entry: files.Schema, field: str = "applies_to") -> dict[str, Any]:
        data = entry.model_dump(exclude_defaults=True)
        data[field] = [name for name in data[field] if name in present]
        return data if data[field] else {}

    modes = {name: data for name, mode in library.failure_modes.items() if (data := fitted(mode))}
    playbooks = list(filter(None, map(fitted, library.playbooks)))
    for playbook in playbooks:
        if "cures" in playbook:
            playbook["cures"] = [mode for mode in playbook["cures"] if mode in modes]
    add_checks(draft)
    draft.put("diagnostics.failure_modes", modes)
    draft.put(
        "diagnostics.signatures",
        list(filter(None, (fitted(s, "parts") for s in library.signatures))),
    )
    draft.put("procedures.teleoperate", library.teleoperate)
    draft.put("procedures.playbooks", playbooks)
    draft.put("safety.before_motion", library.before_motion)


def add_checks(draft: Draft) -> None:
    """Give every device the check that its driver needs."""
    checks: dict[str, list[str]] = {}
    for name, device in draft.get("interfaces.interfaces").items():
        checks.setdefault(CHECK_FOR_DRIVER[device["driver"]], []).append(name)
    draft.put("diagnostics.checks", [{"kind": k, "parts": parts} for k, parts in checks.items()])
