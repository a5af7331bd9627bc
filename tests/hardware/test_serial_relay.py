import ctypes
import os
import random
import signal
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
import serial

from spine_lab.engine.errors import DeviceError
from spine_lab.hardware import usb
from spine_lab.hardware.linux_host import LinuxHost

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.fixture
def relayed(tmp_path):
    from spine_lab.engine.pseudo_terminal import PseudoTerminal
    from spine_lab.hardware.serial_relay import TerminalRelay

    device = PseudoTerminal()
    with closing(TerminalRelay(device.path)) as relay:
        yield device, relay


@pytest.mark.parametrize("baud", [57_600, 128_000, 1_000_000])
def test_every_byte_passes_both_ways_at_the_programs_baud_rate(relayed, eventually, baud):
    device, relay = relayed
    request, reply = bytes(range(256)), random.Random(baud).randbytes(700)
    heard = bytearray()
    with closing(device), serial.Serial(relay.path, baud, timeout=10) as program:
        program.write(request)
        eventually(lambda: heard.extend(device.read()) or len(heard) == len(request))
        device.write(reply)
        assert (program.read(len(reply)), heard, device.baud) == (reply, request, baud)
        copies = {True: bytearray(), False: bytearray()}

        def all_is_copied():
            for is_request, piece in relay.traffic():
                copies[is_request] += piece
            return copies == {True: request, False: reply}

        eventually(all_is_copied)


def test_a_port_that_goes_away_fails_the_program_too(relayed):
    device, relay = relayed
    with serial.Serial(relay.path, 1_000_000, timeout=10) as program:
        device.close()
        with pytest.raises(serial.SerialException):
            program.read(1)


def test_bytes_pass_while_the_debuggers_python_stands_still(relayed):
    device, relay = relayed
    exchange = f"""
import os, select, serial, sys
sys.stdin.read(1)
with serial.Serial({relay.path!r}, 1_000_000, timeout=5) as program:
    program.write(b"ping")
    assert select.select([{device.fileno()}], [], [], 5)[0]
    os.write({device.fileno()}, os.read({device.fileno()}, 4).upper())
    print(program.read(4).decode())
"""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "pass_fds": [device.fileno()]}
    with closing(device), subprocess.Popen([sys.executable, "-c", exchange], **options) as both:
        libc, heard = ctypes.PyDLL(None), ctypes.create_string_buffer(4)  # Its calls keep the GIL.
        libc.write(both.stdin.fileno(), b"!", 1)
        libc.read(both.stdout.fileno(), heard, 4)
    assert heard.raw == b"PING"


def test_a_port_that_cannot_be_opened_is_an_error_in_the_debugger():
    from spine_lab.hardware.serial_relay import TerminalRelay

    with pytest.raises(DeviceError, match="could not open port /dev/ttyACM99"):
        TerminalRelay("/dev/ttyACM99")


def test_a_relay_outlives_a_ctrl_c_and_frees_the_port_when_its_debugger_is_killed(eventually):
    import termios

    from spine_lab.engine.pseudo_terminal import PseudoTerminal

    debugger = """
import signal, sys
from spine_lab.hardware.serial_relay import TerminalRelay
relay = TerminalRelay(sys.argv[1])
signal.signal(signal.SIGINT, signal.SIG_IGN)
print(relay.path, flush=True)
sys.stdin.read()
"""
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}
    with closing(PseudoTerminal()) as device:
        settings = termios.tcgetattr(device.fileno())
        with subprocess.Popen([sys.executable, "-c", debugger, device.path], **options) as owner:
            with serial.Serial(owner.stdout.readline().decode().strip(), 57_600) as program:
                os.killpg(owner.pid, signal.SIGINT)
                program.write(b"torque off")
                eventually(lambda: device.read() == b"torque off")
            (forwarder,) = psutil.Process(owner.pid).children()
            owner.kill()
        eventually(lambda: forwarder.pid not in usb.holders([device.path]))
        assert termios.tcgetattr(device.fileno()) == settings


def test_a_link_leads_to_its_device_node_and_a_plain_file_to_none(tmp_path):
    (tmp_path / "by-id").symlink_to("/dev/null")
    host = LinuxHost(tmp_path)
    assert host.device_node(str(tmp_path / "by-id")) == "/dev/null"
    assert (host.device_node(__file__), host.device_node("/dev/ttyACM99")) == (None, None)
