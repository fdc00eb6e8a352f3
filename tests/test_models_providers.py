"""COURSE_PROVIDER, with langchain-anthropic and a mock of its server."""

import json
import os
import sys

import pytest
from langchain.agents import create_agent

from helpers import chat_model, doctor
from tests.model_server import KEY, Raw, model_server
from tests.test_models import WAYS, failure

__all__ = ["model_server"]
pytest.importorskip("langchain_anthropic")
PLAIN_WAYS = ["invoke", "ainvoke", "stream", "astream"]


@pytest.fixture
def server(model_server, tmp_path, monkeypatch):
    """The provider's key and address are in .env only."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "LANGSMITH_G"))]:
        monkeypatch.delenv(name)
    address = f"http://127.0.0.1:{model_server.server_port}"
    (tmp_path / ".env").write_text(f"ANTHROPIC_API_KEY={KEY}\nANTHROPIC_BASE_URL={address}")
    monkeypatch.setenv("COURSE_PROVIDER", "Anthropic")
    assert chat_model().anthropic_api_url == address, "no request may leave this machine"
    return model_server


def reply(request, ending="end_turn", arguments=None):
    """A text, or a call of `refund` with this JSON."""
    call = {"type": "tool_use", "id": "1", "name": "refund", "input": {}}
    usage = {"input_tokens": 3, "output_tokens": 4}
    message = {"id": "1", "type": "message", "role": "assistant", "model": "mock", "usage": usage}
    if not request.get("stream"):
        content = [{"type": "text", "text": "Hello."}]
        return Raw(json.dumps(message | {"content": content, "stop_reason": ending}))
    block, piece = {"type": "text", "text": ""}, {"type": "text_delta", "text": "Hello."}
    if arguments:
        block, piece = call, {"type": "input_json_delta", "partial_json": arguments}
    events = {
        "message_start": {"message": message | {"content": []}},
        "content_block_start": {"index": 0, "content_block": block},
        "content_block_delta": {"index": 0, "delta": piece},
        "message_delta": {"delta": {"stop_reason": ending}, "usage": usage},
    }
    lines = (f"event: {k}\ndata: {json.dumps({'type': k} | v)}\n\n" for k, v in events.items())
    return Raw("".join(lines), kind="text/event-stream")


@pytest.mark.parametrize("way", PLAIN_WAYS)
def test_it_answers_counts_and_keeps_the_key_out_of_the_environment(server, way):
    server.reply = reply
    model = chat_model()
    assert "Hello." in repr(WAYS[way](model))
    assert (model.calls, model.tokens) == (1, 7)
    assert server.requests[0]["max_tokens"] == 2000
    assert model.anthropic_api_key.get_secret_value() == KEY
    assert "ANTHROPIC_API_KEY" not in os.environ


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (401, "refused the key"),
        (529, "error 529"),
        (lambda request: reply(request, "max_tokens"), "cut off"),
        (lambda request: reply(request, "pause_turn"), "was complete"),
    ],
)
def test_its_failures_get_the_same_advice(server, answer, cause):
    server.reply = answer
    model = chat_model()
    for way in PLAIN_WAYS:
        assert cause in failure(WAYS[way], model)


def test_a_streamed_tool_call_runs_only_if_its_json_is_complete(server):
    paid = []

    def refund(amount: int) -> None:
        """Refund an amount."""
        paid.append(amount)

    def run(arguments):
        server.reply = lambda request: (
            reply(request, "tool_use", arguments) if not paid else reply(request)
        )
        agent = create_agent(chat_model(), [refund])
        list(agent.stream({"messages": "Refund 120"}, stream_mode="messages"))

    assert "cut off" in failure(run, '{"amount": 12')
    run('{"amount": 120}')
    assert paid == [120]


def test_a_missing_package_or_an_unknown_provider_is_named(server, monkeypatch):
    monkeypatch.setitem(sys.modules, "langchain_groq", None)
    monkeypatch.setenv("COURSE_PROVIDER", "groq")
    assert "pip install langchain-groq" in failure(chat_model)
    monkeypatch.setenv("COURSE_PROVIDER", "google")
    assert "google_genai" in repr(doctor())
    assert server.requests == []
