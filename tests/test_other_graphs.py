"""The helpers on graphs unlike the course's."""

import asyncio
import operator
from typing import Annotated

import aiosqlite
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.cache.memory import InMemoryCache
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import CachePolicy, Send, interrupt
from pydantic import BaseModel

from helpers import ApprovalCard, SemanticIndex, review, watch
from tests.graphs import chain, thread


def approve_all(graph):
    card = ApprovalCard(graph, thread())
    for question in list(card.questions.values()):
        question.buttons[0].click()
    return card


def test_a_tool_calling_agent():
    class Chat(MessagesState):
        key: str

    @tool
    def book(city: str) -> str:
        """Book a flight."""
        return f"booked {city}" if interrupt({"city": city}) else "declined"

    def resolve(state):
        return {"key": index.resolve(state["messages"][0].text).key}

    def agent(state):
        if state["messages"][-1].type == "tool":
            return {"messages": [AIMessage(state["messages"][-1].text)]}
        return {
            "messages": [
                AIMessage("", tool_calls=[{"name": "book", "args": {"city": "Oslo"}, "id": "1"}])
            ]
        }

    index = SemanticIndex()
    builder = StateGraph(Chat).add_sequence([resolve, agent]).add_node("tools", ToolNode([book]))
    builder.add_edge(START, "resolve").add_edge("tools", "agent")
    builder.add_conditional_edges("agent", tools_condition)
    assert ("tools", "no-checkpointer") in [(f.node, f.code) for f in review(builder.compile())]
    graph = builder.compile(InMemorySaver())
    assert [finding.code for finding in review(graph)] == ["shared-task"]
    still = watch(graph, {"messages": [("user", "Can I fly to Oslo?")]}, thread()).still()
    assert "ai: book(" in still
    assert "interrupted" in still
    assert "booked Oslo" in approve_all(graph).status.value


def test_an_async_graph_with_a_subgraph_inside_a_running_event_loop(tmp_path):
    index = SemanticIndex()

    async def resolve(state):
        return {"text": (await asyncio.to_thread(index.resolve, state["text"])).question}

    async def sign(state):
        return {"count": int(interrupt("sign?"))}

    async def as_in_a_notebook():
        async with aiosqlite.connect(tmp_path / "async.sqlite") as connection:
            graph = chain(resolve, ("inner", chain(sign).compile())).compile(
                AsyncSqliteSaver(connection)
            )
            assert review(graph) == []
            await graph.ainvoke({"text": "Is it red?"}, thread("earlier"))
            assert "inner / sign" in watch(graph, {"text": "Can I pay by card?"}, thread()).still()
            assert "finished" in approve_all(graph).status.value
            return (await graph.aget_state(thread())).values["count"]

    assert asyncio.run(as_in_a_notebook()) == 1


def test_a_pydantic_state_with_send():
    class Batch(BaseModel):
        questions: list[str]
        answers: Annotated[list[str], operator.add] = []

    def fan_out(state):
        matches = map(index.resolve, state.questions)
        return [Send("answer", {"key": m.key, "question": m.question}) for m in matches]

    def release(state):
        return {} if interrupt(len(state.answers)) else {"questions": []}

    index = SemanticIndex()
    by_key = CachePolicy(key_func=lambda job: job.get("key", ""))
    builder = StateGraph(Batch).add_node(release).add_edge("answer", "release")
    builder.add_node("answer", lambda job: {"answers": [job["key"]]}, cache_policy=by_key)
    graph = builder.add_conditional_edges(START, fan_out).compile(
        InMemorySaver(), cache=InMemoryCache()
    )
    assert review(graph) == []
    graph.invoke(Batch(questions=["Can I pay by card?"]), thread("earlier"))
    viewer = watch(graph, Batch(questions=["Is it red?", "Could I pay by card?"]), thread())
    assert sorted(run.badges for run in viewer.steps[1].runs.values()) == [["cached"], ["miss"]]
    assert "finished" in approve_all(graph).status.value
