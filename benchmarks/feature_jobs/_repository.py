"""Grows a twin's workspace into a lab's repository: packages, settings, scripts and documents."""

import json
import random
from pathlib import Path

FILES = 300
WORDS = ("arm", "policy", "camera", "gripper", "dataset", "episode", "frame", "joint", "reward")

FUNCTION = '''

def {a}_{b}_{n}({a}, {b}, scale={x}, name="{a}_{n}"):
    """Return the {a} for each {b}, keyed by its name."""
    result = {{"{a}": [], "{b}": [{x}, {y}]}}  # The order is that of the {b}.
    for index, value in enumerate({b}):
        if index % {n} == 0 and value is not None:
            result["{a}"].append(np.clip(value * scale, -{x}, {y}))
        else:
            log.info("skipped %s of %s", index, name)
    return result
'''
RARE_LINES = (
    'PORT = "/dev/ttyUSB{n}"',
    'ROBOT_IP = "192.168.1.{n}"',
    'API_TOKEN = "made-up-{x}-{y}"',
    'SERIAL_NUMBER = "2381{n:08}"',
)


def grow(workspace: Path, scale: int, seed: int) -> None:
    """Add `FILES * scale` files. The rig's program imports one module in ten, and those others."""
    rng = random.Random(seed)
    modules: list[str] = []

    def fill(template: str) -> str:
        a, b = rng.sample(WORDS, 2)
        x, y = (round(rng.random(), 4) for _ in range(2))
        return template.format(a=a, b=b, n=rng.randint(2, 99), x=x, y=y)

    def repeated(template: str, most: int) -> str:
        return "".join(fill(template) for _ in range(rng.randint(1, most)))

    for number in range(FILES * scale):
        package, name = (
            f"lab/{WORDS[number // 20 % len(WORDS)]}_{number // 20}",
            fill("{a}_{b}_{n}"),
        )
        if number % 20 == 0:
            path, text = f"{package}/__init__.py", ""
        elif number % 20 == 1:
            path = f"{package}/README.md"
            section = "## {a} {b}\n\nSet the {a}, and then run:\n\n```bash\ncd lab\n"
            script = rng.choice(modules or ["train"]).replace(".", "/")
            text = f"# {name}\n\n" + repeated(
                section + f"python {script}.py --{{b}} {{x}}\n```\n\n", 6
            )
        elif number % 20 in (2, 3, 4):
            path = f"{package}/config/{rng.choice(['default', name])}.yaml"
            text = repeated("{a}_{b}_{n}_{x}:\n  rate: {n}\n  gains: [{x}, {y}]\n", 30)
            text += fill("camera_index: {n}\n") * (rng.random() < 0.2)
        elif number % 20 == 5:
            path, text = f"{package}/{name}.sh", repeated("python -m lab.{a} --{b} {x}\n", 10)
        elif number % 20 == 6:
            path = f"{package}/{name}.json"
            text = json.dumps([[rng.random() for _ in range(6)] for _ in range(100)])
        else:
            path = f"{package}/{'utils' if number % 20 == 7 else name}.py"
            imported = rng.sample(modules, min(rng.randint(0, 2), len(modules)))
            text = "".join(f"import {module}\n" for module in ["numpy as np", *imported])
            text += repeated(FUNCTION, 20)
            if rng.random() < 0.05:  # A script for another rig, which nothing imports.
                text += fill(rng.choice(RARE_LINES))
            else:
                modules.append(path.removesuffix(".py").replace("/", "."))
        (workspace / path).parent.mkdir(parents=True, exist_ok=True)
        (workspace / path).write_text(text)
    imports = "".join(f"    import {module}\n" for module in modules[::10])
    settings = workspace / "xtrainer/settings.py"
    settings.write_text(f"{settings.read_text()}\n\ndef load_plug_ins():\n{imports}")
