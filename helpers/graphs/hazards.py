"""review(graph): the mistakes that a compiled graph shows without being run."""

import contextlib
import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from typing import Any

from langchain_core.messages import HumanMessage
from langgraph.graph import END, START, add_messages
from langgraph.types import CachePolicy

from helpers.graphs.behaviour import behaviour_of
from helpers.graphs.shape import Node, Shape, shape_of
from helpers.graphs.source import ANYWHERE
from helpers.language import N_, _

# code: (lesson, consequence and cure)
HAZARDS = {
    "no-cache": ("03", N_(
        "It has a cache policy but the graph has no cache, so it runs every time. "
        "Pass cache=InMemoryCache() to compile()."
    )),
    "cached-pause": ("06", N_(
        "It is cached and it pauses, so one person's answer is replayed for other threads. "
        "Remove its cache policy."
    )),
    "cached-route": ("03", N_(
        "It is cached and a conditional edge leaves it, so a hit replays an old route. "
        "Route from a following node that is not cached."
    )),
    "default-key": ("03", N_(
        "Its default cache key covers the whole state, which the checkpointer fills with the last "
        "answer, so a repeat misses. Give it a key_func."
    )),
    "fragile-key": ("03", N_(
        "Its key function fails on an empty dict, which get_graph() passes to it. "
        "Read the state with .get(), or with getattr() and a default."
    )),
    "partial-key": ("03", N_(
        "It reads {keys}, which its cache key leaves out, so one input's answer is served for "
        "another. Put all that the node reads in the key."
    )),
    "cached-messages": ("03", N_(
        "It is cached and writes {keys}, so a hit replays a message with its old id, which "
        "replaces the earlier one instead of following it. Cache a node that returns plain text, "
        "and make the message in the next."
    )),
    "no-checkpointer": ("06", N_(
        "It pauses but the graph has no checkpointer, so the run can never resume. "
        "Pass checkpointer=InMemorySaver() to compile()."
    )),
    "several-pauses": ("06", N_(
        "It can pause more than once, so its code is replayed for each answer and a double click "
        "can answer two questions. Give each pause its own node."
    )),
    "shared-task": ("12", N_(
        "It runs several tool calls in one task and one can pause, so an answer can reach the "
        "wrong call, and the other calls run again on resume. Give each call its own task with "
        'Send("{node}", [call]) to a ToolNode, as create_agent does.'
    )),
    "swallowed-pause": ("06", N_(
        "A broad except catches its pause, so the run goes on unapproved. Move interrupt() out of "
        "the try block. Around a tool, a sub-agent or a middleware's handler, put "
        "`except GraphBubbleUp: raise` first."
    )),
    "unread-answer": ("06", N_(
        "It never reads what interrupt() returns, so a no goes on just as a yes does. "
        "Keep the answer and act on it."
    )),
    "doubled-key": ("14", N_(
        "Its subgraph hands back all of {keys}, and the reducer adds that to what is there, so "
        "earlier entries appear twice. Leave the key out of the subgraph's input_schema, or call "
        "the subgraph in a function that returns only what is new."
    )),
    "edge-beside-goto": ("05", N_(
        "It returns Command(goto=...) and also has a static edge, so both routes are taken. "
        "Remove the static edge."
    )),
    "unreachable": ("05", N_(
        "No path from START leads to it, so it never runs. Add an edge to it, or remove it."
    )),
}  # fmt: skip


@dataclass(frozen=True)
class Finding:
    """A hazard in `node`. `code` names its kind, and `message` gives the consequence and the cure."""

    node: str
    code: str
    message: str

    def __repr__(self) -> str:
        return f"{self.node} [{self.code}]: {self.message}"


def review(graph: Any) -> list[Finding]:
    """The hazards in a compiled graph and the graphs inside it; empty for a sound one.

    No node runs. Cache key functions, and reducers shared with a subgraph, are tried on a sample.

    >>> from langgraph.graph import START, MessagesState, StateGraph
    >>> builder = StateGraph(MessagesState).add_node("greet", lambda state: {})
    >>> builder = builder.add_node("forgotten", lambda state: {})
    >>> for finding in review(builder.add_edge(START, "greet").compile()):
    ...     print(finding.node, finding.code)
    forgotten unreachable
    """
    shape = shape_of(graph)
    if graph is shape.builder:
        raise TypeError(_("This is the builder. Call .compile() on it to get the graph."))
    return list(_findings(shape, "", has_saver=False))


