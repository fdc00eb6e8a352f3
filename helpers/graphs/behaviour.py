"""What a node's source says about its pauses, its routes and the state that it uses."""

import ast
import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from langchain_core.runnables import Runnable
from langgraph.errors import GraphInterrupt
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, Send, interrupt

from helpers.graphs.reading import (
    UNKNOWN,
    Reader,
    Record,
    Values,
    Watched,
    catches_pause,
    items,
    names_in,
    use,
)
from helpers.graphs.source import ANYWHERE, chains_of, functions_of, parts_of

# A middleware's `handler`, and a key that a subgraph was given and hands back.
_HANDLER, _ECHO = object(), object()
_RUNS = {"invoke", "ainvoke", "stream", "astream", "astream_events", "batch", "abatch", "run"}


class Sent(str):
    """The target of a Send."""


@dataclass
class Behaviour:
    pauses: int = 0  # the most on one path; a pause in a loop counts as two
    swallows_pause: bool = False
    ignores_answer: bool = False
    pauses_among_tools: bool = False
    limits_tool_calls: bool = False  # to one, by parallel_tool_calls=False or by an assert
    gotos: set[str] = field(default_factory=set)
    parent_gotos: set[str] = field(default_factory=set)
    sends: set[str] = field(default_factory=set)
    returns: set[str] = field(default_factory=set)  # the names, apart from Sends
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    echoes: set[str] = field(default_factory=set)  # keys written as a subgraph hands them back


def behaviour_of(
    action: Any, enter: Callable[[str, Any], bool] = lambda name, graph: False
) -> Behaviour:
    """`enter(name, graph)` is told of each graph that the code runs, and says if that can pause."""
    reader = _NodeReader(enter)
    use(results := reader.run(action, [reader.state], ""))
    found = reader.found
    found.pauses, found.reads = reader.pauses, reader.state.reads
    found.returns = names_in([result for result in results if not isinstance(result, Sent)])
    found.ignores_answer = not all(answer.reads for answer in reader.answers)
    for result in results:
        if isinstance(result, Record):
            found.writes |= result.keys()
            found.echoes |= {key for key, held in result.items() if any(v is _ECHO for v in held)}
        elif result is not None:
            found.writes.add(ANYWHERE)
    return found


class _NodeReader(Reader):
    def __init__(self, enter: Callable[[str, Any], bool]) -> None:
        super().__init__()
        self.found, self.enter, self.state = Behaviour(), enter, Watched()
        self.answers: list[Watched] = []
        self.handler_guarded, self.tool = False, ""

    def pause(self, count: int) -> None:
        self.pauses += count
        self.found.swallows_pause |= self.guarded
        self.found.pauses_among_tools |= self.among_tools

    def visit_Assert(self, node: ast.Assert) -> Values:
        self.found.limits_tool_calls |= ast.unparse(node.test).endswith("tool_calls) <= 1")
        return self.generic_visit(node)

    def call(self, callee: Any, name: str, args: list[Values], named: dict[str, Values]) -> Values:
        first = next(iter([*args, *named.values()]), [])
        title = callee.__name__ if inspect.isroutine(callee) else ""
        self.found.limits_tool_calls |= any(
            v is False for v in named.get("parallel_tool_calls", ())
        )
        if callee is interrupt:
            use(*args, *named.values())
            self.pause(1)
            self.answers.append(Watched())
            return self.answers[-1:]
        if callee is Command:
            use(*named.values())
            gotos = self.found.parent_gotos if "graph" in named else self.found.gotos
            gotos |= names_in(named.get("goto", []))
            return named.get("update", [None])
        if callee is Send:
            use(*args, *named.values())
            self.found.sends |= (targets := names_in(named.get("node", first)))
            return [*map(Sent, targets)]
        if inspect.ismethod(callee) and isinstance(callee.__self__, Runnable):
            if title in _RUNS:
                return self.run(callee.__self__, first, name)
            if title in ("with_config", "with_retry", "bind"):
                return [callee.__self__]
        if callee is getattr and any(value is self.state for value in first):
            return items(first, args[1])
        if callee is isinstance:
            return [UNKNOWN]
        if callee is next:
            return items(first, [UNKNOWN])
        if title in ("to_thread", "submit") and args:
            return self.either(first, lambda function: self.call(function, name, args[1:], named))
        if isinstance(callee, type) and issubclass(callee, dict) and not args:
            use(*named.values())
            return [Record(named)]
        if isinstance(callee, type) and issubclass(callee, GraphInterrupt):  # `raise NodeInterrupt`
            self.pause(1)
        self.handler_guarded |= callee is _HANDLER and self.guarded
        return super().call(callee, name, args, named)

    def run(self, action: Any, given: Values, name: str) -> Values:
        """Read what invoking `action` on `given` does."""
        if not isinstance(action, Runnable):
            return super().call(action, name, [given], {})
        if isinstance(action, CompiledStateGraph):
            return self.run_graph(action, given, name)
        fields = vars(action)
        self.found.limits_tool_calls |= fields.get("kwargs", {}).get("parallel_tool_calls") is False
        if parts := parts_of(action):
            has_fallback = catches_pause(fields.get("exceptions_to_handle", ()))
            with self.setting(guarded=self.guarded or has_fallback):
                for part in parts:
                    given = self.run(part, given, name)
            return given
        if "input_variables" in fields:  # a prompt
            return use(items(given, fields["input_variables"]))
        if "args_schema" in fields:  # a tool
            with self.setting(tool=action.name, among_tools=self.among_tools or self.looping):
                use(given, self.run_functions(action, [UNKNOWN]))
                return [UNKNOWN]
        with self.setting(among_tools=self.among_tools or hasattr(action, "tools_by_name")):
            # Middleware may gate other tools than those that pause, so the counts are not added.
            self.handler_guarded = False
            steps = [lambda: self.run_middleware(action), lambda: self.run_functions(action, given)]
            return self.either(steps, lambda step: step())

    def run_graph(self, graph: Any, given: Values, name: str) -> Values:
        use(given)
        if self.enter(self.tool or name or (graph.name if self.file else ""), graph):
            self.pause(0)  # the pause itself belongs to the inner graph's node
        gets_state = any(value is self.state for value in given)
        taken = graph.builder.schemas[graph.builder.input_schema] if gets_state else ()
        keys = graph.output_channels
        return [Record({key: [_ECHO if key in taken else UNKNOWN] for key in keys})]

    def run_middleware(self, action: Any) -> Values:
        def wrap(chain: list[Any]) -> Values:
            def one(middleware: Any) -> Values:
                with self.setting(guarded=self.guarded or self.handler_guarded, file=""):
                    return self.call(middleware, "", [[UNKNOWN], [_HANDLER]], {})

            self.handler_guarded = False
            use(self.either(chain, one))
            return [self.handler_guarded]

        self.handler_guarded = any(self.either(chains_of(action), wrap))
        return []

    def run_functions(self, action: Any, given: Values) -> Values:
        guarded, self.handler_guarded = self.guarded or self.handler_guarded, False
        with self.setting(guarded=guarded, file=""):
            if (tools := getattr(action, "tools_by_name", None)) is not None:
                use(given, self.either(tools.values(), lambda tool: self.run(tool, [], "")))
                return [Record(messages=[UNKNOWN])]
            function = next(iter(functions_of(action)), UNKNOWN)
            return super().call(function, "", [given], {})
