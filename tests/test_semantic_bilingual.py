"""The embedder that lesson 13 searches with, in either language."""

import numpy as np
import pytest

from helpers import bilingual_embeddings, embeddings
from helpers.models.faq import PAGES_KO


def test_english_gets_the_local_models_vector():
    text = "Can I return a lamp?"
    assert bilingual_embeddings().embed_query(text) == embeddings().embed_query(text)


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("반품하고 싶어요", "반품"),
        ("계좌이체 돼요?", "결제 수단"),
        ("보증은 몇 년인가요?", "보증 기간"),
    ],
)
def test_a_korean_question_finds_its_page(question, title):
    embedder = bilingual_embeddings()
    pages = np.array(embedder.embed_documents([*PAGES_KO.values()]))
    assert [*PAGES_KO][(pages @ embedder.embed_query(question)).argmax()] == title


@pytest.mark.parametrize("text", ["", "요", "네?", "반품 " * 500])
def test_any_text_gets_a_vector_of_length_one(text):
    vector = bilingual_embeddings().embed_query(text)
    assert len(vector) == 384 and np.linalg.norm(vector) == pytest.approx(1)
