"""Runs inside a lesson's kernel: notes each Chat, and later talks to it with async tools."""

import ast
import asyncio
import functools
from itertools import cycle, islice
from unittest.mock import patch
from uuid import uuid4

from IPython import get_ipython

from helpers import Chat
from helpers.models.openai import OpenAIChat

TURNS = 3  # a client that is tied to one event loop fails from the second turn
chats, tool_runs = {}, []


class _SkipFailures(ast.NodeTransformer):
    def visit_Module(self, cell):
        handler = ast.ExceptHandler(ast.Name("Exception", ast.Load()), None, [ast.Pass()])
        cell.body = [ast.Try([statement], [handler], [], []) for statement in cell.body]
        return cell


def record():
    """Let the lesson build its graphs and chats. To save time, what calls the model is skipped."""
    make = Chat.__init__

    def noting_make(self, graph, config=None, **options):
        chats[self] = (graph, config or {}, options, list(options.get("suggestions", ())))
        make(self, graph, config, **options)

    def noting_send(self, *texts):
        chats[self][-1][:0] = texts
        return self

    patch.object(Chat, "__init__", noting_make).start()
    patch.object(Chat, "send", noting_send).start()
    patch.object(OpenAIChat, "_get_request_payload", side_effect=RuntimeError("skipped")).start()
    get_ipython().ast_transformers.append(_SkipFailures())


def stop_recording():
    patch.stopall()
    get_ipython().ast_transformers.pop()


def _make_async(tool):
    function = tool.func

    @functools.wraps(function)
    async def run(*args, **kwargs):
        tool_runs.append(tool.name)
        return await asyncio.to_thread(function, *args, **kwargs)

    tool.func, tool.coroutine = None, run


def _talk(graph, config, options, texts):
    thread = config.get("configurable", {}) | {"thread_id": uuid4().hex}
    chat = Chat(graph, config | {"configurable": thread}, **options)
    for text in islice(cycle(texts), TURNS):
        chat.send(text)
        assert chat.error is None, (text, chat.error)
        if chat.card:  # it waits for a reviewer
            break
        assert chat.messages[-1].type == "ai" and chat.messages[-1].text, text
        print(f"{text} -> {chat.messages[-1].text}")


def replay():
    """Each graph gets a new thread and several turns, with only async versions of its tools."""
    by_graph = {noted[0]: noted for noted in chats.values() if noted[-1]}
    for graph, config, options, texts in by_graph.values():
        nodes = (node.runnable for node in graph.builder.nodes.values())
        tools = [tool for node in nodes for tool in getattr(node, "tools_by_name", {}).values()]
        before = [(tool, tool.func, tool.coroutine) for tool in tools]
        for tool in tools:
            if tool.func:
                _make_async(tool)
        _talk(graph, config, options, texts)
        if tools and not tool_runs:  # a small model may have to be told
            _talk(graph, config, options, [f"Call {tools[-1].name} with: {texts[0]}"])
        for tool, function, coroutine in before:
            tool.func, tool.coroutine = function, coroutine
    assert tool_runs, "no async tool was called"
    print("Async tools:", tool_runs)
