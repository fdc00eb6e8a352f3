"""The real-model wrapper, against a mock server."""

import asyncio
import json
import re
import socket
import time
import traceback
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRetryMiddleware
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import RetryPolicy
from pydantic import BaseModel

from helpers import ModelError, chat_model, doctor, embeddings, scripted_model
from helpers.models.openai import ping
from helpers.models.pages import help_page
from tests.model_server import KEY, Raw, delta, events, model_server, refusal

__all__ = ["model_server"]


class Kind(BaseModel):
    kind: int


async def astream(model):
    return [chunk async for chunk in model.astream("Hi")]


WAYS = {
    "invoke": lambda model: model.invoke("Hi"),
    "ainvoke": lambda model: asyncio.run(model.ainvoke("Hi")),
    "stream": lambda model: list(model.stream("Hi")),
    "astream": lambda model: asyncio.run(astream(model)),
    "structured": lambda model: model.with_structured_output(Kind).invoke("Hi"),
    "structured stream": lambda model: list(model.with_structured_output(Kind).stream("Hi")),
}


def failure(action, *args):
    with pytest.raises(ModelError) as caught:
        action(*args)
    assert KEY not in "".join(traceback.format_exception(caught.value))
    return str(caught.value)


def test_a_key_alone_spends_nothing(model_server, monkeypatch):
    chat_model(delay=0, offline=True).invoke("Hello?")
    monkeypatch.setenv("COURSE_MODEL", "")
    chat_model(delay=0).invoke("Hello?")
    embeddings().embed_query("Hello?")
    doctor()
    assert model_server.requests == []


@pytest.mark.parametrize("way", WAYS)
def test_a_real_model_is_counted_and_hides_its_key(model_server, way):
    model_server.reply = '{"kind": 1}'
    model = chat_model()
    assert WAYS[way](model)
    assert model.calls == 1
    assert model.tokens >= 7
    assert KEY not in repr(model)


def test_embeddings_are_sent_as_text(model_server, monkeypatch):
    monkeypatch.setenv("COURSE_EMBEDDINGS", "mock")
    assert embeddings().embed_query("a lamp") == [0.6, 0.8]
    assert model_server.requests[0]["input"] in ("a lamp", ["a lamp"])
    model_server.reply = Raw("<html>Sign in</html>", kind="text/html")
    assert "sign-in page" in failure(embeddings().embed_query, "a lamp")


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (400, "rejected the request"),
        (401, "refused the key"),
        (403, "denied access"),
        (refusal(403, code="unsupported_country_region_territory"), "country"),
        (429, "rate limit"),
        (refusal(429, type="insufficient_quota"), "billing"),
        (refusal(400, code="content_filter"), "filter"),
        (refusal(400, "9000 tokens are over the context size"), "too long"),
        (refusal(400, "Send max_completion_tokens"), "token limit"),
        (500, "error 500"),
        ({"content": "Shipping ta", "finish_reason": "length"}, "cut off"),
        ({"content": "", "finish_reason": "content_filter"}, "filter"),
        ({"content": None, "refusal": "No."}, "refused to answer"),
        ({"content": None}, "empty"),
        *(
            ({"content": '{"kind": 1}', "finish_reason": ending}, "was complete")
            for ending in ("error", "abort", "a_new_reason", None)
        ),
        (Raw("<html>Sign in</html>", kind="text/html"), "in place of an answer"),
        (Raw('{"choices": [{'), "in place of an answer"),
        (Raw("{}"), "in place of an answer"),
        (Raw("null"), "in place of an answer"),
        (Raw('{"choices": []}'), "in place of an answer"),
        (Raw(json.dumps({"error": {"message": KEY}})), "in place of an answer"),
    ],
)
def test_only_a_whole_answer_is_returned(model_server, reply, cause):
    model_server.reply = reply
    model = chat_model()
    for name, way in WAYS.items():
        assert cause in failure(way, model), name


