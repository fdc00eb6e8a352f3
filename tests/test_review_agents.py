"""Each hazard is run as well as reviewed, so a finding is tied to what really goes wrong."""

import asyncio
import operator
from typing import Annotated, TypedDict

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    AgentMiddleware,
    HumanInTheLoopMiddleware,
    ModelRetryMiddleware,
    ToolRetryMiddleware,
    before_model,
    wrap_model_call,
    wrap_tool_call,
)
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.errors import GraphBubbleUp
from langgraph.graph import START, MessagesState, StateGraph, add_messages
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Send, interrupt

from helpers import review
from helpers.graphs.shape import shape_of
from tests.graphs import State, chain, found, thread, whole

ASK = {"messages": [("user", "Refund it")]}
PAID = []


@tool
def pay() -> str:
    """Pay at once."""
    PAID.append(1)
    return "paid"


@tool
def gated() -> str:
    """Pay if a person agrees."""
    return "paid" if interrupt("?") else "refused"


def calling(*tools):
    return AIMessage("", tool_calls=[{"name": t.name, "args": {}, "id": t.name} for t in tools])


class Model(GenericFakeChatModel):
    def bind_tools(self, tools, **options):
        return self


def agent(tools, *middleware, **options):
    model = Model(messages=iter([calling(*tools), "done"]))
    return create_agent(model, tools, middleware=middleware, **options)


def pauses(graph):
    return "__interrupt__" in graph.invoke(ASK, thread())


def codes(graph):
    return [code for _, code in found(graph)]


def only(node, schema=MessagesState):
    return StateGraph(schema).add_node("n", node).add_edge(START, "n")


BY_NAME = {t.name: t for t in (pay, gated)}


def by_hand(state):
    return {"messages": [BY_NAME[c["name"]].invoke(c) for c in state["messages"][-1].tool_calls]}


class OwnToolNode:
    def __init__(self):
        self.tools_by_name = BY_NAME

    def __call__(self, state):
        results = []
        for call in state["messages"][-1].tool_calls:
            chosen = self.tools_by_name.get(call["name"])
            results.append(chosen.invoke(call))
        return {"messages": results}


def asks_once_then_runs(state):
    calls = state["messages"][-1].tool_calls if interrupt("?") else []
    return {"messages": [pay.invoke(call) for call in calls[:1]]}


def one_each(state):
    return [Send("n", [call]) for call in state["messages"][-1].tool_calls]


def sent(node):
    return StateGraph(MessagesState).add_node("n", node).add_conditional_edges(START, one_each)


@pytest.mark.parametrize(
    ("builder", "payments"),
    [
        (only(ToolNode([pay, gated])), 2),
        (only(ToolNode([pay, gated]).with_config(tags=["x"])), 2),
        (only(by_hand), 2),
        (only(OwnToolNode()), 2),
        (sent(ToolNode([pay, gated])), 1),
        (only(asks_once_then_runs), 1),
    ],
)
def test_a_shared_task_is_reported_when_a_sibling_runs_twice(builder, payments):
    PAID.clear()
    graph = whole(builder)
    graph.invoke({"messages": [calling(pay, gated)]}, thread())
    graph.invoke(Command(resume=True), thread())
    assert len(PAID) == payments
    assert codes(graph) == ["shared-task"] * (payments - 1)


def test_tools_that_cannot_share_a_pause_are_sound():
    single = Model(messages=iter([])).bind(parallel_tool_calls=False)

    def insists(state):
        assert len(state["messages"][-1].tool_calls) <= 1

    def refuses(state):
        calls = state["messages"][-1].tool_calls
        if len(calls) >= 2:
            raise ValueError

    for model in (insists, refuses, lambda state: {"messages": single.invoke(state["messages"])}):
        builder = only(model).add_node("tools", ToolNode([pay, gated])).add_edge("n", "tools")
        assert found(builder) == []
    assert found(only(ToolNode([pay]))) == []
    assert found(agent([pay, gated], checkpointer=InMemorySaver())) == []


def failed(request):
    return ToolMessage("failed", tool_call_id=request.tool_call["id"])


@wrap_tool_call
def catches_all(request, handler):
    try:
        return handler(request)
    except Exception:
        return failed(request)


@wrap_tool_call
def lets_pauses_by(request, handler):
    try:
        return handler(request)
    except GraphBubbleUp:
        raise
    except Exception:
        return failed(request)


class CatchesInAHelper(AgentMiddleware):
    def wrap_tool_call(self, request, handler):
        return self.attempt(handler, request)

    def attempt(self, run, request):
        try:
            return run(request)
        except Exception:
            return failed(request)


def approval(mode):
    return HumanInTheLoopMiddleware({"pay": True}, interrupt_mode=mode)


@pytest.mark.parametrize(
    ("used", "middleware", "swallowed"),
    [
        (gated, [catches_all], True),
        (gated, [lets_pauses_by, CatchesInAHelper()], True),
        (gated, [lets_pauses_by], False),
        (gated, [ToolRetryMiddleware(), ModelRetryMiddleware()], False),
        (pay, [catches_all, approval("per_call")], True),
        (pay, [approval("per_call"), catches_all], False),
        (pay, [catches_all, approval("batched")], False),
    ],
)
def test_middleware_is_reported_when_it_swallows_the_pause(used, middleware, swallowed):
    graph = agent([used], *middleware, checkpointer=InMemorySaver())
    assert pauses(graph) != swallowed
    assert found(graph) == [("tools", "swallowed-pause")] * swallowed


