import gc
import importlib
import ipaddress
import json
import os
import re
import runpy
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
import yaml
from hypothesis import settings

import spine_lab as sl

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

for name in [name for name in os.environ if name.startswith("ANTHROPIC_")]:
    del os.environ[name]

SHORT_RUNS = Path(__file__).with_name("short_runs")
SHORTENERS = runpy.run_path(SHORT_RUNS / "sitecustomize.py")["CHANGES"]
WITH_SHORT_RUNS = os.pathsep.join(filter(None, [str(SHORT_RUNS), os.environ.get("PYTHONPATH")]))


def pytest_collection_finish():
    """Keep the collector from searching all tests and libraries again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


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


@pytest.fixture
def serve():
    """Run `twin serve` on a twin until the test ends, and return its endpoints."""
    servers = []

    def start(twin, *options, inside=()):
        command = [*inside, sys.executable, "-m", "spine_lab", "twin", "serve", twin.folder]
        servers.append(subprocess.Popen([*command, *options, "--json"], stdout=subprocess.PIPE))
        return json.loads(servers[-1].stdout.readline())["endpoints"]

    yield start
    for server in servers:
        server.terminate()
        assert server.communicate(timeout=30)[0] == b""
        assert server.returncode == 0


@pytest.fixture
def eventually():
    """Wait for something that happens in real time."""

    def wait(condition, seconds=30):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, "it never happened"
            time.sleep(0.02)

    return wait


def as_stream(message):
    """Return one of Anthropic's messages as its server-sent events."""
    events = [{"type": "message_start", "message": message | {"content": [], "stop_reason": None}}]
    for index, block in enumerate(message["content"]):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_stop", "index": index})
    delta = {"stop_reason": message["stop_reason"], "stop_details": message.get("stop_details")}
    events.append({"type": "message_delta", "delta": delta, "usage": message["usage"]})
    events.append({"type": "message_stop"})
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


@pytest.fixture
def api():
    """Serve a scripted model on loopback. `script(body)` gives a reply, or (status, reply)."""
    servers = []

    def start(script):
        bodies = []

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                bodies.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                reply = script(bodies[-1])
                status, reply = reply if isinstance(reply, tuple) else (200, reply)
                self.send_response(status)
                is_stream = status == 200 and bodies[-1].get("stream")
                kind = "text/event-stream" if is_stream else "application/json"
                self.send_header("Content-Type", kind)
                self.send_header("retry-after", "0")
                self.send_header("retry-after-ms", "1")
                self.end_headers()
                self.wfile.write((as_stream(reply) if is_stream else json.dumps(reply)).encode())

            def log_message(self, *arguments):
                pass

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        threading.Thread(target=servers[-1].serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}", bodies

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def watch_briefly():
    """Shorten the watches of a rig that runs in real time."""

    def shorten(rig_folder):
        file = rig_folder / "profile/diagnostics.yaml"
        diagnostics = yaml.safe_load(file.read_text())
        diagnostics.setdefault("tolerances", {}).update(watch_s=3, window_s=3)
        file.write_text(yaml.safe_dump(diagnostics))
        assert sl.doctor(file.parent) == []

    return shorten


@pytest.fixture(autouse=True)
def short_runs(request):
    """Shorten each case on a twin, unless a test is about its length or is a system test."""
    marks = {mark.name for mark in request.node.iter_markers()}
    with pytest.MonkeyPatch.context() as patch:
        if not marks & {"full_length", "system", "install"}:
            patch.setenv("PYTHONPATH", WITH_SHORT_RUNS)
            for module, shorten in SHORTENERS.items():
                shorten(importlib.import_module(module), patch.setattr)
        yield


@pytest.fixture
def perception_python(request):
    """Return a command that is a Python with the perception extra, one thread and no network."""
    folder = request.config.rootpath / ".venv/perception"
    if not (folder / ".installed").exists():
        pytest.skip("PyTorch or the models are missing; run: make perception")
    if subprocess.run("unshare --net true", shell=True, capture_output=True).returncode:
        pytest.skip("making a network namespace needs unshare and root")
    return ["unshare", "--net", "env", "OMP_NUM_THREADS=1", str(folder / "bin/python")]


SMALLER_STUDIES = {
    'scenarios="paper", trials=1': 'scenarios=["P-HW1"], trials=1',
    'name.startswith("D")': 'name == "D-HW1"',
    '{"count": 12}': '{"count": 2, "rigs": "rover"}',
    "severities=[0.1, 0.2, 0.3, 0.5, 1]": "severities=[1]",
    '["expert", "novice"], trials=2': '["novice"], trials=1',
    "severities=[0, 0.5, 1], physics=engines, tuning=fit, seeds=3": (
        "severities=[0.5], physics=engines, tuning=fit, seeds=1"
    ),
    "parallel_mission(seed) for seed in range(8)": "parallel_mission(seed) for seed in range(2)",
    "missions=chosen,": "missions=chosen[1:3],",
    "faulted_mission(seed) for seed in range(10)": "faulted_mission(seed) for seed in range(2)",
    '"rover", "count": 10': '"rover", "count": 2',
    'sl.compare_hosts("P-HW1")': 'sl.compare_hosts("D-HW3")',
    "sl.record_trace(rig, seconds=8": "sl.record_trace(rig, seconds=4",
}
"""What a notebook says, and what its test runs instead. More trials reach no more of its code."""


@pytest.fixture(scope="session")
def shared_kernel():
    """One kernel for all quick runs of notebooks, whose imports take longer than their cells."""
    from jupyter_client import AsyncKernelManager
    from jupyter_core.utils import run_sync

    manager = AsyncKernelManager()
    variables = {"LOKY_MAX_CPU_COUNT": "1", "PYTHONPATH": WITH_SHORT_RUNS}
    run_sync(manager.start_kernel)(env=os.environ | variables)
    yield manager
    run_sync(manager.shutdown_kernel)()


@pytest.fixture
def run_notebook(tmp_path, request):
    """Execute every cell of a notebook: with fewer trials, or in full in a kernel of its own."""
    from nbclient import NotebookClient
    from nbformat.v4 import new_code_cell

    def run(notebook, in_full=False):
        if in_full:
            NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
            return
        for cell in notebook.cells:
            for usual, smaller in SMALLER_STUDIES.items():
                cell.source = cell.source.replace(usual, smaller)
        afresh = f"import os\nos.chdir({str(tmp_path)!r})\n%reset -f"
        notebook.cells.insert(0, new_code_cell(afresh))
        client = NotebookClient(notebook, km=request.getfixturevalue("shared_kernel"))
        try:
            client.execute()
        finally:
            client.kc.stop_channels()
        del notebook.cells[0]

    return run
