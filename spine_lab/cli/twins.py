"""Commands that make a twin, break it and handle its parts."""

import json
import shlex
import signal
import sys
from contextlib import suppress
from pathlib import Path

import click

import spine_lab
from spine_lab.cli.options import folder_argument, physics_option, seed_option
from spine_lab.cli.outcome import Command, Group, Outcome
from spine_lab.engine.data import rig_names


@click.command(cls=Command)
@click.argument("rig")
def faults(rig: str) -> Outcome:
    """List every fault that can be injected into RIG."""
    from spine_lab.sim.rig import refuse_if_ambiguous

    refuse_if_ambiguous(rig)
    rows = [
        {"kind": f.kind, "target": f.target, "class": f.domain, "text": f.text}
        | {"graded": f.is_graded, "intermittent": bool(f.every_s)}
        for f in spine_lab.catalogue(rig)
    ]
    lines = ("{class:10}{kind:21}{target:26}{text}".format_map(row) for row in rows)
    return Outcome(rows, "\n".join(lines))


@click.group(cls=Group)
def twin() -> None:
    """Make a simulated rig, break it, and handle its parts."""


@twin.command()
@folder_argument
@click.option("--rig", help=f"{', '.join(rig_names())}, a folder of your own, or a URDF or MJCF.")
@click.option("--scenario", help="An id or a file, whose faults are injected.")
@physics_option
@seed_option
def new(folder: Path, rig: str | None, scenario: str | None, physics: str, seed: int) -> Outcome:
    """Make a rig folder."""
    made = spine_lab.Twin(rig, scenario=scenario, physics=physics, seed=seed, folder=folder)
    name, notes = Path(made.state.rig).name, made.notes
    text = f"Made a twin of the {name} in {folder}. Next: spine-lab debug start {folder}"
    data = {"folder": str(folder), "rig": name} | ({"notes": notes} if notes else {})
    return Outcome(data, "\n".join([*notes, text]))


def _make_a_twin(folder: Path) -> str:
    named = f"./{folder}" if str(folder).lower() in rig_names() else shlex.quote(str(folder))
    return f"Next: spine-lab twin new TWIN --rig {named}"


@twin.command()
@folder_argument
@click.option("--model", help="A URDF, an MJCF, menagerie:NAME or robot_descriptions:NAME.")
def describe(folder: Path, model: str | None) -> Outcome:
    """Write DIR/rig.yaml for a model: by default, the one in DIR."""
    text, path = spine_lab.describe_model(folder, model), folder / "rig.yaml"
    hint = f"Check its joints. {_make_a_twin(folder)}"
    return Outcome({"file": str(path), "text": text}, f"Wrote {path}:\n\n{text}\n{hint}")


@twin.command()
@click.argument("rig")
@folder_argument
def copy(rig: str, folder: Path) -> Outcome:
    """Write out all that RIG's twins are made from, for you to edit."""
    spine_lab.copy_rig(rig, folder)
    text = f"Copied {rig} to {folder}. {_make_a_twin(folder)}"
    return Outcome({"folder": str(folder)}, text)


@twin.command()
@folder_argument
@click.argument("kind")
@click.argument("target")
@click.option("--severity", default=1.0, help="For a graded fault: times its default size.")
@click.option("--every", type=float, help="For an intermittent one: seconds between bouts.")
def inject(folder: Path, kind: str, target: str, severity: float, every: float | None) -> Outcome:
    """Inject a fault, as `spine-lab faults` lists it."""
    spine_lab.Twin.open(folder).inject(kind, target, severity, every)
    return Outcome({"kind": kind, "target": target}, f"Injected: {kind} {target}.")


@twin.command()
@folder_argument
@click.argument("verb")
@click.argument("part")
def do(folder: Path, verb: str, part: str) -> Outcome:
    """Do one thing to one part, as an operator would."""
    reply = spine_lab.Twin.open(folder).do(verb, part)
    return Outcome(
        {"done": reply.done, "answer": reply.answer}, reply.answer or "Done.", reply.done
    )


@twin.command()
@folder_argument
@click.argument("arm")
@click.argument("pose", nargs=-1, required=True)
def move(folder: Path, arm: str, pose: tuple[str, ...]) -> Outcome:
    """Move a leader, or a limp follower, by hand.

    POSE is middle, sweep or rest, or some joints in radians, such as: j1=0.5 gripper=1
    """
    if len(pose) == 1 and "=" not in pose[0]:
        spine_lab.Twin.open(folder).move(arm, pose[0])
        return Outcome({"done": True}, "Done.")
    joints = (word.partition("=") for word in pose)
    spine_lab.Twin.open(folder).move(arm, {name: click.FLOAT(value) for name, _, value in joints})
    return Outcome({"done": True}, "Done.")


@twin.command()
@folder_argument
def status(folder: Path) -> Outcome:
    """Say whether the twin really teleoperates, judged from its physics."""
    complaints = spine_lab.Twin.open(folder).complaints()
    text = f"Not healthy: {'; '.join(complaints)}." if complaints else "Healthy."
    return Outcome({"healthy": not complaints, "complaints": complaints}, text, not complaints)


@twin.command()
@folder_argument
@click.option(
    "--vendor-ports", is_flag=True, help="Give controllers their usual ports, at 127.0.5.N."
)
@click.option("--cable", metavar="VETH", help="Give them their usual addresses too, on this veth.")
def serve(folder: Path, vendor_ports: bool, cable: str | None) -> None:
    """Serve the twin's devices in real time, until stopped."""

    def announce(endpoints: dict[str, str]) -> None:
        print(json.dumps({"endpoints": endpoints}), file=sys.__stdout__, flush=True)

    for stop in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(stop, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        spine_lab.Twin.open(folder).serve(announce, vendor_ports, cable)
