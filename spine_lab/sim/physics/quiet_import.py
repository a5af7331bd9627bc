"""Imports PyBullet without its banner, which its C code writes to standard error."""

import functools
import os
from importlib import import_module
from pathlib import Path
from typing import Any


@functools.cache
def import_pybullet() -> Any:
    """Return the module, or raise ModuleNotFoundError."""
    usual = os.dup(2)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        return import_module("pybullet")
    finally:
        os.dup2(usual, 2)
        os.close(usual)
