"""As much of the Agent Server as the lesson uses, behind a real client and with no socket."""

import json
from typing import Any

import httpx
from langgraph.types import Command
from langgraph_sdk.client import SyncLangGraphClient

from ..kit import _, fail


def _as_json(value: Any) -> str:
    def plain(item: Any) -> Any:
        is_message = hasattr(item, "model_dump")
        return item.model_dump() if is_message else {"id": item.id, "value": item.value}

    return json.dumps(value, default=plain)


class FakeServer:
    """Serves `graph` on one thread, and fails the check on a request that the task does not allow."""

    def __init__(self, graph: Any, thread_id: str, customer: str) -> None:
        self.graph, self.thread_id, self.customer = graph, thread_id, customer
        self.config = {"configurable": {"thread_id": thread_id}}
        transport = httpx.MockTransport(self._respond)
        self.client = SyncLangGraphClient(httpx.Client(transport=transport, base_url="http://fake"))

    @property
    def state(self) -> Any:
        return self.graph.get_state(self.config)

    def _respond(self, request: httpx.Request) -> httpx.Response:
        match request.url.path.strip("/").split("/"):
            case ["threads", self.thread_id]:
                interrupts, values = self.state.interrupts, self.state.values
                body = {
                    "thread_id": self.thread_id,
                    "status": "interrupted" if interrupts else "idle",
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
                fail(_("The fake server supports only the calls that the lesson shows."))
            case _other:
                fail(_("Use the `thread_id` that you are given, and no other thread."))
        return httpx.Response(200, text=_as_json(body))

    def _stream(self, body: dict[str, Any]) -> httpx.Response:
        modes = body.get("stream_mode") or "values"
        modes = [modes] if isinstance(modes, str) else modes
        modes = [mode.removesuffix("-tuple") for mode in modes]
        parts: Any = [("metadata", {}), *self.graph.stream(**self._run(body), stream_mode=modes)]
        text = "".join(f"event: {event}\ndata: {_as_json(data)}\n\n" for event, data in parts)
        return httpx.Response(200, text=text, headers={"content-type": "text/event-stream"})

    def _run(self, body: dict[str, Any]) -> dict[str, Any]:
        if body.get("assistant_id") != "support":
            fail(_('The server has one assistant, and its name is `"support"`.'))
        if body.get("context") != {"customer": self.customer}:
            message = _('Send `context={"customer": customer}` with every run and every resume.')
            fail(message, yours=body.get("context"))
        if self.state.interrupts:
            return {"input": self._answer(body), "config": self.config}
        if not (isinstance(input := body.get("input"), dict) and input.get("messages")):
            fail(_('No interrupt is waiting, so this run needs `input={"messages": [...]}`.'))
        return {"input": input, "config": self.config}

    def _answer(self, body: dict[str, Any]) -> Command[Any]:
        (waiting,) = self.state.interrupts
        resume = (body.get("command") or {}).get("resume")
        if resume is None or body.get("input"):
            fail(_('An interrupt is waiting. Send `command={"resume": ...}`, and no `input`.'))
        if not isinstance(resume, dict) or list(resume) != [waiting.id]:
            fail(_("Resume with a dict whose key is the id of the waiting interrupt."))
        decisions = isinstance(resume[waiting.id], dict) and resume[waiting.id].get("decisions")
        listed = decisions if isinstance(decisions, list) else []
        known = all(isinstance(d, dict) and d.get("type") in ("approve", "reject") for d in listed)
        if not known or len(listed) != len(waiting.value["action_requests"]):
            message = _(
                'The resume value is `{"decisions": [...]}`, with `{"type": "approve"}` or '
                '`{"type": "reject"}` for each action.'
            )
            fail(message, yours=resume[waiting.id])
        return Command(resume=resume)
