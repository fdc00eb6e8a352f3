"""A real chat model of any provider, which counts its usage and returns only complete replies."""

import os
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from http import HTTPStatus
from math import inf
from typing import Any, cast

from langchain.chat_models import init_chat_model
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from pydantic import ValidationError

from helpers.language import _
from helpers.models.errors import ModelError
from helpers.models.failures import explained, require_complete
from helpers.models.usage import CountingModel, Usage
from helpers.settings import env_file_values, setting

DEFAULT_TIMEOUT = 60  # seconds
DEFAULT_MAX_TOKENS = 2000  # so that a very long answer has a bounded price
RETRIES = 1
# Words of a server's refusal, and the field that gives it the form of request that it asks for.
# Newer OpenAI models accept tools only through the Responses API. A refused request is free.
_FORMS = {
    "max_completion_tokens": "sends_max_completion_tokens",
    "/v1/responses": "use_responses_api",
}


class CheckedModel(CountingModel):
    """Goes before a provider's class, and checks each of its four ways to get a reply."""

    @contextmanager
    def _attempt(self, number: int) -> Iterator[None]:
        """Ends with no error if the server asks for another form of request, which is then set."""
        with explained():
            try:
                yield
            except Exception as error:
                is_refused = getattr(error, "status_code", None) == HTTPStatus.BAD_REQUEST
                field = next((f for words, f in _FORMS.items() if words in str(error)), "")
                if not (is_refused and hasattr(self, field) and number <= len(_FORMS)):
                    raise
                setattr(self, field, True)

    def _generate(self, *args: Any, attempt: int = 1, **kwargs: Any) -> ChatResult:
        with self._attempt(attempt):
            return _checked(super()._generate(*args, **kwargs), kwargs)  # type: ignore[safe-super]
        return self._generate(*args, attempt=attempt + 1, **kwargs)

    async def _agenerate(self, *args: Any, attempt: int = 1, **kwargs: Any) -> ChatResult:
        with self._attempt(attempt):
            return _checked(await super()._agenerate(*args, **kwargs), kwargs)
        return await self._agenerate(*args, attempt=attempt + 1, **kwargs)

    def _stream(self, *args: Any, attempt: int = 1, **kwargs: Any) -> Iterator[ChatGenerationChunk]:
        chunks: list[ChatGenerationChunk] = []
        with self._attempt(attempt):
            for chunk in super()._stream(*args, **kwargs):
                chunks.append(chunk)
                yield chunk
            require_complete(chunks, kwargs)
            return
        yield from self._stream(*args, attempt=attempt + 1, **kwargs)

    async def _astream(
        self, *args: Any, attempt: int = 1, **kwargs: Any
    ) -> AsyncIterator[ChatGenerationChunk]:
        chunks: list[ChatGenerationChunk] = []
        with self._attempt(attempt):
            async for chunk in super()._astream(*args, **kwargs):
                chunks.append(chunk)
                yield chunk
            require_complete(chunks, kwargs)
            return
        async for chunk in self._astream(*args, attempt=attempt + 1, **kwargs):
            yield chunk


def _checked(result: ChatResult, options: dict[str, Any]) -> ChatResult:
    require_complete(result.generations[:1], options, result.llm_output)
    return result


def _positive_setting(name: str, default: int) -> float:
    text = setting(name)
    with suppress(ValueError):
        if 0 < (number := float(text or default)) < inf:
            return number
    message = _("{name} must be a number above 0, such as {default}.")
    raise ModelError(message.format(name=name, default=default))


def timeout() -> float:
    return _positive_setting("COURSE_TIMEOUT", DEFAULT_TIMEOUT)


def max_tokens() -> int:
    return int(_positive_setting("COURSE_MAX_TOKENS", DEFAULT_MAX_TOKENS))


@cache
def _with_checks(kind: type) -> type[CheckedModel]:
    return type(kind.__name__, (CheckedModel, kind), {"__module__": __name__})


@contextmanager
def _exported(variables: dict[str, str]) -> Iterator[None]:
    """Each provider reads its key and address from the environment, when its model is made."""
    added = {name: value for name, value in variables.items() if value and name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)


def provider_chat(provider: str, name: str) -> CheckedModel:
    """The model `name` from LangChain's `init_chat_model`, with the course's limits and checks."""
    options: dict[str, Any] = (
        {"num_predict": max_tokens(), "client_kwargs": {"timeout": timeout()}}
        if provider == "ollama"  # it ignores the standard names
        else {"max_tokens": max_tokens(), "timeout": timeout(), "max_retries": RETRIES}
    )
    # LangSmith would remember its variables, and start to send traces.
    variables = {
        key: value for key, value in env_file_values().items() if not key.startswith("LANG")
    }
    try:
        with _exported(variables):
            model = init_chat_model(name, model_provider=provider, callbacks=[Usage()], **options)
    except Exception as error:
        # The text of a ValidationError quotes its input, which may hold the key.
        reason = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
        message = _("The model of COURSE_PROVIDER={provider} could not be set up. {reason}")
        raise ModelError(message.format(provider=provider, reason=reason)) from None
    kind: type = type(model)  # only init_chat_model knows which class to extend
    model.__class__ = _with_checks(kind)
    return cast(CheckedModel, model)
