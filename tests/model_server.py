"""A mock OpenAI server on loopback, which the `model_server` fixture selects as the model."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

KEY = "sk-test-do-not-print"


@dataclass
class Raw:
    """Exactly this body. With `missing`, the connection closes that many bytes early."""

    body: str
    status: int = 200
    kind: str = "application/json"
    missing: int = 0


def events(*bodies, missing=0):
    text = "".join(f"data: {json.dumps(body)}\n\n" for body in bodies)
    return Raw(text, kind="text/event-stream", missing=missing)


def refusal(status, message=KEY, **fields):
    return Raw(json.dumps({"error": {"message": message, **fields}}), status=status)


def delta(finish_reason=None, **message):
    choice = {"index": 0, "delta": {"role": "assistant", **message}, "finish_reason": finish_reason}
    return {"id": "1", "object": "chat.completion.chunk", "model": "mock", "choices": [choice]}


def _response(reply, request):
    if isinstance(reply, int):
        return refusal(reply)
    message = {"content": reply} if isinstance(reply, str) else dict(reply)
    ending = message.pop("finish_reason", "stop")
    usage = {"prompt_tokens": 3, "completion_tokens": 4, "total_tokens": 7}
    if request.get("stream"):
        return events(delta(**message), delta(ending) | {"usage": usage})
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": ending}
    data = [{"index": 0, "id": "mock", "embedding": [0.6, 0.8]}]
    return Raw(json.dumps({"choices": [choice], "usage": usage, "data": data}))


class _Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.requests.append(request)
        reply = self.server.reply(request) if callable(self.server.reply) else self.server.reply
        if reply is None:
            return
        raw = reply if isinstance(reply, Raw) else _response(reply, request)
        self.send_response(raw.status)
        self.send_header("Content-Type", raw.kind)
        self.send_header("Content-Length", str(len(raw.body.encode()) + raw.missing))
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(raw.body.encode())

    do_GET = do_HEAD = do_POST

    def log_message(self, *args):
        pass


@pytest.fixture
def model_server(monkeypatch):
    """`.reply` is a text, a message's fields, a status, a `Raw`, or a function of the request."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Endpoint) as mock:
        mock.requests, mock.reply = [], "Hello."
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{mock.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("COURSE_MODEL", "mock")
        monkeypatch.setenv("COURSE_PROVIDER", "")
        yield mock
        mock.shutdown()
