"""One real JupyterLab and one Chromium, on loopback, for all the browser tests of a run.

    @pytest.mark.system
    def test_it(jupyter):
        page = jupyter.run("import spine_lab as sl", "sl.Case(sl.Twin('piper'))")

A test fails if a page asks for anything beyond loopback, or if a view's script raises.
"""

import os
import shutil
import socket
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
import pytest
from playwright.sync_api import BrowserContext, expect, sync_playwright

NOTEBOOKS = Path(__file__).parents[2] / "notebooks"
PATIENCE_MS = 90_000
SETTINGS = {
    "apputils-extension/notification": '{"fetchNews": "false", "checkForUpdates": false}',
    "notebook-extension/tracker": '{"windowingMode": "none"}',
}


@pytest.fixture(scope="session")
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        # No name resolves, so the browser's own background requests stay here too.
        options = [
            "--enable-unsafe-swiftshader",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        yield playwright.chromium.launch(executable_path=program, args=options)


@pytest.fixture
def browser(chromium, tmp_path):
    """A fresh profile of the browser. Its last pages are left as pictures in `tmp_path`."""
    problems = []

    def requested(request):
        url = urlsplit(request.url)
        if url.scheme not in ("file", "blob", "data") and url.hostname != "127.0.0.1":
            problems.append(f"asked for {request.url}")

    def raised(event):
        if "blob:" in (event.error.stack or ""):  # JupyterLab's own are not ours to mend.
            problems.append(event.error.stack)

    with chromium.new_context(viewport={"width": 1400, "height": 1500}) as context:
        context.set_default_timeout(PATIENCE_MS)
        context.on("request", requested)
        context.on("weberror", raised)
        yield context
        for number, page in enumerate(context.pages):
            page.screenshot(path=tmp_path / f"last-{number}.png")
    assert problems == []


@pytest.fixture(scope="session")
def jupyter_server(chromium, tmp_path_factory):
    root, home = tmp_path_factory.mktemp("notebooks"), tmp_path_factory.mktemp("jupyter")
    for name, text in SETTINGS.items():
        file = home / f"lab/user-settings/@jupyterlab/{name}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={port}"),
        "--IdentityProvider.token=test",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--LabApp.expose_app_in_browser=True",
    ]
    homes = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR")
    environment = os.environ | dict.fromkeys(homes, str(home))
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=root, env=environment) as server:
        try:
            while server.poll() is None and not answers(port):
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}", root
        finally:
            server.terminate()


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@dataclass
class Jupyter:
    """A test's own folder in JupyterLab, which is its kernels' working directory."""

    url: str
    folder: Path
    browser: BrowserContext

    def run(self, *cells):
        """Open a new notebook of some code cells, start them all, and return the page."""
        heading = nbformat.v4.new_markdown_cell("# A test")
        notebook = nbformat.v4.new_notebook(cells=[heading, *map(nbformat.v4.new_code_cell, cells)])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / "test.ipynb")
        return self._start("test.ipynb", 1 + len(cells))

    def open(self, name, cells):
        """Open a copy of a shipped notebook, start its first cells, and return the page."""
        return self._start(Path(shutil.copy(NOTEBOOKS / f"{name}.ipynb", self.folder)).name, cells)

    def visit(self, file):
        """Open any file of the folder in JupyterLab, and return the page."""
        page, name = self.browser.new_page(), self.folder.name
        page.goto(f"{self.url}/lab/workspaces/{name}/tree/{name}/{file}?token=test&reset")
        return page

    @staticmethod
    def command(page, name, **arguments):
        """Run one of JupyterLab's commands, such as `apputils:change-theme`."""
        script = "([name, args]) => void jupyterapp.commands.execute(name, args)"
        page.evaluate(script, [name, arguments])

    def _start(self, file, cells):
        page = self.visit(file)
        page.get_by_text("| Idle").wait_for()
        page.locator(".jp-Notebook h1").click()
        for _ in range(cells):
            page.keyboard.press("Shift+Enter")
        return page


@pytest.fixture
def jupyter(jupyter_server, browser, tmp_path):
    url, root = jupyter_server
    (folder := root / tmp_path.name).mkdir()
    yield Jupyter(url, folder, browser)
    headers = {"Authorization": "token test"}
    for session in browser.request.get(f"{url}/api/sessions", headers=headers).json():
        browser.request.delete(f"{url}/api/sessions/{session['id']}", headers=headers)
