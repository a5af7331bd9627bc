"""Compares settings and imports with the profile, and with the devices that were found."""

from collections.abc import Iterator
from difflib import get_close_matches

from spine_lab.debug.checks.context import CheckContext
from spine_lab.devices.device import GRIPPER, Device
from spine_lab.devices.findings import Finding, Id, finding
from spine_lab.engine.errors import InputError
from spine_lab.profile import settings
from spine_lab.profile.schema import Setting


def _read_setting(context: CheckContext, setting: Setting) -> str | None:
    workspace = context.host.workspace
    return context.profile.read_setting(workspace.root, setting, workspace.read(setting.file))


def check_settings(context: CheckContext) -> Iterator[Finding]:
    """Check each setting. A right value is offered only once its part has been seen."""
    for name, setting in context.profile.configuration.settings.items():
        result = Finding(
            id=Id("setting", name), part=setting.part, aspect="setting", analyst="software"
        )
        try:
            yield _judge(context, name, setting, result)
        except InputError as error:
            yield result.blocked(str(error))


def _judge(context: CheckContext, name: str, setting: Setting, result: Finding) -> Finding:
    profile, workspace = context.profile, context.host.workspace
    value = _read_setting(context, setting)
    label = f"[{setting.section}] {setting.key}" if setting.key else setting.option or name
    text = workspace.read(setting.file)
    if value is None and setting.optional:
        return result.passed(f"{label} is not in {setting.file}, and need not be")
    if value is None and profile.write_setting(workspace.root, setting, text, "") is None:
        return result.blocked(
            f"{label} is not in {setting.file}; restore it, or tell the profile where"
        )
    said = f"{label} in {setting.file} is {value or 'missing'}"
    if setting.names_a_file:
        if _is_a_file(context, value):
            return result.passed(said)
        meant = _meant_file(context, setting, value or "")
        return result.failed(f"{said}, which is no file", meant)
    if setting.holds:
        # A part with no driver of its own, such as a serial adapter, has plain bindings.
        device = profile.devices.get(setting.part) or Device(driver="")
        right, because = device.expected_setting(context, setting.part, setting.holds, value or "")
    elif setting.same_as:
        other = profile.configuration.settings[setting.same_as]
        right = _read_setting(context, other) or ""
        because = f"{other.option or setting.same_as} in {other.file} is"
    elif setting.counts:
        right, because = str(settings.count(setting.file, setting.counts, text)), "the file lists"
    else:
        right, because = setting.equals or "", "the profile has"
    if not right or (value or "").replace(" ", "") == right.replace(" ", ""):
        return result.passed(said)
    is_confirmed = setting.part in context.seen or setting.part not in profile.parts
    failed = result.failed(f"{said}, but {because} {right}", right if is_confirmed else "")
    return failed.model_copy(update={"channels": _wrong_joints(context, setting, value, right)})


def _wrong_joints(
    context: CheckContext, setting: Setting, value: str | None, right: str
) -> tuple[str, ...]:
    """Of a setting that lists one value for each joint, return the joints whose values differ."""
    device = context.profile.devices.get(setting.part)
    joints = [name for name in device.channels if name != GRIPPER] if device else []
    given, wanted = ((text or "").replace(" ", "").split(",") for text in (value, right))
    if not 1 < len(joints) == len(given) == len(wanted):
        return ()
    return tuple(joint for joint, a, b in zip(joints, given, wanted, strict=True) if a != b)


def _meant_file(context: CheckContext, setting: Setting, value: str) -> str:
    """Return the file that a setting named when the rig worked, or else one named like it."""
    good = context.known_good.get(setting.file)
    before = (good and settings.read(setting, good)) or ""
    if _is_a_file(context, before):
        return before
    files = context.host.workspace.files(context.profile.software.outputs)
    return "".join(get_close_matches(value, files, n=1, cutoff=0.8))


def _is_a_file(context: CheckContext, path: str | None) -> bool:
    return bool(path) and (context.host.workspace.root / (path or "")).is_file()


def check_imports(context: CheckContext) -> Iterator[Finding]:
    """Check that the modules which must come from an environment do."""
    profile = context.profile
    for name, environment in profile.software.environments.items():
        users = [
            c for c, program in profile.pipeline.commands.items() if program.environment == name
        ]
        for module in environment.imports if users else ():
            result = finding("import", module, "imports", "software")
            try:
                origin = context.host.resolve_import(module, profile.command(users[-1]))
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
