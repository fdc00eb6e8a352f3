"""ChatOpenAI and OpenAIEmbeddings, for OpenAI or a compatible server, set up from the settings."""

import warnings
from difflib import get_close_matches
from typing import Any
from urllib.parse import urlsplit

import openai
from langchain_core.outputs import ChatGenerationChunk
from langchain_openai import ChatOpenAI, OpenAIEmbeddings

from helpers.language import _
from helpers.models.errors import ModelError
from helpers.models.failures import PermanentModelError, explained, raise_advice
from helpers.models.providers import RETRIES, CheckedModel, max_tokens, timeout
from helpers.settings import env_file_values, setting

_OPENAI_URL = "https://api.openai.com/v1"
_OPENAI_DOMAINS = (".openai.com", ".azure.com", ".azure.us", ".azure.cn")
_PING_SECONDS = 10
_MISSPELT = 0.85  # difflib's similarity to a name with about two wrong letters in fifteen

# langchain-openai causes this harmless warning whenever it streams structured output.
warnings.filterwarnings("ignore", "(?s)Pydantic serializer warnings:.*field_name='parsed'")


class OpenAIChat(CheckedModel, ChatOpenAI):
    # Otherwise the token limit is sent as `max_tokens`, the only name that Ollama reads.
    sends_max_completion_tokens: bool = False

    def _get_request_payload(self, *args: Any, **kwargs: Any) -> dict[str, Any]:
        try:
            payload = super()._get_request_payload(*args, **kwargs)
        except (ValueError, TypeError, KeyError) as error:  # the caller's fault, not the server's
            raise PermanentModelError(repr(error)) from error
        if not self.sends_max_completion_tokens and "max_completion_tokens" in payload:
            payload["max_tokens"] = payload.pop("max_completion_tokens")
        return payload

    def _get_generation_chunk_from_completion(self, completion: Any) -> ChatGenerationChunk:
        # Ollama repeats the role in each piece, and the client joins them: "assistantassistant".
        completion.choices[0].message.role = "assistant"
        if completion.choices[0].message.refusal:  # the parser would meet it before the last check
            raise_advice("<refusal>")
        return super()._get_generation_chunk_from_completion(completion)


class OpenAIVectors(OpenAIEmbeddings):
    def embed_documents(self, *args: Any, **kwargs: Any) -> list[list[float]]:
        with explained():
            return super().embed_documents(*args, **kwargs)

    async def aembed_documents(self, *args: Any, **kwargs: Any) -> list[list[float]]:
        with explained():
            return await super().aembed_documents(*args, **kwargs)


def _address() -> str:
    if address := setting("OPENAI_BASE_URL"):
        if not address.startswith(("http://", "https://")):
            raise ModelError(_("OPENAI_BASE_URL must start with http:// or https://."))
        return address
    # With the address under a wrong name, another server's key would be sent to OpenAI.
    names = {name for name, value in env_file_values().items() if value} - {"OPENAI_BASE_URL"}
    misspelt = get_close_matches("OPENAI_BASE_URL", names, cutoff=_MISSPELT)
    if wrong := misspelt or [name for name in ("OPENAI_API_BASE", "OPENAI_URL") if setting(name)]:
        message = _("The course does not read {name}. Rename it to OPENAI_BASE_URL.")
        raise ModelError(message.format(name=wrong[0]))
    if not setting("OPENAI_API_KEY"):
        raise ModelError(
            _("A real model is selected, but neither OPENAI_API_KEY nor OPENAI_BASE_URL is set.")
        )
    return _OPENAI_URL


def _connection() -> dict[str, Any]:
    key = setting("OPENAI_API_KEY")
    if not key.isascii() or not key.isprintable():
        raise ModelError(
            _(
                "OPENAI_API_KEY contains a character that is not valid in a key. Paste the key again."
            )
        )
    return {
        "api_key": key or "none",  # a local server needs no key, but the client requires one
        "base_url": _address(),
        "timeout": timeout(),
        "max_retries": RETRIES,
    }


def openai_chat(name: str) -> OpenAIChat:
    connection = _connection()
    model = OpenAIChat(
        model=name,
        stream_usage=True,
        max_completion_tokens=max_tokens(),
        stream_chunk_timeout=timeout(),  # async streams have a timeout of their own
        **connection,
    )
    host = urlsplit(connection["base_url"]).hostname or ""
    # langchain-openai has a profile for OpenAI's own models, which a proxy may also serve.
    model.sends_max_completion_tokens = host.endswith(_OPENAI_DOMAINS) or bool(model.profile)
    return model


def ping(*settings: str) -> None:
    """Check that the server lists the models that these settings name. That costs nothing."""
    client = openai.OpenAI(**_connection()).with_options(timeout=_PING_SECONDS, max_retries=0)
    with explained():
        listed = client.models.list().data or []
        names = sorted(model.id for model in listed if client.api_key not in model.id)
        if any(model.owned_by == "llamacpp" for model in listed):  # it answers to any name
            return
    known = {*names, *(name.removesuffix(":latest").removeprefix("models/") for name in names)}
    for name in settings:
        if (wanted := setting(name)) and wanted not in known:
            message = _(
                "{name} is {wanted}, which is not on the server's list. The most similar "
                "names are: {near}. Correct the name, or with Ollama run `ollama pull "
                "{wanted}`."
            )
            near = ", ".join(get_close_matches(wanted, names, cutoff=0)) or "-"
            raise ModelError(message.format(name=name, wanted=wanted, near=near))


def openai_embeddings(name: str) -> OpenAIVectors:
    # The length check sends token arrays in place of text, which most compatible servers refuse.
    return OpenAIVectors(model=name, check_embedding_ctx_length=False, **_connection())
