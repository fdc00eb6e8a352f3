"""Opt-in: the model's features, and every lesson solved, against a real server on this machine.

COURSE_TEST_URL=http://127.0.0.1:11434/v1 COURSE_TEST_MODEL=name python start.py test -k real_model

The model must call tools. Set COURSE_TEST_EMBEDDINGS too if the server has an embedding model.
"""

import asyncio
import os
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from langchain.agents import create_agent
from nbformat.v4 import new_code_cell

from helpers import ModelError, chat_model
from helpers.course.lessons import Lesson
from helpers.models.faq import PAGES
from helpers.models.openai import ping
from helpers.models.pages import help_page
from scripts.execution import execute
from tests.lessons import LESSONS, check_line, read, solved, text_of

URL = os.environ.get("COURSE_TEST_URL", "")
pytestmark = [
    pytest.mark.skipif(not URL, reason="opt-in: set COURSE_TEST_URL (docs/models.md)"),
    pytest.mark.timeout(0),  # a model on a CPU can take many minutes
]


@pytest.fixture(autouse=True)
def settings(monkeypatch):
    assert urlsplit(URL).hostname in ("127.0.0.1", "localhost", "::1"), "tests spend no money"
    chosen = {
        "OPENAI_BASE_URL": URL,
        "COURSE_PROVIDER": "",
        "COURSE_MODEL": os.environ.get("COURSE_TEST_MODEL", "local"),
        "COURSE_EMBEDDINGS": os.environ.get("COURSE_TEST_EMBEDDINGS", ""),
        "COURSE_TIMEOUT": "600",
    }
    for name, value in chosen.items():
        monkeypatch.setenv(name, value)
    return chosen


def lesson(path):
    marks = [getattr(pytest.mark, need) for need in Lesson(path).needs]
    return pytest.param(path, marks=marks, id=path.stem)


@pytest.mark.parametrize("path", [lesson(path) for path in LESSONS])
def test_a_lesson_holds_whatever_the_model_says(path, settings):
    for cell in execute(solved(Lesson(path)), **settings).cells:
        if line := check_line(cell):
            assert f"{line[1]}: solved" in text_of(cell)


@pytest.mark.parametrize("number", ["11", "13", "14"])
def test_a_lessons_chats_work_with_async_tools_over_several_turns(number, settings):
    (path,) = (path for path in LESSONS if path.name.startswith(number))
    notebook = read(path)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code" and not check_line(cell)]
    last = max(index for index, cell in enumerate(cells) if "Chat(" in cell.source)
    first = new_code_cell("from tests import chat_replay; chat_replay.record()")
    final = [new_code_cell(f"chat_replay.{step}()") for step in ("stop_recording", "replay")]
    notebook.cells = [first, *cells[: last + 1], *final]
    done = execute(notebook, PYTHONPATH=str(Path(__file__).parents[1]), **settings)
    print(text_of(done.cells[-1]))  # the replies, for `pytest -s`
    assert "Async tools:" in text_of(done.cells[-1])


def test_an_agent_calls_a_tool_and_streams_its_answer():
    def find_order(order_id: str) -> str:
        """Look up an order."""
        return f"{order_id} has shipped."

    async def run():
        ask = {"messages": "Look up order A-7."}
        return [message async for message, _ in agent.astream(ask, stream_mode="messages")]

    model = chat_model()
    agent = create_agent(model, [find_order])
    messages = asyncio.run(run())
    assert "A-7 has shipped." in [message.text for message in messages if message.type == "tool"]
    assert model.calls >= 2
    assert model.tokens > 20


def test_structured_output_names_a_page():
    assert help_page(chat_model(), "How long does shipping take?") in PAGES


def test_the_token_cap_reaches_the_server(monkeypatch):
    monkeypatch.setenv("COURSE_MAX_TOKENS", "3")
    with pytest.raises(ModelError, match="cut off"):
        chat_model().invoke("Count from 1 to 20.")
    with pytest.raises(ModelError, match="cut off"):
        list(chat_model().stream("Count from 1 to 20."))


def test_the_doctor_knows_the_servers_models(monkeypatch):
    ping("COURSE_MODEL")
    if "COURSE_TEST_MODEL" in os.environ:  # llama.cpp needs no name, and takes any
        monkeypatch.setenv("COURSE_MODEL", "no-such-model")
        with pytest.raises(ModelError, match="not on the server's list"):
            ping("COURSE_MODEL")
