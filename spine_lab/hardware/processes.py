"""Commands as real processes, each in the environment that it declares and in no other."""

import json
import os
import shlex
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from spine_lab.adapters import Command
from spine_lab.hardware import process_tree

KEPT_OUTPUT = 64_000
"""How many bytes of a process's latest output are kept."""

SITE = "SPINE_LAB_SITE"
"""The variable that tells an interpreter of a command's `site` folders."""

_LOGIN = (
    *("HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TMPDIR", "DISPLAY", "XAUTHORITY"),
    *("ROS_MASTER_URI", "ROS_IP", "ROS_HOSTNAME", "CONDA_EXE", "MAMBA_EXE", "MAMBA_ROOT_PREFIX"),
    *("ROS_DOMAIN_ID", "RMW_IMPLEMENTATION", "ROS_LOCALHOST_ONLY", "ROS_AUTOMATIC_DISCOVERY_RANGE"),
    *("ROS_DISCOVERY_SERVER", "CYCLONEDDS_URI", "FASTRTPS_DEFAULT_PROFILES_FILE"),
)

_ACTIVATE = """
if tool=$(command -v "${{CONDA_EXE:-conda}}"); then
    eval "$("$tool" shell.bash hook)" && conda activate {name} || exit
elif tool=$(command -v "${{MAMBA_EXE:-micromamba}}"); then
    eval "$("$tool" shell hook --shell bash)" && "$(basename "$tool")" activate {name} || exit
else
    echo "conda is not on the PATH; run: export CONDA_EXE=/path/to/bin/conda"; exit 127
fi
"""


def login_variables() -> dict[str, str]:
    """Return what a new terminal would have: nothing of this Python, and no key or token."""
    own_bin = {Path(sys.prefix, "bin")} - {Path("/usr/bin"), Path("/usr/local/bin")}
    path = [folder for folder in os.get_exec_path() if Path(folder) not in own_bin]
    kept = {name: os.environ[name] for name in _LOGIN if name in os.environ}
    return kept | {"PATH": os.pathsep.join(path), "PYTHONUNBUFFERED": "1"}


def script_for(
    command: Command, programs: Mapping[str, Sequence[str]], python_path: str | None = None
) -> str:
    """Return the bash that enters a command's environment and becomes the command."""

    def quoted(path: str) -> str:
        return '"$HOME"/' + shlex.quote(path[2:]) if path.startswith("~/") else shlex.quote(path)

    program, *arguments = command.argv
    words = programs.get(program, [program])
    if command.interpreter and program in ("python", "python3"):
        words = [command.interpreter]
    return "\n".join(
        [
            f"cd {quoted(command.directory)} || exit" if command.directory else "",
            *(f"export {shlex.quote(f'{name}={value}')}" for name, value in command.variables),
            _ACTIVATE.format(name=quoted(command.conda)) if command.conda else "",
            *(f"source {quoted(path)} || exit" for path in command.source),
            f"export {SITE}={shlex.quote(json.dumps(command.site))}" if command.site else "",
            f"export PYTHONPATH={shlex.quote(python_path)}${{PYTHONPATH:+:$PYTHONPATH}}"
            if python_path
            else "",
            " ".join(["exec", *map(quoted, words), *map(shlex.quote, arguments)]),
        ]
    )


def _restore_sigint() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)


class LinuxProcess:
    """A Process. With `echo`, what it writes also goes to this program's own output."""

    def __init__(
        self, script: str, folder: Path, variables: Mapping[str, str], mark: str, echo: bool
    ) -> None:
        self.mark = mark
        self._output = b""
        ignores_sigint = signal.getsignal(signal.SIGINT) == signal.SIG_IGN
        self._popen = subprocess.Popen(
            ["bash", "-c", script],
            cwd=folder,
            env={**variables, process_tree.MARK: mark},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
            # A notebook's kernel ignores Ctrl-C between cells, and a child would inherit that.
            preexec_fn=_restore_sigint if ignores_sigint else None,
        )
        self.pid = self._popen.pid
        self._root = f"{folder}{os.sep}"
        self._reader = threading.Thread(target=self._read, args=[echo], daemon=True)
        self._reader.start()

    def poll(self) -> int | None:
        """Return the exit code, once all its output has been read, or None while it runs."""
        if (code := self._popen.poll()) is not None:
            self._reader.join(0.05)
        return code

    def output(self) -> str:
        """Return the latest of what it and its children wrote, with paths as from the workspace."""
        return click.unstyle(self._output.decode("utf-8", "replace")).replace(self._root, "")

    def interrupt(self) -> None:
        """Send it Ctrl-C, and return at once."""
        # Not to its group: `uv run` passes it on, and a second one would cut the clean-up short.
        self._popen.send_signal(signal.SIGINT)

    def stop(self) -> None:
        """End it and all that it has started."""
        process_tree.end_tree(self.mark)
        self._popen.kill()  # It may have dropped its mark.
        self._popen.wait()

    def _read(self, echo: bool) -> None:
        assert self._popen.stdout
        with self._popen.stdout as pipe:
            while data := os.read(pipe.fileno(), KEPT_OUTPUT):
                self._output = (self._output + data)[-KEPT_OUTPUT:]
                if echo:
                    os.write(1, data)
