"""Settings that are missing, and values that YAML has read as another type than was meant."""

import re
from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np
import yaml

from spine_lab.debug.program_errors.output import ProgramError
from spine_lab.debug.program_errors.parameters import why_it_does_not_arrive
from spine_lab.debug.program_errors.probe import Probe, where
from spine_lab.devices.findings import Explanation, Replacement
from spine_lab.profile.references import SETTINGS

_NO_KEY = re.compile(r"^KeyError: '([\w.-]+)'|No (?:option|section):? '([\w.-]+)'")
_NOT_A_NUMBER = re.compile(
    r"""(?:literal for int\(\) with base 10|string to float|(?:int|float) value): ['"](.*)['"]$"""
)
_OF_SETTINGS = re.compile(r"(?i)co?nf|cfg|setting|param|yaml|json|calib|option")
_TYPES = {
    int: r"\bint(eger)?\b",
    float: r"\b(float|double)\b",
    bool: r"\bbool",
    str: r"\bstr(ing)?\b",
}
_NAME_OF_A_THING = re.compile(r"(?i)serial|(^|_)(id|sn|name|version|port|address|mac)s?($|_)")


class _Retyped(NamedTuple):
    file: str
    line: int
    key: str
    written: str
    read: int | float | bool | str

    @property
    def is_garbled(self) -> bool:
        """Whether even `str()` does not give back what was written."""
        return str(self.read) != self.written


def missing_key(probe: Probe, error: ProgramError) -> Explanation | None:
    """Look for the key in every file of settings, and for one that is spelt nearly so."""
    if not (found := _NO_KEY.search(error.text)):
        return None
    key = found[1] or found[2]
    if lost := why_it_does_not_arrive(probe, key):
        text = f"{key} never reaches the program, as {lost.text}"
        lost = lost.model_copy(update={"text": text})
    if any("environ" in frame.code for frame in error.frames):
        step = f"Have `export {key}=...` run before {probe.run.name} starts."
        return lost or Explanation(
            kind="missing_variable", text=f"the variable {key} is not set", step=step
        )
    entry = r"""^[ \t{,-]*(?:\[(?P<section>[\w.-]+)\]|["']?(?P<key>[\w.-]+)["']?[ \t]*[:=])"""
    lines = (line for line in probe.lines(entry) if line.file.endswith(SETTINGS))
    keys = {line.found["section"] or line.found["key"]: line for line in lines}
    if not keys:
        return lost
    used = {
        line.found[1] for line in probe.lines(r"""["']([\w.-]+)["']""") if line.file.endswith(".py")
    }
    unused = {name.lower(): name for name in keys if name not in used and name != key}
    text = f"the settings have no {key}"
    step = f"Add {key} to the settings that are read{where(error)}."
    if key not in keys and (alike := get_close_matches(key.lower(), unused, n=1, cutoff=0.75)):
        old = unused[alike[0]]
        edit = Replacement(file=keys[old].file, line=keys[old].number, old=old, new=key)
        step = f"Write {key} in place of {old} at {keys[old]}."
        return Explanation(
            kind="missing_key", text=f"{text}, but they have {old}", step=step, edit=edit
        )
    if not _OF_SETTINGS.search(
        " ".join([error.kind, *(f"{f.file} {f.code}" for f in error.frames[-2:])])
    ):
        return None  # Any other mapping can lack a key too.
    if lost:
        return lost
    if key in keys:
        text = f"{key} is not in the part of the settings where it is looked for"
    return Explanation(kind="missing_key", text=text, step=step, is_confirmed=key not in keys)


def not_a_number(probe: Probe, error: ProgramError) -> Explanation | None:
    """Find the setting that has the text of which the program could not make a number."""
    if not (found := _NOT_A_NUMBER.search(error.message)):
        return None
    written = found[1].strip()
    entry = re.compile(rf"(?<![\w.]){re.escape(written)}(?![\w.])")
    places = [
        f"{path}, line {number}"
        for path, text in probe.software.texts().items()  # A comment may have been read with it.
        for number, line in enumerate(text.splitlines(), 1)
        if not path.endswith(".py") and entry.search(line)
    ]
    if not (written and places):
        return None
    wanted = "a whole number" if "int" in found[0].partition(":")[0] else "a number"
    return Explanation(
        kind="not_a_number",
        text=f"the setting at {places[0]} has `{written}`, where the program reads {wanted}",
        step=f"Write {wanted} there, with no unit, quotes or comment beside it.",
        is_confirmed=len(places) == 1,
    )


def retyped_value(probe: Probe, error: ProgramError) -> Explanation | None:
    """Read the YAML files again, for a value that the error shows to have changed its type."""
    code = " ".join(frame.code for frame in error.frames[-2:])

    def marks(value: _Retyped) -> int:
        is_quoted = re.search(rf"(?<![\w.]){re.escape(str(value.read))}(?![\w.])", error.message)
        is_named = re.search(rf"(?i)\b{re.escape(value.key)}\b", f"{code} {error.message}")
        has_its_type = re.search(_TYPES[type(value.read)], error.message)
        is_odd = value.is_garbled or isinstance(value.read, str)
        return sum(map(bool, (is_quoted, is_named, has_its_type, is_odd)))

    values = [
        value
        for path in probe.texts
        if path.endswith((".yaml", ".yml"))
        for value in _retyped(probe, path)
    ]
    value = max(values, key=marks, default=None)
    if value is None or not (
        marks(value) > 1 or (value.is_garbled and _NAME_OF_A_THING.search(value.key))
    ):
        return None
    meant = f'"{value.written}"'
    if isinstance(value.read, str):
        meant = np.format_float_positional(float(value.written), trim="0")
    read = f"the {type(value.read).__name__} {value.read!r}"
    return Explanation(
        kind="retyped_value",
        text=f"YAML reads {value.key}: {value.written} in {value.file} as {read}",
        step=f"Write {meant} at {value.file}, line {value.line}.",
        edit=Replacement(file=value.file, line=value.line, old=value.written, new=meant),
        is_confirmed=marks(value) > 1,
    )


def _retyped(probe: Probe, path: str) -> Iterator[_Retyped]:
    """Yield the unquoted values that may not be read as they were meant."""
    key, last = "", None
    with suppress(yaml.YAMLError):
        for token in yaml.scan(probe.software.text(path) or "", yaml.SafeLoader):
            if isinstance(token, yaml.ScalarToken) and isinstance(last, yaml.KeyToken):
                key = token.value
            elif isinstance(token, yaml.ScalarToken) and token.plain and key:
                with suppress(yaml.YAMLError, ValueError):
                    if _is_suspect(key, token.value, read := yaml.safe_load(token.value)):
                        yield _Retyped(path, token.start_mark.line + 1, key, token.value, read)
            last = token


def _is_suspect(key: str, written: str, read: object) -> bool:
    if isinstance(read, str):  # YAML 1.1 wants a dot in 1e-3.
        return bool(re.fullmatch(r"[-+]?\d+\.?\d*[eE][-+]?\d+", written))
    if isinstance(read, bool):
        return written.lower() not in ("true", "false")
    if isinstance(read, int | float):
        return bool(_NAME_OF_A_THING.search(key) or re.fullmatch(r"0\d+|\d+(:\d+)+", written))
    return False
