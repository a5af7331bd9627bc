"""Turns a rig folder that names URDFs or MJCFs into one that needs neither them nor their meshes.

That takes a second or so, and is done once in a process for as long as the files stay the same.
"""

import copy
import shlex
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from spine_lab.engine import files
from spine_lab.engine.errors import InputError, choose
from spine_lab.sim.importing import room
from spine_lab.sim.importing.arm import Arm, cut_arm
from spine_lab.sim.importing.description import ArmDescription, RigDescription, guessed_text
from spine_lab.sim.importing.guessing import guess_arms
from spine_lab.sim.importing.names import field, imported_arms, package_of
from spine_lab.sim.importing.robot import Robot
from spine_lab.sim.importing.sources import model_files, read_model
from spine_lab.sim.importing.wiring import HALF_TURN, Wiring, defaults, write_yaml
from spine_lab.sim.physics.meshes import save_meshes

_Stamps = dict[Path, tuple[int, int] | None]


class _Expansion(NamedTuple):
    scratch: tempfile.TemporaryDirectory[str]
    folder: Path
    models: list[Path]
    stamps: _Stamps


_MADE: dict[Path | str, list[_Expansion]] = {}
"""By source. An outdated one stays, since a scenario may still name its folder."""


def expanded(source: str | Path) -> Path:
    """Return the full folder for a rig folder of the user's, or for a model alone."""
    key = str(source) if package_of(str(source)) else Path(source).resolve()
    made = _MADE.setdefault(key, [])
    if not made or made[-1].stamps != _stamps([*_own_files(key), *made[-1].models]):
        scratch = tempfile.TemporaryDirectory(prefix="spine-lab-")
        name = PurePath(key.partition(":")[2].strip() if isinstance(key, str) else key)
        folder = Path(scratch.name, name.name if Path(key).is_dir() else name.stem).resolve()
        models = [path for robot in _expand(key, folder) for path in (robot.path, *robot.reads)]
        made.append(_Expansion(scratch, folder, models, _stamps([*_own_files(key), *models])))
    return made[-1].folder


def suggested_description(folder: Path, model: str | None = None) -> str:
    """Return a rig.yaml for a model. By default, that is the only one in the folder."""
    if model is None:
        found = model_files(folder)
        if not found:
            raise InputError(f"{folder}: there is no URDF or MJCF in it; name one with --model")
        if len(found) > 1:
            raise InputError(f"{folder}: choose one with --model: {', '.join(found)}")
        model = found[0]
    elif Path(model).is_file() and not (folder / model).is_file():
        path, top = Path(model).resolve(), folder.resolve()
        model = (path.relative_to(top) if path.is_relative_to(top) else path).as_posix()
    return guessed_text(model, read_model(model, folder), defaults().servos, defaults().camera)


def refusal(folder: Path) -> InputError | None:
    """Say what a folder that has models, but no rig.yaml, needs."""
    if not (found := model_files(folder)):
        return None
    problems = []
    for model in found:
        try:
            text = suggested_description(folder, model)
        except InputError as error:
            problems.append(error)
            continue
        others = [other for other in found if other != model]
        choice = f" --model {shlex.quote(model)}" if others else ""
        return InputError(
            f"{folder}: it has no rig.yaml to say which joints to use. `spine-lab twin describe "
            f"{shlex.quote(str(folder))}{choice}` writes this one:\n\n{text}"
            + (f"\nIts other models are: {', '.join(others)}" if others else "")
        )
    return problems[0]


def _own_files(source: Path | str) -> Iterator[Path]:
    if isinstance(source, Path) and source.is_dir():
        yield from source.glob("*.yaml")
        for part in ("workspace", "profile"):
            yield from (source / part).rglob("*")


def _stamps(paths: Iterable[Path]) -> _Stamps:
    stats = {path: path.stat() if path.exists() else None for path in paths}
    return {path: stat and (stat.st_mtime_ns, stat.st_size) for path, stat in stats.items()}


def _expand(source: Path | str, target: Path) -> list[Robot]:
    """Write the folder, and return the models that went into it."""
    if isinstance(source, str) or not source.is_dir():
        folder = source.parent if isinstance(source, Path) else Path.cwd()
        return _expand_short(RigDescription(model=str(source)), folder, source, target)
    path = source / "rig.yaml"
    data = files.load_data(path)
    if field(data, "scene") is None:
        robots = _expand_short(
            files.validate(data or {}, RigDescription, path), source, path, target
        )
    else:
        robots = _expand_full(copy.deepcopy(data), source, target)
    for own in _own_files(source):
        if own.is_file() and own != path:
            (target / own.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(own, target / own.relative_to(source))
    return robots


def _expand_short(wanted: RigDescription, folder: Path, shown: object, target: Path) -> list[Robot]:
    if not all(arm.model or wanted.model for arm in wanted.arms.values() or [ArmDescription()]):
        known = ", ".join(model_files(folder)) or "a URDF or an MJCF"
        raise InputError(f"{shown}: it needs a `scene` or a `model`, such as: {known}")
    robots = _read(
        {arm.model or wanted.model for arm in wanted.arms.values()} or {wanted.model}, folder
    )
    listed = wanted.arms or dict.fromkeys(guess_arms(robots[wanted.model]), ArmDescription())
    named = {s: a.model_copy(update={"model": a.model or wanted.model}) for s, a in listed.items()}
    arms = _write_arms(named, robots, shown, target, HALF_TURN)
    try:
        Wiring(target.name, wanted.model_copy(update={"arms": named}), arms).write(target)
    except InputError as error:
        raise InputError(f"{shown}: {error}") from None
    return list(robots.values())


def _expand_full(data: Any, folder: Path, target: Path) -> list[Robot]:
    path, mounts = folder / "rig.yaml", field(field(data, "scene"), "arms")
    wanted = {
        side: files.validate(mounts[side], ArmDescription, f"{path}: scene.arms.{side}")
        for side in imported_arms(data)
    }
    robots = _read({arm.model for arm in wanted.values()}, folder)
    for side, arm in _write_arms(wanted, robots, path, target).items():
        mounts[side] = room.mount(side, arm)
    write_yaml(target / "rig.yaml", data)
    return list(robots.values())


def _read(sources: Iterable[str], folder: Path) -> dict[str, Robot]:
    return {source: read_model(source, folder) for source in sorted(sources)}


def _write_arms(
    wanted: Mapping[str, ArmDescription],
    robots: Mapping[str, Robot],
    shown: object,
    target: Path,
    *half_turn: float,
) -> dict[str, Arm]:
    arms, named, side = {}, {}, ""
    try:
        for side, arm in wanted.items():
            robot = robots[arm.model]
            joints = [robot.joint(name).name for name in arm.joints] or _guessed(robot, side)
            named[side] = arm.model_copy(update={"joints": joints})
        for side, arm in named.items():
            others = {name for a in named.values() if a.model == arm.model for name in a.joints}
            arms[side] = cut = cut_arm(robots[arm.model], arm, others, *half_turn)
            comment = f"Made from {PurePath(arm.model).name!r}. See docs/own-models.md."
            data = {"format": 1} | cut.model.model_dump(exclude_defaults=True)
            write_yaml(path := target / f"{room.mount(side, cut)['model']}.yaml", data, comment)
            save_meshes(path, cut.meshes)
    except InputError as error:
        raise InputError(f"{shown}: arm {side}: {error}") from None
    return arms


def _guessed(robot: Robot, side: str) -> list[str]:
    guesses = guess_arms(robot)
    if len(guesses) == 1:
        return next(iter(guesses.values())).joints
    return guesses[choose(side, guesses, "arm with no `joints`,")].joints
