import _thread
import asyncio
import operator
import random
import re
import threading
import time
from html import unescape
from typing import Annotated, TypedDict

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware
from langchain_core.messages import AIMessage, HumanMessage, RemoveMessage
from langchain_core.tools import ToolException, tool
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.func import entrypoint, task
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.store.memory import InMemoryStore
from langgraph.types import CachePolicy, Command, RetryPolicy, Send, interrupt
from pydantic import BaseModel

from helpers import scripted_model, watch
from helpers.graphs.state_changes import StateReader
from helpers.graphs.value_text import as_text
from tests.graphs import State, chain, thread

ASK = {"messages": [("user", "Where is A1?")]}


def story(viewer):
    return [
        [("/".join(run.path), *run.badges) for run in step.runs.values()] for step in viewer.steps
    ]


def plain(markup):
    markup = re.sub(r"<style>.*?</style>|<svg.*?</svg>", "", markup, flags=re.S)
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", markup)).split())


def page(viewer):
    return plain(viewer.still())


def sections(viewer):
    return [plain(s) for s in re.findall(r"<section.*?</section>", viewer.still(), re.S)]


def add(state):
    return {"count": state["count"] + 1}


def gate(state):
    return {"text": interrupt("pay?")}


def fan_out(worker, jobs, **options):
    builder = StateGraph(State).add_node("work", worker, **options)
    return builder.add_conditional_edges(START, lambda s: [Send("work", j) for j in jobs], ["work"])


def chat(*nodes):
    return StateGraph(MessagesState).add_sequence(nodes).add_edge(START, nodes[0][0])


@tool
def track(order: str) -> str:
    """Find a parcel."""
    if order != "A1":
        raise ToolException("no such order")
    return "in Oslo"


track.handle_tool_error = True


def tracker(**options):
    calls = [("track", {"order": "A1"}), ("track", {"order": "B2"})]
    return create_agent(scripted_model([calls, "It is in Oslo."]), [track], **options)


def test_each_step_shows_the_state_and_what_changed():
    runs = []
    graph = chain(add, ("note", lambda state: runs.append(1))).compile()
    viewer = watch(graph, {"count": 1, "text": "same"})
    assert story(viewer) == [[], [("add",)], [("note",)]]
    assert [step.changed for step in viewer.steps] == [{"count", "text", "log"}, {"count"}, set()]
    assert sections(viewer)[1] == "add {'count': 2} text: 'same' count: 2 changed log: []"
    assert runs == [1]
    assert viewer.values == {"count": 2, "text": "same", "log": []}


def test_a_cached_node_says_hit_or_miss():
    builder = chain(add, cache_policy=CachePolicy())
    graph = chain(("inner", builder.compile(cache=InMemoryCache()))).compile()
    assert story(watch(graph, {"count": 1}))[1] == [("inner/add", "miss")]
    again = watch(graph, {"count": 1})
    assert story(again)[1] == [("inner/add", "cached")]
    assert again.steps[1].state["count"] == "2"
    assert story(watch(builder.compile(), {"count": 1}))[1] == [("add",)]


def test_a_hit_among_sends_is_on_the_right_branch():
    def graph(jobs):
        builder = fan_out(work, jobs, cache_policy=CachePolicy())
        return builder.compile(cache=cache)

    cache, work = InMemoryCache(), lambda job: {"log": [job]}
    graph([2]).invoke({})
    runs = watch(graph([1, 2, 3]), {}).steps[1].runs.values()
    assert [(*run.badges, run.outcome) for run in runs] == [
        (badge, f"{{'log': [{n}]}}") for n, badge in enumerate(["miss", "cached", "miss"], 1)
    ]


def test_a_resume_does_not_call_a_finished_neighbours_message_removed():
    builder = StateGraph(MessagesState)
    builder.add_node("notify", lambda state: {"messages": [("ai", "Sent.")]})
    builder.add_node("ask", lambda state: {"messages": [("ai", interrupt("Go on?"))]})
    graph = builder.add_edge(START, "notify").add_edge(START, "ask").compile(InMemorySaver())
    graph.invoke(ASK, thread())
    resumed = watch(graph, Command(resume="yes"), thread())
    assert "removed" not in page(resumed) and not resumed.steps[0].changed
    assert "assistant new Sent." in sections(resumed)[1]


