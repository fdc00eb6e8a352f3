"""The agent: a model, the tools, and the middleware around them."""

import logging
import os
from typing import Any

from langchain.agents import create_agent, middleware
from langchain.chat_models import BaseChatModel, init_chat_model
from langchain.tools import ToolException
from langgraph.graph.state import CompiledStateGraph
from langgraph.types import Checkpointer

from assistant import approvals, domain
from assistant.database import Database
from assistant.fake_model import FakeModel
from assistant.identity import Context

Agent = CompiledStateGraph[Any, Context, Any, Any]
MAX_MODEL_CALLS = 8  # in one run, so that a model that repeats itself cannot spend without limit
MODEL_TIMEOUT_SECONDS = 120  # a run holds its thread's lock, so it must not wait for ever
MODEL_FAILED = "The model did not answer. The server's log says why."
TOOL_FAILED = "The tool failed, so the action may be incomplete. The server's log says why."


def choose_model() -> BaseChatModel:
    name = os.getenv("ASSISTANT_MODEL")
    return init_chat_model(name, timeout=MODEL_TIMEOUT_SECONDS) if name else FakeModel()


async def create_tables(db: Database) -> None:
    for statement in [approvals.TABLE, approvals.INDEX, *domain.TABLES]:
        await db.run(statement)


def report_tool_error(error: Exception, request: object) -> str:
    if isinstance(error, ToolException):
        return str(error)
    logging.error("A tool failed.", exc_info=error)  # the details are not for the user
    return TOOL_FAILED  # if we raised, the call would stay unfinished and run again without end


def apologise(error: Exception) -> str:
    logging.error("The model failed: %r", error)  # the details are not for the user
    return MODEL_FAILED


def build_agent(model: BaseChatModel, db: Database, checkpointer: Checkpointer = None) -> Agent:
    layers: list[Any] = [
        approvals.RequireApproval(db, domain.READ_ONLY),  # before anything that retries a tool
        middleware.ToolErrorMiddleware(report_tool_error),
        middleware.ModelCallLimitMiddleware(run_limit=MAX_MODEL_CALLS),
        # The provider's client already retries. This ends the turn when those retries fail.
        middleware.ModelRetryMiddleware(max_retries=0, retry_on=(Exception,), on_failure=apologise),
    ]
    return create_agent(
        model,
        domain.make_tools(db),
        system_prompt=domain.PROMPT,
        middleware=layers,
        context_schema=Context,
        checkpointer=checkpointer,
    )
