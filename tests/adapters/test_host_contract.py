"""What every Host does. LinuxHost has real processes and sockets, and a served twin's devices."""

import socket
import sys
import textwrap
from contextlib import closing

import pytest

from spine_lab.adapters import Command
from spine_lab.drivers import dobot, piper
from spine_lab.drivers.dynamixel import DynamixelBus
from spine_lab.profile import load_bindings

HOSTS = [
    "TwinHost",
    pytest.param(
        "LinuxHost", marks=pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
    ),
]


@pytest.fixture(params=HOSTS)
def open_host(request, make_twin, serve):
    opened = []

    def connect(rig="xtrainer", *faults):
        twin = make_twin(rig, *faults)
        if request.param == "LinuxHost":
            serve(twin)
        opened.append(twin.connect())
        host, operator = opened[-1].__enter__()
        assert type(host).__name__ == request.param
        return host, operator, load_bindings(twin.folder)

    yield connect
    for connection in opened:
        connection.__exit__(None, None, None)


def start(host, code, *arguments, **environment):
    name = f"program_{len(host.workspace.files())}.py"
    host.workspace.write(name, textwrap.dedent(code))
    return host.start(Command(("python", name, *arguments), **environment))


def wait(host, condition):
    deadline = host.now() + 30
    while not condition():
        assert host.now() < deadline
        host.sleep(0.05)


def test_a_program_gets_its_arguments_and_variables_and_gives_output_and_a_code(open_host):
    host, _, _ = open_host()
    host.workspace.write("my env", "export GREETING='hello there'\n")
    code = "import os, sys; print(os.environ['GREETING'], sys.argv[1]); sys.exit('bye')"
    process = start(host, code, "$HOME; *", source=("my env",))
    lost = host.start(Command(("no-such-program",)))
    wait(host, lambda: None not in (process.poll(), lost.poll()))
    assert (process.poll(), process.output()) == (1, "hello there $HOME; *\nbye\n")
    assert (lost.poll(), "not found" in lost.output()) == (127, True)


def test_stopping_a_program_stops_its_child_and_frees_what_that_holds(open_host):
    host, _, bindings = open_host()
    port, serial = bindings["left_leader"]["port"], bindings["top_camera"]["serial"]
    child = f"""
        from spine_lab.adapters import this_host
        host = this_host()
        held = host.open_serial({port!r}, 2_000_000), host.open_camera({serial!r}, 30)
        print("holding")
        host.sleep(600)
    """
    host.workspace.write("child.py", textwrap.dedent(child))
    parent = """
        from spine_lab.adapters import Command, this_host
        this_host().start(Command(("python", "child.py")))
        this_host().sleep(600)
    """
    process = start(host, parent)
    wait(host, lambda: "holding" in process.output())
    for device in (port, serial):
        (holder,) = host.holders(device)
        assert (holder.group, holder.pid != process.pid) == (process.pid, True)
        assert holder.command.endswith("child.py")
    for again in (lambda: host.open_serial(port, 2_000_000), lambda: host.open_camera(serial, 30)):
        with pytest.raises(OSError, match="busy"):
            again()
    process.stop()
    assert process.poll() == -15
    wait(host, lambda: host.holders(port) == host.holders(serial) == [])


def test_an_import_resolves_in_the_commands_own_environment(open_host):
    host, _, _ = open_host("piper", "shadowed_package pinocchio")
    host.workspace.write("alone.env", "export PYTHONNOUSERSITE=1\n")
    site = ("env/site-packages",)
    assert host.resolve_import("pinocchio", Command(("python", "a.py"), (), site)).in_user_site
    origin = host.resolve_import("pinocchio", Command(("python", "a.py"), ("alone.env",), site))
    assert origin.path.endswith("env/site-packages/pinocchio/__init__.py")
    assert not origin.in_user_site
    assert host.resolve_import("nonesuch", Command(("python", "a.py"))) is None
    assert "pinocchio" not in sys.modules


