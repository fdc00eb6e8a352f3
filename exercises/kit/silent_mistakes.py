"""Mistakes that LangGraph accepts without an error, such as a key that the state lacks."""

import re
from collections.abc import Collection
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langgraph.graph import END
from langgraph.types import Command

from helpers.graphs.value_text import message_of
from helpers.language import N_, _

from .attempt import ATTEMPT
from .requirements import fail
from .structure import route_labels, state_keys, subgraph_keys, was_changed_after_compile

QUOTED_END = N_('The string `"END"` is not `END`. Remove the quotes.')


def first_silent_mistake() -> str | None:
    """The diagnosis of the first such mistake in any run so far."""
    attempt = ATTEMPT.get()
    if was_changed_after_compile(attempt.graph):
        return _(
            "The builder was changed after `compile()`, and the compiled graph does not "
            "get that change. Add every node and edge first, and compile last."
        )
    return next(iter(attempt.silent_mistakes + attempt.unknown_routes), None)


def require_no_silent_mistakes() -> None:
    """Such a mistake explains a failure. Call this if it should also be one."""
    if diagnosis := first_silent_mistake():
        fail(diagnosis)


class MistakeWatcher(BaseCallbackHandler):
    """A callback for one run, which notes the mistakes in the current attempt."""

    run_inline = True

    def __init__(self, graph: Any, input: Any) -> None:
        ATTEMPT.get().graph = self._graph = graph
        self._mistakes, self._nodes = ATTEMPT.get().silent_mistakes, dict[UUID, str]()
        self._keys, self._destinations = state_keys(graph), {END, *graph.nodes}
        ATTEMPT.get().unknown_routes = self._unknown_routes = list[str]()
        self._root: UUID | None = None
        self._note_unknown_keys(input)

    def on_chain_start(self, *_: Any, run_id: UUID, parent_run_id: Any = None, **run: Any) -> None:
        self._root = self._root or run_id
        if parent_run_id == self._root:  # a node of this graph, and not of one that a node runs
            self._nodes[run_id] = run["name"]

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **_run: Any) -> None:
        route = outputs.goto if isinstance(outputs, Command) else outputs
        if route == "END" and route not in self._destinations | route_labels(self._graph):
            self._mistakes.append(_(QUOTED_END))
        if run_id in self._nodes:
            if isinstance(outputs, Command) and not outputs.graph:
                self._note_unknown_nodes(route if isinstance(route, list | tuple) else [route])
            update = outputs.update if isinstance(outputs, Command) else outputs
            if isinstance(outputs, Command) and isinstance(update, str):
                self._mistakes.append(_("`update=` takes a dict from state keys to new values."))
            # A subgraph returns its own keys too, and it is right that the parent drops them.
            self._note_unknown_keys(update, subgraph_keys(self._graph, self._nodes[run_id]))

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **_run: Any) -> None:
        returned = re.match(r"Expected dict, got (.*)", message_of(error))
        if run_id in self._nodes and returned and returned[1] in self._destinations:
            message = _(
                "The node `{node}` returned where to go next, which is a router's job. A node "
                "returns a dict. Give a router to `add_conditional_edges`, not to `add_node`."
            )
            self._mistakes.append(message.format(node=self._nodes[run_id]))

    def _note_unknown_nodes(self, targets: Collection[Any]) -> None:
        message = _("A `Command` goes to `{node}`, but the graph has no node of that name.")
        for target in targets:
            if isinstance(target, str) and target not in self._destinations:
                self._unknown_routes.append(message.format(node=target))

    def _note_unknown_keys(self, update: Any, allowed: Collection[str] = ()) -> None:
        if isinstance(update, dict) and self._keys is not None:
            message = _("The state class does not declare `{key}`, so LangGraph dropped that key.")
            known = self._keys.union(allowed)
            self._mistakes += [message.format(key=key) for key in update if key not in known]
