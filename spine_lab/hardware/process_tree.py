"""Finds and ends all that a command has started, in whichever session it now runs.

A process group is not enough: roslaunch, for one, gives each node a session of its own. So each
command carries a mark in its environment, which its descendants inherit.

Run as a program, this is the watchdog. It ends a whole tree once the process that it works for is
gone, which covers a kill and a dead kernel.
"""

import os
import subprocess
import sys
import time
from contextlib import suppress

import psutil

MARK = "SPINE_LAB_FAMILY"
"""A variable such as `3f2a/1/`. A command that a member starts has a longer one."""

GRACE_S = 3.0
"""How long a process gets to end by itself."""


def members(mark: str) -> list[psutil.Process]:
    """List the living processes that bear a mark, or share a session with one that does."""
    sessions: dict[psutil.Process, int] = {}
    marked = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.status() != psutil.STATUS_ZOMBIE:
                sessions[process] = os.getsid(process.pid)
                if process.environ().get(MARK, "").startswith(mark):
                    marked.add(sessions[process])
    marked.discard(os.getsid(0))
    return [process for process, session in sessions.items() if session in marked]


def end(processes: list[psutil.Process]) -> None:
    """Ask processes to end, and kill those that do not."""
    for signal in (psutil.Process.terminate, psutil.Process.kill):
        for process in processes:
            with suppress(psutil.Error):
                signal(process)
        deadline = time.monotonic() + GRACE_S
        while (processes := list(filter(_is_alive, processes))) and time.monotonic() < deadline:
            time.sleep(0.01)


def end_tree(mark: str) -> None:
    """End a process tree, and any process that it starts while it is being ended."""
    for _ in range(3):
        if not (living := members(mark)):
            return
        end(living)


def start_watchdog(mark: str) -> "subprocess.Popen[bytes]":
    """Start a process that ends a tree once this process is gone."""
    command = [sys.executable, "-m", __name__, str(os.getpid()), mark, str(GRACE_S)]
    null = subprocess.DEVNULL
    return subprocess.Popen(command, stdin=null, stdout=null, stderr=null, start_new_session=True)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False


if __name__ == "__main__":
    parent, tree, GRACE_S = int(sys.argv[1]), sys.argv[2], float(sys.argv[3])
    while os.getppid() == parent:
        time.sleep(0.1)
    end_tree(tree)
