"""Counting what a chat model costs."""

import threading
from typing import Any

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.language_models.chat_models import BaseChatModel
from langchain_core.outputs import LLMResult
from pydantic import ConfigDict, Field


class Usage(BaseCallbackHandler):
    def __init__(self) -> None:
        self.calls = self.tokens = 0
        self._lock = threading.Lock()  # parallel nodes share a model

    def on_llm_end(self, response: LLMResult, **kwargs: Any) -> None:
        message = getattr(response.generations[0][0], "message", None)
        usage = getattr(message, "usage_metadata", None) or {}
        with self._lock:
            self.calls += 1
            self.tokens += usage.get("total_tokens", 0)


class CountingModel(BaseChatModel):
    """A chat model that knows how many answers it has given and how many tokens they took."""

    model_config = ConfigDict(defer_build=True)
    callbacks: Any = Field(default_factory=lambda: [Usage()], exclude=True)

    @property
    def calls(self) -> int:
        return self.callbacks[0].calls

    @property
    def tokens(self) -> int:
        return self.callbacks[0].tokens
