"""The one place that chooses between the offline models and real ones."""

from typing import TYPE_CHECKING

from helpers.models.errors import ModelError
from helpers.settings import setting

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings

    from helpers.models.usage import CountingModel

__all__ = ["ModelError", "chat_model", "embeddings"]


def chat_model(*, delay: float = 0.05) -> "CountingModel":
    """A LangChain chat model that counts its `.calls` and `.tokens`.

    It is an offline stand-in that takes `delay` seconds an answer, unless `COURSE_MODEL` names a
    real model. A key alone never selects one.

        >>> model = chat_model()
        >>> model.invoke("How long does shipping take?").text
        '[offline stand-in] Shipping takes 3 to 5 working days.'
        >>> model.calls
        1
    """
    if name := setting("COURSE_MODEL"):
        from helpers.models.openai import openai_chat

        return openai_chat(name)
    from helpers.models.offline import OfflineModel

    return OfflineModel(delay=delay)


def embeddings(*, local: bool = False) -> "Embeddings":
    """A small local model, or `OpenAIEmbeddings` when `COURSE_EMBEDDINGS` names one."""
    if not local and (name := setting("COURSE_EMBEDDINGS")):
        from helpers.models.openai import openai_embeddings

        return openai_embeddings(name)
    from helpers.models.local_embeddings import LocalEmbeddings

    return LocalEmbeddings()
