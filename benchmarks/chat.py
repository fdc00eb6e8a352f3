"""A `Chat` turn against a bare `invoke`, in a real kernel: `python -m benchmarks.chat`.

The model answers at once, so this is the worst case: any real model's time hides the difference.
"""

from time import process_time

from IPython.display import display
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
    agent = create_agent(scripted_model([REPLY] * 3 * THREADS * TURNS), checkpointer=saver)
    history = [("user", "Where is my order?"), ("ai", REPLY)] * (size // 2)
    threads = []
    for number in range(THREADS):
        bare, streamed, shown = (
            {"configurable": {"thread_id": f"{size}-{number}-{s}"}} for s in "abc"
        )
        for config in (bare, streamed, shown):
            agent.update_state(config, {"messages": history}, "model")
        threads.append((bare, streamed, Chat(agent, shown)))
        display(threads[-1][2])
    turn = {"messages": [("user", "And now?")]}
    rivals = {
        "invoke": lambda each: agent.invoke(turn, each[0]),
        "bare token stream": lambda each: list(agent.stream(turn, each[1], stream_mode="messages")),
        "Chat": lambda each: each[2].send("And now?"),
    }
    report(f"{label}, {size:,} messages", medians(rivals, threads * TURNS, process_time))
    assert all(len(chat.messages) == size + 2 * TURNS for *_configs, chat in threads)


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
