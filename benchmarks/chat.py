"""A `Chat` turn against a bare `invoke`, in a real kernel: `python -m benchmarks.chat`.

The model answers at once, so this is the worst case: any real model's time hides the difference.
"""

from langchain.agents import create_agent
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.checkpoint.sqlite import SqliteSaver
from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.timing import medians, report
from helpers import Chat, scripted_model, work_file
from helpers.shipped import PACKAGE
from scripts.execution import execute

REPLY = "Your order left our warehouse today, and should reach you within two working days."
THREADS, TURNS = 10, 3  # few turns on each, so that a thread stays near its size


def compare(label: str, saver: InMemorySaver | SqliteSaver, size: int) -> None:
    from IPython.display import display

    agent = create_agent(scripted_model([REPLY] * 2 * THREADS * TURNS), checkpointer=saver)
    history = [("user", "Where is my order?"), ("ai", REPLY)] * (size // 2)
    pairs = []
    for number in range(THREADS):
        bare, shown = ({"configurable": {"thread_id": f"{size}-{number}-{s}"}} for s in "ab")
        for config in (bare, shown):
            agent.update_state(config, {"messages": history}, "model")
        pairs.append((bare, Chat(agent, shown)))
        display(pairs[-1][1])
    rivals = {
        "invoke": lambda pair: agent.invoke({"messages": [("user", "And now?")]}, pair[0]),
        "Chat": lambda pair: pair[1].send("And now?"),
    }
    report(f"{label}, {size:,} messages", medians(rivals, pairs * TURNS))
    assert all(len(chat.messages) == size + 2 * TURNS for _bare, chat in pairs)


def measure() -> None:
    with SqliteSaver.from_conn_string(str(work_file("chat.sqlite"))) as sqlite:
        for size in (10, 1000):
            compare("in memory", InMemorySaver(), size)
            compare("SQLite", sqlite, size)


if __name__ == "__main__":
    cell = new_code_cell("from benchmarks.chat import measure; measure()")
    # With a session's name, widgets send all that they would send to JupyterLab.
    ran = execute(new_notebook(cells=[cell]), PACKAGE.parent, JPY_SESSION_NAME="benchmark")
    print(*(output.text for output in ran.cells[0].outputs if "text" in output), sep="", end="")