def test_a_resume_tells_a_rerun_from_a_finished_neighbour():
    graph = chain(gate).add_node(add).add_edge(START, "add").compile(InMemorySaver())
    assert story(watch(graph, {"count": 0}, thread()))[1] == [("add",), ("gate", "paused")]
    resumed = watch(graph, Command(resume="yes"), thread())
    assert story(resumed)[1] == [("add", "kept"), ("gate", "again")]
    assert "START" not in page(resumed)


@pytest.mark.parametrize("own_saver", [None, True])
def test_a_subgraphs_steps_come_inside_its_node(own_saver):
    graph = chain(("inner", chain(add, gate).compile(own_saver))).compile(InMemorySaver())
    assert story(watch(graph, {"count": 0}, thread()))[1:] == [
        [("inner/add",)],
        [("inner/gate", "paused")],
        [("inner", "paused")],
    ]
    resumed = watch(graph, Command(resume="yes"), thread())
    assert story(resumed)[1:] == [[("inner/gate", "again")], [("inner", "again")]]


def test_a_breakpoint_is_shown():
    graph = chain(add).compile(InMemorySaver(), interrupt_before=["add"])
    assert "breakpoint interrupted" in page(watch(graph, {"count": 0}, thread()))


def test_a_command_shows_its_goto():
    builder = chain(("route", lambda s: Command(goto=[Send("add", s), Send("add", s), END])))
    viewer = watch(builder.add_node("add", lambda s: {"log": [1]}).compile(), {})
    assert sections(viewer)[1].startswith("route goto add ×2, END")
    assert sections(viewer)[2].startswith("2 in parallel")


def test_a_handoff_appears_in_order():
    def leave(state):
        return Command(goto="billing", update={"text": "b"}, graph=Command.PARENT)

    builder = chain(("triage", chain(add, leave).compile())).add_node("billing", add)
    viewer = watch(builder.compile(), {"count": 0})
    assert story(viewer)[1:] == [
        [("triage/add",)],
        [("triage/leave", "handoff")],
        [("triage", "handoff")],
        [("billing",)],
    ]
    assert "triage / leave handoff goto billing {'text': 'b'}" in page(viewer)


def test_each_failed_try_is_shown():
    errors = [ConnectionError("second"), ConnectionError("first")]

    def flaky(state):
        if errors:
            raise errors.pop()

    policy = RetryPolicy(initial_interval=0, jitter=False)
    shown = page(watch(chain(flaky, retry_policy=policy).compile(), {}))
    assert "flaky try 3 {} try 1 failed: ConnectionError: first try 2 failed" in shown


def test_a_time_out_is_the_nodes_error():
    async def slow(state):
        await asyncio.sleep(5)

    policy = RetryPolicy(initial_interval=0, jitter=False, max_attempts=2, retry_on=Exception)
    viewer = watch(chain(slow, timeout=0.05, retry_policy=policy).compile(), {})
    assert sections(viewer)[1].startswith("slow error try 2 NodeTimeoutError")


def test_a_handled_error_is_not_the_runs():
    graph = chain(("fail", lambda s: 1 / 0), error_handler=lambda s: {"text": "sorry"}).compile()
    viewer = watch(graph, {})
    assert story(viewer)[1:] == [[("fail", "error"), ("__error_handler__fail", "handler")]]
    assert viewer.error is None
    assert "parallel" not in page(viewer)


def test_an_error_in_one_of_many_branches_comes_first():
    viewer = watch(fan_out(lambda n: {"log": [1 / (n - 45)]}, range(50)).compile(), {})
    assert page(viewer).startswith("ZeroDivisionError: division by zero")
    assert sections(viewer)[1].startswith("50 in parallel work error ZeroDivisionError")
    assert "10 not shown" in sections(viewer)[1]


def test_a_neighbour_that_ends_after_an_error_is_not_called_unfinished():
    both = threading.Barrier(2)

    def work(number):
        both.wait(5)
        time.sleep(0.1 * number)
        return {"log": [1 / number]}

    assert "work {'log': [1.0]}" in page(watch(fan_out(work, [0, 1]).compile(), {}))


