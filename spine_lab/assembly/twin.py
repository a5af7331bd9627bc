"""A twin: a rig folder whose hardware is simulated."""

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Self, cast

from spine_lab.adapters import Host, Reply, Workspace
from spine_lab.adapters.connection import Connection
from spine_lab.adapters.operator import VERBS
from spine_lab.assembly.resuming import Injections, Place, place_for
from spine_lab.assembly.scenario import Scenario, load_scenario
from spine_lab.debug.events import Handled
from spine_lab.debug.journals import Journals
from spine_lab.debug.known_good import record_known_good
from spine_lab.engine.data import shipped
from spine_lab.engine.errors import InputError, choose
from spine_lab.engine.folders import new_folder
from spine_lab.engine.lock import locked
from spine_lab.profile import doctor, load_profile, save_bindings
from spine_lab.profile.builder.from_command import COMMAND_FILE, draft_from_command
from spine_lab.sim import operator_actions, truth
from spine_lab.sim.faults import Fault, find_fault
from spine_lab.sim.layout import RIG_COPIES, WORLD_FILE
from spine_lab.sim.physics.engine import ENGINES
from spine_lab.sim.physics.tree import TreeModel
from spine_lab.sim.rig import load_rig, refuse_if_ambiguous, rig_folder, rig_names
from spine_lab.sim.served.control import Remote
from spine_lab.sim.session import TwinSession, load_state, save_state, scratch_copy
from spine_lab.sim.state import WorldState, new_state
from spine_lab.sim.workspace import true_bindings, working_files

SETTLE_S = 0.3