def test_async_middleware_is_read():
    @wrap_tool_call
    async def careful(request, handler):
        try:
            return await handler(request)
        except Exception:
            return failed(request)

    graph = agent([gated], careful, checkpointer=InMemorySaver())
    assert "__interrupt__" not in asyncio.run(graph.ainvoke(ASK, thread()))
    assert found(graph) == [("tools", "swallowed-pause")]


def test_a_broad_except_with_no_pause_inside_is_sound():
    assert found(agent([pay], catches_all)) == []


@before_model
def asks_first(state, runtime):
    return None if interrupt("?") else {"jump_to": "end"}


@wrap_model_call
def asks_around(request, handler):
    return handler(request) if interrupt("?") else AIMessage("no")


@pytest.mark.parametrize(
    "middleware",
    [[approval("per_call")], [approval("batched")], [asks_first], [asks_around]]
    + [[ModelRetryMiddleware(), asks_around]],
)
def test_the_node_said_to_pause_is_the_one_that_does(middleware):
    graph = agent([pay], *middleware, checkpointer=InMemorySaver())
    graph.invoke(ASK, thread())
    marked = tuple(name for name, node in shape_of(graph).nodes.items() if node.can_interrupt)
    assert marked == graph.get_state(thread()).next
    assert found(graph) == []
    assert codes(agent([pay], *middleware)) == ["no-checkpointer"]


def around(inner):
    def careful(state):
        try:
            return inner.with_config(tags=["x"]).invoke(state)
        except Exception:
            return {}

    return only(careful)


def as_a_tool(inner):
    @tool
    def specialist() -> str:
        """Ask the specialist."""
        try:
            return inner.invoke(ASK)["messages"][-1].text
        except Exception:
            return "sorry"

    return agent([specialist]).builder


@pytest.mark.parametrize(
    ("build", "swallowed"),
    [
        (around, True),
        (as_a_tool, True),
        (lambda inner: only(inner.with_fallbacks([RunnableLambda(lambda state: {})])), True),
        (lambda inner: only(lambda state: inner.invoke(state)), False),
        (only, False),
    ],
)
def test_a_sub_agent_is_reported_when_its_pause_is_swallowed(build, swallowed):
    graph = whole(build(agent([gated])))
    assert pauses(graph) != swallowed
    assert codes(graph) == ["swallowed-pause"] * swallowed
    assert codes(build(agent([pay]))) == []


class Text(TypedDict):
    text: str


def subgraph(**schemas):
    builder = StateGraph(State, **schemas).add_node("note", lambda state: {"log": ["inner"]})
    return builder.add_edge(START, "note").compile()


SHARED = subgraph()


@pytest.mark.parametrize(
    ("node", "doubled"),
    [
        (SHARED, True),
        (lambda state: SHARED.invoke(state), True),
        (lambda state: {"log": SHARED.invoke(state)["log"][len(state["log"]) :]}, False),
        (lambda state: SHARED.invoke({"text": ""}), False),
        (subgraph(input_schema=Text), False),
        (subgraph(output_schema=Text), False),
    ],
)
def test_a_subgraph_is_reported_when_it_doubles_a_list(node, doubled):
    graph = whole(chain(("first", lambda state: {"log": ["outer"]}), ("second", node)))
    assert graph.invoke({"text": ""}, thread())["log"].count("outer") == 1 + doubled
    assert found(graph) == [("second", "doubled-key")] * doubled
    assert all("'log'" in finding.message for finding in review(graph))


@pytest.mark.parametrize(
    ("reducer", "value", "doubled"),
    [
        (operator.add, 1, True),
        (lambda old, new: [*old, *new], ["a"], True),
        (lambda old, new: sorted({*old, *new}), ["a"], False),
        (lambda old, new: new, ["a"], False),
        (operator.or_, {"a": 1}, False),
        (lambda old, new: max(old, new), 1, False),
        (add_messages, [AIMessage("a", id="1")], False),
    ],
)
def test_only_a_reducer_that_appends_doubles(reducer, value, doubled):
    schema = TypedDict("Shared", {"held": Annotated[type(value), reducer]})  # noqa: UP013
    inner = only(lambda state: {}, schema).compile()
    outer = only(lambda state: {"held": value}, schema).add_node("m", inner).add_edge("n", "m")
    assert (outer.compile().invoke({})["held"] != value) == doubled
    assert codes(outer) == ["doubled-key"] * doubled


@pytest.mark.parametrize(
    ("node", "doubled"), [(lambda state: {"log": ["new"]}, False), (lambda state: {}, True)]
)
def test_a_subgraph_that_overwrites_the_key_doubles_nothing(node, doubled):
    class Plain(TypedDict):
        log: list

    inner = only(node, Plain).compile()
    graph = chain(("first", lambda state: {"log": ["outer"]}), ("second", inner)).compile()
    assert graph.invoke({})["log"].count("outer") == 1 + doubled
    assert codes(graph) == ["doubled-key"] * doubled


def test_a_subgraph_reached_by_send_is_not_given_the_list():
    builder = chain(("first", lambda state: {"log": ["outer"]})).add_node("each", SHARED)
    builder.add_conditional_edges("first", lambda state: [Send("each", {"log": []}) for _ in "ab"])
    assert builder.compile().invoke({})["log"] == ["outer", "inner", "inner"]
    assert found(builder) == []
