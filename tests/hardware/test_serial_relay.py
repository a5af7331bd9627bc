import random
import sys
from contextlib import closing

import pytest
import serial

from spine_lab.hardware.linux_host import LinuxHost

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")


@pytest.fixture
def relayed(tmp_path):
    from spine_lab.engine.pseudo_terminal import PseudoTerminal
    from spine_lab.hardware.serial_port import SerialStream
    from spine_lab.hardware.serial_relay import TerminalRelay

    device = PseudoTerminal()
    with closing(TerminalRelay(SerialStream(device.path, 9600))) as relay:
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


def test_a_link_leads_to_its_device_node_and_a_plain_file_to_none(tmp_path):
    (tmp_path / "by-id").symlink_to("/dev/null")
    host = LinuxHost(tmp_path)
    assert host.device_node(str(tmp_path / "by-id")) == "/dev/null"
    assert (host.device_node(__file__), host.device_node("/dev/ttyACM99")) == (None, None)
