"""Run the agent: one run at a time on each thread, and always as the thread's owner."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from typing import Any

from fastapi import HTTPException
from langchain.chat_models import BaseChatModel
from langchain.messages import AIMessage, HumanMessage
from langgraph.types import StateSnapshot
from sqlalchemy import Row
from sqlalchemy.exc import SQLAlchemyError

from assistant import approvals
from assistant.agent import Agent, build_agent, create_tables
from assistant.database import Database
from assistant.identity import Context, User

MAX_MESSAGES = 200  # in one conversation, because every model call gets all of them
RECOVERY_SECONDS = 5  # how long a stored decision may wait after a crash
OnText = Callable[[str], object] | None


def thread_id(user: User, conversation: str) -> str:
    """The id contains the owner's name, so no request can refer to another user's thread."""
    return f"{user.name}/{conversation}"


class Conversations:
    def __init__(self, agent: Agent, db: Database) -> None:
        self.agent, self.db = agent, db

    async def state(self, thread: str) -> StateSnapshot:
        return await self.agent.aget_state({"configurable": {"thread_id": thread}})

    async def send(self, user: User, conversation: str, text: str, on_text: OnText = None) -> None:
        """Run one turn. Call `on_text` with each piece of the reply as it arrives."""
        thread = thread_id(user, conversation)
        async with self.db.try_lock(thread) as locked:
            if not locked:
                raise HTTPException(409, "The assistant is still working. Try again in a moment.")
            state = await self._continue(thread, user.name)
            if state.tasks:  # new input would discard the interrupt
                raise HTTPException(409, "Wait for the approval, or use another conversation.")
            if len(state.values.get("messages", [])) >= MAX_MESSAGES:
                raise HTTPException(409, "This conversation is full. Use another conversation.")
            await self._run({"messages": [HumanMessage(text)]}, thread, user.name, on_text)

    async def decide(self, user: User, id: str, approved: bool, reason: str = "") -> Row[Any]:
        """Store the decision first, so that it survives a crash. Then resume the thread."""
        await approvals.decide(self.db, user, id, approved, reason)
        await self._resume(await approvals.find(self.db, id))
        return await approvals.find(self.db, id)

    async def keep_recovering(self) -> None:
        """Resume each thread whose decision was stored, but whose run did not finish."""
        statement = "SELECT * FROM approvals WHERE NOT resumed AND status <> 'waiting'"
        while True:
            with suppress(SQLAlchemyError):  # the database may be restarting
                for approval in await self.db.run(statement):
                    await self._resume(approval)
            await asyncio.sleep(RECOVERY_SECONDS)

    async def _resume(self, approval: Row[Any]) -> None:
        try:
            async with self.db.try_lock(approval.thread_id) as locked:
                if locked:  # if not, `keep_recovering` tries again later
                    await self._continue(approval.thread_id, approval.requester)
                    statement = "UPDATE approvals SET resumed = TRUE WHERE id = :id"
                    await self.db.run(statement, id=approval.id)
        except Exception:
            logging.exception("Request %s failed, and will be tried again.", approval.id)

    async def _continue(self, thread: str, owner: str) -> StateSnapshot:
        """Run the tasks that an interrupt or a crash has left unfinished."""
        if (await self.state(thread)).tasks:
            await self._run(None, thread, owner)
        return await self.state(thread)

    async def _run(self, input: Any, thread: str, owner: str, on_text: OnText = None) -> None:
        config: Any = {"configurable": {"thread_id": thread}}
        # With durability="sync", each checkpoint is saved before the next super-step starts.
        async for message, _metadata in self.agent.astream(
            input, config, context=Context(owner), stream_mode="messages", durability="sync"
        ):
            if on_text and isinstance(message, AIMessage) and message.text:
                on_text(message.text)


@asynccontextmanager
async def open_conversations(model: BaseChatModel, db: Database) -> AsyncIterator[Conversations]:
    """Put the parts together. The database's connections stay open until the block ends."""
    async with aclosing(db):
        await create_tables(db)
        async with db.checkpointer() as checkpointer:
            yield Conversations(build_agent(model, db, checkpointer), db)
