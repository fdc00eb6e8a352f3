"""Human-in-the-loop: one person asks for an action, and another person decides."""

import json
from collections.abc import Callable, Collection
from hashlib import sha256
from typing import Any

from fastapi import HTTPException
from langchain.agents.middleware import AgentMiddleware, ToolCallRequest
from langchain.messages import ToolMessage
from langchain.tools import ToolRuntime
from langgraph.types import interrupt
from pydantic import ValidationError
from sqlalchemy import Row

from assistant.database import Database
from assistant.identity import User

TABLE = """CREATE TABLE IF NOT EXISTS approvals (
    id TEXT PRIMARY KEY, thread_id TEXT NOT NULL, requester TEXT NOT NULL,
    tool TEXT NOT NULL, args TEXT NOT NULL, created TIMESTAMP DEFAULT CURRENT_TIMESTAMP,
    status TEXT NOT NULL DEFAULT 'waiting', approver TEXT CHECK (approver <> requester),
    reason TEXT, result TEXT, resumed BOOLEAN NOT NULL DEFAULT FALSE)"""
INDEX = "CREATE INDEX IF NOT EXISTS open_approvals ON approvals (created) WHERE NOT resumed"
INBOX_SIZE = 100  # the oldest requests; the others appear as these are decided


def idempotency_key(runtime: ToolRuntime[Any, Any]) -> str:
    """Identify one tool call. The key stays the same when the call runs again after a crash."""
    assert runtime.execution_info
    return runtime.execution_info.task_id  # not the call's id, which some models repeat


async def find(db: Database, approval_id: str) -> Row[Any]:
    if rows := await db.run("SELECT * FROM approvals WHERE id = :id", id=approval_id):
        return rows[0]
    raise HTTPException(404, "There is no such request.")


async def inbox(db: Database, user: User) -> list[Row[Any]]:
    if not user.is_approver:
        raise HTTPException(403, "Only an approver has an inbox.")
    statement = """SELECT * FROM approvals WHERE NOT resumed AND status = 'waiting'
        AND requester <> :user ORDER BY created, id LIMIT :size"""
    return await db.run(statement, user=user.name, size=INBOX_SIZE)


async def decide(db: Database, user: User, approval_id: str, approved: bool, reason: str) -> None:
    """Store a decision. Of two approvers, only one can change the row while it is waiting."""
    if not user.is_approver or (await find(db, approval_id)).requester == user.name:
        raise HTTPException(403, "Only an approver who is not the requester can decide.")
    statement = """UPDATE approvals SET status = :status, approver = :user, reason = :reason
        WHERE id = :id AND status = 'waiting' RETURNING id"""
    status = "approved" if approved else "rejected"
    if not await db.run(statement, id=approval_id, status=status, user=user.name, reason=reason):
        winner = await find(db, approval_id)
        raise HTTPException(409, f"{winner.approver} has already {winner.status} this request.")


class RequireApproval(AgentMiddleware[Any, Any]):
    """Run a tool only if it is read-only, or if the table holds an approval of this exact call."""

    def __init__(self, db: Database, read_only: Collection[str]) -> None:
        self.db, self.read_only = db, read_only

    async def awrap_tool_call(self, request: ToolCallRequest, handler: Callable[..., Any]) -> Any:
        call = request.tool_call
        if request.tool is None or call["name"] in self.read_only:
            return await handler(request)  # for an unknown tool, this returns an error message
        schema: Any = request.tool.tool_call_schema
        try:  # the approver sees the checked arguments, and the tool gets the same ones
            args = schema.model_validate(call["args"]).model_dump(mode="json")
        except ValidationError as error:
            problems = "; ".join(f"{e['loc'][0]}: {e['msg']}" for e in error.errors())
            return ToolMessage(f"Not done. {problems}", tool_call_id=call["id"], status="error")

        approval_id = await self.store_request(request.runtime, call["name"], args)
        while (approval := await find(self.db, approval_id)).status == "waiting":
            # The resume value is ignored, so resuming a thread cannot approve anything.
            interrupt({"approval_id": approval_id, "tool": call["name"], "args": args})

        if approval.status == "approved":
            result = await handler(request.override(tool_call={**call, "args": args}))
        else:
            text = f"Rejected by {approval.approver}. Nothing was done. {approval.reason}"
            result = ToolMessage(text.strip(), tool_call_id=call["id"], status="error")
        text = result.text if isinstance(result, ToolMessage) else "Done."  # or it is a Command
        await self.db.run("UPDATE approvals SET result = :t WHERE id = :id", t=text, id=approval_id)
        return result

    async def store_request(self, runtime: ToolRuntime[Any, Any], tool: str, args: Any) -> str:
        """Return the request's id: a hash, so any change to the action makes a new request."""
        thread, user = runtime.config["configurable"]["thread_id"], runtime.context.user
        action = {"thread": thread, "user": user, "tool": tool, "args": json.dumps(args)}
        approval_id = sha256(json.dumps([idempotency_key(runtime), action]).encode()).hexdigest()
        statement = """INSERT INTO approvals (id, thread_id, requester, tool, args)
            VALUES (:id, :thread, :user, :tool, :args) ON CONFLICT DO NOTHING"""
        await self.db.run(statement, id=approval_id, **action)
        return approval_id
