"""`Chat`, driven from code, on graphs and agents of many shapes."""

import _thread
import asyncio
import operator
import re
import threading
import time
from dataclasses import dataclass
from typing import Annotated, TypedDict

import pytest
from bs4 import BeautifulSoup
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, SummarizationMiddleware
from langchain.tools import ToolRuntime, tool
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage, RemoveMessage
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.graph.message import add_messages
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, interrupt
from pydantic import BaseModel

from helpers import AmbiguousPause, Chat, NotWaiting, scripted_model
from helpers.graphs.drafts import Drafts
from helpers.views.chat import PAGE
from helpers.views.transcript import markdown

CONFIG = {"configurable": {"thread_id": "1"}}
APPROVE = {"decisions": [{"type": "approve"}]}
savers = pytest.mark.parametrize("saver", [InMemorySaver, lambda: None], ids=["saved", "unsaved"])


def one_node(node, schema=MessagesState, **options):
    return StateGraph(schema).add_node("node", node).add_edge(START, "node").compile(**options)


def echo(state):
    return {"messages": [AIMessage(f"heard {len(state['messages'])}")]}


def texts(chat):
    return [message.text for message in chat.messages]


def shown(chat):
    return " ".join(re.sub(r"<[^>]+>", " ", chat.still()).split())


@dataclass
class Login:
    customer: str


