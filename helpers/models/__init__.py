"""The one place that chooses between the offline models and real ones."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from helpers.models.errors import ModelError
from helpers.settings import setting

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

    from helpers.models.scripted import ScriptedModel
    from helpers.models.usage import CountingModel

__all__ = ["ModelError", "chat_model", "embeddings", "scripted_model"]


def other_provider() -> str:
    """`COURSE_PROVIDER`, or "" for OpenAI and the servers that are compatible with it."""
    provider = setting("COURSE_PROVIDER").lower()
    return "" if provider == "openai" else provider


def chat_model(*, delay: float = 0.05, offline: bool = False) -> "CountingModel":
    """A LangChain chat model that counts its `.calls` and `.tokens`.

    It is an offline stand-in that takes `delay` seconds an answer, unless `COURSE_MODEL` names a
    real model, of OpenAI or of `COURSE_PROVIDER`. A key alone never selects one. With
    `offline=True` it is always the stand-in.

        >>> model = chat_model()
        >>> model.invoke("How long does shipping take?").text
        '[offline stand-in] Shipping takes 3 to 5 working days.'
        >>> model.calls
        1
    """
    if not offline and (name := setting("COURSE_MODEL")):
        if provider := other_provider():
            from helpers.models.providers import provider_chat

            return provider_chat(provider, name)
        from helpers.models.openai import openai_chat

        return openai_chat(name)
    from helpers.models.offline import OfflineModel

    return OfflineModel(delay=delay)


def scripted_model(replies: Iterable[object]) -> "ScriptedModel":
    """A chat model that gives each of `replies` in turn, whatever it is asked.

    A reply is a text, a tool call `(name, arguments)`, a list of calls, or an exception to raise.
    docs/models.md lists the other forms. `.prompts` holds the messages of each call.

        >>> model = scripted_model([("find_order", {"order": "A-1"}), "It has shipped."])
        >>> model.invoke("Where is A-1?").tool_calls[0]["args"]
        {'order': 'A-1'}
        >>> model.invoke("And now?").text
        'It has shipped.'
        >>> [prompt[-1].text for prompt in model.prompts]
        ['Where is A-1?', 'And now?']
    """
    from helpers.models.scripted import ScriptedModel

    alone = isinstance(replies, str | dict | BaseException)
    return ScriptedModel(replies=[replies] if alone else list(replies))


def embeddings(*, local: bool = False) -> "Embeddings":
    """A small local model, or `OpenAIEmbeddings` when `COURSE_EMBEDDINGS` names one."""
    if not local and (name := setting("COURSE_EMBEDDINGS")):
        from helpers.models.openai import openai_embeddings

        return openai_embeddings(name)
    from helpers.models.local_embeddings import LocalEmbeddings

    return LocalEmbeddings()
