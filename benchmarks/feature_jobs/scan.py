"""Scan a bench of SO-101 pairs with their webcams. One arm has a loose wire."""

import json
import random
import re
import shutil
from pathlib import Path

SIZES = "3 and 30 devices on a twin: for each pair, two servo buses and a webcam"


def make(folder: Path, scale: int, seed: int) -> None:
    """Make a twin with `scale` copies of the shipped pair, side by side."""
    import yaml

    import spine_lab as sl
    from spine_lab.sim.rig import rig_folder

    bench = shutil.copytree(rig_folder("so101_pair"), folder / "bench")
    rig = yaml.safe_load((bench / "rig.yaml").read_text())
    scene, parts = rig["scene"], json.dumps(rig["parts"])
    for pair in (f"pair{number}" for number in range(1, scale)):
        renamed = re.sub(r'(?<!"role": )"(?=follower|leader|front_camera)', f'"{pair}_', parts)
        renamed = re.sub(r"(\w+\.(json|ppm))", rf"{pair}_\1", renamed).replace(
            '"main"', f'"{pair}"'
        )
        rig["parts"] |= json.loads(renamed)
        scene["arms"][pair] = scene["arms"]["main"] | {"at": [0, len(scene["arms"]), 0]}
        scene["cameras"][f"{pair}_front_camera"] = scene["cameras"]["front_camera"]
        rig["reach"][pair] = rig["reach"]["main"]
    (bench / "rig.yaml").write_text(yaml.safe_dump(rig, sort_keys=False))
    wire = random.Random(seed).choice([part for part in rig["parts"] if "_wire_" in part])
    sl.Twin(bench, folder=folder / "twin", seed=seed).inject("unplugged", wire)
    (folder / "devices").write_text(str(3 * scale))


def python(folder: Path) -> None:
    """List the devices, and find the one problem."""
    import spine_lab as sl

    found = sl.scan(folder / "twin")
    assert (len(found.devices), len(found.problems)) == (int((folder / "devices").read_text()), 1)


def command(folder: Path) -> list[str]:
    """Print them."""
    return ["scan", "--twin", "twin"]


def widget(folder: Path) -> None:
    """Show them."""
    import spine_lab as sl

    assert "Problems: 1" in sl.scan(folder / "twin")._repr_html_()
