import pytest
from langchain_core.language_models import GenericFakeChatModel

from assistant.conversations import open_conversations
from assistant.database import Database
from assistant.identity import User
from assistant.web import MAX_BODY_BYTES, MAX_TEXT_LENGTH, api
from tests.cases import REQUEST

CHAT = "/api/conversations/first"


def test_a_request_goes_from_the_chat_to_the_inbox_and_back(client, headers):
    user, approver = headers["user-1"], headers["approver-1"]
    client.post(CHAT, json={"text": REQUEST}, headers=user)
    (waiting,) = client.get(CHAT, headers=user).json()["waiting"]
    (shown,) = client.get("/api/approvals", headers=approver).json()
    assert (shown["requester"], shown["args"]) == ("user-1", waiting["args"])
    assert client.post(CHAT, json={"text": "Hello"}, headers=user).status_code == 409

    url = f"/api/approvals/{shown['id']}"
    assert client.post(url, json={"approved": "no"}, headers=approver).status_code == 422
    result = client.post(url, json={"approved": True}, headers=approver).json()["result"]
    conversation = client.get(CHAT, headers=user).json()
    assert conversation["messages"][-1] == {"role": "ai", "text": result}
    assert conversation["waiting"] == []


@pytest.mark.parametrize("header", [{}, {"Authorization": "Bearer wrong"}])
def test_every_route_needs_a_valid_token(client, headers, header):
    for route in api.routes:
        for method in route.methods:
            assert client.request(method, route.path, headers=header).status_code == 401


def test_no_user_sees_what_belongs_to_another(client, headers):
    assert "fake model" in client.post(CHAT, json={"text": "Hi"}, headers=headers["user-1"]).text
    assert client.get(CHAT, headers=headers["approver-1"]).json()["messages"] == []
    assert client.get("/api/approvals", headers=headers["user-2"]).status_code == 403


@pytest.mark.parametrize(
    "text, status",
    [
        ("😀" * MAX_TEXT_LENGTH, 200),
        ("a" * (MAX_TEXT_LENGTH + 1), 422),
        ("a" * MAX_BODY_BYTES, 413),
    ],
    ids=["longest", "too long", "too large"],
)
def test_the_size_of_a_message_is_limited(client, headers, text, status):
    assert client.post(CHAT, json={"text": text}, headers=headers["user-1"]).status_code == status


@pytest.mark.anyio
async def test_a_reply_arrives_in_pieces():
    class Streaming(GenericFakeChatModel):
        def bind_tools(self, tools, **options):
            return self

    pieces = []
    async with open_conversations(Streaming(messages=iter(["a b"])), Database()) as conversations:
        await conversations.send(User("user-1"), "first", "Hi", pieces.append)
    assert pieces == ["a", " ", "b"]
