"""ChatOpenAI and OpenAIEmbeddings, set up from the course's settings, with readable failures."""

import math
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from difflib import get_close_matches
from typing import Any

import openai
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_core.outputs.chat_generation import merge_chat_generation_chunks
from langchain_openai import ChatOpenAI, OpenAIEmbeddings

from helpers.language import _
from helpers.models.errors import ModelError
from helpers.models.failures import REFUSED, LastingModelError, explained, require_whole
from helpers.models.usage import CountingModel
from helpers.settings import setting

_OPENAI = "https://api.openai.com/v1"


def _checked(result: ChatResult, options: dict[str, Any]) -> ChatResult:
    reply = next(iter(result.generations), None)
    require_whole(reply, streamed=False, is_json="response_format" in options)
    return result


def _check_stream(chunks: list[ChatGenerationChunk], options: dict[str, Any]) -> None:
    reply = merge_chat_generation_chunks(chunks)
    require_whole(reply, streamed=True, is_json="response_format" in options)


class OpenAIChat(CountingModel, ChatOpenAI):
    def _get_request_payload(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        try:
            payload = super()._get_request_payload(*args, **kwargs)
        except (ValueError, TypeError, KeyError) as error:  # not to be blamed on the server
            raise LastingModelError(repr(error)) from error
        # OpenAI's models refuse the older name. Ollama ignores the newer one.
        is_openais = self.profile or self.openai_api_base == _OPENAI
        if not is_openais and "max_completion_tokens" in payload:
            payload["max_tokens"] = payload.pop("max_completion_tokens")
        return payload

    def _get_generation_chunk_from_completion(self, completion: Any) -> ChatGenerationChunk:
        # Ollama repeats the role in each piece, and the client joins them: "assistantassistant".
        completion.choices[0].message.role = "assistant"
        if completion.choices[0].message.refusal:  # the parser would meet it before the last check
            raise LastingModelError(_(REFUSED))
        return super()._get_generation_chunk_from_completion(completion)

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        with explained():
            return _checked(super()._generate(*args, **kwargs), kwargs)

    async def _agenerate(self, *args: Any, **kwargs: Any) -> ChatResult:
        with explained():
            return _checked(await super()._agenerate(*args, **kwargs), kwargs)

    def _stream(self, *args: Any, **kwargs: Any) -> Iterator[ChatGenerationChunk]:
        chunks = []
        with explained():
            for chunk in super()._stream(*args, **kwargs):
                chunks.append(chunk)
                yield chunk
        _check_stream(chunks, kwargs)

    async def _astream(self, *args: Any, **kwargs: Any) -> AsyncIterator[ChatGenerationChunk]:
        chunks = []
        with explained():
            async for chunk in super()._astream(*args, **kwargs):
                chunks.append(chunk)
                yield chunk
        _check_stream(chunks, kwargs)


class OpenAIVectors(OpenAIEmbeddings):
    def embed_documents(self, *args: Any, **kwargs: Any) -> list[list[float]]:
        with explained():
            return super().embed_documents(*args, **kwargs)

    async def aembed_documents(self, *args: Any, **kwargs: Any) -> list[list[float]]:
        with explained():
            return await super().aembed_documents(*args, **kwargs)


def _number(name: str, default: int) -> float:
    with suppress(ValueError):
        if 0 < (number := float(setting(name) or default)) < math.inf:
            return number
    message = _("{name} must be a number above 0, such as {default}.")
    raise ModelError(message.format(name=name, default=default))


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
        "base_url": address or _OPENAI,
        "timeout": _number("COURSE_TIMEOUT", 60),
        "max_retries": 1,
    }


def openai_chat(name: str) -> OpenAIChat:
    limit = int(_number("COURSE_MAX_TOKENS", 2000))  # a rambling answer has a bounded price
    connection = _connection()
    return OpenAIChat(
        model=name,
        stream_usage=True,
        max_completion_tokens=limit,
        stream_chunk_timeout=connection["timeout"],  # async streams have a clock of their own
        **connection,
    )


def ping() -> None:
    """Check that the server lists the models that the settings name. That costs nothing."""
    client = openai.OpenAI(**_connection()).with_options(timeout=10, max_retries=0)
    with explained():
        listed = client.models.list().data or []
        names = sorted(model.id for model in listed if client.api_key not in model.id)
        if any(model.owned_by == "llamacpp" for model in listed):  # it answers to any name
            return
    known = {*names, *(name.removesuffix(":latest").removeprefix("models/") for name in names)}
    for name in ("COURSE_MODEL", "COURSE_EMBEDDINGS"):
        if (wanted := setting(name)) and wanted not in known:
            message = _(
                "{name} is {wanted}, which is not on the server's list. The nearest there: {near}. "
                "Correct the name, or with Ollama run `ollama pull {wanted}`."
            )
            near = ", ".join(get_close_matches(wanted, names, cutoff=0)) or "-"
            raise ModelError(message.format(name=name, wanted=wanted, near=near))


def openai_embeddings(name: str) -> OpenAIVectors:
    # The length check sends token arrays in place of text, which most compatible servers refuse.
    return OpenAIVectors(model=name, check_embedding_ctx_length=False, **_connection())
