"""A twin: a rig folder whose hardware is simulated."""

import itertools
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from spine_lab.adapters import Reply, Workspace
from spine_lab.assembly.scenario import Scenario, load_scenario
from spine_lab.debug.known_good import record_known_good
from spine_lab.engine.errors import InputError, choose
from spine_lab.engine.lock import locked
from spine_lab.profile import doctor, load_profile, save_bindings
from spine_lab.sim import bench, truth
from spine_lab.sim.faults import Fault, find_fault
from spine_lab.sim.physics.engine import ENGINES
from spine_lab.sim.rig import load_rig, rig_folder, rig_names
from spine_lab.sim.stage import WORLD_FILE, Stage, load_state, rehearsal, save_state
from spine_lab.sim.state import WorldState, new_state
from spine_lab.sim.workspace import true_bindings, working_files


class Twin:
    """A simulated rig, kept in a folder of real files."""

    def __init__(
        self,
        rig: str | None = None,
        *,
        scenario: str | Path | Scenario | None = None,
        physics: str = "mujoco",
        seed: int = 0,
        folder: str | Path | None = None,
    ) -> None:
        """Make a new twin.

        Args:
            rig: `xtrainer` or `piper`. A scenario names its own.
            scenario: The faults to inject: a scenario's id, or the path of a scenario file.
            physics: `mujoco` or `pybullet`.
            seed: Deals out serials, ports, the wrong values of faults, and noise.
            folder: Where to make it, which must be new or empty. By default, under ./rigs.
        """
        if isinstance(scenario, str | Path):
            scenario = load_scenario(scenario)
        if not (rig := rig or (scenario.rig if scenario else None)):
            raise InputError(f"name a scenario, or a rig: {', '.join(rig_names())}")
        name = choose(rig, rig_names(), "rig")
        if scenario and scenario.rig != name:
            raise InputError(f"scenario {scenario.name} is for the {scenario.rig}, not the {name}")
        engine = choose(physics, ENGINES, "physics")
        numbered = (Path("rigs", f"{name}-{number}") for number in itertools.count(1))
        self.folder = Path(folder or next(path for path in numbered if not path.exists())).resolve()
        _create(self.folder, new_state(name, engine, seed), scenario.faults if scenario else ())

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        """Take up a twin that was made before."""
        if not Path(folder, WORLD_FILE).is_file():
            raise InputError(f"{folder}: not a twin's folder; make one with `spine-lab twin new`")
        twin = cls.__new__(cls)
        twin.folder = Path(folder).resolve()
        return twin

    def __repr__(self) -> str:
        state = self.state
        return f"<Twin of the {state.rig} on {state.physics}, in {self.folder.name}>"

    @property
    def state(self) -> WorldState:
        """The world, as it was last saved. This is the truth, which no diagnoser gets."""
        return load_state(self.folder)

    @property
    def simulated_s(self) -> float:
        """How much time its physics has stepped through."""
        state = self.state
        return state.ticks * load_rig(state.rig).scene.tick_s

    @property
    def healthy(self) -> bool:
        """Whether it teleoperates, judged from the physics of a copy."""
        return not self.complaints()

    def complaints(self, mended: Iterable[Fault] = ()) -> list[str]:
        """List what keeps it from being healthy, or would if some faults were taken away."""
        with locked(self.folder), rehearsal(self.folder) as stage:
            for fault in sorted(mended, key=lambda fault: fault.domain):
                fault.mend(stage)
            return truth.complaints(stage)

    def inject(self, kind: str, target: str) -> None:
        """Inject a fault. `spine_lab.catalogue` lists those that there are."""
        fault = find_fault(self.state.rig, kind, target)
        with self.connect() as stage:
            fault.inject(stage)

    def do(self, verb: str, part: str) -> Reply:
        """Do one thing to one part, as an operator would."""
        with self.connect() as stage:
            return bench.handle(stage.world, verb, part)

    @contextmanager
    def connect(self) -> Iterator[Stage]:
        """Run its world, with a Host and a simulated operator, while no other command can."""
        with locked(self.folder), Stage(self.folder) as stage:
            yield stage


def _create(folder: Path, state: WorldState, faults: Iterable[Fault]) -> None:
    """Build the folder beside its place, so that it appears whole or not at all."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: already exists and is not an empty folder")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".new-", dir=folder.parent) as scratch:
            draft = Path(scratch, "rig")
            _fill(draft, state)
            with Stage(draft) as stage:
                for fault in faults:
                    fault.inject(stage)
            if not folder.exists():
                draft.rename(folder)
            else:  # A shell may be standing in it. The world goes last, as it marks a twin.
                for entry in sorted(draft.iterdir(), reverse=True):
                    entry.rename(folder / entry.name)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from None


def _fill(folder: Path, state: WorldState) -> None:
    """Make a rig that works, and record it as known to be good."""
    save_state(folder, state)
    save_bindings(folder, true_bindings(state))
    (folder / "cases").mkdir()
    workspace = Workspace(folder / "workspace")
    for path, text in working_files(state).items():
        workspace.write(path, text)
    shutil.copytree(
        rig_folder(state.rig) / "profile", folder / "profile", copy_function=shutil.copyfile
    )
    doctor(folder / "profile")
    record_known_good(folder, workspace, load_profile(folder / "profile"))
