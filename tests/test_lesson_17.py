"""Lesson 17's checks use imitations, so its solutions also meet the real servers here."""

import os

from nbformat.v4 import new_code_cell

from scripts.execution import execute
from tests.lessons import each, solved

# Every Python process of the lesson notes whom it tries to reach, the servers too.
SITECUSTOMIZE = """
import sys

def note(event, args):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.bind"):
        with open({log!r}, "a") as log:
            print(sys.argv[0], args[0] if event.endswith("info") else args[1], file=log)

sys.addaudithook(note)
"""
ON_THE_REAL_SERVERS = """
thread_id = client.threads.create()["thread_id"]
talk(client, thread_id, "Please refund $7 on order A-1002.", "customer-1", lambda action: False)
assert desk.order("A-1002").refunded == 0
reply = talk(client, thread_id, "Please refund $8 on order A-1002.", "customer-1", lambda action: True)
assert desk.order("A-1002").refunded == 8 and "refunded" in reply

guarded = guard(courier_tool, desk)
script = scripted_model([(guarded.name, {"order_id": "a1002"}), lambda prompt: prompt[-1].text])
tracker = create_agent(script, tools=[guarded], context_schema=Login)
result = await tracker.ainvoke({"messages": "?"}, context=Login(customer="customer-1"))
assert "Busan" in result["messages"][-1].text
"""


@each(["en"], lambda lesson: lesson.number == 17)
def test_the_solutions_work_on_the_real_servers_which_stay_on_loopback(lesson, code, tmp_path):
    log = tmp_path / "sockets.txt"
    (tmp_path / "sitecustomize.py").write_text(SITECUSTOMIZE.format(log=str(log)), "utf-8")
    notebook = solved(lesson)
    stop = next(n for n, cell in enumerate(notebook.cells) if "server.stop()" in cell.source)
    notebook.cells.insert(stop, new_code_cell(ON_THE_REAL_SERVERS))
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    execute(notebook, PYTHONPATH=path)
    lines = log.read_text().splitlines()
    assert {"langgraph", "uvicorn"} <= {line.split()[0] for line in lines}
    # urllib3 binds to ::1 on import, to learn whether there is IPv6.
    assert [line for line in lines if "127.0.0.1" not in line and "'::1'" not in line] == []
