import json
import os
import socket
import threading
import time
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from helpers import Desk, ModelError, chat_model, doctor, embeddings
from helpers.settings import setting

KEY = "sk-test-do-not-print"


class Endpoint(BaseHTTPRequestHandler):
    """A mock OpenAI server. `server.reply` is a status code, "slow", or the text to answer."""

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        self.server.requests.append(request)
        reply = self.server.reply
        if reply == "slow":
            return time.sleep(0.5)
        if "response_format" in request:
            reply = self.server.structured or reply
        message = {"role": "assistant", "content": reply}
        body = {
            "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 3, "completion_tokens": 4, "total_tokens": 7},
            "data": [{"index": 0, "embedding": [0.6, 0.8]}],
        }
        is_error = isinstance(reply, int)
        self.send_response(reply if is_error else 200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(
            json.dumps({"error": {"message": f"bad key {KEY}"}} if is_error else body).encode()
        )
        return None

    do_GET = do_POST

    def log_message(self, *args):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as mock:
        mock.requests, mock.reply, mock.structured = [], "Hello.", None
        threading.Thread(target=mock.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{mock.server_port}/v1")
        monkeypatch.setenv("OPENAI_API_KEY", KEY)
        monkeypatch.setenv("COURSE_MODEL", "mock")
        yield mock
        mock.shutdown()


@pytest.mark.parametrize(
    ("prompt", "answer"),
    [
        ("How long does a refund take?", "5 to 7 days"),
        ("환불은 며칠 걸려요?", "5~7일"),
        ("반품할 수 있나요?", "30일"),
        ("Do you sell bicycles?", "no answer"),
        ("Context:\nA mug costs $9.\nA rug costs $70.\nQuestion: How much is a rug?", "$70"),
        ("Context:\nQuestion: How long does shipping take?", "no answer"),
        ([("system", "The lamp is blue."), ("human", "Is the lamp blue?")], "The lamp is blue."),
    ],
)
def test_the_stand_in_answers_from_context_or_the_faq(prompt, answer):
    model = chat_model(delay=0)
    message = model.invoke(prompt)
    assert message.text.startswith("[offline stand-in] ")
    assert answer in message.text
    assert "".join(piece.text for piece in model.stream(prompt)) == message.text
    assert (model.calls, model.tokens) == (2, 2 * message.usage_metadata["total_tokens"])


def test_a_key_alone_spends_nothing(server, monkeypatch):
    monkeypatch.setenv("COURSE_MODEL", "")
    chat_model(delay=0).invoke("Hello?")
    embeddings().embed_query("Hello?")
    assert doctor().passed
    assert server.requests == []


def test_a_real_model_is_counted_and_hides_its_key(server):
    model = chat_model()
    assert model.invoke("Hi").text == "Hello."
    assert (model.calls, model.tokens) == (1, 7)
    assert KEY not in repr(model)


def test_embeddings_are_sent_as_text(server, monkeypatch):
    monkeypatch.setenv("COURSE_EMBEDDINGS", "mock")
    assert embeddings().embed_query("a lamp") == [0.6, 0.8]
    assert server.requests[0]["input"] in ("a lamp", ["a lamp"])


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (401, "refused the key"),
        (429, "rate limit"),
        (500, "error 500"),
        ("slow", "timed out"),
        ("closed", "not connect"),
    ],
)
def test_a_failure_names_its_cause_and_pays_nothing(server, monkeypatch, reply, cause):
    server.reply = reply
    monkeypatch.setenv("COURSE_TIMEOUT", "0.2" if reply == "slow" else "30")
    with socket.socket() as unlistening:
        unlistening.bind(("127.0.0.1", 0))
        if reply == "closed":
            monkeypatch.setenv(
                "OPENAI_BASE_URL", f"http://127.0.0.1:{unlistening.getsockname()[1]}/v1"
            )
        with pytest.raises(ModelError, match=cause) as caught:
            chat_model().invoke("Hi")
        assert KEY not in "".join(traceback.format_exception(caught.value))
        with Desk(":memory:") as desk:
            ticket = desk.submit("T", "Please refund $5.")
            assert (ticket.status, desk.refunds()) == ("escalated", [])
            assert cause in ticket.reason


@pytest.mark.parametrize("text", ["Sure!", '{"kind": "pay"}', '{"kind": "refund", "amount"', ""])
def test_malformed_structured_output_pays_nothing(server, text):
    server.reply = text
    with Desk(":memory:") as desk:
        ticket = desk.submit("T", "Please refund $5.")
    assert ticket.status == "escalated"
    assert "malformed" in ticket.reason


def test_the_model_classifier_pays_and_an_error_is_not_cached(server):
    with Desk(":memory:") as desk:
        server.structured = '{"kind": "refund", "amount": 5}'
        assert desk.submit("R", "Please refund $5.").status == "refunded"
        server.structured, server.reply = '{"kind": "question", "amount": null}', 429
        assert "rate limit" in desk.submit("Q1", "Is it red?").reason
        server.reply = "Yes."
        assert desk.submit("Q2", "Is it red?").reply == "Yes."


def test_the_doctor_gives_cures_and_never_the_key(server, monkeypatch, tmp_path):
    server.reply = 401
    (tmp_path / "file").touch()
    monkeypatch.setenv("COURSE_HOME", str(tmp_path / "file" / "below"))
    report = doctor()
    assert not report.passed
    assert "OPENAI_API_KEY" in dict(report.rows)["Model settings"]
    assert "course copy" in dict(report.rows)["Writable folder"]
    assert KEY not in repr(report)


@pytest.mark.parametrize("folder", ["notebooks", "notebooks/ko"])
@pytest.mark.parametrize(
    "text",
    [
        "\ufeffCOURSE_MODEL=m\r\n",
        'COURSE_MODEL = "m" \r\n',
        "# 메모\r\n export COURSE_MODEL='m' # ok",
        '\ufeffCOURSE_MODEL=" m "',
    ],
)
def test_a_dotenv_as_windows_saves_it(tmp_path, monkeypatch, folder, text):
    root = tmp_path / "내 강의 폴더"
    (root / folder).mkdir(parents=True)
    (root / ".env").write_bytes(text.encode())
    monkeypatch.chdir(root / folder)
    monkeypatch.delenv("COURSE_MODEL")
    assert setting("COURSE_MODEL") == "m"
    assert "COURSE_MODEL" not in os.environ


def test_a_dotenv_far_above_is_not_ours_and_utf16_is_named(tmp_path, monkeypatch):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / ".env").write_text("COURSE_MODEL=m", encoding="utf-16")
    monkeypatch.delenv("COURSE_MODEL")
    monkeypatch.chdir(tmp_path / "a/b")
    assert setting("COURSE_MODEL") == ""
    monkeypatch.chdir(tmp_path)
    with pytest.raises(ValueError, match="UTF-8"):
        setting("COURSE_MODEL")
