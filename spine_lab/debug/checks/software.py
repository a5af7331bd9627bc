"""Settings and imports, held against the profile and against what was seen live."""

from collections.abc import Iterator

from spine_lab.debug.checks.probe import Probe
from spine_lab.debug.findings import Finding, finding
from spine_lab.engine.errors import InputError
from spine_lab.profile import settings
from spine_lab.profile.schema import Setting


def read_setting(probe: Probe, setting: Setting) -> str | None:
    """Return a setting's value, or None if its file does not have it.

    Raises:
        InputError: The file cannot be read.
    """
    return settings.read(setting, probe.host.workspace.read(setting.file))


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
        before = settings.read(setting, probe.known_good.get(setting.file, "")) or ""
        return result.failed(f"{said}, which is no file", before * _is_a_file(probe, before))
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
                yield result.failed(f"{origin.path} hides the one in the {name} environment")
            else:
                yield result.passed(f"it is {origin.path}")
