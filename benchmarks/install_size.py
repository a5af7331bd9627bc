"""The room that a plain install of a checkout takes, by package. Give another to compare."""

import subprocess
import sys
import tempfile
from importlib.metadata import distributions
from pathlib import Path


def measure(checkout: str) -> dict[str, float]:
    """Return each package's megabytes on disk, with its bytecode."""
    with tempfile.TemporaryDirectory() as folder:
        install = [sys.executable, "-m", "uv", "pip", "install", "--quiet", "--compile-bytecode"]
        subprocess.run([*install, "--target", folder, checkout], check=True)
        sizes = {}
        for package in distributions(path=[folder]):
            paths = [Path(str(file.locate())) for file in package.files or ()]
            paths += [c for p in paths for c in p.parent.glob(f"__pycache__/{p.stem}.*.pyc")]
            sizes[package.name] = (
                sum(p.stat().st_blocks * 512 for p in set(paths) if p.exists()) / 1e6
            )
        return sizes


if __name__ == "__main__":
    for source in (".", *sys.argv[1:]):
        megabytes = measure(source)
        largest = sorted(megabytes, key=megabytes.__getitem__, reverse=True)[:12]
        print(f"{source}: {sum(megabytes.values()):.0f} MB in {len(megabytes)} packages")
        print(", ".join(f"{name} {megabytes[name]:.0f}" for name in largest))
