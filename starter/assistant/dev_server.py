"""The same graph for `langgraph dev`, which by default lets anyone do anything."""

import asyncio
from typing import Any

from fastapi import HTTPException
from langgraph_sdk import Auth

from assistant import identity
from assistant.agent import build_agent, choose_model, create_tables
from assistant.database import Database

identity.create_development_tokens()
db = Database()
graph = build_agent(choose_model(), db)  # the server adds its own checkpointer
auth = Auth()


@auth.authenticate
async def authenticate(authorization: str | None) -> str:
    token = (authorization or "").removeprefix("Bearer ")
    if user := await asyncio.to_thread(identity.authenticate, token):
        return user.name
    raise HTTPException(401, "Sign in with a valid token.")


@auth.on
async def authorise(ctx: Auth.types.AuthContext, value: Any) -> Any:
    """Let users create, read and run their own threads. Refuse everything else."""
    if ctx.resource == "assistants":
        return ctx.action in ("read", "search")
    if ctx.resource != "threads" or ctx.action not in ("create", "read", "search", "create_run"):
        return False
    if ctx.action == "create_run":
        run, thread = value["kwargs"], str(value["thread_id"])
        # A queued run, `update` or `goto` could discard an interrupt.
        if value["multitask_strategy"] != "reject" or (run["command"] or {}).keys() - {"resume"}:
            raise HTTPException(403, 'Use multitask_strategy="reject", and no command but resume.')
        run["context"] = {"user": ctx.user.identity}  # replaces what the client sent
        await create_tables(db)
        waiting = "SELECT id FROM approvals WHERE thread_id = :thread AND result IS NULL"
        if run["input"] is not None and await db.run(waiting, thread=thread):
            raise HTTPException(409, "A request is waiting for approval.")
    value.setdefault("metadata", {})["owner"] = ctx.user.identity
    return {"owner": ctx.user.identity}  # a filter: only threads with this metadata are found
