"""Reads the files that users write, and writes files so that none is ever half there."""

import functools
import json
import os
import re
import shutil
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar, get_origin

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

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
        tidy = {}
        for key, value in data.items():
            name = choose(str(key), cls.model_fields, "field")
            if name in tidy:
                raise InputError(f"field {name!r} is given twice")
            is_choice = get_origin(cls.model_fields[name].annotation) is Literal
            tidy[name] = value.lower() if is_choice and isinstance(value, str) else value
        return {name: value for name, value in tidy.items() if value is not None}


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


def demand_format(path: Path, found: object, known: int) -> None:
    """Refuse a file whose format this release does not know."""
    if found != known:
        raise InputError(f"{path}: format {found} is unknown; this spine_lab reads format {known}")


class _TextLoader(yaml.SafeLoader):
    """Leaves scalars as text for the schema to convert, so that serial 0123 stays 0123."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {}  # type: ignore[misc]

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{name!r} is given twice", key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


_TextLoader.add_implicit_resolver("tag:yaml.org,2002:null", re.compile("^(~|null|)$"), [*"~n", ""])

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
    try:
        return parse_yaml(read_text(path))
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{path}: {line}not valid YAML: {error.problem}") from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {str(error).splitlines()[0]}") from None


def load_json(path: Path, schema: type[S]) -> S:
    """Read a JSON file into `schema`."""
    return validate(load_json_data(path), schema, path)


def load_json_data(path: Path) -> Any:
    """Read a JSON file into mappings, lists and scalars."""
    try:
        return json.loads(path.read_bytes())
    except (json.JSONDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


@functools.lru_cache(maxsize=64)
def parse_yaml(text: str) -> Any:
    """Parse YAML, leaving each scalar as text. The result is shared: do not change it."""
    return yaml.load(text, _TextLoader)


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
    body = yaml.safe_dump(content.model_dump(mode="json"), sort_keys=False, allow_unicode=True)
    write_text(path, f"# {comment}\n{body}")
