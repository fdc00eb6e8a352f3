"""ChatOpenAI and OpenAIEmbeddings, set up from the course's settings, with readable failures."""

from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from typing import Any

import openai
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_openai import ChatOpenAI, OpenAIEmbeddings
from pydantic import ValidationError

from helpers.language import N_, _
from helpers.models.errors import MALFORMED, ModelError
from helpers.models.usage import CountingModel
from helpers.settings import setting

# First match wins: a time-out is also a connection error.
_CAUSES: dict[type[Exception] | tuple[type[Exception], ...], str] = {
    (openai.AuthenticationError, openai.PermissionDeniedError): N_(
        "The model server refused the key. Check OPENAI_API_KEY."
    ),
    openai.RateLimitError: N_(
        "The model server says that a rate limit or quota is used up (429). "
        "Wait a minute, or check the account's billing."
    ),
    openai.APITimeoutError: N_("The model server timed out. Try again, or raise COURSE_TIMEOUT."),
    openai.APIConnectionError: N_(
        "Could not connect to the model server. Check that it runs, and OPENAI_BASE_URL."
    ),
    openai.NotFoundError: N_(
        "The model server does not know that model or address (404). "
        "Check the model's name, and that OPENAI_BASE_URL ends in /v1."
    ),
    openai.APIStatusError: N_("The model server answered with error {status}. See its log."),
    (ValidationError, openai.LengthFinishReasonError): MALFORMED,
}


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (openai.OpenAIError, ValidationError) as error:
        cause = next((text for kind, text in _CAUSES.items() if isinstance(error, kind)), None)
        if cause is None:
            raise
        # The server's own words are dropped: some servers quote the key back.
        raise ModelError(_(cause).format(status=getattr(error, "status_code", ""))) from None


class OpenAIChat(CountingModel, ChatOpenAI):
    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        with _explained():
            return super()._generate(*args, **kwargs)

    async def _agenerate(self, *args: Any, **kwargs: Any) -> ChatResult:
        with _explained():
            return await super()._agenerate(*args, **kwargs)

    def _stream(self, *args: Any, **kwargs: Any) -> Iterator[ChatGenerationChunk]:
        with _explained():
            yield from super()._stream(*args, **kwargs)

    async def _astream(self, *args: Any, **kwargs: Any) -> AsyncIterator[ChatGenerationChunk]:
        with _explained():
            async for chunk in super()._astream(*args, **kwargs):
                yield chunk


class OpenAIVectors(OpenAIEmbeddings):
    def embed_documents(self, *args: Any, **kwargs: Any) -> list[list[float]]:
        with _explained():
            return super().embed_documents(*args, **kwargs)

    async def aembed_documents(self, *args: Any, **kwargs: Any) -> list[list[float]]:
        with _explained():
            return await super().aembed_documents(*args, **kwargs)


def _number(name: str, default: int) -> float:
    try:
        return float(setting(name) or default)
    except ValueError:
        message = _("{name} must be a number, such as {default}.")
        raise ModelError(message.format(name=name, default=default)) from None


def _connection() -> dict[str, Any]:
    key, address = setting("OPENAI_API_KEY"), setting("OPENAI_BASE_URL")
    if not key and not address:
        raise ModelError(
            _("A real model is selected, but neither OPENAI_API_KEY nor OPENAI_BASE_URL is set.")
        )
    if not key.isascii() or not key.isprintable():
        raise ModelError(_("OPENAI_API_KEY holds a character that no key has. Paste it again."))
    if address and not address.startswith(("http://", "https://")):
        raise ModelError(_("OPENAI_BASE_URL must start with http:// or https://."))
    return {
        "api_key": key or "none",  # a local server needs no key, but the client insists on one
        "base_url": address or "https://api.openai.com/v1",
        "timeout": _number("COURSE_TIMEOUT", 60),
        "max_retries": 1,
    }


def openai_chat(name: str) -> OpenAIChat:
    limit = int(_number("COURSE_MAX_TOKENS", 2000))  # a rambling answer has a bounded price
    return OpenAIChat(model=name, stream_usage=True, max_completion_tokens=limit, **_connection())


def ping() -> None:
    """Ask the server for its list of models, which costs nothing."""
    with _explained():
        openai.OpenAI(**_connection()).with_options(timeout=10, max_retries=0).models.list()


def openai_embeddings(name: str) -> OpenAIVectors:
    # The length check sends token arrays in place of text, which most compatible servers refuse.
    return OpenAIVectors(model=name, check_embedding_ctx_length=False, **_connection())
