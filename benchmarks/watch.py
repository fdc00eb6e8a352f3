"""What `watch` costs beside `invoke`, with its HTML built: `python -m benchmarks.watch`."""

import operator
from collections.abc import Callable
from time import process_time
from typing import Annotated, Any, TypedDict

from langchain_core.messages import AIMessage
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.types import Send

from benchmarks.timing import medians, report
from helpers import draw, watch


class Appended(TypedDict):
    messages: Annotated[list[Any], operator.add]


def reply(state: Any) -> dict[str, Any]:
    return {"messages": [AIMessage("word " * 40)]}


def chat(state: type, steps: int) -> Any:
    builder: StateGraph = StateGraph(state).add_node("reply", reply).add_edge(START, "reply")
    builder.add_conditional_edges(
        "reply", lambda s: END if len(s["messages"]) >= steps else "reply", ["reply", END]
    )
    return builder.compile()


def branches(count: int) -> Any:
    builder = StateGraph(Appended).add_node("reply", reply)
    builder.add_conditional_edges(START, lambda s: [Send("reply", s)] * count, ["reply"])
    return builder.compile()


def compare(title: str, graph: Any, rounds: int) -> None:
    """By CPU time, which also counts the threads that a run starts."""
    rivals: dict[str, Callable[[int], Any]] = {
        "invoke": lambda _round: graph.invoke({"messages": []}),
        "watch": lambda _round: watch(graph, {"messages": []}).still(),
        "draw": lambda _round: draw(graph),
    }
    times = medians(rivals, range(rounds), process_time)
    report(f"{title} ({len(rivals['watch'](0)) / 1000:.0f} kB)", times)


if __name__ == "__main__":
    compare("3 steps", chat(Appended, 3), 21)
    compare("200 steps", chat(Appended, 200), 9)
    compare("2,000 steps", chat(Appended, 2000), 5)
    compare("1,000 steps with add_messages", chat(MessagesState, 1000), 3)
    compare("2,000 Send branches", branches(2000), 3)
