"""The HTTP API, and the two pages that use it."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, FastAPI, Header, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, StreamingResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field, StrictBool
from sqlalchemy import Row

from assistant import approvals, identity
from assistant.agent import choose_model
from assistant.conversations import open_conversations, thread_id
from assistant.database import Database

MAX_TEXT_LENGTH = 2_000
MAX_BODY_BYTES = 32_000  # JSON can need 12 bytes for one character


def current_user(authorization: Annotated[str, Header()] = "") -> identity.User:
    """Read the token from a header. Unlike a cookie, another site cannot make a browser send it."""
    if user := identity.authenticate(authorization.removeprefix("Bearer ")):
        return user
    raise HTTPException(401, "Sign in with a valid token.")


CurrentUser = Annotated[identity.User, Depends(current_user)]
Name = Annotated[str, Field(pattern=r"^[\w -]{1,64}$")]
Text = Annotated[str, Field(max_length=MAX_TEXT_LENGTH, pattern=r"^[^\x00]*$")]  # SQL has no NUL
Message = Annotated[Text, Body(embed=True, min_length=1)]


class Decision(BaseModel):
    approved: StrictBool
    reason: Text = ""


def describe(approval: Row[Any]) -> dict[str, Any]:
    shown = {key: getattr(approval, key) for key in ["id", "requester", "tool", "status", "result"]}
    return {**shown, "args": json.loads(approval.args)}


turns: set[asyncio.Task[None]] = set()  # those that are running
api = APIRouter(prefix="/api", dependencies=[Depends(current_user)])  # also for routes that you add


@api.get("/conversations/{name}")
async def read_conversation(name: Name, user: CurrentUser, request: Request) -> dict[str, Any]:
    state = await request.state.conversations.state(thread_id(user, name))
    messages = [{"role": m.type, "text": m.text} for m in state.values.get("messages", [])]
    waiting = [one.value for task in state.tasks if not task.result for one in task.interrupts]
    return {"user": user.name, "messages": messages, "waiting": waiting}


@api.post("/conversations/{name}")
async def send(name: Name, text: Message, user: CurrentUser, request: Request) -> Response:
    # The turn is a task of its own, so it finishes even if the browser disconnects.
    pieces: asyncio.Queue[str | None] = asyncio.Queue()
    conversations = request.state.conversations
    turn = asyncio.create_task(conversations.send(user, name, text, pieces.put_nowait))
    turns.add(turn)  # asyncio does not keep a task alive by itself
    turn.add_done_callback(turns.discard)
    turn.add_done_callback(lambda _: pieces.put_nowait(None))

    async def stream(piece: str | None) -> AsyncIterator[str]:
        while piece is not None:
            yield piece
            piece = await pieces.get()
        await turn

    if (first := await pieces.get()) is None:
        await turn  # raises a refusal now, while we can still choose the HTTP status
    return StreamingResponse(stream(first), media_type="text/plain")


@api.get("/approvals")
async def read_inbox(user: CurrentUser, request: Request) -> list[dict[str, Any]]:
    return [describe(row) for row in await approvals.inbox(request.state.conversations.db, user)]


@api.post("/approvals/{id}")
async def decide(id: Name, body: Decision, user: CurrentUser, request: Request) -> dict[str, Any]:
    return describe(await request.state.conversations.decide(user, id, body.approved, body.reason))


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[dict[str, Any]]:
    """Open the connections once for each worker, and keep them open while it serves."""
    identity.create_development_tokens()
    async with open_conversations(choose_model(), Database()) as conversations:
        recovery = asyncio.create_task(conversations.keep_recovering())
        yield {"conversations": conversations}
        recovery.cancel()
        await asyncio.wait([recovery, *turns])


app = FastAPI(lifespan=lifespan, openapi_url=None, max_body_size=MAX_BODY_BYTES)
app.include_router(api)
app.mount("/", StaticFiles(packages=[("assistant", "static")], html=True))  # holds no data


@app.exception_handler(RequestValidationError)
def explain_bad_input(request: Request, error: RequestValidationError) -> Response:
    problems = [f"{problem['loc'][-1]}: {problem['msg']}" for problem in error.errors()]
    return JSONResponse({"detail": "; ".join(problems)}, 422)
