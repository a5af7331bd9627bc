"""Devices that are silent, babble, dawdle or vanish, on real sockets and terminals."""

import os
import random
import select
import socket
import threading
import time
import tty
from contextlib import contextmanager, suppress

import pytest

from spine_lab.adapters import SerialPort
from spine_lab.debug.checks.context import CheckContext
from spine_lab.devices.dobot import Dobot
from spine_lab.devices.findings import failures
from spine_lab.devices.servos.device import ServoChain
from spine_lab.hardware.inventory import SystemInventory
from spine_lab.hardware.linux_host import LinuxHost
from spine_lab.profile import load_profile
from spine_lab.sim.rig import rig_folder

NOISE = random.Random(0).randbytes(900) + b"\xff\xff\xfd\x00\x01\xff\x03" + b"\xff\xff\x15\xfe"
MANNERS = {
    "silent": (b"", 0.01),
    "babbling": (NOISE, 0),
    "slow": (b"\xff", 0.02),
    "vanishing": None,
}
SPEED = 20


class FastHost(LinuxHost):
    """Its clock runs SPEED times too fast, so that the drivers' timeouts are soon over."""

    def now(self):
        return time.monotonic() * SPEED

    def sleep(self, seconds):
        super().sleep(seconds / SPEED)

    def connect(self, *arguments, **options):
        return with_fast_reads(super().connect(*arguments, **options))

    def open_serial(self, *arguments):
        return with_fast_reads(super().open_serial(*arguments))


def with_fast_reads(stream):
    read = stream.read
    stream.read = lambda timeout: read(timeout / SPEED)
    return stream


@contextmanager
def device(manner, attach):
    """Behave badly on a thread, on the descriptor that `attach` returns."""
    over = threading.Event()

    def misbehave():
        descriptor = attach()
        os.set_blocking(descriptor, False)
        while MANNERS[manner] and not over.wait(MANNERS[manner][1] / SPEED):
            with suppress(OSError):
                os.write(descriptor, MANNERS[manner][0])
        os.close(descriptor)

    thread = threading.Thread(target=misbehave)
    thread.start()
    try:
        yield
    finally:
        over.set()
        thread.join()


def context_with(tmp_path, **replaced):
    inventory = SystemInventory()
    vars(inventory).update(replaced)
    profile = load_profile(rig_folder("xtrainer") / "profile")
    return CheckContext(FastHost(tmp_path, inventory), profile, {}, {}, seen={"network_switch"})


@pytest.mark.parametrize("manner", MANNERS)
def test_a_controller(tmp_path, manner):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(20)
        context = context_with(tmp_path, endpoint=lambda *real: server.getsockname())
        with device(manner, lambda: server.accept()[0].detach()):
            found = failures(Dobot.check(context, ["left_follower"]))
    assert [finding.id for finding in found] == ["reachable:left_follower"]


@pytest.mark.parametrize("part", ["left_leader", "left_gripper"])
@pytest.mark.parametrize("manner", MANNERS)
def test_a_servo_chain(tmp_path, manner, part):
    master, slave = os.openpty()
    tty.setraw(slave)
    ports = [SerialPort(os.ttyname(slave), "1-1", "1a86:55d3")]
    context = context_with(tmp_path, serial_ports=lambda: list(ports), pids_holding=lambda path: [])

    def once_spoken_to():
        select.select([master], [], [], 20)
        return master

    with device(manner, once_spoken_to):
        found = failures(ServoChain.check(context, [part]))
    os.close(slave)
    assert [finding.id for finding in found] == [f"servos:{part}"]