def test_a_stream_may_repeat_its_ending(model_server):
    model_server.reply = events(delta("eos", content="Hello."), delta("eos"))
    assert next(iter(WAYS["stream"](chat_model()))).text == "Hello."


@pytest.mark.parametrize("way", ["stream", "astream"])
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (events(delta(content="Ship"), {"error": {"message": KEY}}), "sent an error"),
        (events({"error": {"message": KEY, "code": "server_is_overloaded"}}), "overloaded"),
        (events(delta(content="Ship")), "was complete"),
        (events(delta(content="Ship"), missing=50), "was complete"),
    ],
)
def test_a_stream_that_fails_midway(model_server, way, reply, cause):
    model_server.reply = reply
    assert cause in failure(WAYS[way], chat_model())


@pytest.mark.parametrize("schema", [Kind, Kind.model_json_schema()])
@pytest.mark.parametrize("text", ["Sure!", '{"kind": 1, "amount"'])
def test_malformed_structured_output(model_server, schema, text):
    model_server.reply = text
    assert "malformed" in failure(chat_model().with_structured_output(schema).invoke, "Hi")


def test_a_tool_call_needs_no_text_but_needs_whole_arguments(model_server):
    function = {"name": "Kind", "arguments": '{"kind": 1}'}
    call = {"index": 0, "id": "1", "type": "function", "function": function}
    model_server.reply = {"content": None, "tool_calls": [call], "finish_reason": "tool_calls"}
    model = chat_model().bind_tools([Kind])
    assert model.invoke("Hi").tool_calls[0]["args"] == {"kind": 1}
    assert list(model.stream("Hi"))[0].tool_calls[0]["args"] == {"kind": 1}
    for function["arguments"] in ("kind is 1", '{"kind": 1', '{"kind": "a', "{"):
        for way in ("invoke", "stream", "astream"):
            assert "malformed" in failure(WAYS[way], model)


def test_no_answer_in_time_and_no_server(model_server, monkeypatch):
    model_server.reply = lambda request: time.sleep(0.3)
    monkeypatch.setenv("COURSE_TIMEOUT", "0.1")
    with pytest.raises(ConnectionError, match="timed out"):
        chat_model().invoke("Hi")
    assert chat_model().stream_chunk_timeout == 0.1
    monkeypatch.setenv("COURSE_TIMEOUT", "30")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{closed.getsockname()[1]}/v1")
        assert "not connect" in failure(chat_model().invoke, "Hi")


UNPAID = refusal(429, code="credit_balance_exhausted")


@pytest.mark.parametrize("by", ["RetryPolicy", "middleware"])
@pytest.mark.parametrize(
    ("reply", "is_temporary"), [(429, True), (503, True), (401, False), (UNPAID, False)]
)
def test_default_retries_repeat_only_temporary_failures(model_server, by, reply, is_temporary):
    model_server.reply = lambda request: reply if len(model_server.requests) <= 3 else "Hello."
    model = chat_model()
    if by == "middleware":
        retry = ModelRetryMiddleware(initial_delay=0, jitter=False, on_failure="error")
        graph = create_agent(model, middleware=[retry])
    else:
        builder = StateGraph(MessagesState).add_node(
            "ask",
            lambda state: {"messages": model.invoke(state["messages"])},
            retry_policy=RetryPolicy(initial_interval=0, jitter=False),
        )
        graph = builder.add_edge(START, "ask").compile()
    if is_temporary:
        assert graph.invoke({"messages": "Hi"})["messages"][-1].text == "Hello."
    else:
        failure(graph.invoke, {"messages": "Hi"})
        assert len(model_server.requests) <= 2


