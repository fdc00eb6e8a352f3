import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.types import RetryPolicy
from pydantic import BaseModel

from helpers import scripted_model


def double(number: int) -> int:
    """Double a number."""
    return 2 * number


class Verdict(BaseModel):
    name: str


@pytest.mark.parametrize("how", ["invoke", "async", "stream"])
def test_an_agent_follows_the_script(how):
    calls = [("double", {"number": 2}), {"name": "double", "args": {"number": 5}}]
    model = scripted_model([["Wait.", *calls], "Four and  ten."])
    agent, ask = create_agent(model, [double]), {"messages": [("user", "Go")]}
    if how == "stream":
        parts = list(agent.stream(ask, stream_mode=["messages", "values"]))
        assert "Four " in [part[0].text for mode, part in parts if mode == "messages"]
        state = parts[-1][1]
    else:
        state = agent.invoke(ask) if how == "invoke" else asyncio.run(agent.ainvoke(ask))
    assert [m.text for m in state["messages"]] == ["Go", "Wait.", "4", "10", "Four and  ten."]
    assert len({call["id"] for call in state["messages"][1].tool_calls}) == 2
    assert [len(prompt) for prompt in model.prompts] == [1, 4]
    assert [tool["name"] for tool in model.offered[0]] == ["double"]
    assert model.calls == 2


@pytest.mark.parametrize("reply", [{"name": "x"}, Verdict(name="x"), ("Verdict", {"name": "x"})])
def test_structured_output(reply):
    model = scripted_model([reply, reply])
    assert model.with_structured_output(Verdict).invoke("?") == Verdict(name="x")
    agent = create_agent(model, [double], response_format=Verdict)
    assert agent.invoke({"messages": "?"})["structured_response"] == Verdict(name="x")


def test_errors_are_raised_and_the_end_of_the_script_is_not_retried():
    model = scripted_model([ConnectionError("down"), ConnectionError, lambda seen: seen[-1].text])
    graph = StateGraph(MessagesState).add_node(
        "ask",
        lambda state: {"messages": model.invoke(state["messages"])},
        retry_policy=RetryPolicy(initial_interval=0, jitter=False),
    )
    graph = graph.add_edge(START, "ask").compile()
    assert graph.invoke({"messages": "echo"})["messages"][-1].content == "echo"
    with pytest.raises(LookupError, match=r"call 4 .* replies for 3"):
        graph.invoke({"messages": "again"})
    assert len(model.prompts) == 4


def test_a_reply_that_is_used_twice_is_two_messages():
    model = scripted_model([AIMessage("Hi")] * 2 + [("double", {"number": 1})] * 2)
    first, second, third, fourth = (model.invoke("?") for _ in range(4))
    assert first.id != second.id
    assert third.tool_calls[0]["id"] != fourth.tool_calls[0]["id"]


def test_parallel_callers_each_get_their_own_reply():
    model = scripted_model(map(str, range(40)))
    with ThreadPoolExecutor(8) as pool:
        assert sorted(int(m.text) for m in pool.map(model.invoke, "?" * 40)) == list(range(40))


def test_a_reply_of_no_known_form_is_named():
    with pytest.raises(TypeError, match="cannot use 42"):
        scripted_model([42]).invoke("?")
