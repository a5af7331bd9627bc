import sys
from pathlib import Path

import pytest

collect_ignore_glob = [] if sys.platform == "linux" else ["*"]


@pytest.fixture
def python_38():
    """Return a conda environment with the Python of ROS Noetic."""
    prefix = Path(__file__).parents[2] / ".venv/python38"
    if not prefix.is_dir():
        pytest.skip("run: micromamba create -p .venv/python38 -c conda-forge python=3.8 pyyaml")
    return str(prefix)
