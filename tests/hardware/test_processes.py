import os
import signal
import subprocess
import sys

import psutil
import pytest

from spine_lab.adapters import Command
from spine_lab.hardware import process_tree
from spine_lab.hardware.linux_host import LinuxHost

WANDERERS = """
setsid sleep 600 & echo $!
env -i sleep 600 & echo $!
(trap '' TERM; exec sleep 600) & echo $!
echo started
"""


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def output_of(host, command, eventually):
    process = host.start(command)
    eventually(lambda: process.poll() is not None)
    return process.output()


def test_stop_ends_children_that_left_the_group_and_no_stranger(tmp_path, eventually, monkeypatch):
    monkeypatch.setattr(process_tree, "GRACE_S", 0.3)
    with subprocess.Popen(["sleep", "600"]) as stranger, LinuxHost(tmp_path) as host:
        process = host.start(Command(("bash", "-c", WANDERERS)))
        sibling = host.start(Command(("sleep", "600")))
        eventually(lambda: process.poll() == 0)
        process.stop()
        survivors = stranger.poll(), sibling.poll()
        stranger.kill()
        assert [is_gone(int(pid)) for pid in process.output().split()[:3]] == [True] * 3
    assert survivors == (None, None)
    assert is_gone(sibling.pid)


@pytest.mark.parametrize("death", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_an_interrupted_or_a_dead_kernel(tmp_path, eventually, death):
    kernel = f"""if True:
        import pathlib, signal
        from spine_lab.adapters import Command
        from spine_lab.hardware import process_tree
        from spine_lab.hardware.linux_host import LinuxHost
        process_tree.GRACE_S = 0.2
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with LinuxHost(pathlib.Path({str(tmp_path)!r})) as host:
            process = host.start(Command(("bash", "-c", {WANDERERS!r})))
            while "started" not in process.output():
                host.sleep(0.05)
            print(*process.output().split()[:3], flush=True)
            host.sleep(600)
    """
    with subprocess.Popen([sys.executable, "-c", kernel], stdout=subprocess.PIPE) as process:
        pids = list(map(int, process.stdout.readline().split()))
        assert [is_gone(pid) for pid in pids] == [False] * 3
        process.send_signal(death)
    eventually(lambda: all(map(is_gone, pids)))


def test_neither_environment_leaks_into_the_other(tmp_path, eventually, monkeypatch):
    for name in ("PYTHONPATH", "VIRTUAL_ENV", "ANTHROPIC_API_KEY", "LD_LIBRARY_PATH"):
        monkeypatch.setenv(name, "the-notebooks")
    monkeypatch.setenv("PATH", f"{sys.prefix}/bin:/usr/bin:/bin")
    (tmp_path / "setup.bash").write_text("export THE_RIGS=$((6 * 7))")
    with LinuxHost(tmp_path) as host:
        seen = output_of(host, Command(("env",), source=("setup.bash",)), eventually)
    assert "THE_RIGS=42" in seen
    assert "PATH=/usr/bin:/bin" in seen
    assert "the-notebooks" not in seen
    assert "THE_RIGS" not in os.environ


def test_a_program_that_babbles_costs_no_more_memory(tmp_path, eventually):
    with LinuxHost(tmp_path) as host:
        seen = output_of(
            host, Command(("bash", "-c", "yes | head -c 5000000; echo end")), eventually
        )
    assert (len(seen), seen[-4:]) == (64_000, "end\n")


def test_without_conda_the_output_says_what_to_do(tmp_path, eventually):
    with LinuxHost(
        tmp_path, variables={"PATH": "/bin", "CONDA_EXE": "/no", "MAMBA_EXE": "/no"}
    ) as host:
        assert "export CONDA_EXE=" in output_of(host, Command(("true",), conda="a"), eventually)


@pytest.mark.system
def test_an_import_is_probed_in_a_conda_environment_on_python_38(tmp_path, python_38, eventually):
    user_site = tmp_path / ".local/lib/python3.8/site-packages"
    user_site.mkdir(parents=True)
    (user_site / "pinocchio.py").write_text("raise SystemExit('it must not be run')")
    (tmp_path / "home.sh").write_text(f"export HOME='{tmp_path}'")
    command = Command(("python", "-V"), ("home.sh",), conda=python_38)
    with LinuxHost(tmp_path) as host:
        assert output_of(host, command, eventually).startswith("Python 3.8")
        assert host.resolve_import("pinocchio", command).in_user_site
        assert not host.resolve_import("json", command).in_user_site
        assert host.resolve_import("spine_lab", command) is None