def test_an_error_outside_any_node_is_whole():
    class Order(BaseModel):
        total: int

    builder = StateGraph(Order).add_sequence([("a", lambda s: {"total": "x"}), ("b", lambda s: {})])
    shown = page(watch(builder.add_edge(START, "a").compile(), {"total": 1}))
    assert shown.startswith("ValidationError: 1 validation error for Order total Input should")
    assert "thread_id" in page(watch(chain(add).compile(InMemorySaver()), {"count": 0}))


def test_a_long_run_says_what_it_leaves_out_and_opens_anywhere():
    graph = chain(add).add_conditional_edges("add", lambda s: "add" if s["count"] < 200 else END)
    viewer = watch(graph.compile(), {"count": 0})
    assert [step.state["count"] for step in viewer.steps] == [str(n) for n in range(201)]
    assert "35 of 201 super-steps are shown" in page(viewer)
    assert "{'count': 100}" not in page(viewer)
    assert "{'count': 100}" in page(viewer.at(100))
    with pytest.raises(IndexError, match="0 to 200"):
        viewer.at(201)
    cut = watch(graph.compile(), {"count": 0}, {"recursion_limit": 3})
    assert page(cut).startswith("GraphRecursionError")


def test_a_later_mutation_does_not_rewrite_history():
    graph = chain(("a", lambda s: {"text": ["a"]}), ("b", lambda s: s["text"].append("b")))
    assert watch(graph.compile(), {"count": 0}).steps[1].state["text"] == "['a']"


def test_a_change_in_the_middle_of_a_long_value_is_marked():
    half = "x" * 9000
    graph = chain(("edit", lambda s: {"text": f"{half}b{half}"})).compile()
    assert watch(graph, {"text": f"{half}a{half}"}).steps[1].changed == {"text"}


def test_users_text_stays_text_and_long_values_fold():
    def fail(state):
        raise ValueError("<script>")

    graph = chain(("<script>", add), fail).compile()
    markup = watch(graph, {"count": 0, "text": "<script>x</script>" * 10_000}).still()
    assert "<script>" not in markup
    assert "<details>" in markup
    assert len(markup) < 20_000


def test_no_value_ends_the_run():
    class Row:
        def __repr__(self):
            raise RuntimeError("detached")

    loop = []
    loop.append(loop)
    viewer = watch(chain(("a", lambda s: {"text": Row(), "count": loop})).compile(), {})
    assert viewer.error is None
    assert "<Row: repr() raised RuntimeError>" in page(viewer)
    assert as_text([{"b", "a"}, object()]) == "[{'a', 'b'}, <object object>]"


@pytest.mark.parametrize("name", ["stream_mode", "subgraphs", "version"])
def test_an_option_that_shapes_the_stream_is_refused_before_the_run(name):
    with pytest.raises(TypeError, match=f"sets {name}="):
        watch(chain(add).compile(), {"count": 0}, **{name: "v2"})


def test_an_agents_run_reads_as_a_transcript():
    tools = sections(watch(tracker(), ASK))[2]
    assert tools.endswith(
        "user Where is A1? assistant calls track(order='A1') calls track(order='B2') "
        "tool track new in Oslo tool track failed new no such order"
    )


def test_only_this_turns_messages_are_new():
    graph = chat(("reply", lambda s: {"messages": [AIMessage("Hi")]})).compile(InMemorySaver())
    for _turn in range(10):
        graph.invoke(ASK, thread())
    start = sections(watch(graph, ASK, thread()))[0]
    assert "14 not shown" in start
    assert start.count(" new ") == 1


def test_removed_and_edited_messages_are_shown_once():
    def tidy(state):
        first, second = state["messages"]
        second.content = "[hidden]"
        return {"messages": [RemoveMessage(first.id), second]}

    viewer = watch(chat(("tidy", tidy), ("idle", lambda s: {})).compile(), {"messages": ["a", "b"]})
    start, tidied, idle = sections(viewer)
    assert start.endswith("user new a user new b")
    assert tidied.endswith("user removed a user edited [hidden]")
    assert idle.endswith("messages: user [hidden]")


