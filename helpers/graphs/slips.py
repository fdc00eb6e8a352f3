"""The slips that beginners make with LangGraph, put into plain words."""

import re
import traceback
from collections.abc import Collection
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langgraph.graph import END
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command

from helpers.language import N_, _

# Each pattern is looked for in "ErrorClass: its text". Its groups fill the message.
_MEANINGS = {
    r"^GraphRecursionError": N_(
        "The graph kept looping until the step limit stopped it. On this input, the test that "
        "should leave the loop never came true, or another edge leads back in."
    ),
    r"^InvalidUpdateError: At key '(\w+)': Can receive only one": N_(
        "Two nodes wrote `{}` in the same step, and that key has no reducer to merge their values."
    ),
    r"^InvalidUpdateError: Expected dict": N_(
        "A node returns a dict from state keys to new values, not the bare value."
    ),
    r'^TypeError: can only concatenate list \(not "(?!NoneType)(\w+)"\)': N_(
        "A `{}` was added to a list. Put it in brackets: even one entry must be in a list, also in "
        "an update that a reducer adds."
    ),
    r"without checkpointer|No checkpointer set": N_(
        "The graph has no checkpointer, so it keeps nothing between runs. Pass `checkpointer=` to "
        "`compile()`."
    ),
    r"Invalid checkpointer provided.*Received ABCMeta": N_(
        "`checkpointer=` got the class. Add parentheses to make one: `InMemorySaver()`."
    ),
    r"^TypeError: .*?([\w<>]+)\(\) missing \d+ required .*?'(\w+)'": N_(
        "`{}` was called with no value for its parameter `{}`. LangGraph gives a node the state, "
        "and also `config` or `runtime` if a parameter has that name."
    ),
    r"No synchronous function provided|does not support sync invocation": N_(
        "An `async` function was run with `invoke`. Await `ainvoke` instead."
    ),
    r"^TypeError: 'coroutine' object|^AttributeError: 'coroutine' object": N_(
        "An `async` function was called but not awaited, so it never ran. Put `await` before it."
    ),
    r"^(?:Type|Attribute)Error: .*\bFuture\b": N_(
        "Calling a task only starts it. Put `.result()` after the call to get its value."
    ),
    r"not msgpack serializable: (\w+)": N_(
        "The state holds a `{}`, which a checkpointer cannot save. Keep plain data in the state."
    ),
    r"Message as a sequence must be": N_(
        "A list of messages stands inside another list. Put a `*` before the inner one."
    ),
    r"delete a message with an ID that doesn't exist": N_(
        "`RemoveMessage` needs the `.id` of a message that is in the stored history."
    ),
    r"Unexpected message type: 'content'": N_(
        "One message was given where a list of messages is needed. Put it in brackets."
    ),
    r"property 'text' of '\w+' object has no setter": N_(
        "A message's `.text` can only be read. Make a new message, with the old one's `id`."
    ),
    r"MESSAGE_COERCION_FAILURE|Unsupported message type": N_(
        'Something in `messages` is not a message. Give a message object, or ("user", text).'
    ),
    r"^ValidationError: \d+ validation errors? for (\w+)\n(\w+)": N_(
        "`{}` refused its input: `{}` is missing or of the wrong type."
    ),
    r"^ValidationError: \d+ validation errors? for (\w+)": N_(
        "`{}` refused its input. Pass a dict from its argument names to values."
    ),
    r"^TypeError: '\w*Tool' object is not callable": N_(
        "A tool is not called like a function: run it with `invoke`, and a dict of its arguments."
    ),
    r"^AttributeError: 'dict' object has no attribute '(\w+)'": N_(
        'A dict is read with brackets, not with a dot: write `["{}"]`.'
    ),
    r"^TypeError: '(?!NoneType)_?([A-Z]\w+)' object is not subscriptable": N_(
        "The `{}` was read with brackets, as if it were a dict. Read an object's fields with a dot."
    ),
    r"^AttributeError: type object '(\w+)' has no attribute '(\w+)'": N_(
        "`{0}` is a class, and has no `{1}` of its own. Read that from an object of the class."
    ),
    r"^TypeError: '(str|int|float|bool|list|dict)' object is not callable": N_(
        "A `{}` was called as if it were a function. Look for a pair of parentheses too many."
    ),
    r"^NameError: name 'runtime'": N_(
        "A node or a tool gets `runtime` only if it has a parameter of that name. Add one."
    ),
    r"^NameError: name '(\w+)'": N_(
        "Python does not know the name `{}`. Check its spelling, and run the cells above this one."
    ),
    r"^(?:Type|Attribute)Error: .*\bNoneType\b": N_(
        "A value was `None` where something else was needed. A function with no `return` gives "
        "`None`, and so does `.get` for a key that is not there."
    ),
}


