"""The built site, served from a sub-path, in a Chromium that can reach no other address."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.lab import CHROMIUM

SUB_PATH = "/some/course"
# Browsers give fewer features to a plain HTTP site, such as an instructor's laptop, than to localhost.
LAPTOP = "laptop.test"
NOTEBOOK = "jupyterapp.shell.currentWidget"
KERNEL = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"


class _Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        return super().translate_path(path[len(SUB_PATH) :]) if path.startswith(SUB_PATH) else ""

    def copyfile(self, source, target):
        super().copyfile(source, target)
        self.server.sent.append((self.path, source.tell()))

    def log_message(self, *details):
        pass


@contextmanager
def serve(folder):
    """Yield the server. Its `sent` lists the path and size of each file that it has sent."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        server.sent = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def new_profile(folder):
    """Chromium with its own storage and cache. It fails if a page asked for another address."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=120_000)
    rules = f"--host-resolver-rules=MAP {LAPTOP} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        profile = playwright.chromium.launch_persistent_context(
            folder, executable_path=CHROMIUM, args=[rules], viewport={"width": 1200, "height": 900}
        )
        profile.set_default_timeout(180_000)
        hosts = set()
        profile.on("request", lambda request: hosts.add(urlsplit(request.url).hostname))
        yield profile
        profile.close()
    assert hosts <= {"127.0.0.1", LAPTOP, None}


class LiveTab:
    """A browser tab with one lesson open."""

    def __init__(self, profile, server, lesson, host="127.0.0.1"):
        self.page = profile.new_page()
        site = f"http://{host}:{server.server_port}{SUB_PATH}"
        self.page.goto(f"{site}/live/lab/index.html?path={lesson}")
        self._lesson = lesson
        self._wait_for_kernel()

    def _wait_for_kernel(self):
        is_open = f"{NOTEBOOK}.context.path == '{self._lesson}'"
        self.page.wait_for_function(f"{KERNEL}?.status == 'idle' && {is_open}", polling=50)

    def reload(self):
        self.page.wait_for_function(f"!{NOTEBOOK}.model.dirty")  # saved with no key pressed
        self.page.reload()
        self._wait_for_kernel()

    def command(self, name):
        self.page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)

    def cells(self):
        return self.page.evaluate(f"{NOTEBOOK}.model.toJSON().cells")

    def write(self, index, source):
        cell = f"{NOTEBOOK}.model.cells.get({index})"
        self.page.evaluate(f"source => {cell}.sharedModel.setSource(source)", source)

    def select(self, index):
        self.page.evaluate(f"{NOTEBOOK}.content.activeCellIndex = {index}")

    def run(self, source, **metadata):
        """Run `source` in a new last cell, and return the text of its outputs."""
        cell = {"cell_type": "code", "source": source, "metadata": {"trusted": True, **metadata}}
        self.page.evaluate(f"cell => {{ {NOTEBOOK}.model.sharedModel.addCell(cell) }}", cell)
        self.select(len(self.cells()) - 1)
        self.command("notebook:run-cell")
        return text_of(self.cells()[-1])

    def execute(self, source):
        """Like `run`, but quicker: the code goes straight to the kernel."""
        script = f"""async code => {{
            const outputs = [], request = {KERNEL}.requestExecute({{code}});
            request.onIOPub = ({{header, content}}) => outputs.push({{output_type: header.msg_type, ...content}});
            await request.done;
            return outputs;
        }}"""
        return text_of({"outputs": self.page.evaluate(script, source)})


def text_of(cell):
    def text(output):
        if output["output_type"] == "error":
            return f"{output['ename']}: {output['evalue']}"
        return "".join(output.get("text") or output.get("data", {}).get("text/plain", ""))

    return "".join(map(text, cell.get("outputs", ())))
