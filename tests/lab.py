"""Real JupyterLab, started by `course start`, in headless Chromium."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
SETTINGS = {
    # Every cell in the page at once, so that tests can find them without scrolling.
    "notebook-extension/tracker": {"windowingMode": "none"},
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}


@contextmanager
def course_start(folder, *options, command=(sys.executable, "-m", "helpers", "start")):
    """Yield the server's record: its url, token and root_dir."""
    for name, values in SETTINGS.items():
        path = folder / "settings" / "@jupyterlab" / f"{name}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values))
    places = {
        "JUPYTER_DATA_DIR": "data",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
    }
    env = {**os.environ, "COURSE_HOME": "", **{k: str(folder / v) for k, v in places.items()}}
    flags = ["--no-browser", "--allow-root", "--expose-app-in-browser", "--port=0"]
    flags.append("--LabApp.news_url=None")
    with (folder / "server.log").open("w") as log:
        server = subprocess.Popen(
            [*command, *flags, *options], cwd=folder, env=env, stdout=log, stderr=log
        )
    try:
        deadline = time.monotonic() + 300
        while not list(folder.glob("runtime/jpserver-*.html")):
            assert server.poll() is None, (folder / "server.log").read_text()
            assert time.monotonic() < deadline
            time.sleep(0.05)
        yield json.loads(next(folder.glob("runtime/jpserver-*.json")).read_text())
    finally:
        server.terminate()
        server.wait(60)


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=60_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


class Tab:
    """A browser tab with one lesson open."""

    def __init__(self, browser, server, lesson, height=900):
        self.page = browser.new_page(viewport={"width": 1200, "height": height})
        self.page.set_default_timeout(90_000)
        workspace = f"workspaces/w{time.monotonic_ns()}"
        self.page.goto(f"{server['url']}lab/{workspace}/tree/{lesson}?token={server['token']}")
        self.page.locator(".jp-Notebook .jp-CodeCell").first.wait_for()
        self._wait_for_kernel()

    def _wait_for_kernel(self):
        kernel = "jupyterapp.shell.currentWidget?.sessionContext?.session?.kernel"
        self.page.wait_for_function(
            f"{kernel}?.status == 'idle' && {kernel}.connectionStatus == 'connected'"
        )

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([n, a]) => { await jupyterapp.commands.execute(n, a) }", [name, arguments]
        )

    def run_all(self):
        self.command("notebook:run-all-cells")
        errors = self.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")
        assert errors.all_inner_texts() == []

    def restart_kernel(self):
        self.page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self._wait_for_kernel()

    def cell(self, code):
        editor = self.page.locator(".jp-InputArea", has_text=code)
        return self.page.locator(".jp-CodeCell").filter(has=editor).last

    def run(self, code, source=None, wait=True):
        """Run the cell that holds `code`, after typing `source` over it."""
        self.cell(code).locator(".cm-content").click()
        if source:
            self.page.keyboard.press("ControlOrMeta+A")
            self.page.keyboard.insert_text(source)
        if wait:
            self.command("notebook:run-cell")
        else:
            self.page.keyboard.press("ControlOrMeta+Enter")

    def button(self, code, name):
        return self.cell(code).get_by_role("button", name=name, exact=True)

    def output(self, code):
        return self.cell(code).locator(".jp-OutputArea")
