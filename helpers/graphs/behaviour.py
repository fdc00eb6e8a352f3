"""What a node does, read from its source and from the functions, tools and graphs that it calls."""

import ast
import functools
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Any

from langchain_core.runnables import Runnable
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Command, Send, interrupt

from helpers.graphs import interrupt_rules as rules
from helpers.graphs.expressions import ANYWHERE, Scope, names_in
from helpers.graphs.source import definition_of, middleware_of, parts_of, unwrapped
from helpers.graphs.stopping import is_users


class Fact(Flag):
    CALLS_INTERRUPT = auto()
    CAN_INTERRUPT = auto()  # itself, or in a graph that it runs
    INTERRUPTS_TWICE = auto()
    SWALLOWS_INTERRUPT = auto()
    GUARDS_PARAMETER = auto()  # it calls a parameter, such as `handler`, under a broad except
    DROPS_RESUME_VALUE = auto()
    TOOL_CAN_INTERRUPT = auto()
    SHARES_TASK = auto()  # it runs several tool calls, and one of them can interrupt
    LIMITS_TOOL_CALLS = auto()
    UNREADABLE = auto()


_INTERRUPT = Fact.CALLS_INTERRUPT | Fact.CAN_INTERRUPT


@dataclass
class Behaviour:
    facts: Fact = Fact(0)
    gotos: set[str] = field(default_factory=set)
    parent_gotos: set[str] = field(default_factory=set)
    sends: set[str] = field(default_factory=set)
    graphs: dict[Any, str] = field(default_factory=dict)  # those that it runs, each with a label
    # `add` does not merge the fields below: they describe what this one function takes and gives.
    output_of: Any = None  # the graph that it runs on the state, if it returns that whole result
    returns_call: bool = False  # the result of another call, which may be a Command
    returns: set[str] = field(default_factory=lambda: {ANYWHERE})  # names, apart from Sends
    reads: set[str] = field(default_factory=lambda: {ANYWHERE})
    writes: set[str] = field(default_factory=lambda: {ANYWHERE})

    def add(self, part: "Behaviour", label: str = "") -> None:
        """It makes new collections, because a copy of a Behaviour shares the old ones."""
        self.facts |= part.facts
        self.gotos = self.gotos | part.gotos
        self.parent_gotos = self.parent_gotos | part.parent_gotos
        self.sends = self.sends | part.sends
        self.graphs = self.graphs | {graph: own or label for graph, own in part.graphs.items()}

    def note(self, fact: Fact, condition: object) -> None:
        if condition:
            self.facts |= fact


class BehaviourReader:
    """Reads each function once."""

    def __init__(self) -> None:
        self._known: dict[Any, Behaviour] = {}

    def behaviour_of(self, action: Any) -> Behaviour:
        """Of a node, a router or a key function."""
        try:
            return self._read(action)
        except Exception:  # it inspects any object of the user's, and a picture must not fail
            return Behaviour(Fact.UNREADABLE)

    def _read(self, callee: Any, caller: str = "") -> Behaviour:
        """A library's function is read only if it is the node's own, or in its `caller`'s file."""
        if callee is interrupt:
            return Behaviour(_INTERRUPT)
        if isinstance(callee, functools.partial) and callee.args:  # the state is not its first
            return replace(self._read(callee.func, caller), reads={ANYWHERE}, output_of=None)
        read: Callable[[Any], Behaviour]
        if isinstance(callee, Runnable):
            key, read = id(callee), self._read_runnable
        elif callable(callee) and (code := getattr(callee := unwrapped(callee), "__code__", None)):
            if caller not in ("", code.co_filename) and not is_users(code.co_filename):
                return Behaviour()
            key, read = callee, self._read_function
        else:
            return Behaviour()
        if key not in self._known:
            self._known[key] = Behaviour()  # for code that calls itself
            self._known[key] = read(callee)
        return self._known[key]

    def _read_runnable(self, runnable: Any) -> Behaviour:
        parts = [self._read(part) for part in parts_of(runnable)]
        if isinstance(runnable, CompiledStateGraph):
            gotos = {target for part in parts for target in part.parent_gotos}
            found = Behaviour(gotos=gotos, graphs={runnable: ""}, output_of=runnable)
            found.note(Fact.CAN_INTERRUPT, any(Fact.CAN_INTERRUPT in part.facts for part in parts))
            return found
        found = replace(parts[0]) if len(parts) == 1 else Behaviour()
        for part in parts:
            found.add(part)
        for hooks in middleware_of(runnable):
            can_interrupt = Fact.CAN_INTERRUPT in found.facts
            for hook in map(self._read, reversed(hooks)):  # from the innermost
                found.add(hook)
                guards = Fact.GUARDS_PARAMETER in hook.facts
                found.note(Fact.SWALLOWS_INTERRUPT, guards and can_interrupt)
                can_interrupt |= Fact.CAN_INTERRUPT in hook.facts
        if "args_schema" in vars(runnable):  # a tool
            found.graphs = dict.fromkeys(found.graphs, runnable.name)
            found.note(Fact.TOOL_CAN_INTERRUPT, Fact.CAN_INTERRUPT in found.facts)
        is_tool_node = hasattr(runnable, "tools_by_name")
        found.note(Fact.SHARES_TASK, is_tool_node and Fact.CAN_INTERRUPT in found.facts)
        has_fallback = Exception in vars(runnable).get("exceptions_to_handle", ())
        found.note(Fact.SWALLOWS_INTERRUPT, has_fallback and Fact.CAN_INTERRUPT in found.facts)
        options = vars(runnable).get("kwargs", {})
        found.note(Fact.LIMITS_TOOL_CALLS, options.get("parallel_tool_calls") is False)
        return found

    def _read_function(self, function: Any) -> Behaviour:
        # HumanInTheLoopMiddleware has two hooks, and its mode says which of them interrupts.
        if mode := getattr(getattr(function, "__self__", None), "interrupt_mode", None):
            asks_in = "wrap_tool_call" if mode == "per_call" else "after_model"
            return Behaviour(_INTERRUPT if function.__name__.endswith(asks_in) else Fact(0))
        if not (tree := definition_of(code := function.__code__)):
            return Behaviour(Fact.UNREADABLE if "Command" in code.co_names else Fact(0))
        scope, interrupts = Scope(function, tree), []
        found, returned = _own_behaviour(scope), scope.returned()
        for call in (node for node in scope.nodes if isinstance(node, ast.Call)):
            called = Behaviour()
            for callee in scope.values(call.func):
                called.add(part := self._read(callee, code.co_filename))
                if call.args and scope.is_state(call.args[0]) and callee is not getattr:
                    found.reads |= part.reads
                    found.output_of = part.output_of if returned == [call] else found.output_of
                is_dropped = callee is interrupt and isinstance(scope.parent[call], ast.Expr)
                found.note(Fact.DROPS_RESUME_VALUE, is_dropped)
            found.add(called, label=_variable_of(call.func))
            if rules.is_swallowed(scope, call):
                found.note(Fact.SWALLOWS_INTERRUPT, Fact.CAN_INTERRUPT in called.facts)
                found.note(Fact.GUARDS_PARAMETER, getattr(call.func, "id", "") in scope.parameters)
            if Fact.TOOL_CAN_INTERRUPT in called.facts and rules.is_repeated(scope, call):
                found.facts |= Fact.SHARES_TASK
            elif Fact.CALLS_INTERRUPT in called.facts and not rules.starts_task(scope, call):
                interrupts.append(call)
                found.note(Fact.INTERRUPTS_TWICE, rules.is_repeated(scope, call))
        found.note(Fact.INTERRUPTS_TWICE, rules.run_together(scope, interrupts))
        return found


