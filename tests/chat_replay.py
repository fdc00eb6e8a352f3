"""Runs inside a lesson's kernel: notes each Chat, and later talks to it again with async tools."""

import asyncio
import functools
from itertools import cycle, islice

from helpers import Chat

TURNS = 3  # a client that is tied to one event loop fails from the second turn
chats, tool_runs = {}, []


def record():
    """Note the arguments of each Chat, and the messages that the lesson suggests or sends."""
    make, send = Chat.__init__, Chat.send

    def noting_make(self, graph, config=None, **options):
        chats[self] = (graph, config or {}, options, list(options.get("suggestions", ())))
        make(self, graph, config, **options)

    def noting_send(self, *texts):
        chats[self][-1][:0] = texts
        return send(self, *texts)

    Chat.__init__, Chat.send = noting_make, noting_send


def _make_async(tool):
    function = tool.func

    @functools.wraps(function)
    async def run(*args, **kwargs):
        tool_runs.append(tool.name)
        return await asyncio.to_thread(function, *args, **kwargs)

    tool.func, tool.coroutine = None, run


def replay():
    """Each graph gets a new thread and several turns, with only async versions of its tools."""
    by_graph = {noted[0]: noted for noted in chats.values() if noted[-1]}
    for number, (graph, config, options, texts) in enumerate(by_graph.values()):
        nodes = (node.runnable for node in graph.builder.nodes.values())
        tools = [tool for node in nodes for tool in getattr(node, "tools_by_name", {}).values()]
        before = [(tool, tool.func, tool.coroutine) for tool in tools]
        for tool in tools:
            if tool.func:
                _make_async(tool)
        thread = config.get("configurable", {}) | {"thread_id": f"replay-{number}"}
        chat = Chat(graph, config | {"configurable": thread}, **options)
        for text in islice(cycle(list(texts)), TURNS):
            chat.send(text)
            assert chat.error is None, (text, chat.error)
            if chat.card:  # it waits for a reviewer
                break
            assert chat.messages[-1].type == "ai" and chat.messages[-1].text, text
            print(f"{text} -> {chat.messages[-1].text}")
        for tool, function, coroutine in before:
            tool.func, tool.coroutine = function, coroutine
    assert tool_runs, "no async tool was called"
    print("Async tools:", tool_runs)
