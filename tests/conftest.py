import ipaddress
import os
import re
import sys

import pytest
from hypothesis import settings

import spine_lab as sl

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
    del os.environ[name]


def stay_on_loopback(event, arguments):
    if event in ("socket.connect", "socket.bind", "socket.sendto"):
        address = arguments[1]
        host = address[0] if isinstance(address, tuple) else "localhost"
        if host != "localhost" and not (host and ipaddress.ip_address(host).is_loopback):
            raise RuntimeError(f"tests must stay on loopback, not {event} {host!r}")


sys.addaudithook(stay_on_loopback)


@pytest.fixture
def make_twin(tmp_path):
    """Make a twin in a folder whose path has a space in it."""

    def make(rig="xtrainer", *faults, name="my rig", **options):
        twin = sl.Twin(None if "scenario" in options else rig, folder=tmp_path / name, **options)
        for fault in faults:
            twin.inject(*fault.split())
        return twin

    return make


@pytest.fixture
def rewrite():
    """Make a hand edit: replace the first match of a pattern in a file of a rig folder."""

    def edit(twin, path, pattern, replacement, under="workspace"):
        file = twin.folder / under / path
        before = file.read_bytes().decode()
        after = re.sub(pattern, replacement, before, count=1, flags=re.MULTILINE)
        assert after != before, f"{pattern} changes nothing in {path}"
        file.write_bytes(after.encode())
        return after

    return edit
