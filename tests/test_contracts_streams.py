"""What helpers/graphs/recording.py takes for granted about LangGraph's streams and callbacks."""

from langchain.agents import create_agent
from langchain_core.callbacks import BaseCallbackHandler
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.types import CachePolicy

from helpers import scripted_model
from helpers.graphs.internals import listening, merge_configs
from tests.graphs import chain, thread


def write(state):
    return {"count": 1}


def events(graph, mode, input=None):
    stream = graph.stream(input or {"count": 0}, thread(), stream_mode=mode, subgraphs=True)
    return list(stream)


class Starts(BaseCallbackHandler):
    def __init__(self):
        self.seen = {}

    def on_chain_start(self, serialized, inputs, *, name, tags, metadata, **about):
        self.seen.setdefault(name, (tags, metadata))


def test_a_namespace_names_the_enclosing_task():
    graph = chain(("outer", chain(write).compile())).compile()
    (_, outer), (namespace, inner), *_ = events(graph, "tasks")
    assert "input" in inner, "a task's start is no longer told from its result by 'input'"
    assert namespace == (f"outer:{outer['id']}",), "inner steps cannot be put under their node"


def test_a_listener_in_the_config_hears_all_graphs():
    heard, graph = [], chain(("outer", chain(write).compile())).compile()
    graph.invoke({}, listening(graph, heard.append, {"updates"}))
    depths = [(len(namespace), *update) for namespace, _mode, update in heard]
    assert depths == [(1, "write"), (0, "outer")], "watch would record nothing"


def test_a_callback_names_its_task():
    starts = Starts()
    config = merge_configs({"callbacks": [Starts()]}, {"callbacks": [starts]})
    assert len(config["callbacks"]) == 2, "watch would drop the caller's callbacks"
    started, _result = chain(write).compile().stream({}, config, stream_mode="tasks")
    tags, metadata = starts.seen["write"]
    assert "graph:step:1" in tags, "a node's try cannot be told from a call inside it"
    assert metadata["langgraph_checkpoint_ns"].endswith(f":{started['id']}"), "tries have no task"


def test_a_cache_hit_is_an_update_with_no_result():
    graph = chain(write, cache_policy=CachePolicy()).compile(cache=InMemoryCache())
    graph.invoke({"count": 0})
    ((_, update),) = events(graph, "updates")
    assert update["__metadata__"] == {"cached": True}, "a cache hit would read 'did not finish'"
    assert len(events(graph, "tasks")) == 1, "a cache hit would count as two ended nodes"


def test_a_breakpoint_is_an_empty_interrupt():
    graph = chain(write).compile(InMemorySaver(), interrupt_before=["write"])
    assert events(graph, "updates") == [((), {"__interrupt__": ()})], "breakpoints go unseen"


def test_an_error_handler_is_known_by_its_name():
    graph = chain(("a", lambda state: 1 / 0), error_handler=write).compile()
    assert events(graph, "tasks")[-1][1]["name"] == "__error_handler__a", "it gets no badge"


def test_a_task_call_is_marked_and_its_result_wrapped():
    starts, call = Starts(), task(write)
    workflow = entrypoint()(lambda state: call(state).result())
    tasks = workflow.stream({}, {"callbacks": [starts]}, stream_mode="tasks")
    keys = [key for event in tasks for key in event.get("result", ())]
    assert keys == ["__return__", "__end__"], "results would show in their wrapping"
    assert starts.seen["write"][1]["langgraph_path"][-1] is True, "a @task would read as parallel"


def test_an_agents_tasks_carry_its_name():
    agent = create_agent(scripted_model(["Hi"]), name="finder")
    metadata = events(agent, "tasks", {"messages": ["Hi"]})[0][1]["metadata"]
    expected = {"ls_integration": "langchain_create_agent", "lc_agent_name": "finder"}
    assert expected.items() <= metadata.items(), "sub-agents would lose their label"
