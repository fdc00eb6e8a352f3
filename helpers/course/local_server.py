"""Run a server's command in the background, for this machine alone and no longer than the kernel."""

import os
import socket
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import Path

from helpers.course import exit_with_parent
from helpers.course.servers import ServersMissing
from helpers.language import _

HOST = "127.0.0.1"
SECONDS_TO_START = 120  # the first start of `langgraph dev` compiles its packages
SECONDS_BETWEEN_TRIES = 0.1
LOG_CHARACTERS_SHOWN = 3000  # enough for a traceback
NO_TELEMETRY = {
    "LANGGRAPH_CLI_NO_ANALYTICS": "1",
    "LANGGRAPH_NO_VERSION_CHECK": "true",
    **dict.fromkeys(["LANGSMITH_TRACING", "LANGSMITH_TRACING_V2"], "false"),
    **dict.fromkeys(["LANGCHAIN_TRACING", "LANGCHAIN_TRACING_V2"], "false"),
    # With any of these keys, the server reports its usage even when tracing is off.
    **dict.fromkeys(["LANGSMITH_API_KEY", "LANGSMITH_CONTROL_PLANE_API_KEY"], ""),
    **dict.fromkeys(["LANGCHAIN_API_KEY", "LANGGRAPH_CLOUD_LICENSE_KEY"], ""),
}


@dataclass
class Server:
    url: str
    log: Path
    process: subprocess.Popen[bytes]

    def stop(self) -> None:
        self.process.communicate()  # closes its input, and waits until it has gone


_started: dict[Path, Server] = {}


def serve(command: str, folder: Path) -> Server:
    """Run `langgraph dev ...` or `uvicorn ...` in `folder`, on a free port, and wait until it listens.

    The result has `.url`, `.log` and `.stop()`. Serving the same program in the same folder again
    stops the earlier one.
    """
    program, *arguments = command.split()
    if not entry_points(group="console_scripts", name=program):
        message = _("`{program}` is not installed. Run `python start.py add ship`.")
        raise ServersMissing(message.format(program=program))
    log = Path(folder).resolve() / f"{program}.log"
    if log in _started:
        _started.pop(log).stop()
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    url = f"http://{HOST}:{port}"
    with log.open("wb") as output:
        process = subprocess.Popen(
            [sys.executable, "-Xutf8", "-um", exit_with_parent.__name__, program, *arguments]
            + ["--host", HOST, "--port", str(port)],
            cwd=folder,
            # By default, any page that is open in a browser may read from `langgraph dev`.
            env=os.environ | NO_TELEMETRY | {"CORS_ALLOW_ORIGINS": url, "LOG_COLOR": "false"},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,  # so that interrupting a cell leaves it running
        )
    server = _started[log] = Server(url, log, process)
    deadline = time.monotonic() + SECONDS_TO_START
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError), socket.create_connection((HOST, port), SECONDS_BETWEEN_TRIES):
            return server
        time.sleep(SECONDS_BETWEEN_TRIES)
    _started.pop(log).stop()
    message = _("The server did not start. This is the end of {log}:").format(log=log)
    raise ServersMissing(f"{message}\n{log.read_text('utf-8', 'replace')[-LOG_CHARACTERS_SHOWN:]}")