def test_local_tcp(open_host):
    host, _, _ = open_host()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with pytest.raises(ConnectionRefusedError):
        host.connect("127.0.0.1", port, 1)
    with closing(host.listen("127.0.0.1", port)) as listener:
        with pytest.raises(OSError, match="Address already in use"):
            host.listen("127.0.0.1", port)
        assert listener.accept(0.01) is None
        client, server = host.connect("localhost", port, 1), listener.accept(1)
    before = host.now()
    assert server.read(0.05) == b""
    assert host.now() - before >= 0.049
    client.write(b"ping")
    client.close()
    assert server.read(1) == b"ping"
    with closing(server), pytest.raises(ConnectionResetError):
        server.read(1)


def test_the_wired_network_and_a_controller_on_it(open_host):
    host, _, _ = open_host()
    (link,) = (link for link in host.links() if "192.168.5.10/24" in link.addresses)
    assert (link.carrier, host.route("192.168.5.1"), host.route("10.1.1.1")) == (
        True,
        link.name,
        None,
    )
    assert dobot.firmware_version(host, "192.168.5.2") == (3, 5, 8, 1)
    with closing(dobot.FeedbackPort(host, "192.168.5.1")) as port:
        assert port.latest(5).joints[0] == pytest.approx(-1.57, abs=0.01)
    with pytest.raises(OSError, match="Network is unreachable"):
        host.connect("10.1.1.1", 29999, 0.1)
    with pytest.raises(TimeoutError):
        host.connect("192.168.5.77", 29999, 0.1)


def test_serial_ports(open_host):
    host, _, bindings = open_host("xtrainer", "unplugged right_leader_cable")
    listed = {port.path: port.usb_port for port in host.serial_ports()}
    path = bindings["left_leader"]["port"]
    assert (len(listed), listed[path]) == (3, bindings["left_leader_adapter"]["usb_port"])
    assert listed[path] in [device.usb_port for device in host.usb_devices()]
    with closing(DynamixelBus(host, path, 2_000_000)) as bus:
        wait(host, lambda: bus.ping(1) == 0)
    with closing(DynamixelBus(host, path, 1_000_000)) as bus:
        assert bus.ping(1) is None
    with pytest.raises(OSError, match="No such file"):
        host.open_serial(bindings["right_leader"]["port"], 2_000_000)


def test_can(open_host):
    host, _, _ = open_host("piper")
    host.configure_can("can_left", bitrate=500_000, rename="can9")
    assert [k.bitrate for k in host.links() if k.name in ("can9", "can_left")] == [500_000]
    with closing(host.open_can("can9")) as deaf:
        assert deaf.receive(0.05) == []
    with pytest.raises(OSError, match="No such device"):
        host.open_can("can_left")
    with (
        closing(host.open_can("can_right", [piper.FIRMWARE])) as asker,
        closing(host.open_can("can_right", [piper.STATUS])) as listener,
    ):
        asker.send((piper.FIRMWARE, bytes(8)))
        assert b"S-V1.8-2" in b"".join(data for _, data in asker.receive(1))
        assert {identifier for identifier, _ in listener.receive(1)} == {piper.STATUS}


def test_cameras(open_host):
    host, _, bindings = open_host(
        "xtrainer", "usb2_link top_camera_cable", "frozen left_wrist_camera"
    )
    top, left = (bindings[part]["serial"] for part in ("top_camera", "left_wrist_camera"))
    assert {camera.serial: camera.usb_type for camera in host.cameras()}[top] == "2.1"
    with pytest.raises(OSError, match="Couldn't resolve requests"):
        host.open_camera(top, 90)
    with closing(host.open_camera(top, 30)) as camera:
        first, second = camera.next_frame(5), camera.next_frame(5)
        assert (second.number > first.number, second.pixels().shape) == (True, (36, 48, 3))
    with closing(host.open_camera(left, 90)) as camera:
        assert camera.next_frame(0.1) is None
