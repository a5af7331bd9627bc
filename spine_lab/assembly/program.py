"""Runs one program of a served twin's workspace as a real process.

    python -m spine_lab.assembly.program TWIN_FOLDER [OPTIONS] (SCRIPT | -c CODE) [ARGUMENTS]

The program gets `this_host()`, and the twin's user site and environment on its search path.
"""

import json
import os
import runpy
import site
import sys
from pathlib import Path

from spine_lab.adapters.host import RUNNING_ON
from spine_lab.adapters.python_options import split_options
from spine_lab.assembly.served import served_host
from spine_lab.hardware.processes import SITE
from spine_lab.sim.layout import HOME, USER_SITE
from spine_lab.sim.served.control import Remote


def main(folder: str, *words: str) -> None:
    """Become the program."""
    options, (script, *arguments) = split_options(words)
    RUNNING_ON.set(served_host(Path(folder), Remote(Path(folder)), Path.cwd(), os.environ))
    site.USER_SITE = str(Path(folder, HOME, USER_SITE))
    sys.path[0] = str(Path(script).resolve().parent)
    if not (os.environ.get("PYTHONNOUSERSITE") or {"-s", "-I"} & set(options)):
        sys.path.append(site.USER_SITE)
    sys.path += [str(Path(path).resolve()) for path in json.loads(os.environ.get(SITE, "[]"))]
    sys.dont_write_bytecode = True
    if script == "-c":
        sys.argv = [script, *arguments[1:]]
        exec(arguments[0], {"__name__": "__main__"})
    else:
        sys.argv = [script, *arguments]
        runpy.run_path(str(Path(script).resolve()), run_name="__main__")


if __name__ == "__main__":
    main(*sys.argv[1:])
