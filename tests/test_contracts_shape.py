"""What graphs/source.py, behaviour.py, shape.py and hazards.py take from LangGraph's internals.

A failure here names what LangGraph or langchain has changed.
"""

import operator

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import before_model, wrap_model_call, wrap_tool_call
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.runnables import RunnableLambda
from langchain_core.tools import tool
from langgraph.graph import END, START, MessagesState, StateGraph, add_messages
from langgraph.prebuilt import ToolNode
from langgraph.types import CachePolicy, Send

from helpers.graphs.shape import Edge, shape_of
from helpers.graphs.source import middleware_of, parts_of
from tests.graphs import State, chain

MODEL = GenericFakeChatModel(messages=iter([]))


def a(state):
    return {}


async def b(state):
    return {}


@tool
def look_up() -> str:
    """Look an order up."""


def test_edges_are_on_the_builder():
    builder = chain(a, b).add_node("c", a, destinations=("a",)).add_edge(["a", "b"], "c")
    builder.add_conditional_edges("b", lambda state: "done", {"done": END})
    builder.add_conditional_edges("a", lambda state: [Send("b", x) for x in state["log"]])
    edges = set(shape_of(builder.compile()).edges)
    for edge, kept_in in {
        Edge("a", "b", "static"): "builder.edges",
        Edge("b", "c", "static", join=True): "builder.waiting_edges",
        Edge("b", END, "conditional", "done"): "builder.branches[...].ends",
        Edge("a", "b", "conditional", fan_out=True): "builder.branches[...].path",
        Edge("c", "a", "goto"): "StateNodeSpec.ends",
    }.items():
        assert edge in edges, f"{kept_in} has changed"


@pytest.mark.parametrize(
    ("option", "field"),
    [
        ({"cache_policy": CachePolicy()}, "is_cached"),
        ({"defer": True}, "is_deferred"),
    ],
)
def test_add_nodes_options_are_on_its_spec(option, field):
    nodes = shape_of(chain(a, b, **option).compile()).nodes
    assert [getattr(node, field) for node in nodes.values()] == [True, False], option
    nodes = shape_of(chain(a, b).compile()).nodes
    assert nodes["a"].spec.input_schema is State, "StateNodeSpec.input_schema has changed"


def test_compile_copies_node_defaults_to_each_spec():
    graph = chain(a).set_node_defaults(cache_policy=CachePolicy()).compile()
    assert shape_of(graph).nodes["a"].is_cached


def test_an_error_handler_is_a_node_that_its_spec_names():
    shape = shape_of(chain(a, error_handler=a).compile())
    (handler,) = (name for name, node in shape.nodes.items() if node.is_error_handler)
    assert Edge("a", handler, "error") in shape.edges


@pytest.mark.parametrize(("after", "expected"), [(["b"], [False, True]), ("*", [True, True])])
def test_breakpoints_are_on_the_compiled_graph(after, expected):
    graph = chain(a, b).compile(interrupt_before=["a"], interrupt_after=after)
    nodes = shape_of(graph).nodes.values()
    assert [node.stops_before for node in nodes] == [True, False], "interrupt_before_nodes"
    assert [node.stops_after for node in nodes] == expected, "interrupt_after_nodes"


def test_a_reducer_is_its_channels_operator():
    assert shape_of(chain(a)).reducers == {"text": None, "count": None, "log": operator.add}
    assert shape_of(StateGraph(MessagesState)).reducers == {"messages": add_messages}


def test_a_graph_lists_the_keys_that_it_takes_and_gives():
    graph = StateGraph(State, input_schema=MessagesState).add_node(a).add_edge(START, "a").compile()
    assert list(graph.builder.schemas[graph.builder.input_schema]) == ["messages"]
    assert graph.output_channels == ["text", "count", "log"]


def test_policies_share_one_default_key_function():
    assert CachePolicy().key_func is CachePolicy(ttl=1).key_func


def test_runnables_hold_their_parts():
    step, later = RunnableLambda(a), tool(b, description=".")
    graph = chain(a, b).compile()
    assert [parts_of(node) for node in parts_of(graph)] == [[a], [b]], "func and afunc"
    assert [parts_of(each) for each in parts_of(ToolNode([look_up, later]))] == [
        [look_up.func],
        [b],
    ]
    assert "args_schema" in vars(look_up), "how a tool is known"
    assert parts_of(step | step) == [step, step], "RunnableSequence.steps"
    assert parts_of(step.with_retry()) == parts_of(step.with_fallbacks([MODEL])) == [step]


def first(request, handler): ...
def second(request, handler): ...
def third(request, handler): ...
async def awaited(request, handler): ...


@pytest.mark.parametrize(("wrap", "node"), [(wrap_tool_call, "tools"), (wrap_model_call, "model")])
@pytest.mark.parametrize("hooks", [[first], [first, second, third], [awaited]])
def test_create_agent_keeps_middleware_in_closures_outermost_first(wrap, node, hooks):
    graph = create_agent(MODEL, [look_up], middleware=[wrap(hook) for hook in hooks])
    chains = middleware_of(graph.builder.nodes[node].runnable)
    assert hooks in chains, "the variables in source._HOOK_VARIABLES have changed"


def test_a_decorated_hook_is_a_node_whose_closure_holds_it():
    graph = create_agent(MODEL, middleware=[before_model(first)])
    assert [first] in middleware_of(graph.builder.nodes["first.before_model"].runnable)


def test_create_agent_sends_each_tool_call_alone():
    shape = shape_of(create_agent(MODEL, [look_up]))
    assert [edge.fan_out for edge in shape.edges if edge.target == "tools"] == [True]


def test_inner_graphs_are_found_and_named():
    helper, other = chain(a).compile(), chain(b).compile(checkpointer=False)

    @tool
    def specialist() -> str:
        """Ask the specialist."""
        return helper.invoke({})

    def both(state):
        return helper.invoke(state) | other.invoke(state) | graph.invoke(state)

    graph = chain(("whole", helper), both, ("tools", ToolNode([specialist]))).compile()
    nodes = shape_of(graph).nodes
    assert nodes["whole"].inner[""].graph is helper
    assert sorted(nodes["both"].inner) == ["helper", "other"]
    assert list(nodes["tools"].inner) == ["specialist"]
