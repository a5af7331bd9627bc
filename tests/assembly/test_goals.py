"""Rigs of other shapes than two pairs of six joints, each in a folder of the user's."""

import shutil

import pytest
import yaml

import spine_lab as sl
from spine_lab.debug.events import Performed
from spine_lab.engine.data import shipped
from spine_lab.sim.rig import rig_folder

PROGRAM = """
import math
from spine_lab.adapters import this_host
from spine_lab.drivers import feetech

host = this_host()
follower = feetech.FeetechBus(host, "${follower_port}", 1_000_000)
leader = feetech.FeetechBus(host, "${leader_port}", 1_000_000) if HAS_LEADER else None
print("Running")
began = host.now()
while True:
    wave = 2048 + 500 * math.sin((host.now() - began) / 8)
    ticks = leader.positions(IDS) if leader else dict.fromkeys(IDS, wave)
    if MIRRORED:
        ticks[1] = 4096 - ticks[1]
    follower.sync_write(42, {n: round(ticks[n]).to_bytes(2, "little") for n in IDS})
    host.sleep(0.03)
"""


def make_rig(folder, joints=5, has_leader=True, mirrored=False, on_a_base=False):
    """Write a rig with one Feetech follower, alone or on the rover."""
    if on_a_base:
        shutil.copytree(rig_folder("rover"), folder)
        rig = yaml.safe_load((folder / "rig.yaml").read_text())
        profile = {p.stem: yaml.safe_load(p.read_text()) for p in (folder / "profile").iterdir()}
        for program in rig["run_book"]["programs"]:
            del program["serves"]
    else:
        rig = {
            "scene": {"arms": {}, "props": {}, "cameras": {}},
            "parts": {},
            "run_book": {"programs": []},
        }
        profile = {name: {} for name in ("software", "configuration", "procedures", "diagnostics")}
        profile |= {"identity": {"name": "Mine"}, "safety": {"before_motion": "Clear?"}}
        profile |= {
            "components": {"parts": {}, "goals": {}},
            "interfaces": {"interfaces": {}},
            "pipeline": {"commands": {}},
        }
    model = yaml.safe_load(shipped("sim", "models", "so101.yaml").read_text())
    wrist = {
        "alpha": 90,
        "a": 0,
        "d": 0.02,
        "offset": 0,
        "limits": [-90, 90],
        "kg": 0.03,
        "max_torque": 3,
    }
    model["joints"] += [wrist] * (joints - 5)
    rig["scene"] |= {
        "tick_s": 0.005,
        "arms": {"main": {"model": "arm", "at": [0, 0, 0.3], "rest": [0] * joints}},
    }
    rig["run_book"]["programs"].append({"run": "python arm.py", "ready": "Running"})
    channels = [*(f"j{n}" for n in range(1, joints + 1)), "gripper"]
    servos = {c: {"id": n, "zero": 2048, "ticks_per_unit": 652} for n, c in enumerate(channels, 1)}
    for role in ["follower", "leader"] if has_leader else ["follower"]:
        wiring = {
            f"{role}_cable": {"kind": "usb_cable"},
            f"{role}_adapter": {"kind": "serial_adapter", "via": f"{role}_cable"},
        }
        arm = {"kind": "feetech", "via": f"{role}_adapter"}
        rig["parts"] |= wiring | {
            role: arm | {"side": "main", "role": role, "baud": 1_000_000, "servos": servos}
        }
        profile["components"]["parts"] |= wiring | {role: arm}
        device = {
            "driver": "feetech",
            "adapter": f"{role}_adapter",
            "bauds": [1_000_000],
            "servos": servos,
        }
        profile["interfaces"]["interfaces"][role] = device
    goals = profile["components"]["goals"]
    if has_leader:
        rig["reach"] = {"main": [0.25 + 0.03 * n for n in range(joints)]}
        goals["follows"] = {"main": {"leader": ["leader"], "follower": ["follower"]}}
    else:
        goals.setdefault("moves", {})["follower"] = {}
    if mirrored:
        rig["scale"] = {"main": [-1] + [1] * (joints - 1)}
        goals["follows"]["main"]["mapping"] = {"j1": {"scale": -1}}
    profile["pipeline"]["commands"]["arm"] = {
        "stage": "teleoperation",
        "run": "python arm.py",
        "ready": "Running",
    }
    constants = f"IDS, HAS_LEADER, MIRRORED = {[*range(1, joints + 2)]}, {has_leader}, {mirrored}"
    texts = {"rig.yaml": rig, "arm.yaml": model} | {
        f"profile/{n}.yaml": c | {"format": 2} for n, c in profile.items()
    }
    texts = {name: yaml.safe_dump(data, sort_keys=False) for name, data in texts.items()}
    for name, text in (texts | {"workspace/arm.py": constants + PROGRAM}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


SHAPES = {
    "one pair": {},
    "no leader": {"has_leader": False},
    "seven joints": {"joints": 7},
    "mirrored": {"mirrored": True},
    "on a base": {"on_a_base": True},
    "on a base with no leader": {"on_a_base": True, "has_leader": False},
}


@pytest.mark.parametrize("physics", ["mujoco", "pybullet"])
@pytest.mark.parametrize("shape", SHAPES)
def test_it_is_healthy_and_closes_and_a_fault_is_repaired(tmp_path, shape, physics):
    source = make_rig(tmp_path / "mine", **SHAPES[shape])
    sl.Twin(source, physics=physics, folder=tmp_path / "made")
    shutil.rmtree(source)
    twin = sl.Twin.open((tmp_path / "made").rename(tmp_path / "moved"))
    assert twin.complaints() == []
    case = sl.Case(twin)
    assert (case.auto().closed, case.history.all(Performed)) == (True, [])
    twin.update("follower", play=1.0 if "no leader" in shape else 0.3)
    if "base" in shape:
        twin.inject("latched", "estop")
    assert len(twin.complaints()) == 1 + ("base" in shape)
    assert case.auto().closed
    steps = {" ".join(event.proposal.step_key) for event in case.history.all(Performed)}
    assert steps - {"release estop"} == {"service follower"}
    assert twin.healthy
    assert case.report().exists()


def test_a_follower_that_copies_its_leader_fails_a_goal_that_mirrors_it(tmp_path, rewrite):
    twin = sl.Twin(make_rig(tmp_path / "mine", mirrored=True), folder=tmp_path / "twin")
    rewrite(twin, "arm.py", "if MIRRORED", "if False")
    assert not twin.healthy
    assert [b.evidence[:22] for b in sl.Case(twin).start().blockers] == ["j1 turned the opposite"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("kind: feetech", "kind: damiao", "unknown kind 'damiao'; choose from: ethernet_cable"),
        ("via: follower_cable", "via: cable", "unknown part at follower_adapter, 'cable'"),
        ("via: follower_cable", "via: follower", "runs in a circle"),
        ("side: main", "side: left", "unknown side of follower, 'left'"),
    ],
)
def test_a_mistake_in_a_users_rig_is_named(tmp_path, old, new, message):
    file = make_rig(tmp_path / "mine") / "rig.yaml"
    file.write_text(file.read_text().replace(old, new, 1))
    with pytest.raises(sl.InputError, match=message):
        sl.Twin(file.parent, folder=tmp_path / "twin")
    assert not (tmp_path / "twin").exists()
