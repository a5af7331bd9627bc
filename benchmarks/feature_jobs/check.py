"""Check an X-Trainer whose workspace has the user's own package and data. One port is wrong."""

import random
from pathlib import Path

SIZES = (
    "40 and 400 modules of 200 lines that the pipeline loads, beside 1,000 and 10,000 data files"
)

WORDS = ("arm", "camera", "gain", "grasp", "joint", "limit", "pose", "rate", "speed", "torque")
FUNCTION = '''

def {0}_{1}_{number}(values: list[float], key: str = "{2}") -> dict[str, float]:
    """Scale the {0} of each {1}, as `{2}.yaml` says."""
    # The {1} comes first.
    scaled = {{f"{{key}}_{{n}}": value * {number} for n, value in enumerate(values)}}
    if max(scaled.values(), default=0) > {number}:
        raise ValueError("the {0} is beyond its {2}")
    return scaled
'''


def make(folder: Path, scale: int, seed: int) -> None:
    """Make a twin that has worked with those files, and then break a setting."""
    import spine_lab as sl
    from spine_lab.adapters import Workspace
    from spine_lab.debug.known_good import record_known_good
    from spine_lab.profile import load_profile

    rng, twin = random.Random(seed), sl.Twin("xtrainer", folder=folder / "twin", seed=seed)
    root = twin.folder / "workspace"
    modules = [f"lab/{WORDS[n % 8]}/{rng.choice(WORDS)}_{n}" for n in range(40 * scale)]
    texts = {f"episodes/{n // 50}/{n}.{('json', 'png')[n % 2]}": "{}" for n in range(1000 * scale)}
    for module in modules:
        functions = (FUNCTION.format(*rng.sample(WORDS, 3), number=n) for n in range(22))
        texts[f"{module}.py"] = "import math\n" + "".join(functions)
    texts["lab/__init__.py"] = "".join(f"import {name.replace('/', '.')}\n" for name in modules)
    client = "experiments/run_control.py"
    texts[client] = (root / client).read_text() + "\n\ndef train():\n    import lab\n"
    for path, text in texts.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    record_known_good(twin.folder, Workspace(root), load_profile(twin.folder / "profile"))
    twin.inject("wrong_port", "left_leader")


def python(folder: Path) -> None:
    """Find the setting."""
    import spine_lab as sl

    status = sl.check(sl.Twin.open(folder / "twin"))
    assert status.suspects[0].id == "setting:left_leader_port", status


def command(folder: Path) -> list[str]:
    """Print the status."""
    return ["check", "twin"]