@pytest.mark.parametrize(
    ("address", "name", "field"),
    [
        ("http://localhost:11434/v1", "llama3.2", "max_tokens"),
        ("http://localhost:4000/v1", "gpt-5.4", "max_completion_tokens"),
        ("https://us.api.openai.com/v1/", "a-new-model", "max_completion_tokens"),
        ("https://shop.openai.azure.com/openai/v1", "ours", "max_completion_tokens"),
    ],
)
def test_the_token_limit_has_the_name_that_the_server_reads(monkeypatch, address, name, field):
    settings = {"OPENAI_BASE_URL": address, "COURSE_MODEL": name, "COURSE_MAX_TOKENS": "33"}
    for setting, value in (settings | {"COURSE_PROVIDER": ""}).items():
        monkeypatch.setenv(setting, value)
    payload = chat_model()._get_request_payload("Hi")  # built, and not sent
    assert {key: value for key, value in payload.items() if "max_" in key} == {field: 33}


def newer_openai_model(request):
    if "max_tokens" in request:
        return refusal(400, "Replace max_tokens with max_completion_tokens.")
    if "messages" in request:
        return refusal(400, "Tools need /v1/responses.")
    text = {"type": "output_text", "text": "Hello.", "annotations": []}
    output = [{"type": "message", "id": "m", "role": "assistant", "content": [text]}]
    response = {"id": "r", "model": "mock", "status": "completed", "output": output}
    if not request.get("stream"):
        return Raw(json.dumps(response))
    place = {"output_index": 0, "content_index": 0, "item_id": "m"}
    return events(
        {"type": "response.output_text.delta", "delta": "Hello.", **place},
        {"type": "response.completed", "response": response},
    )


@pytest.mark.parametrize("way", ["invoke", "ainvoke", "stream", "astream"])
def test_a_request_is_sent_again_in_the_form_that_the_server_asks_for(model_server, way):
    model_server.reply = newer_openai_model
    model = chat_model()
    for requests in (3, 4):  # the second call starts in the right form
        assert "Hello." in repr(WAYS[way](model.bind_tools([Kind])))
        assert len(model_server.requests) == requests
    assert model_server.requests[-1]["max_output_tokens"] == 2000
    assert model.calls == 2


@pytest.mark.parametrize("value", ["many", "0", "-1", "inf", "nan"])
def test_a_limit_must_be_a_positive_number(model_server, monkeypatch, value):
    monkeypatch.setenv("COURSE_MAX_TOKENS", value)
    assert "COURSE_MAX_TOKENS must be" in failure(chat_model)


def test_the_doctor_says_when_the_model_is_not_listed(model_server, monkeypatch):
    listing = {"data": [{"id": "llama3.2:latest", "owned_by": "library"}]}
    model_server.reply = lambda request: Raw(json.dumps(listing))
    monkeypatch.setenv("COURSE_MODEL", "lama3.2")
    assert "most similar names are: llama3.2:latest" in repr(doctor())
    monkeypatch.setenv("COURSE_MODEL", "llama3.2")
    ping("COURSE_MODEL")
    monkeypatch.setenv("COURSE_EMBEDDINGS", "nomic")
    assert "COURSE_EMBEDDINGS is nomic" in failure(ping, "COURSE_EMBEDDINGS")
    listing["data"][0]["owned_by"] = "llamacpp"
    ping("COURSE_EMBEDDINGS")
    model_server.reply = 401
    assert "OPENAI_API_KEY" in failure(ping)


def test_a_real_model_names_a_page_or_none(model_server):
    for page, title in (("returns", "returns"), ("none", None)):
        model_server.reply = json.dumps({"page": page})
        assert help_page(chat_model(), "Can I send it back?") == title
    for reply in ({"page": "bicycles"}, "Returns, I think."):
        assert "malformed" in failure(help_page, scripted_model([reply]), "Bicycles?")


def test_the_suggested_model_is_current(model_server, monkeypatch):
    manual = (Path(__file__).parents[1] / "docs" / "models.md").read_text("utf-8")
    (name,) = set(re.findall(r"`(gpt-[^`]+)`", manual))
    monkeypatch.setenv("COURSE_MODEL", name)
    assert chat_model().profile["tool_calling"]
    assert chat_model().profile.get("status") != "deprecated"
