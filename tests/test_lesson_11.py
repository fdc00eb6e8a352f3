"""What lesson 11 says about unfinished tool calls holds for a real client and a mock server."""

import pytest
from langchain.agents import create_agent
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from tests.model_server import model_server

__all__ = ["model_server"]

CUT_OFF = {"index": 0, "id": "7", "function": {"name": "refund", "arguments": '{"amount": 12'}}


@pytest.mark.parametrize(
    ("mode", "disable_streaming", "expected"),
    [("updates", False, []), ("messages", False, [12]), ("messages", "tool_calling", [])],
)
def test_only_a_streamed_call_runs(model_server, mode, disable_streaming, expected):
    paid = []

    def refund(amount: int) -> str:
        """Refund an amount."""
        paid.append(amount)
        return "Paid."

    replies = [{"tool_calls": [CUT_OFF | {"type": "function"}]}]
    model_server.reply = lambda request: replies.pop() if replies else "Done."
    model = ChatOpenAI(model="mock", disable_streaming=disable_streaming)
    agent = create_agent(model, [refund], checkpointer=InMemorySaver())
    for text in ("Refund 120.", "Hello?"):
        list(agent.stream({"messages": text}, {"thread_id": "1"}, stream_mode=mode))

    assert paid == expected
    call, result = model_server.requests[-1]["messages"][1:3]
    assert call["tool_calls"][0]["id"] == result["tool_call_id"]
