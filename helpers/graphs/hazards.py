"""review(graph): the mistakes that a compiled graph shows without being run."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from langgraph.graph import END, START
from langgraph.types import CachePolicy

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
    "no-checkpointer": ("06", N_(
        "It pauses but the graph has no checkpointer, so the run can never resume. "
        "Pass checkpointer=InMemorySaver() to compile()."
    )),
    "several-pauses": ("06", N_(
        "It can pause more than once, so its code is replayed for each answer and a double click "
        "can answer two questions. Give each pause its own node."
    )),
    "swallowed-pause": ("06", N_(
        "Its interrupt() sits under a broad except, which catches the pause, so the run goes on "
        "unapproved. Move interrupt() out of the try block."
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
    node: str
    code: str
    message: str

    def __repr__(self) -> str:
        return f"{self.node} [{self.code}]: {self.message}"


def review(graph: Any) -> list[Finding]:
    """The hazards in a compiled graph and its subgraphs; empty for a sound one.

    No node runs. Each cache key function is called once, with `{}`.

        >>> for finding in review(graph):
        ...     print(finding.node, finding.code)
        answer no-cache
    """
    shape = shape_of(graph)
    if graph is shape.builder:
        raise TypeError(_("This is the builder. Call .compile() on it to get the graph."))
    return list(_findings(shape, "", has_saver=False))


def _findings(shape: Shape, prefix: str, has_saver: bool) -> Iterator[Finding]:
    graph, reached = shape.graph, _reached(shape)
    has_saver = graph.checkpointer is not False and (has_saver or graph.checkpointer is not None)
    stops = [*graph.interrupt_before_nodes, *graph.interrupt_after_nodes]
    exits: dict[str, set[str]] = {name: set() for name in (START, *shape.nodes)}
    for edge in shape.edges:
        if edge.kind != "static" or edge.target != END:
            exits[edge.source].add(edge.kind)
    for name, node in shape.nodes.items():
        policy = node.spec.cache_policy
        may_stop = node.behaviour.pauses or name in stops or "*" in stops
        present = {
            "no-cache": policy and graph.cache is None,  # a subgraph does not inherit the cache
            "cached-pause": policy and node.pauses,
            "cached-route": policy and "conditional" in exits[name],
            "default-key": policy and has_saver and _keyed_on_whole_state(node, shape),
            "fragile-key": policy and _fails_on_nothing(policy),
            "no-checkpointer": may_stop and not has_saver,
            "several-pauses": node.behaviour.pauses > 1,
            "swallowed-pause": node.behaviour.swallows_pause,
            "edge-beside-goto": {"static", "goto"} <= exits[name] and not node.subgraph,
            "unreachable": not reached & {name, ANYWHERE} and not node.spec.is_error_handler,
        }
        for code, (lesson, text) in HAZARDS.items():
            if present[code]:
                see = _("See lesson {number}.").format(number=lesson)
                yield Finding(prefix + name, code, f"{_(text)} {see}")
        for inner in node.inner:
            yield from _findings(inner, f"{prefix}{name}/", has_saver)


def _reached(shape: Shape) -> set[str]:
    targets: dict[str, list[str]] = {}
    for edge in shape.edges:
        targets.setdefault(edge.source, []).append(edge.target)
    reached, queue = {START}, [START]
    while queue:
        new = set(targets.get(queue.pop(), ())) - reached
        reached |= new
        queue += new
    return reached


def _keyed_on_whole_state(node: Node, shape: Shape) -> bool:
    is_default = node.spec.cache_policy.key_func is CachePolicy().key_func
    return is_default and node.spec.input_schema is shape.builder.state_schema


def _fails_on_nothing(policy: CachePolicy) -> bool:
    try:
        policy.key_func({})
    except Exception:
        return True
    return False