def meaning_of(error: BaseException) -> str | None:
    """What one of the common errors means, or None for any other."""
    if _read_a_missing_context(error):
        return _("`runtime.context` was `None`. Pass `context=` with every run, and every resume.")
    for pattern, meaning in _MEANINGS.items():
        if found := re.search(pattern, f"{type(error).__name__}: {error}"):
            return _(meaning).format(*found.groups())
    if isinstance(error, TypeError) and "'dict'" in str(error) and _is_from_routing(error):
        return _(
            "A router returned a dict, as a node does. Give `add_conditional_edges` a function "
            "that reads the state and returns a name."
        )
    if isinstance(error, KeyError) and error.args:
        if _is_from_routing(error):
            message = _("A router returned `{key!r}`, which is not in its list of destinations.")
        else:
            message = _(
                "The key `{key!r}` was read before anything had written it, or it was looked up in "
                "the wrong dict."
            )
        return message.format(key=error.args[0])
    return None


def _read_a_missing_context(error: BaseException) -> bool:
    lines = [frame.line or "" for frame in traceback.extract_tb(error.__traceback__)[-1:]]
    name = getattr(error, "name", "")
    return "'NoneType'" in str(error) and any(f"runtime.context.{name}" in line for line in lines)


def _is_from_routing(error: BaseException) -> bool:
    """Whether LangGraph raised it while looking up what a router had returned."""
    frames = traceback.walk_tb(error.__traceback__)
    modules = [frame.f_globals.get("__name__") for frame, _line in frames]
    return modules[-1:] == ["langgraph.graph._branch"]


class SilentSlips(BaseCallbackHandler):
    """Notes the mistakes that LangGraph lets pass without an error. Give it to a run as a callback."""

    def __init__(self, graph: Any, input: Any, notes: list[str]) -> None:
        self._notes, self._nodes = notes, dict[UUID, str]()
        self._graph = graph
        self._destinations = {END, *getattr(graph, "nodes", ())}
        self._keys = set(graph.channels) if isinstance(graph, CompiledStateGraph) else None
        if self._keys is not None and _wiring(graph) != _wiring(graph.builder.compile()):
            notes.append(
                _(
                    "The builder was changed after `compile()`, which a compiled graph never "
                    "learns of. Add every node and edge first, and compile last."
                )
            )
        if "__root__" in (self._keys or ()):  # a state such as a plain `dict` takes any key
            self._keys = None
        self._look_at(input)

    def on_chain_start(self, *_: Any, run_id: UUID, metadata: Any = None, **run: Any) -> None:
        is_outermost = "|" not in (metadata or {}).get("langgraph_checkpoint_ns", "|")
        if is_outermost and any(tag.startswith("graph:step:") for tag in run.get("tags") or ()):
            self._nodes[run_id] = run["name"]

    def on_chain_end(self, outputs: Any, *, run_id: UUID, **_run: Any) -> None:
        route = outputs.goto if isinstance(outputs, Command) else outputs
        if route == "END" and route not in self._destinations:
            self._notes.append(_('The string `"END"` is not `END`. Leave the quotes out.'))
        if run_id in self._nodes:
            update = outputs.update if isinstance(outputs, Command) else outputs
            self._look_at(update, self._keys_inside(self._nodes[run_id]))

    def on_chain_error(self, error: BaseException, *, run_id: UUID, **_run: Any) -> None:
        returned = re.match(r"Expected dict, got (.*)", str(error))
        if run_id in self._nodes and returned and returned[1] in self._destinations:
            message = _(
                "The node `{node}` returned where to go next, which is a router's job. A node "
                "returns a dict. Give a router to `add_conditional_edges`, not to `add_node`."
            )
            self._notes.append(message.format(node=self._nodes[run_id]))

    def _keys_inside(self, name: str) -> set[str]:
        """A subgraph hands back its own keys too, and dropping those is no slip."""
        subgraphs = getattr(self._graph.nodes.get(name), "subgraphs", ())
        return {key for inner in subgraphs for key in getattr(inner, "channels", ())}

    def _look_at(self, update: Any, spared: Collection[str] = ()) -> None:
        if isinstance(update, dict) and self._keys is not None:
            message = _("The state class does not declare `{key}`, so LangGraph dropped that key.")
            known = self._keys.union(spared)
            self._notes += [message.format(key=key) for key in update if key not in known]


def _wiring(graph: CompiledStateGraph) -> dict[str, tuple[int, int]]:
    return {name: (len(node.triggers), len(node.writers)) for name, node in graph.nodes.items()}
