"""Settings and imports, held against the profile and against what was seen live."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches

from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.findings import Finding, finding
from spine_lab.engine.errors import InputError
from spine_lab.profile import settings
from spine_lab.profile.schema import BindingField, Setting


def read_setting(probe: Probe, setting: Setting) -> str | None:
    """Return a setting's value, or None if its file does not have it.

    Raises:
        InputError: The file cannot be read.
    """
    return settings.read(setting, probe.host.workspace.read(setting.file))


def values_named(probe: Probe, part: str, field: BindingField) -> Iterator[str]:
    """Yield what the workspace's settings say that one of a part's bindings is."""
    for setting in probe.profile.configuration.settings.values():
        if (setting.part, setting.holds) == (part, field):
            with suppress(InputError):
                yield read_setting(probe, setting) or ""


def guesses(probe: Probe, part: str, field: BindingField) -> list[str]:
    """Return what the settings say of a part that has never been seen. Motion tests it later."""
    return [] if probe.bound(part, field) else list(values_named(probe, part, field))


def check_settings(probe: Probe) -> Iterator[Finding]:
    """Check each setting. A right value is offered only once its part has been seen."""
    for name, setting in probe.profile.configuration.settings.items():
        result = Finding(
            id=f"setting:{name}", part=setting.part, aspect="setting", analyst="software"
        )
        try:
            yield _judge(probe, name, setting, result)
        except InputError as error:
            yield result.blocked(str(error))


def _judge(probe: Probe, name: str, setting: Setting, result: Finding) -> Finding:
    text = probe.host.workspace.read(setting.file)
    value = settings.read(setting, text)
    label = f"[{setting.section}] {setting.key}" if setting.key else name
    if settings.write(setting, text, "") is None:
        return result.blocked(
            f"{label} is not in {setting.file}; restore it, or tell the profile where"
        )
    said = f"{label} in {setting.file} is {value or 'missing'}"
    if setting.names_a_file:
        if _is_a_file(probe, value):
            return result.passed(said)
        return result.failed(f"{said}, which is no file", _meant_file(probe, setting, value or ""))
    is_confirmed = setting.part in probe.seen or setting.part not in probe.profile.parts
    if setting.holds:
        right = probe.bound(setting.part, setting.holds)
        because = "live, it is" if is_confirmed else "when last seen, it was"
    elif setting.same_as:
        other = probe.profile.configuration.settings[setting.same_as]
        right, because = read_setting(probe, other) or "", f"{setting.same_as} in {other.file} is"
    else:
        right, because = setting.equals or "", "the profile has"
    if not right or (value or "").replace(" ", "") == right.replace(" ", ""):
        return result.passed(said)
    return result.failed(f"{said}, but {because} {right}", right * is_confirmed)


def _meant_file(probe: Probe, setting: Setting, value: str) -> str:
    """Return the file that a setting named when the rig worked, or else one named like it."""
    before = settings.read(setting, probe.known_good.get(setting.file, "")) or ""
    if _is_a_file(probe, before):
        return before
    files = probe.host.workspace.files(probe.profile.software.outputs)
    return "".join(get_close_matches(value, files, n=1, cutoff=0.8))


def _is_a_file(probe: Probe, path: str | None) -> bool:
    return bool(path) and (probe.host.workspace.root / (path or "")).is_file()


def check_imports(probe: Probe) -> Iterator[Finding]:
    """Check that the modules which must come from an environment do."""
    profile = probe.profile
    for name, environment in profile.software.environments.items():
        users = [
            c for c, program in profile.pipeline.commands.items() if program.environment == name
        ]
        for module in environment.imports if users else ():
            result = finding("import", module, "imports", "software")
            try:
                origin = probe.host.resolve_import(module, profile.command(users[-1]))
            except ValueError as error:
                yield result.blocked(str(error))
                continue
            if origin is None:
                yield result.blocked(f"{module} is not installed in the {name} environment")
            elif origin.in_user_site:
                hidden = f"the one in the {name} environment"
                yield result.failed(f"{origin.path} hides {hidden}, for want of PYTHONNOUSERSITE=1")
            else:
                yield result.passed(f"it is {origin.path}")
