"""review(graph): the mistakes that a compiled graph shows without being run."""

import contextlib
import inspect
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import Any

from langchain_core.messages import HumanMessage
from langgraph.graph import END, START, add_messages
from langgraph.types import CachePolicy

from helpers.graphs.behaviour import BehaviourReader, Fact
from helpers.graphs.expressions import ANYWHERE
from helpers.graphs.shape import Node, Shape, shape_of
from helpers.language import N_, _

# code: (lesson, consequence and fix). docs/review.md states the rule of each.
HAZARDS = {
    "no-cache": ("03", N_(
        "It has a cache policy but the graph has no cache, so it runs every time. "
        "Pass cache=InMemoryCache() to compile()."
    )),
    "cached-pause": ("06", N_(
        "It is cached and it can interrupt, so one person's decision is reused for other threads. "
        "Remove its cache policy."
    )),
    "cached-route": ("03", N_(
        "It is cached and a conditional edge leaves it, so a hit replays an old route. "
        "Route from a following node that is not cached."
    )),
    "default-key": ("03", N_(
        "Its default cache key covers the whole state, and the checkpointer restores the last "
        "answer into that state. So a repeated question is a cache miss. Give it a key_func."
    )),
    "fragile-key": ("03", N_(
        "Its key function fails on an empty dict, which get_graph() passes to it. "
        "Read the state with .get(), or with getattr() and a default."
    )),
    "partial-key": ("03", N_(
        "It reads {keys}, which its cache key leaves out, so the result for one input is "
        "reused for a different input. Put every value that the node reads in the cache key."
    )),
    "cached-messages": ("03", N_(
        "It is cached and writes {keys}, so a hit replays a message with its old id, which "
        "replaces the earlier one instead of following it. Cache a node that returns plain text, "
        "and make the message in the next."
    )),
    "no-checkpointer": ("06", N_(
        "It can interrupt but the graph has no checkpointer, so the run can never resume. "
        "Pass checkpointer=InMemorySaver() to compile()."
    )),
    "several-pauses": ("06", N_(
        "It can interrupt more than once, so its code runs again for each resume value, and a "
        "double click can answer two questions. Give each interrupt its own node."
    )),
    "shared-task": ("12", N_(
        "It runs several tool calls in one task and one can interrupt, so a resume value can "
        "reach the wrong call, and the other calls run again. Give each call its own task with "
        'Send("{node}", [call]) to a ToolNode, as create_agent does.'
    )),
    "swallowed-pause": ("06", N_(
        "A broad except catches its interrupt, so the run continues without approval. Move "
        "interrupt() out of the try block. Around a tool, a subagent or a middleware's handler, "
        "put `except GraphBubbleUp: raise` first."
    )),
    "unread-answer": ("06", N_(
        "It never reads what interrupt() returns, so a rejection has the same effect as an "
        "approval. Keep the resume value and act on it."
    )),
    "doubled-key": ("14", N_(
        "Its subgraph returns all of {keys}, and the reducer adds that to what is there, so "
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
    """A hazard in `node`. `code` names its kind, and `message` gives the consequence and the fix."""

    node: str
    code: str
    message: str

    def __repr__(self) -> str:
        return f"{self.node} [{self.code}]: {self.message}"


class Findings(list[Finding]):
    """A list that is shown with one numbered entry for each finding."""

    def __repr__(self) -> str:
        entries = (f"{n}. {f.node} [{f.code}]\n   {f.message}" for n, f in enumerate(self, 1))
        return "\n\n".join(entries) or _("No findings.")


def review(graph: Any) -> Findings:
    """The hazards in a compiled graph and the graphs inside it; empty if none is found.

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
    return Findings(_findings(shape, "", has_saver=False))


def _findings(shape: Shape, prefix: str, has_saver: bool) -> Iterator[Finding]:
    graph = shape.graph
    has_saver = graph.checkpointer is not False and (has_saver or graph.checkpointer is not None)
    reached = _reached(START, ((edge.source, edge.target) for edge in shape.edges))
    all_facts = reduce(or_, (node.behaviour.facts for node in shape.nodes.values()), Fact(0))
    dead_ends = reached.intersection(shape.nodes) - {edge.source for edge in shape.edges}
    may_route = any(shape.nodes[name].behaviour.returns_call for name in dead_ends)
    are_routes_known = not (may_route or ANYWHERE in reached or Fact.UNREADABLE in all_facts)
    is_limited = all_facts & (Fact.LIMITS_TOOL_CALLS | Fact.UNREADABLE)
    unsent = {edge.target for edge in shape.edges if not edge.fan_out}  # given the whole state
    exits: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for edge in shape.edges:
        # A goto and an edge to one node run it once, but a Send runs it once more.
        exits[edge.source][edge.kind].add(ANYWHERE if edge.fan_out else edge.target)
    for name, node in shape.nodes.items():
        facts, policy, ways = node.behaviour.facts, node.spec.cache_policy, exits[name]
        static = ways["static"] - {END}
        stops = Fact.CALLS_INTERRUPT in facts or node.stops_before or node.stops_after
        present: dict[str, Any] = {
            "no-checkpointer": stops and not has_saver,
            "several-pauses": Fact.INTERRUPTS_TWICE in facts,
            "shared-task": Fact.SHARES_TASK in facts and name in unsent and not is_limited,
            "swallowed-pause": Fact.SWALLOWS_INTERRUPT in facts,
            "unread-answer": Fact.DROPS_RESUME_VALUE in facts
            and Fact.SWALLOWS_INTERRUPT not in facts,
            "doubled-key": name in unsent and _doubled(node, shape),
            "edge-beside-goto": bool(static and ways["goto"] - static),
            "unreachable": are_routes_known and name not in reached and not node.is_error_handler,
        }
        if policy:
            is_default = policy.key_func is CachePolicy().key_func
            takes_state = node.spec.input_schema is shape.builder.state_schema
            present |= {
                "no-cache": graph.cache is None,  # a subgraph does not inherit the cache
                "cached-pause": node.can_interrupt,
                "cached-route": bool(ways["conditional"]),
                "default-key": has_saver and is_default and takes_state,
                "fragile-key": _fails_on_empty_dict(policy),
                "partial-key": not (is_default or node.can_interrupt) and _left_out(name, shape),
                "cached-messages": {k for k in node.behaviour.writes if _holds_messages(k, shape)},
            }
        for code, (lesson, text) in HAZARDS.items():
            if found := present.get(code):
                keys = ", ".join(map(repr, sorted(found))) if isinstance(found, set) else ""
                see = _("See lesson {number}.").format(number=lesson)
                yield Finding(prefix + name, code, f"{_(text).format(keys=keys, node=name)} {see}")
        for label, inner in node.inner.items():
            path = f"{name}/{label}" if len(node.inner) > 1 else name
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


def _fails_on_empty_dict(policy: CachePolicy[Any]) -> bool:
    try:
        policy.key_func({})
    except Exception:
        return True
    return False


def _left_out(name: str, shape: Shape) -> set[str]:
    """The graph's inputs that the node reads, and that its cache key is not computed from."""
    node = shape.nodes[name]
    before = _reached(name, ((edge.target, edge.source) for edge in shape.edges)) - {name}
    earlier = [other for key, other in shape.nodes.items() if key in before]
    written = _written(earlier)
    covered = BehaviourReader().behaviour_of(node.spec.cache_policy.key_func).reads
    if covered & written:
        covered = covered.union(*(other.behaviour.reads for other in earlier))
    members = inspect.getmembers_static(node.spec.input_schema)
    unknown = {ANYWHERE, *(key for key, value in members if isinstance(value, property))}
    if (covered | written) & unknown:
        return set()
    return node.behaviour.reads - covered - written - unknown


def _written(nodes: Iterable[Node]) -> set[str]:
    return {key for node in nodes for key in node.behaviour.writes}


def _holds_messages(key: str, shape: Shape) -> bool:
    reducer = shape.reducers.get(key)
    return getattr(getattr(reducer, "func", reducer), "__module__", "") == add_messages.__module__


def _doubled(node: Node, shape: Shape) -> set[str]:
    """The appending keys that a subgraph takes, does not overwrite, and returns through `node`."""
    inner = next((s for s in node.inner.values() if s.graph is node.behaviour.output_of), None)
    if not inner:
        return set()
    written = _written(inner.nodes.values())
    in_use = written | _written(shape.nodes.values())
    taken = inner.builder.schemas[inner.builder.input_schema]
    return {
        key
        for key in in_use.intersection(taken, inner.graph.output_channels)
        if _appends(shape.reducers.get(key))
        and (_appends(inner.reducers.get(key)) or written.isdisjoint({key, ANYWHERE}))
    }


def _appends(reducer: Callable[[Any, Any], Any] | None) -> bool:
    """Whether a value that is written back grows. `add_messages` knows a message by its id."""
    for sample in ([HumanMessage("", id="1")], "a", 1):
        with contextlib.suppress(Exception):
            merged = reducer(copy(sample), copy(sample))  # type: ignore[misc]
            return merged > sample if isinstance(sample, int) else len(merged) > 1
    return False