def refunder(paid, saver, replies=("Refunded.", "You are welcome.")):
    @tool
    def refund(amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount."""
        paid.append((runtime.context.customer, amount))
        return "done"

    return create_agent(
        scripted_model([("refund", {"amount": 120}), *replies]),
        [refund],
        middleware=[HumanInTheLoopMiddleware({"refund": True})],
        context_schema=Login,
        checkpointer=saver,
    )


@savers
@pytest.mark.parametrize("is_async", [False, True])
def test_each_turn_sees_the_whole_conversation_once(saver, is_async):
    async def later(state):
        await asyncio.sleep(0)
        return echo(state)

    chat = Chat(one_node(later if is_async else echo, checkpointer=saver())).send("a", "b")
    assert texts(chat) == ["a", "heard 1", "b", "heard 3"]
    assert "user a assistant heard 1 user b assistant heard 3" in shown(chat)


@savers
def test_other_keys_start_from_state_and_carry_over(saver):
    class State(BaseModel):
        messages: Annotated[list, add_messages]
        name: str
        turns: Annotated[int, operator.add] = 0

    def greet(state):
        return {"messages": [("ai", f"{state.name} {state.turns}")], "turns": 1}

    graph = one_node(greet, State, checkpointer=saver())
    chat = Chat(graph, CONFIG, state={"name": "customer-1", "turns": 10}).send("a", "b", "c")
    assert texts(chat)[1::2] == ["customer-1 10", "customer-1 11", "customer-1 12"]


@savers
def test_messages_with_no_reducer_or_a_plain_one(saver):
    Plain = TypedDict("Plain", {"messages": list})  # noqa: UP013
    Added = TypedDict("Added", {"messages": Annotated[list, operator.add]})  # noqa: UP013
    reply = {"role": "assistant", "content": "ok"}
    for schema, node in [
        (Plain, lambda state: {"messages": [*state["messages"], reply]}),
        (Added, lambda state: {"messages": [reply]}),
    ]:
        chat = Chat(one_node(node, schema, checkpointer=saver())).send("a", "b")
        assert texts(chat) == ["a", "ok", "b", "ok"]


def test_what_is_not_a_chat_graph_is_refused():
    with pytest.raises(TypeError, match="compile"):
        Chat(StateGraph(MessagesState))
    with pytest.raises(TypeError, match="messages"):
        Chat(one_node(echo, TypedDict("Other", {"text": str})))


def test_the_still_is_the_same_on_every_run_and_text_stays_text():
    def still():
        chat = Chat(refunder([], InMemorySaver()), context=Login("c"))
        return chat.send("<img src=x> $5 and $6").still()

    assert still() == still()
    assert "<img" not in still() and "&lt;img src=x&gt;" in still()
    assert all(word in still() for word in ("Approve", "Reject", "Send"))


def test_typing_leaves_a_pause_alone_and_the_login_reaches_the_resumed_run():
    paid = []
    chat = Chat(refunder(paid, InMemorySaver()), context=Login("customer-1"), reviewer="day shift")
    chat.send("Refund me", "yes")
    assert "Not sent" in shown(chat) and "yes" not in texts(chat) and chat.card and not paid
    chat.decide(APPROVE).send("Thanks")
    assert paid == [("customer-1", 120)] and chat.card is None
    assert re.search("refund.amount=120. day shift .* done .*Refunded.*welcome", shown(chat))
    with pytest.raises(NotWaiting):
        chat.decide(APPROVE)


def test_a_pause_made_elsewhere_is_not_replaced_either():
    agent = refunder([], InMemorySaver())
    first, second = (Chat(agent, CONFIG, context=Login("c")) for _ in range(2))
    first.send("Refund me")
    assert texts(second.send("Hello?")) == texts(first) and second.card


def test_a_breakpoint_is_a_pause_too():
    graph = one_node(echo, checkpointer=InMemorySaver(), interrupt_before=["node"])
    chat = Chat(graph).send("a", "b")
    assert texts(chat) == ["a"] and chat.card


def test_a_pause_with_no_checkpointer_says_so():
    chat = Chat(one_node(lambda state: interrupt("ok?"))).send("a")
    assert "no checkpointer" in shown(chat)


def test_history_and_a_waiting_pause_come_back_from_the_file(tmp_path):
    paid = []
    for turn in ("Refund me", None):
        with SqliteSaver.from_conn_string(str(tmp_path / "chat.sqlite")) as saver:
            chat = Chat(refunder(paid, saver), CONFIG, context=Login("c"))
            chat.send(turn) if turn else None
            assert "Refund me" in shown(chat) and "Approve" in shown(chat)
    assert not paid


@savers
def test_after_a_tool_fails_every_call_has_one_result(saver):
    error = ValueError("<bank> down")

    @tool
    def fine() -> str:
        """Works."""
        return "found"

    @tool
    def broken() -> str:
        """Fails."""
        time.sleep(0.05)
        raise error

    model = scripted_model([[("fine", {}), ("broken", {})], "Sorry."])
    chat = Chat(create_agent(model, [fine, broken], checkpointer=saver())).send("Go")
    assert chat.error is error and type(error).__name__ in shown(chat)
    chat.send("Well?")
    assert chat.error is None and type(error).__name__ not in shown(chat)
    _go, asked, *results, _well = model.prompts[-1]
    assert [r.tool_call_id for r in results] == [call["id"] for call in asked.tool_calls]
    assert results[1].status == "error" and "may or may not" in results[1].text
    assert results[0].text == "found" or not chat._thread.snapshot


@savers
def test_the_thread_goes_on_after_a_model_fails(saver):
    agent = create_agent(scripted_model([OSError("offline"), "Back."]), checkpointer=saver())
    chat = Chat(agent).send("a")
    assert "OSError: offline" in shown(chat)
    assert texts(chat.send("b")) == ["a", "b", "Back."]


def test_the_thread_goes_on_after_an_approved_call_fails():
    def pay(state):
        if state["messages"][-1].text == "pay" and interrupt("Pay?"):
            raise OSError("bank down")
        return echo(state)

    chat = Chat(one_node(pay, checkpointer=InMemorySaver())).send("pay").decide(True)
    assert "bank down" in shown(chat)
    assert texts(chat.send("b")) == ["pay", "b", "heard 2"] and chat.card is None


@pytest.mark.parametrize("is_async", [False, True])
def test_a_nested_agents_words_show_while_it_speaks_but_not_a_silent_models(is_async):
    seen = []

    class Slow(BaseCallbackHandler):
        def on_llm_new_token(self, token, **_):
            time.sleep(0.08)
            seen.append(shown(chat))

    inner = create_agent(scripted_model(["one two three four"]))
    silent = scripted_model(["secret plan here"]).with_config(tags=["nostream"])

    def ask(state):
        silent.invoke("?")
        inner.invoke(state)
        return echo(state)

    async def ask_later(state):
        await inner.ainvoke(state)
        return echo(state)

    chat = Chat(one_node(ask_later if is_async else ask), {"callbacks": [Slow()]})
    chat.send("Count")
    assert any("one" in view and "four" not in view for view in seen)
    assert not any("secret" in view for view in seen)
    assert "one" not in shown(chat)


def test_a_long_thread_shows_its_end_and_the_rest_on_request():
    graph = one_node(echo, checkpointer=InMemorySaver())
    graph.invoke({"messages": [f"old-{n}." for n in range(PAGE + 5)]}, CONFIG)
    chat = Chat(graph, CONFIG)
    assert "old-0." not in shown(chat) and "Show earlier" in shown(chat)
    chat._earlier.click()
    assert "old-0." in shown(chat) and "Show earlier" not in shown(chat)


def test_messages_that_the_graph_removes_leave_the_window():
    def forget(state):
        return {"messages": [*(RemoveMessage(m.id) for m in state["messages"]), ("ai", "gone")]}

    assert "private" not in shown(Chat(one_node(forget)).send("private"))


@pytest.mark.parametrize("is_async", [False, True])
def test_stop_ends_the_cell_and_sends_no_further_message(is_async):
    def hang(state):
        if state["messages"][-1].text == "hang":
            _thread.interrupt_main()
            while True:
                time.sleep(0.01)
        return echo(state)

    async def hang_later(state):
        return await asyncio.to_thread(hang, state)

    chat = Chat(one_node(hang_later if is_async else hang, checkpointer=InMemorySaver()))
    with pytest.raises(KeyboardInterrupt):
        chat.send("hang", "never sent")
    assert "Stopped" in shown(chat) and "Working" not in shown(chat)
    assert texts(chat.send("b")) == ["hang", "b", "heard 2"]


def test_a_stopped_run_that_ends_late_does_not_replace_later_turns():
    wake, threads = threading.Event(), []

    def block():
        threads.append(threading.current_thread())
        return _thread.interrupt_main() or (wake.wait() and {})

    node = lambda state: block() if len(state["messages"]) == 1 else echo(state)  # noqa: E731
    graph = one_node(node, checkpointer=InMemorySaver())
    with pytest.raises(KeyboardInterrupt):
        Chat(graph, CONFIG).send("a")
    Chat(graph, CONFIG).send("b")
    wake.set()
    threads[0].join(10)
    assert texts(Chat(graph, CONFIG)) == ["a", "b", "heard 2"]


@pytest.mark.parametrize("is_async", [False, True])
def test_asend_lets_other_tasks_run_and_turns_on_one_thread_wait_for_each_other(is_async):
    async def cell():
        loop, ready = asyncio.get_running_loop(), asyncio.Event()

        async def later(state):
            await ready.wait()
            return echo(state)

        def blocking(state):
            return asyncio.run_coroutine_threadsafe(later(state), loop).result()

        graph = one_node(later if is_async else blocking, checkpointer=InMemorySaver())
        loop.call_later(0.2, ready.set)
        await asyncio.gather(Chat(graph, CONFIG).asend("a"), Chat(graph, CONFIG).asend("a"))
        return texts(Chat(graph, CONFIG))

    assert asyncio.run(cell()) == ["a", "heard 1", "a", "heard 3"]


def test_a_cancelled_asend_stops_the_run_and_says_so():
    async def cell():
        async with AsyncSqliteSaver.from_conn_string(":memory:") as saver:
            started = asyncio.Event()

            async def hang(state):
                started.set()
                await asyncio.sleep(3600)

            chat = Chat(one_node(hang, checkpointer=saver))
            sending = asyncio.create_task(chat.asend("a", "never sent"))
            await started.wait()
            sending.cancel()
            async with asyncio.timeout(20):
                while "Stopped" not in shown(chat) or "Working" in shown(chat):
                    await asyncio.sleep(0.01)
            return texts(chat)

    assert asyncio.run(cell()) == ["a"]


def test_a_turn_waits_for_an_approved_run():
    started = threading.Event()

    def pay(state):
        if len(state["messages"]) == 1 and interrupt("Pay?"):
            started.set()
            time.sleep(0.3)
        return echo(state)

    graph = one_node(pay, checkpointer=InMemorySaver())
    chat, reviewing = Chat(graph, CONFIG).send("pay"), Chat(graph, CONFIG, reviewer="day shift")
    threading.Thread(target=reviewing.decide, args=[True]).start()
    assert started.wait(10)
    assert texts(chat.send("news?")) == ["pay", "heard 1", "news?", "heard 3"]
    assert re.search("pay day shift approved .* Pay. assistant heard 1", shown(chat))


def test_a_stale_window_does_not_answer_a_question_that_it_never_showed():
    class State(MessagesState):
        amount: int

    paid = []
    pay = lambda state: paid.append(interrupt(state["amount"]) and state["amount"])  # noqa: E731
    graph = one_node(pay, State, checkpointer=InMemorySaver())
    empty, chat = Chat(graph, CONFIG), Chat(graph, CONFIG, state={"amount": 10}).send("Pay")
    with pytest.raises(NotWaiting):
        empty.decide(True)
    graph.invoke(Command(update={"amount": 900}), CONFIG)
    assert isinstance(chat.decide(True).error, NotWaiting) and not paid and "900" in shown(chat)
    assert chat.decide(True).error is None and paid == [900]


@pytest.mark.parametrize("kind", ["breakpoint", "approval node", "unreadable"])
def test_a_call_that_never_ran_is_reported_with_the_reason(kind):
    call = {"name": "refund", "id": "1"}
    calls = {"tool_calls": [call | {"args": {}}]}
    if kind == "unreadable":
        calls = {"invalid_tool_calls": [call | {"args": "{", "error": None}]}
    builder = StateGraph(MessagesState).add_edge(START, "model").add_edge("model", "review")
    builder.add_node("model", lambda s: {"messages": [AIMessage("", **calls)]})
    builder.add_node("review", lambda s: interrupt("?") or {} if kind == "approval node" else {})
    graph = builder.compile(InMemorySaver(), interrupt_before=["review"] * (kind == "breakpoint"))
    chat = Chat(graph, CONFIG).send("Refund me")
    if chat.card:
        chat.decide(False)
    told = Chat(graph, CONFIG).send("Was I paid?").messages[2]
    assert told.tool_call_id == "1" and "did not run" in told.text
    assert ("rejected" in told.text) == (kind != "unreadable")


def test_what_a_subgraph_said_is_shown_once_while_it_waits_and_afterwards():
    inner = StateGraph(MessagesState).add_edge(START, "ask")
    ask = lambda state: {"messages": [("ai", "Red or blue?")]}  # noqa: E731
    inner.add_sequence([("ask", ask), ("wait", lambda s: {"messages": [interrupt("Answer")]})])
    graph = one_node(one_node(inner.compile()), checkpointer=InMemorySaver())
    Chat(graph, CONFIG).send("A lamp")
    chat = Chat(graph, CONFIG)
    assert shown(chat).startswith("user A lamp assistant Red or blue? ")
    assert shown(chat.decide("Red")).count("Red or blue?") == 1


@pytest.mark.parametrize("is_resumed", [False, True])
def test_progress_and_a_busy_sign_show_only_while_the_graph_works(is_resumed):
    seen = []

    def work(state, runtime):
        if is_resumed:
            interrupt("Go?")
        runtime.stream_writer("<half> done")
        deadline = time.monotonic() + 10
        while "&lt;half&gt; done Working" not in shown(chat) and time.monotonic() < deadline:
            time.sleep(0.01)
        seen.append(shown(chat))

    chat = Chat(one_node(one_node(work), checkpointer=InMemorySaver()))
    chat.send("Go")
    if is_resumed:
        chat.decide(True)
    assert "&lt;half&gt; done Working" in seen[0]
    assert "half" not in shown(chat) and "Working" not in shown(chat)


@pytest.mark.parametrize(
    ("words", "options"),
    [
        ("no key nmae", {"state": {"nmae": "x"}}),
        ("contxt=", {"contxt": 1}),
        ("interrupt_before=", {"interrupt_before": ["node"]}),
        ("version=", {"version": "v2"}),
    ],
)
def test_what_would_be_ignored_is_an_error(words, options):
    chat = Chat(one_node(echo), **options)
    assert words in shown(chat) and words in str(chat.send("a").error) and not chat.messages


def test_an_input_schema_without_messages_is_an_error():
    builder = StateGraph(MessagesState, input_schema=TypedDict("Asked", {"question": str}))
    graph = builder.add_node(echo).add_edge(START, "echo").compile()
    assert "no key messages" in str(Chat(graph).send("a").error)


def test_a_saver_with_no_place_for_decisions_still_chats():
    class Elsewhere(BaseCheckpointSaver):
        memory = InMemorySaver()
        get_tuple, put, put_writes = memory.get_tuple, memory.put, memory.put_writes
        get_next_version = memory.get_next_version

    chat = Chat(one_node(echo, checkpointer=Elsewhere())).send("a", "b")
    assert texts(chat) == ["a", "heard 1", "b", "heard 3"]
    chat = Chat(one_node(lambda state: interrupt("?"), checkpointer=Elsewhere())).send("a")
    assert "Pass db=" in str(chat.decide(True).error)


def test_an_error_inside_a_group_is_shown():
    def fail(state):
        raise ExceptionGroup("in a TaskGroup", [OSError("bank down")])

    assert "OSError: bank down" in shown(Chat(one_node(fail)).send("a"))


def test_only_the_assistants_words_are_markdown_and_other_blocks_leave_no_trace():
    blocks = [{"type": "reasoning", "reasoning": "hm"}, {"type": "text", "text": "**bold**"}]
    blocks.append({"type": "function_call", "name": "f", "arguments": "{}", "call_id": "1"})
    chat = Chat(one_node(lambda state: {"messages": [AIMessage(blocks)]})).send("**plain**")
    assert shown(chat).startswith("user **plain** assistant bold Type")
    assert "<strong>bold</strong>" in chat.still()


@pytest.mark.parametrize(
    "text",
    [
        "<script>x</script> <img src=x onerror=y>",
        "<div>\n\n<iframe src='https://a.example'>",
        "![a](https://a.example/x.png) ![b][c]\n\n[c]: data:image/png;base64,AA",
        "[a](javascript:x) [b](JaVa&#83;cript:x) <javascript:x> [c](//a.example) [d](/api)",
        '[a](https://a.example/"onclick="x) [![b](https://a.example/x)](https://a.example)',
        '```"><img src=x>\n<b>\n```\n\n|<img src=x>|\n|-|\n|`<i>`|',
    ],
)
def test_markdown_loads_nothing_and_runs_nothing(text):
    for tag in BeautifulSoup(markdown(text), "html.parser").find_all():
        assert tag.name in {
            "div",
            "p",
            "br",
            "a",
            "pre",
            "code",
            "table",
            "thead",
            "tbody",
            "tr",
            "th",
            "td",
        }
        assert tag.attrs.keys() <= {"href", "title", "target", "rel", "style", "class"}
        assert tag.get("href", "https://").startswith("https://")


def test_a_summary_is_not_labelled_as_the_user():
    shorten = SummarizationMiddleware(
        scripted_model(["They said hello."]), trigger=("messages", 3), keep=("messages", 1)
    )
    chat = Chat(create_agent(scripted_model(["a", "b"]), middleware=[shorten])).send("1", "2")
    assert re.match("summary .*They said hello. user 2", shown(chat))


def test_contract_a_model_streams_under_invoke_for_a_handler_that_can_tap_it():
    seen = []
    drafts = Drafts(lambda: seen.append(drafts.messages()[0].text))
    scripted_model(["one two"]).invoke("?", {"callbacks": [drafts]})
    assert len(set(seen)) > 1, "LangChain no longer streams for a handler with tap_output_iter"


def test_a_refused_decision_is_explained_once():
    @tool
    def pay(amount: int) -> str:
        """Pay, if a person agrees."""
        return str(interrupt(amount))

    model = scripted_model([[("pay", {"amount": 5}), ("pay", {"amount": 9000})]])
    builder = StateGraph(MessagesState).add_node("tools", ToolNode([pay]))
    builder.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
    graph = builder.add_edge(START, "model").add_edge("model", "tools").compile(InMemorySaver())
    chat = Chat(graph).send("Pay both.").decide(True)
    assert isinstance(chat.error, AmbiguousPause)
    assert shown(chat).count(str(chat.error)[:30]) == 1
