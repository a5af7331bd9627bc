"""Runs a command in a terminal, and measures its time, its memory and its silences."""

import os
import pty
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from termios import tcsetwinsize

LAUNCHER = """
import os, sys
_, status, usage = os.wait4(os.spawnv(os.P_NOWAIT, sys.argv[2], sys.argv[2:]), 0)
with open(sys.argv[1], "w") as file:
    print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=file)
sys.exit(os.waitstatus_to_exitcode(status))
"""
"""A process's peak memory starts at that of its parent, which must therefore be small."""


@dataclass
class Cost:
    """What one process took. Its CPU time includes that of the workers that it waited for."""

    wall_s: float
    cpu_s: float
    memory_mb: float
    silent_s: float


def run_in_terminal(command: list[str], folder: Path) -> Cost:
    """Run a command with a terminal as its output, and end the benchmark if it fails."""
    terminal, output = pty.openpty()
    tcsetwinsize(output, (24, 100))
    with tempfile.NamedTemporaryFile("r") as usage:
        started = last_write = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, "-S", "-c", LAUNCHER, usage.name, *command],
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
        )
        os.close(output)
        silent_s, written = 0.0, b""
        with suppress(OSError):  # Linux raises this once the process has closed its terminal.
            while chunk := os.read(terminal, 2**16):
                now = time.perf_counter()
                silent_s, last_write = max(silent_s, now - last_write), now
                written = (written + chunk)[-4000:]
        status, ended = process.wait(), time.perf_counter()
        cpu_s, peak = map(float, usage.read().split())
    os.close(terminal)
    # A command exits with 1 when it has done its job, and found something wrong with its subject.
    if status not in (0, 1) or b"Traceback" in written:
        sys.exit(written.decode(errors="replace"))
    return Cost(
        wall_s=ended - started,
        cpu_s=cpu_s,
        memory_mb=peak / (2**20 if sys.platform == "darwin" else 2**10),
        silent_s=max(silent_s, ended - last_write),
    )
