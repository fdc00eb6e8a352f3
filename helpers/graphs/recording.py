"""One run of a graph, written down step by step as text."""

from dataclasses import dataclass, field
from typing import Any, Literal

from langchain_core.messages import BaseMessage
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.types import Command

from helpers.graphs.running import caller, stream

LONGEST_VALUE = 5_000
Badge = Literal["cached", "paused", "again", "kept", "error"]


@dataclass
class NodeRun:
    path: tuple[str, ...]  # the enclosing subgraphs, then the node
    badges: list[Badge] = field(default_factory=list)
    outcome: str | None = None  # its update, its pause's payload or its error; None until it ends


@dataclass
class Step:
    """The nodes that ran side by side, and the state they left. No nodes: the run's start or end."""

    runs: dict[str, NodeRun]
    before: dict[str, str]
    state: dict[str, str]
    ended: int = 0


def _readable(value: Any) -> Any:
    """Messages without their ids and metadata, which bury the content."""
    if isinstance(value, BaseMessage):
        calls = [f"{c['name']}({c['args']})" for c in getattr(value, "tool_calls", ())]
        return " ".join(filter(None, [f"{value.type}:", value.text, *calls]))
    if isinstance(value, list) and value and isinstance(value[0], BaseMessage):
        return [_readable(item) for item in value]
    return value


def as_text(value: Any) -> str:
    if isinstance(value, dict):
        value = {key: _readable(item) for key, item in value.items()}
    return shortened(repr(_readable(value)))


def shortened(text: str) -> str:
    half = LONGEST_VALUE // 2
    if len(text) <= LONGEST_VALUE:
        return text
    return f"{text[:half]} … [{len(text) - LONGEST_VALUE:,}] … {text[-half:]}"


class Recording:
    def __init__(self, graph: Any, input: Any, config: Any, **options: Any) -> None:
        self.steps: list[Step] = []
        self.values: Any = None  # the state that the run ended with
        self.error: Exception | None = None
        self._latest: dict[tuple[str, ...], Step] = {}
        self._earlier: dict[str, Badge] = {}
        self._events = 0
        try:
            is_resuming = input is None or isinstance(input, Command)
            if is_resuming and isinstance(graph.checkpointer, BaseCheckpointSaver):
                self._note_earlier(caller(graph)("get_state", config, subgraphs=True))
            modes = ["tasks", "updates", "values"]
            stream(
                graph, self._on_event, input, config, stream_mode=modes, subgraphs=True, **options
            )
        except Exception as error:
            self.error = error
        self.steps.sort(key=lambda step: step.ended)  # a subgraph's steps come before its own
        if self.error:
            self._blame(self.error)

    @property
    def nodes_by_step(self) -> list[list[str]]:
        """The names of the nodes that ran side by side, step by step."""
        runs = (step.runs.values() for step in self.steps)
        return [names for step in runs if (names := sorted(r.path[-1] for r in step if r.path))]

    @property
    def badges(self) -> set[Badge]:
        return {badge for step in self.steps for run in step.runs.values() for badge in run.badges}

    def _note_earlier(self, snapshot: Any) -> None:
        for task in snapshot.tasks:
            if task.interrupts or task.error:
                self._earlier[task.id] = "again"
            elif task.result is not None:
                self._earlier[task.id] = "kept"
            if hasattr(task.state, "tasks"):
                self._note_earlier(task.state)

    def _blame(self, error: Exception) -> None:
        runs = [run for step in self.steps for run in step.runs.values()]
        if not any("error" in run.badges for run in runs):
            state = self._latest[()].state if () in self._latest else {}
            self.steps.append(Step({"": NodeRun((), ["error"], _error_text(error))}, state, state))

    def _on_event(self, event: Any) -> None:
        namespace, mode, data = event
        step = self._latest.get(namespace)
        is_start = mode == "tasks" and "input" in data
        if step is None or is_start and (not step.runs or step.ended):
            state = step.state if step else {}
            step = self._latest[namespace] = Step({}, state, state)
            if is_start or not namespace:
                self.steps.append(step)
        self._events += 1
        if is_start:
            path = (*(part.split(":")[0] for part in namespace if ":" in part), data["name"])
            earlier = self._earlier.get(data["id"])
            step.runs[data["id"]] = NodeRun(path, [earlier] if earlier else [])
            return
        step.ended = self._events
        if mode == "values":
            self._on_values(step, data, is_root=not namespace)
        elif mode == "tasks" and data["id"] in step.runs:
            self._on_result(step.runs[data["id"]], data)
        elif mode == "updates" and data.get("__metadata__", {}).get("cached"):
            self._on_replay(step, data)
        elif mode == "updates" and data.get("__interrupt__") == ():  # interrupt_before or _after
            stop = Step({"": NodeRun((), ["paused"], "")}, step.state, step.state, self._events)
            self.steps.append(stop)

    def _on_values(self, step: Step, data: Any, is_root: bool) -> None:
        if is_root:
            self.values = data
        items = data.items() if isinstance(data, dict) else [("", data)]
        texts = {key: as_text(value) for key, value in items if key != "__interrupt__"}
        # An unchanged value shares the earlier step's string, which keeps a long run small.
        step.state = {k: step.before[k] if step.before.get(k) == v else v for k, v in texts.items()}

    def _on_result(self, run: NodeRun, data: Any) -> None:
        if data["error"]:
            run.badges.append("error")
            run.outcome = _error_text(data["error"])
        elif data["interrupts"]:
            run.badges.append("paused")
            run.outcome = ", ".join(as_text(pause["value"]) for pause in data["interrupts"])
        else:
            run.outcome = as_text(data["result"])

    def _on_replay(self, step: Step, updates: dict[str, Any]) -> None:
        """A cache hit, or a node that had finished before the pause: neither has a result event."""
        for run in step.runs.values():
            if run.outcome is None and run.path[-1] in updates:
                run.outcome = as_text(updates[run.path[-1]] or {})
                run.badges = ["kept"] if "kept" in run.badges else ["cached"]
                return


def _error_text(error: BaseException) -> str:
    first_line = str(error).partition("\n")[0]
    return f"{type(error).__name__}: {first_line}"
