"""An embedder for searching pages that may be in Korean, which the local model cannot read."""

from langchain_core.embeddings import Embeddings

from helpers import models
from helpers.models.faq import is_korean
from helpers.models.local_embeddings import LocalEmbeddings
from helpers.semantic.index import syllable_vector


class _Bilingual(LocalEmbeddings):
    def embed_query(self, text: str) -> list[float]:
        if not is_korean(text):
            return super().embed_query(text)
        from helpers.semantic.korean import read_korean  # English alone need not load its tagger

        vector = syllable_vector(read_korean(text))
        return (vector / (vector @ vector) ** 0.5).tolist()


def bilingual_embeddings() -> Embeddings:
    """Like `embeddings()`, but with the local model a Korean text is embedded by its syllables.

    That matches shared words and not meanings, and a Korean question finds no English page.
    A model named by `COURSE_EMBEDDINGS` gets every text as it is.

        >>> embedder = bilingual_embeddings()
        >>> asked = embedder.embed_query("반품할 수 있나요?")
        >>> pages = embedder.embed_documents(["30일 안에 반품하세요.", "배송은 3일 걸립니다."])
        >>> near, far = (sum(a * b for a, b in zip(asked, page)) for page in pages)
        >>> near > far
        True
    """
    chosen = models.embeddings()
    return _Bilingual() if isinstance(chosen, LocalEmbeddings) else chosen