def test_a_conversation_accounts_for_every_message():
    chance, reader, messages = random.Random(1), StateReader(), [HumanMessage("0", id="0")]
    reader.read({"m": messages})
    for number in range(1, 300):
        gone = chance.sample(messages, min(len(messages), chance.choice([0, 0, 0, 1, 3])))
        new = [AIMessage(f"{number}.{n}", id=f"{number}.{n}") for n in range(chance.randrange(4))]
        messages = [message for message in messages if message not in gone] + new
        reader.read({"m": messages})
        rows = [row for row in reader.state["m"] if not isinstance(row, int)]
        assert {m.id for mark, m in rows if mark == "removed"} == {m.id for m in gone}
        assert [m for mark, m in rows if mark == "new"] == new
        hidden = sum(row for row in reader.state["m"] if isinstance(row, int))
        assert hidden + len(rows) == len(messages) + len(gone)


def test_messages_without_ids_may_repeat():
    class Log(TypedDict):
        said: Annotated[list, operator.add]

    builder = StateGraph(Log).add_node("a", lambda s: {"said": [AIMessage("ok")]})
    viewer = watch(
        builder.add_edge(START, "a").compile(), {"said": [("user", "hi"), AIMessage("ok")]}
    )
    assert sections(viewer)[1].endswith("('user', 'hi') assistant ok assistant new ok")


def test_a_sub_agent_in_a_tool_is_labelled():
    finder = tracker(name="finder")

    @tool
    def ask(question: str) -> str:
        """Ask the finder."""
        return finder.invoke({"messages": [question]})["messages"][-1].text

    boss = create_agent(scripted_model([("ask", {"question": "A1?"}), "Oslo."]), [ask])
    viewer = watch(boss, ASK)
    names = [runs[0][0] for runs in story(viewer)[1:]]
    assert names == ["model", "tools/model", "tools/tools", "tools/model", "tools", "model"]
    assert ["subagent finder" in text for text in sections(viewer)[1:]] == [
        "/" in name for name in names
    ]


def test_context_store_and_writer_reach_a_nested_node():
    def use(state, runtime):
        runtime.stream_writer("progress")
        return {"text": runtime.context["name"], "count": runtime.store.get(("n",), "k").value["n"]}

    store = InMemoryStore()
    store.put(("n",), "k", {"n": 7})
    graph = chain(("inner", chain(use).compile())).compile(store=store)
    assert watch(graph, {}, context={"name": "a"}).values == {"text": "a", "count": 7, "log": []}


def test_tasks_of_the_functional_api_are_not_called_parallel():
    @task
    def double(number):
        return number * 2

    @entrypoint()
    def workflow(number):
        return double(double(number).result()).result()

    viewer = watch(workflow, 1)
    assert viewer.values == 4
    assert sections(viewer)[-1].startswith("workflow 4 double @task 2 double @task 4")


def test_the_output_is_small_and_the_same_however_branches_interleave():
    def dawdle(state):
        time.sleep(random.random() / 200)
        return {"log": [state["count"]]}

    def outputs():
        inner = chain(("a", dawdle), ("b", dawdle)).compile()
        worker = lambda job: {"log": inner.invoke(job)["log"]}  # noqa: E731
        branches = fan_out(worker, [{"count": n} for n in range(4)]).compile()
        gated = tracker(
            middleware=[HumanInTheLoopMiddleware({"track": True})], checkpointer=InMemorySaver()
        )
        yes = Command(resume={"decisions": [{"type": "approve"}] * 2})
        runs = [(branches, {}), (gated, ASK), (gated, yes)]
        return tuple(watch(graph, input, thread()).still() for graph, input in runs)

    (only,) = {outputs() for _run in range(4)}
    assert max(map(len, only)) < 20_000
    assert " id=" not in "".join(only)


def test_one_interrupt_stops_a_node_that_never_ends():
    laps = []

    def spin(state):
        threading.Timer(0.3, _thread.interrupt_main).start()
        end = time.monotonic() + 20
        while time.monotonic() < end:
            laps[:] = [time.monotonic()]

    with pytest.raises(KeyboardInterrupt):
        watch(chain(spin).compile(), {})
    last = list(laps)
    time.sleep(0.05)
    assert laps == last
