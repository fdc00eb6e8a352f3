"""The same graph for `langgraph dev`, which by default lets anyone do anything."""

import asyncio
from typing import Any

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
    raise Auth.exceptions.HTTPException(401, "Sign in with a valid token.")


@auth.on
async def authorise(ctx: Auth.types.AuthContext, value: Any) -> Any:
    """Let users create, read and run their own threads. Refuse everything else."""
    if ctx.resource == "assistants":
        return ctx.action in ("read", "search")
    if ctx.resource != "threads" or ctx.action not in ("create", "read", "search", "create_run"):
        return False
    if ctx.action == "create_run":
        await create_tables(db)
        value["kwargs"]["context"] = {"user": ctx.user.identity}  # replaces what the client sent
        waiting = "SELECT id FROM approvals WHERE thread_id = :id AND result IS NULL"
        if value["kwargs"]["input"] and await db.run(waiting, id=str(value["thread_id"])):
            raise Auth.exceptions.HTTPException(409, "A request is waiting for approval.")
    owner = {"owner": ctx.user.identity}
    value.setdefault("metadata", {}).update(owner)
    return owner