def _findings(shape: Shape, prefix: str, has_saver: bool) -> Iterator[Finding]:
    graph = shape.graph
    has_saver = graph.checkpointer is not False and (has_saver or graph.checkpointer is not None)
    reached = _reached(START, ((edge.source, edge.target) for edge in shape.edges))
    exits: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for edge in shape.edges:
        # A goto and an edge to one node run it once, but a Send runs it once more.
        exits[edge.source][edge.kind].add(ANYWHERE if edge.fan_out else edge.target)
    for name, node in shape.nodes.items():
        does, policy, ways = node.behaviour, node.spec.cache_policy, exits[name]
        static = ways["static"] - {END}
        present: dict[str, Any] = {
            "no-checkpointer": not has_saver
            and (does.pauses or node.stops_before or node.stops_after),
            "several-pauses": does.pauses > 1 and not node.shares_task,
            "shared-task": node.shares_task,
            "swallowed-pause": does.swallows_pause,
            "unread-answer": does.ignores_answer and not does.swallows_pause,
            "doubled-key": _doubled(name, shape),
            "edge-beside-goto": bool(static and ways["goto"] - static),
            "unreachable": reached.isdisjoint({name, ANYWHERE}) and not node.is_error_handler,
        }
        if policy:
            present |= {
                "no-cache": graph.cache is None,  # a subgraph does not inherit the cache
                "cached-pause": node.pauses,
                "cached-route": bool(ways["conditional"]),
                "default-key": has_saver and _keyed_on_whole_state(policy, node, shape),
                "fragile-key": _fails_on_nothing(policy),
                "partial-key": not node.pauses and _left_out(policy, name, shape),
                "cached-messages": {key for key in does.writes if _holds_messages(key, shape)},
            }
        for code, (lesson, text) in HAZARDS.items():
            if found := present.get(code):
                keys = ", ".join(map(repr, sorted(found))) if isinstance(found, set) else ""
                see = _("See lesson {number}.").format(number=lesson)
                yield Finding(prefix + name, code, f"{_(text).format(keys=keys, node=name)} {see}")
        paths = [f"{name}/{label}" for label in node.called] if len(node.called) > 1 else [name]
        for path, inner in zip(paths, node.inner, strict=False):
            yield from _findings(inner, f"{prefix}{path}/", has_saver)


def _reached(start: str, steps: Iterable[tuple[str, str]]) -> set[str]:
    targets = defaultdict(set)
    for source, target in steps:
        targets[source].add(target)
    reached, queue = {start}, [start]
    while queue:
        new = targets[queue.pop()] - reached
        reached |= new
        queue += new
    return reached


def _keyed_on_whole_state(policy: CachePolicy[Any], node: Node, shape: Shape) -> bool:
    is_default = policy.key_func is CachePolicy().key_func
    return is_default and node.spec.input_schema is shape.builder.state_schema


def _fails_on_nothing(policy: CachePolicy[Any]) -> bool:
    try:
        policy.key_func({})
    except Exception:
        return True
    return False


def _left_out(policy: CachePolicy[Any], name: str, shape: Shape) -> set[str]:
    """The state that a node reads, and that its key neither holds nor stands for."""
    if policy.key_func is CachePolicy().key_func:
        return set()
    in_key = behaviour_of(policy.key_func).reads
    members = inspect.getmembers_static(shape.nodes[name].spec.input_schema)
    unknown = {ANYWHERE, *(key for key, value in members if isinstance(value, property))}
    before = _reached(name, ((edge.target, edge.source) for edge in shape.edges)) - {name}
    earlier = [node.behaviour for other, node in shape.nodes.items() if other in before]
    # A key that an earlier node computes stands for what that node read, and wrote beside it.
    computed = {key for key in in_key if not shape.reducers.get(key)}
    makers = [does for does in earlier if computed & does.writes]
    covered = in_key.union(*(does.reads | does.writes - {ANYWHERE} for does in makers))
    if covered & unknown:
        return set()
    # A value that earlier nodes derive from covered ones alone is covered too.
    for _round in earlier:
        derived = [
            does for does in earlier if does.reads and does.reads <= covered and not does.pauses
        ]
        foreign = set().union(*(does.writes for does in earlier if does not in derived))
        if not (new := set().union(*(does.writes for does in derived)) - foreign - covered):
            break
        covered |= new
    return shape.nodes[name].behaviour.reads - covered - unknown


def _holds_messages(key: str, shape: Shape) -> bool:
    reducer = shape.reducers.get(key)
    return getattr(getattr(reducer, "func", reducer), "__module__", "") == add_messages.__module__


def _doubled(name: str, shape: Shape) -> set[str]:
    echoed = shape.nodes[name].behaviour.echoes
    if not echoed or all(edge.fan_out for edge in shape.edges if edge.target == name):
        return set()  # a Send chooses the subgraph's input
    written = _written(shape)
    used = echoed if ANYWHERE in written else echoed & written
    return {key for key in used if _appends(shape.reducers.get(key))}


def _written(shape: Shape) -> set[str]:
    nodes = shape.nodes.values()
    own = (node.behaviour.writes - node.behaviour.echoes for node in nodes)
    return set().union(*own, *(_written(inner) for node in nodes for inner in node.inner))


def _appends(reducer: Callable[[Any, Any], Any] | None) -> bool:
    """Whether a value that is written back grows. `add_messages` knows a message by its id."""
    for sample in ([HumanMessage("", id="1")], "a", 1):
        with contextlib.suppress(Exception):
            merged = reducer(copy(sample), copy(sample))  # type: ignore[misc]
            return merged > sample if isinstance(sample, int) else len(merged) > 1
    return False