def _own_behaviour(scope: Scope) -> Behaviour:
    """The routes that a function builds, and the state keys that it reads and writes."""
    found = Behaviour(reads=set() if scope.parameters else {ANYWHERE}, writes=set())
    for node in scope.nodes:
        found.note(Fact.LIMITS_TOOL_CALLS, rules.limits_tool_calls(scope, node))
        if scope.is_state(node):
            found.reads |= _keys_read(scope, node)
        elif send := _arguments(scope, node, Send):
            found.sends |= names_in(send.get("node") or send.get(0, []))
        elif command := _arguments(scope, node, Command):
            gotos = found.parent_gotos if "graph" in command else found.gotos
            for target in command.get("goto", []):
                gotos |= names_in(_arguments(scope, target, Send).get(0, [target]))
    results = [result for result in scope.returned() if not _arguments(scope, result, Send)]
    found.returns = names_in(results)
    for result in results:
        command = _arguments(scope, result, Command)
        is_visible = command and None not in command  # `**options` has no name
        found.returns_call |= isinstance(result, ast.Call) and not is_visible
        for update in command.get("update", []) if command else [result]:
            if isinstance(update, ast.Dict) and all(update.keys):  # `**other` has no key
                found.writes |= names_in(scope.values(*filter(None, update.keys)))
            elif update is not None:
                found.writes.add(ANYWHERE)
    return found


def _arguments(scope: Scope, call: Any, kind: type) -> dict[Any, list[Any]]:
    """The values of the arguments, by position and by name, if this is a call of `kind`."""
    if not isinstance(call, ast.Call) or not any(v is kind for v in scope.values(call.func)):
        return {}
    given = [*enumerate(call.args), *((keyword.arg, keyword.value) for keyword in call.keywords)]
    return {place: scope.values(value) for place, value in given}


def _keys_read(scope: Scope, state: ast.AST) -> set[str]:
    """The key in `state[key]`, `state.get(key)`, `state.key` or `getattr`. Else it is used whole."""
    parent = scope.parent[state]
    match parent, scope.parent.get(parent):
        case (ast.Subscript(slice=key) | ast.Call(ast.Name("getattr"), [_, key, *_]), _) | (
            ast.Attribute(attr="get"),
            ast.Call(args=[key, *_]),
        ):
            return names_in(scope.values(key))
        case ast.Attribute(attr=name), outer if getattr(outer, "func", None) is not parent:
            return {name}
        case ast.Call(args=[first, *_]), _ if first is state:  # the callee's own reads are added
            return set()
    return {ANYWHERE}


def _variable_of(callee: ast.expr) -> str:
    """The `billing` of `billing.invoke` or of `self.billing.invoke`."""
    owner = getattr(callee, "value", callee)
    return getattr(owner, "id", "") or getattr(owner, "attr", "") or "graph"
