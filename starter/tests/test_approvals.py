"""The rules of approval. These tests take their requests from cases.py, so they fit any domain."""

import asyncio

import pytest
from fastapi import HTTPException
from langgraph.types import Command

from assistant import approvals
from assistant.agent import MODEL_FAILED, TOOL_FAILED
from assistant.conversations import open_conversations
from assistant.database import Database
from assistant.fake_model import FakeModel, tool_call_for
from assistant.identity import Context, User
from tests.cases import OTHER_RECORD, OTHER_REQUEST, RECORD, RECORDS, REQUEST

pytestmark = pytest.mark.anyio
USER = User("user-1")
APPROVER, OTHER_APPROVER = User("approver-1", True), User("approver-2", True)
THREAD = {"configurable": {"thread_id": "user-1/chat"}}


@pytest.fixture
async def conversations():
    async with open_conversations(FakeModel(), Database()) as conversations:
        yield conversations


async def ask(conversations, text=REQUEST):
    await conversations.send(USER, "chat", text)
    return [row.id for row in await approvals.inbox(conversations.db, APPROVER)]


async def records(conversations):
    return sorted(tuple(row) for row in await conversations.db.run(RECORDS))


async def test_the_action_waits_and_then_runs_as_the_requester(conversations):
    (request,) = await ask(conversations)
    assert await records(conversations) == []
    await conversations.decide(APPROVER, request, True)
    assert await records(conversations) == [RECORD]


@pytest.mark.parametrize("user", [User("user-2"), User("user-1", is_approver=True)])
async def test_only_an_approver_who_is_not_the_requester_can_decide(conversations, user):
    (request,) = await ask(conversations)
    with pytest.raises(HTTPException, match="403"):
        await conversations.decide(user, request, True)
    assert await records(conversations) == []


async def test_of_two_approvers_one_wins_and_the_other_is_told(conversations):
    (request,) = await ask(conversations)
    yes, no = await asyncio.gather(
        conversations.decide(APPROVER, request, True),
        conversations.decide(OTHER_APPROVER, request, False),
        return_exceptions=True,
    )
    if isinstance(no, HTTPException):
        assert "approver-1 has already approved" in no.detail
        assert await records(conversations) == [RECORD]
    else:
        assert "approver-2 has already rejected" in yes.detail
        assert await records(conversations) == []


async def test_each_call_has_its_own_decision(conversations):
    first, second = await ask(conversations, f"{REQUEST}; {OTHER_REQUEST}")
    await conversations.decide(APPROVER, second, True)
    paid = await records(conversations)
    assert paid in ([RECORD], [OTHER_RECORD])
    await conversations.decide(APPROVER, first, False)
    assert await records(conversations) == paid


async def test_a_new_message_cannot_discard_a_waiting_request(conversations):
    (request,) = await ask(conversations)
    with pytest.raises(HTTPException, match="Wait for the approval"):
        await conversations.send(USER, "chat", OTHER_REQUEST)
    await conversations.decide(APPROVER, request, True)
    assert await records(conversations) == [RECORD]


async def test_a_thread_has_one_run_at_a_time(conversations):
    async with conversations.db.try_lock("user-1/chat"):
        with pytest.raises(HTTPException, match="still working"):
            await ask(conversations)


async def test_a_resume_value_approves_nothing(conversations):
    await ask(conversations)
    await conversations.agent.ainvoke(Command(resume=True), THREAD, context=Context("user-1"))
    assert await records(conversations) == []


async def test_an_approval_does_not_fit_a_changed_call_or_another_user(conversations):
    (request,) = await ask(conversations)
    await approvals.decide(conversations.db, APPROVER, request, True, "")
    await conversations.agent.ainvoke(None, THREAD, context=Context("user-2"))
    reply = (await conversations.state("user-1/chat")).values["messages"][-1]
    reply.tool_calls[0]["args"] = tool_call_for(OTHER_REQUEST)["args"]
    await conversations.agent.aupdate_state(THREAD, {"messages": [reply]}, as_node="model")
    await conversations.agent.ainvoke(None, THREAD, context=Context("user-1"))
    assert await records(conversations) == []


async def test_a_crash_after_the_action_is_recovered_without_repeating_it(conversations):
    (request,) = await ask(conversations)
    db = conversations.db
    await db.run("""CREATE TRIGGER crash BEFORE UPDATE OF result ON approvals
        BEGIN SELECT RAISE(FAIL, 'crash'); END""")
    assert not (await conversations.decide(APPROVER, request, True)).resumed
    assert await records(conversations) == [RECORD]
    await db.run("DROP TRIGGER crash")

    recovery = asyncio.create_task(conversations.keep_recovering())
    async with asyncio.timeout(60):
        while not (await approvals.find(db, request)).resumed:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    recovery.cancel()
    await asyncio.wait([recovery])
    assert await records(conversations) == [RECORD]
    assert (await conversations.state("user-1/chat")).values["messages"][-2].status == "success"


@pytest.mark.usefixtures("broken_tools")
async def test_a_failing_tool_ends_its_request_and_the_requester_is_told(conversations, caplog):
    (request,) = await ask(conversations)
    decided = await conversations.decide(APPROVER, request, True)
    assert decided.resumed and decided.result == TOOL_FAILED
    assert (await conversations.state("user-1/chat")).values["messages"][-1].text == TOOL_FAILED
    assert "RuntimeError: secret" in caplog.text
    assert len(await ask(conversations)) == 1  # the conversation can continue


async def test_a_failing_model_ends_the_turn_and_leaks_nothing(conversations, monkeypatch):
    def fail(messages):
        raise RuntimeError("secret")

    monkeypatch.setattr("assistant.fake_model.reply_to", fail)
    await ask(conversations)
    assert (await conversations.state("user-1/chat")).values["messages"][-1].text == MODEL_FAILED
