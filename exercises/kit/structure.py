"""How a graph is built. A check prefers behaviour, and asks this only where no run can tell."""

from typing import Any

from langgraph.channels import BinaryOperatorAggregate
from langgraph.graph.state import CompiledStateGraph

import helpers

from .requirements import fail_if


def state_keys(graph: Any) -> set[str] | None:
    """The keys that the state declares, or None if it takes any, as a plain `dict` does."""
    is_declared = isinstance(graph, CompiledStateGraph) and "__root__" not in graph.channels
    return set(graph.channels) if is_declared else None


def subgraph_keys(graph: Any, node: str) -> set[str]:
    subgraphs = getattr(graph.nodes.get(node), "subgraphs", ())
    return {key for inner in subgraphs for key in getattr(inner, "channels", ())}


def has_input_schema(graph: Any) -> bool:
    return graph.builder.input_schema is not graph.builder.state_schema


def has_reducer(graph: Any, key: str) -> bool:
    return isinstance(graph.channels.get(key), BinaryOperatorAggregate)


def static_edges(graph: Any) -> set[tuple[str, str]]:
    joins = graph.builder.waiting_edges
    return graph.builder.edges | {(source, end) for sources, end in joins for source in sources}


def nodes_with_router(graph: Any) -> set[str]:
    return {node for node, routers in graph.builder.branches.items() if routers}


def route_labels(graph: Any) -> set[Any]:
    """What the routers of the graph and its subgraphs may return, as far as they declare it."""
    graphs = [graph, *dict(graph.get_subgraphs(recurse=True)).values()]
    builders = [each.builder for each in graphs if isinstance(each, CompiledStateGraph)]
    routers = [r for each in builders for named in each.branches.values() for r in named.values()]
    return {label for router in routers for label in router.ends or ()}


def node_runnables(graph: Any) -> dict[str, Any]:
    """Each node by itself, which can be invoked outside the graph. `.func` is its function."""
    return {name: node.runnable for name, node in graph.builder.nodes.items()}


def cache_policies(graph: Any) -> dict[str, Any]:
    return {name: node.cache_policy for name, node in graph.nodes.items() if node.cache_policy}


def was_changed_after_compile(graph: Any) -> bool:
    def wiring(compiled: Any) -> dict[str, tuple[int, int]]:
        return {name: (len(n.triggers), len(n.writers)) for name, n in compiled.nodes.items()}

    if not isinstance(graph, CompiledStateGraph):
        return False
    try:
        return wiring(graph) != wiring(graph.builder.compile())
    except ValueError:  # it compiled once, so a later change has made it invalid
        return True


def require_no_findings(graph: Any, *codes: str) -> None:
    """`review` must find nothing of the kinds in `codes`, or else of any kind."""
    if not isinstance(graph, CompiledStateGraph):  # an `@entrypoint` has no nodes to review
        return
    for finding in helpers.review(graph):  # imported on first use
        fail_if(finding.code in codes or not codes, f"`{finding.node}`: {finding.message}")
