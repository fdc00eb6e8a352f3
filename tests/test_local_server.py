"""`serve` listens on this machine alone, reports to nobody, and never outlives its caller."""

import json
import subprocess
import sys

import httpx
import psutil
import pytest

from helpers import serve
from helpers.course.servers import ServersMissing

APP = """
import os
from starlette.responses import JSONResponse
app = JSONResponse({k: v for k, v in os.environ.items() if k.startswith(("LANG", "CORS"))})
"""


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "내 folder"
    folder.mkdir()
    (folder / "site_app.py").write_text(APP)
    return folder


def test_a_missing_program_names_the_extra(folder):
    with pytest.raises(ServersMissing, match="start.py add ship"):
        serve("no-such-program", folder)


@pytest.mark.ship
def test_it_is_private_and_a_second_call_replaces_the_first(folder, monkeypatch):
    monkeypatch.setenv("LANGSMITH_TRACING", "true")
    monkeypatch.setenv("LANGSMITH_API_KEY", "made-up")
    first = serve("uvicorn site_app:app", folder)
    second = serve("uvicorn site_app:app", folder)
    try:
        assert first.process.poll() is not None
        assert f"running on {second.url}" in second.log.read_text("utf-8")
        assert second.url.startswith("http://127.0.0.1:")
        seen = httpx.get(second.url, trust_env=False).json()
    finally:
        second.stop()
    second.stop()  # twice does no harm
    assert second.process.poll() is not None
    assert seen["LANGSMITH_TRACING"] == "false" and not seen.get("LANGSMITH_API_KEY")
    assert seen["LANGGRAPH_CLI_NO_ANALYTICS"] == "1" and seen["CORS_ALLOW_ORIGINS"] == second.url
    assert seen["LANGGRAPH_NO_VERSION_CHECK"] == "true"


@pytest.mark.ship
@pytest.mark.parametrize("option", ["--reload", "--workers 2"])
def test_stop_also_ends_the_servers_children(folder, option):
    server = serve(f"uvicorn site_app:app {option}", folder)
    try:
        httpx.get(server.url, trust_env=False, timeout=60)
        children = psutil.Process(server.process.pid).children(recursive=True)
    finally:
        server.stop()
    assert children and not [child for child in children if child.is_running()]
    with pytest.raises(httpx.ConnectError):
        httpx.get(server.url, trust_env=False)


@pytest.mark.ship
def test_it_ends_when_its_caller_is_killed(folder):
    code = "import helpers; print(helpers.serve('uvicorn site_app:app', '.').process.pid); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-uc", code], cwd=folder, **pipes) as caller:
        server = psutil.Process(int(caller.stdout.readline()))
        caller.kill()
    _gone, alive = psutil.wait_procs([server], timeout=10)
    assert not alive or server.status() == psutil.STATUS_ZOMBIE


@pytest.mark.ship
def test_a_server_that_cannot_start_says_why(folder):
    """This is also lesson 17's claim that the server refuses a graph with a checkpointer."""
    (folder / "app.py").write_text(
        "from langgraph.checkpoint.memory import InMemorySaver\n"
        "from langgraph.graph import START, MessagesState, StateGraph\n"
        "builder = StateGraph(MessagesState).add_node('a', lambda state: {}).add_edge(START, 'a')\n"
        "graph = builder.compile(checkpointer=InMemorySaver())\n"
    )
    settings = {"dependencies": ["."], "graphs": {"a": "./app.py:graph"}}
    (folder / "langgraph.json").write_text(json.dumps(settings))
    with pytest.raises(ServersMissing, match="custom checkpointer"):
        serve("langgraph dev --no-browser --no-reload", folder)
