"""Reads the files that users write, and writes files so that none is ever half there."""

import functools
import json
import os
import re
import shutil
from collections import Counter
from pathlib import Path
from typing import Any, Literal, TypeVar, get_origin

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from yaml._yaml import CParser
from yaml.composer import Composer
from yaml.constructor import SafeConstructor
from yaml.resolver import BaseResolver

from spine_lab.engine.errors import InputError, choose

MAX_BYTES = 1_000_000
"""The largest text file that is read."""

PARTIAL = ".partial"
"""Suffix of a file while it is being written."""


class Schema(BaseModel):
    """A mapping in a user's file. Field names and fixed choices match in any letter case."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_fields(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        tidy, is_choice = {}, _fields_of(cls)
        for key, value in data.items():
            name = key if key in is_choice else choose(str(key), is_choice, "field")
            if name in tidy:
                raise InputError(f"field {name!r} is given twice")
            tidy[name] = value.lower() if is_choice[name] and isinstance(value, str) else value
        return {name: value for name, value in tidy.items() if value is not None}


@functools.cache
def _fields_of(schema: type[BaseModel]) -> dict[str, bool]:
    """Say of each field whether it is a fixed choice."""
    return {name: get_origin(f.annotation) is Literal for name, f in schema.model_fields.items()}


class Stored(BaseModel):
    """The top of a file, which states the version of its format."""

    format: int = 1

    @model_validator(mode="before")
    @classmethod
    def _known_format(cls, data: Any) -> Any:
        newest = cls.model_fields["format"].default
        found = str(data.get("format", newest)) if isinstance(data, dict) else str(newest)
        if found != str(newest):
            raise InputError(f"format {found} is unknown; this spine_lab reads format {newest}")
        return data


class Versioned(Schema, Stored):
    """The top of a file that users write."""


def demand_format(path: Path, found: object, known: int | str) -> None:
    """Refuse a file whose format this release does not know."""
    if found != known:
        raise InputError(f"{path}: format {found} is unknown; this spine_lab reads format {known}")


class _TextLoader(Composer, CParser, SafeConstructor, BaseResolver):
    """Leaves scalars as text for the schema to convert, so that serial 0123 stays 0123.

    libyaml's parser allows tabs wherever YAML does. Python's composer survives any nesting.
    """

    def __init__(self, stream: bytes) -> None:
        CParser.__init__(self, stream)
        for base in (Composer, SafeConstructor, BaseResolver):
            base.__init__(self)

    def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
        """Refuse a repeated key. Keys that `<<` merges in come later, and may be overridden."""
        node, seen = super().compose_mapping_node(anchor), set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{name!r} is given twice", key.start_mark)
            seen.add(name)
        return node


_TAG = "tag:yaml.org,2002:"
_TextLoader.add_implicit_resolver(_TAG + "null", re.compile("^(~|null|)$"), [*"~n", ""])
_TextLoader.add_implicit_resolver(_TAG + "merge", re.compile("^<<$"), ["<"])
for _kind in ("bool", "int", "float", "timestamp", "merge"):
    _TextLoader.add_constructor(_TAG + _kind, _TextLoader.construct_yaml_str)  # type: ignore[type-var]

S = TypeVar("S", bound=BaseModel)


def demand_file(path: Path, limit: int = MAX_BYTES, shown_as: str | None = None) -> None:
    """Refuse a file that is missing, or has more than `limit` bytes."""
    if not path.is_file():
        raise InputError(f"{shown_as or path}: there is no such file")
    if path.stat().st_size > limit:
        raise InputError(f"{shown_as or path}: larger than the limit of {limit:,} bytes")


def read_text(path: Path, shown_as: str | None = None) -> str:
    """Return a UTF-8 file's text, with its line ends and any byte-order mark as they are."""
    name = shown_as or path
    try:
        demand_file(path, shown_as=shown_as)
        return path.read_bytes().decode("utf-8")
    except UnicodeDecodeError as error:
        raise InputError(f"{name}: not UTF-8 text (byte {error.start}); save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None


def load(path: Path, schema: type[S]) -> S:
    """Read a YAML file into `schema`.

    Raises:
        InputError: One message that names the file, the field and the valid choices.
    """
    return validate(load_data(path), schema, path)


def load_data(path: Path) -> Any:
    """Read a YAML file into mappings, lists and text. The result is shared: do not change it."""
    text = read_text(path)
    try:
        return parse_yaml(text)
    except yaml.MarkedYAMLError as error:
        line, problem = "", error.problem
        if mark := error.problem_mark:
            line = f"line {mark.line + 1}: "
            if re.match(r" *\t", "".join(text.splitlines()[mark.line : mark.line + 1])):
                problem = "it is indented with a tab; use spaces"
        if (at := text.find(":\u00a0")) >= 0:
            number = text.count("\n", 0, at) + 1
            problem = f"{problem} (line {number} has a non-breaking space after its colon)"
        raise InputError(f"{path}: {line}not valid YAML: {problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from None


def load_json(path: Path, schema: type[S]) -> S:
    """Read a JSON file into `schema`."""
    return validate(load_json_data(path), schema, path)


def load_json_data(path: Path) -> Any:
    """Read a JSON file into mappings, lists and scalars."""
    try:
        return json.loads(path.read_bytes(), object_pairs_hook=_unique_keys)
    except UnicodeDecodeError as error:
        raise InputError(f"{path}: not UTF-8 text (byte {error.start}); save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        problem = str(error).partition("; use sys.")[0]  # Python's advice on a long number.
        raise InputError(f"{path}: not valid JSON: {problem}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(mapping := dict(pairs)) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"{key[:80]!r} is given twice")
    return mapping


@functools.lru_cache(maxsize=64)
def parse_yaml(text: str) -> Any:
    """Parse YAML, leaving each scalar as text. The result is shared: do not change it."""
    return _TextLoader(text.encode(errors="surrogatepass")).get_single_data()


def validate(data: Any, schema: type[S], source: object) -> S:
    """Check `data` against `schema`; an error names `source` and the first bad field."""
    if not isinstance(data, dict):
        fields = ", ".join(schema.model_fields)
        raise InputError(f"{source}: expected a mapping with the fields: {fields}")
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        first = error.errors(include_url=False)[0]
        field = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in first["loc"])
        problem = first["msg"].removeprefix("Value error, ")
        if first["type"] != "value_error" and isinstance(first["input"], str):
            problem += f", not {first['input'][:80]!r}"
        where = f"{source}: {field.lstrip('.')}" if field else source
        raise InputError(f"{where}: {problem}") from None


def write_text(path: Path, text: str, mode: int | None = None) -> None:
    """Replace a file in one step, keeping its mode. A kill leaves the old text or the new."""
    write_bytes(path, text.encode("utf-8"), mode)


def write_bytes(path: Path, content: bytes, mode: int | None = None) -> None:
    """Do as `write_text`, with bytes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}{PARTIAL}")
    with partial.open("wb") as file:
        if mode is not None:
            partial.chmod(mode)
        elif path.exists():
            shutil.copymode(path, partial)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    partial.replace(path)


def save(path: Path, content: BaseModel, comment: str) -> None:
    """Write `content` as YAML under a one-line comment."""
    write_text(path, f"# {comment}\n{dump_yaml(content.model_dump(mode='json'))}")


def dump_yaml(data: object, **options: Any) -> str:
    """Return plain data as YAML, with its keys in order. The options are those of `yaml.dump`."""
    options |= {"sort_keys": False, "allow_unicode": True}
    try:
        return str(yaml.dump(data, Dumper=yaml.CSafeDumper, **options))
    except UnicodeEncodeError as error:
        raise InputError(f"{error.object[:80]!r} is not valid UTF-8, and cannot be saved") from None
