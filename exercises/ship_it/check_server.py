"""As much of the Agent Server as the lesson uses, behind a real client and with no socket."""

import json
from typing import Any

import httpx
from langgraph.types import Command
from langgraph_sdk.client import SyncLangGraphClient

from helpers.course.judging import Wrong
from helpers.language import _


def _as_json(value: Any) -> str:
    def plain(item: Any) -> Any:
        is_message = hasattr(item, "model_dump")
        return item.model_dump() if is_message else {"id": item.id, "value": item.value}

    return json.dumps(value, default=plain)


class ImitationServer:
    """Serves `graph` on one thread, and objects to a request that the task rules out."""

    def __init__(self, graph: Any, thread_id: str, customer: str) -> None:
        self.graph, self.thread_id, self.customer = graph, thread_id, customer
        self.config = {"configurable": {"thread_id": thread_id}}
        transport = httpx.MockTransport(self._respond)
        self.client = SyncLangGraphClient(
            httpx.Client(transport=transport, base_url="http://check")
        )

    @property
    def state(self) -> Any:
        return self.graph.get_state(self.config)

    def _respond(self, request: httpx.Request) -> httpx.Response:
        match request.url.path.strip("/").split("/"):
            case ["threads", self.thread_id]:
                pauses, values = self.state.interrupts, self.state.values
                body = {
                    "thread_id": self.thread_id,
                    "status": "interrupted" if pauses else "idle",
                    "values": values,
                    "interrupts": {task.id: task.interrupts for task in self.state.tasks},
                }
            case ["threads", self.thread_id, "state"]:
                body = {key: getattr(self.state, key) for key in ("values", "next", "interrupts")}
            case ["threads", self.thread_id, "runs", "wait"]:
                body = self.graph.invoke(**self._run(json.loads(request.content)))
            case ["threads", self.thread_id, "runs", "stream"]:
                return self._stream(json.loads(request.content))
            case ["threads", self.thread_id, *_rest]:
                raise Wrong(_("The check's server knows only the calls that the lesson shows."))
            case _other:
                raise Wrong(_("Use the `thread_id` that you are given, and no other thread."))
        return httpx.Response(200, text=_as_json(body))

    def _stream(self, body: dict[str, Any]) -> httpx.Response:
        modes = body.get("stream_mode") or "values"
        modes = [modes] if isinstance(modes, str) else modes
        modes = [mode.removesuffix("-tuple") for mode in modes]
        parts: list[Any] = [
            ("metadata", {}),
            *self.graph.stream(**self._run(body), stream_mode=modes),
        ]
        text = "".join(f"event: {event}\ndata: {_as_json(data)}\n\n" for event, data in parts)
        return httpx.Response(200, text=text, headers={"content-type": "text/event-stream"})

    def _run(self, body: dict[str, Any]) -> dict[str, Any]:
        if body.get("assistant_id") != "support":
            raise Wrong(_('The server has one assistant, and its name is `"support"`.'))
        if body.get("context") != {"customer": self.customer}:
            message = _('Every run needs `context={"customer": customer}`, and a resume is a run.')
            raise Wrong(message, [(_("Yours"), str(body.get("context")))])
        input = self._answer(body) if self.state.interrupts else body.get("input")
        if not self.state.interrupts and not (isinstance(input, dict) and input.get("messages")):
            raise Wrong(_('Nothing is paused, so this run needs `input={"messages": [...]}`.'))
        return {"input": input, "config": self.config}

    def _answer(self, body: dict[str, Any]) -> Command[Any]:
        (pause,) = self.state.interrupts
        resume = (body.get("command") or {}).get("resume")
        if resume is None or body.get("input"):
            raise Wrong(_('The thread is paused. Send `command={"resume": ...}`, and no `input`.'))
        if not isinstance(resume, dict) or list(resume) != [pause.id]:
            raise Wrong(
                _("Resume with a dict whose key is the id of the pause that is waiting now.")
            )
        decisions = isinstance(resume[pause.id], dict) and resume[pause.id].get("decisions")
        allowed = [{"type": "approve"}, {"type": "reject"}]
        if (
            not isinstance(decisions, list)
            or len(decisions) != len(pause.value["action_requests"])
            or not all(
                isinstance(d, dict) and {"type": d.get("type")} in allowed for d in decisions
            )
        ):
            message = _(
                'The answer is `{"decisions": [...]}`, with `{"type": "approve"}` or '
                '`{"type": "reject"}` for each action in the pause.'
            )
            raise Wrong(message, [(_("Yours"), str(resume[pause.id]))])
        return Command(resume=resume)