class Twin:
    """A simulated rig that you can break and repair. Its state and software are in one folder."""

    _injections: Injections | None = None

    def __init__(
        self,
        rig: str | Path | None = None,
        *,
        scenario: str | Path | Scenario | None = None,
        physics: str = "mujoco",
        seed: int = 0,
        folder: str | Path | None = None,
    ) -> None:
        """Make a new twin.

        Args:
            rig: A name, such as `so101_pair` or `xtrainer`, or a folder with a rig.yaml of your
                own. Given a URDF, an MJCF or a name such as `menagerie:aloha`, spine_lab works out
                the arms from the model. Leave it out if you give a scenario.
            scenario: The faults to inject: a scenario's id, or the path of a scenario file. If
                the rig has no profile, one is built before the faults are injected.
            physics: `mujoco` or `pybullet`.
            seed: Seeds the serial numbers, ports, sensor noise and the wrong values of faults.
            folder: Where to make it, which must be new or empty. By default, under ./rigs.
                After a kernel's restart, a notebook cell that gives no folder reopens its earlier
                twin if that twin has an open case.
        """
        refuse_if_ambiguous(rig or "")
        if isinstance(scenario, str | Path):
            scenario = load_scenario(scenario)
        if not (rig := rig or (scenario.rig if scenario else None)):
            raise InputError(f"name a scenario, or a rig: {', '.join(rig_names())}")
        source = rig_folder(rig).resolve()
        name, is_shipped = source.name, source.parent == shipped("sim", "rigs").resolve()
        if scenario and rig_folder(scenario.rig).resolve() != source:
            raise InputError(f"scenario {scenario.name} is for the {scenario.rig}, not the {name}")
        engine = choose(physics, ENGINES, "physics")
        recipe = str(source), scenario.faults if scenario else (), engine, seed
        place = Place(Path(folder).resolve()) if folder else place_for(name, recipe)
        self.folder, self._injections = place.folder, Injections(place)
        if place.is_resumed:
            return
        with new_folder(self.folder) as draft:
            if not is_shipped:
                load_rig(rig)  # So that a mistake is reported at the user's own file.
                shutil.copytree(source, draft / RIG_COPIES / name, copy_function=shutil.copyfile)
            _fill(
                draft,
                new_state(name if is_shipped else str(draft / RIG_COPIES / name), engine, seed),
            )
            if scenario and not (draft / "profile").exists():
                from spine_lab.assembly.building import build_profile  # It loads the debugger.

                build_profile(self.open(draft))
            with TwinSession(draft) as stage:
                for fault in scenario.faults if scenario else ():
                    fault.inject(stage)
        place.claim()

    @classmethod
    def open(cls, folder: str | Path) -> Self:
        """Open an existing twin from its folder."""
        if not Path(folder, WORLD_FILE).is_file():
            raise InputError(f"{folder}: not a twin's folder; make one with `spine-lab twin new`")
        twin = cls.__new__(cls)
        twin.folder = Path(folder).resolve()
        return twin

    def __repr__(self) -> str:
        state = self.state
        return f"<Twin of the {Path(state.rig).name} on {state.physics}, in {self.folder.name}>"

    @property
    def state(self) -> WorldState:
        """The true state of the simulated hardware, as last saved. No diagnoser can see it."""
        return load_state(self.folder)

    @property
    def simulated_s(self) -> float:
        """The time that has been simulated so far, in seconds."""
        state = self.state
        return state.ticks * load_rig(state.rig).scene.tick_s

    @property
    def notes(self) -> list[str]:
        """The ways in which the twin's arms differ from the URDF or MJCF that they came from."""
        models = (mount.load() for mount in load_rig(self.state.rig).scene.arms.values())
        return list(dict.fromkeys(n for m in models if isinstance(m, TreeModel) for n in m.notes))

    @property
    def healthy(self) -> bool:
        """Whether the rig really works. Each read simulates a test on a copy of the twin."""
        return not self.complaints()

    def complaints(self, mended: Iterable[Fault] = ()) -> list[str]:
        """List the reasons why the twin is not healthy. The list is empty if it is healthy.

        Args:
            mended: Faults to remove from the tested copy first. The twin itself keeps them.
        """
        with self._remote() as remote:
            if remote:
                remote.call("save")
        with locked(self.folder), scratch_copy(self.folder) as stage:
            for fault in sorted(mended, key=lambda fault: fault.is_in_files):
                fault.mend(stage)
            return truth.complaints(stage)

    def inject(
        self, kind: str, target: str, severity: float = 1.0, every_s: float | None = None
    ) -> None:
        """Inject a fault. `spine_lab.catalogue` lists those that fit this rig.

        Args:
            kind: The kind of fault, such as `unplugged`.
            target: The part or setting that gets it, such as `follower_wire_4`.
            severity: For a graded fault, a multiple of its default size, from 0 to 10.
            every_s: For an intermittent fault, the seconds from one occurrence to the next.
        """
        fault = find_fault(self.state.rig, kind, target).at(severity, every_s)
        if self._injections and self._injections.is_repeated(fault, every_s):
            print(f"{fault.kind} {fault.target} was injected before the restart, so not again.")
            return
        with self._remote() as remote:
            if remote:
                remote.call("inject", kind, target, severity, every_s)
                return
        with self.stage() as stage:
            fault.inject(stage)

    def do(self, verb: str, part: str) -> Reply:
        """Handle a part as an operator would. If a case is open, its journal records the step.

        Args:
            verb: What to do, such as `reseat`, `replace`, `power_cycle` or `inspect`.
            part: The name of a part, or `computer`.

        Returns:
            A reply with `done`, and for `inspect` the `answer`, such as `loose`.
        """
        return self.do_for(Journals(self.folder), verb, part)

    def do_for(self, cases: Journals, verb: str, part: str) -> Reply:
        """Like `do`, but record the step in the cases of a rig that this twin stands in for."""
        with self._remote() as remote:
            if remote:
                reply = cast(Reply, remote.call("do", verb, part))
            else:
                with self.stage() as stage:
                    reply = operator_actions.handle(stage.world, verb, part)
        verb = choose(verb.replace("-", "_"), VERBS, "verb")
        cases.note(Handled(verb=verb, part=part.strip().lower(), **vars(reply)))
        return reply

    def move(self, arm: str, pose: str | Mapping[str, float]) -> None:
        """Move a leader, or a follower whose torque is off, by hand, and return once it is there.

        Args:
            arm: Its part, such as `leader`.
            pose: `middle`, `rest`, `sweep` (each joint to both stops, and back to the middle), or
                some joints in radians, by name or as `j1` and so on, and `gripper` from 0 to 1.
        """
        with self._remote() as remote:
            if remote:
                remote.call("operator.move_by_hand", arm, pose)
                while remote.call("operator.is_moving"):
                    time.sleep(0.05)
                time.sleep(SETTLE_S)
                return
        with self.stage() as stage:
            stage.operator.move_by_hand(arm, pose)
            while stage.operator.is_moving():
                stage.host.sleep(0.05)
            stage.host.sleep(SETTLE_S)

    def update(self, part: str, **changes: Any) -> None:
        """Set some fields of a part's state, whether or not the twin is being served."""
        with self._remote() as remote:
            if remote:
                remote.call("update", part, **changes)
                return
        with self.stage() as stage:
            stage.world.update(part, **changes)

    @contextmanager
    def stage(self, workspace: Path | None = None) -> Iterator[TwinSession]:
        """Lock the twin, and run its simulation in this process for the length of a block."""
        with self._unserved(), TwinSession(self.folder, workspace) as stage:
            yield stage

    @contextmanager
    def connect(
        self, workspace: Path | None = None, real_programs: bool = False
    ) -> Iterator[Connection]:
        """Connect the debugger to the twin: in this process or, if served, with real processes.

        With `real_programs`, a served twin runs other people's software itself, not a stand-in.
        """
        with locked(self.folder), self._remote() as remote:
            if remote is None:
                with self.stage(workspace) as stage:
                    yield Connection(stage.host, stage.operator)
                return
            from spine_lab.assembly.served import (
                RemoteOperator,
                host_for_real_programs,
                served_host,
            )

            open_host = host_for_real_programs if real_programs else served_host
            with open_host(self.folder, remote, workspace or self.folder / "workspace") as host:
                yield Connection(host, RemoteOperator(remote))

    @contextmanager
    def look_at(self) -> Iterator[Host]:
        """Yield a Host for read-only probing: the served twin's, or else that of a copy."""
        with self._remote() as remote:
            if remote is None:
                with scratch_copy(self.folder) as stage:
                    yield stage.host
                return
            from spine_lab.assembly.served import host_for_real_programs

            with host_for_real_programs(self.folder, remote, self.folder / "workspace") as host:
                yield host

    def serve(
        self,
        on_ready: Callable[[dict[str, str]], None],
        vendor_ports: bool = False,
        cable: str | None = None,
    ) -> None:
        """Serve the twin's devices on real ports, in real time, until interrupted. Linux only.

        Args:
            on_ready: Called once, with each endpoint's address or path by name.
            vendor_ports: Use the controllers' usual TCP ports, at 127.0.5.1 and 127.0.5.2.
            cable: One end of a veth pair, on which to use their usual addresses. It needs root.
        """
        if sys.platform != "linux":
            raise InputError("serving a twin needs Linux")
        from spine_lab.sim.served.server import Server

        with ExitStack() as stack:
            with self._unserved():
                server = Server(
                    stack.enter_context(TwinSession(self.folder)), stack, vendor_ports, cable
                )
            stack.callback(server.stage.save)
            on_ready(server.endpoints)
            server.run()

    @contextmanager
    def served(self) -> Iterator[dict[str, str]]:
        """Serve the twin from another process during a `with` block, and yield its endpoints."""
        command = [sys.executable, "-m", "spine_lab", "twin", "serve", str(self.folder), "--json"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as server:
            try:
                assert server.stdout
                said = json.loads(server.stdout.readline() or '{"error": "its server ended"}')
                if "error" in said:
                    raise InputError(said["error"])
                yield said["endpoints"]
            finally:
                server.terminate()
                server.communicate()

    @contextmanager
    def _unserved(self) -> Iterator[None]:
        with locked(self.folder), self._remote() as remote:
            if remote:
                raise InputError(f"{self.folder}: this twin is being served by another command")
            yield

    def _remote(self) -> AbstractContextManager[Remote | None]:
        try:
            return closing(Remote(self.folder))
        except OSError:
            return nullcontext()


def _fill(folder: Path, state: WorldState) -> None:
    """Make a rig that works, with its profile if it comes with one."""
    save_state(folder, state)
    save_bindings(folder, true_bindings(state))
    (folder / "cases").mkdir()
    workspace = Workspace(folder / "workspace")
    for path, text in working_files(state).items():
        workspace.write(path, text)
    if (profile := rig_folder(state.rig) / "profile").is_dir():
        shutil.copytree(profile, folder / "profile", copy_function=shutil.copyfile)
    elif workspace.locate(COMMAND_FILE).is_file():
        draft_from_command(workspace.read(COMMAND_FILE), {}, None).write(folder / "profile")
    else:
        return
    if problems := doctor(folder / "profile"):
        raise InputError(problems[0].replace(str(folder), str(rig_folder(state.rig).name)))
    record_known_good(folder, workspace, load_profile(folder / "profile"))
