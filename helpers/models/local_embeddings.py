"""all-MiniLM-L6-v2 on onnxruntime: 23 MB, English only, downloaded once."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np
from langchain_core.embeddings import Embeddings

from helpers.language import _
from helpers.models.errors import ModelError
from helpers.settings import setting

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
WINDOW = 256  # tokens; the model was trained on no more


def model_files() -> list[Path]:
    """The model's files on disk: from `COURSE_EMBEDDINGS_DIR`, or downloaded if need be."""
    if folder := setting("COURSE_EMBEDDINGS_DIR"):
        paths = [Path(folder).expanduser() / Path(name).name for name in FILES]
        if missing := [path for path in paths if not path.is_file()]:
            message = _("{path} is missing. Check COURSE_EMBEDDINGS_DIR.")
            raise ModelError(message.format(path=missing[0]))
        return paths
    from huggingface_hub import try_to_load_from_cache

    # Looking in the cache first keeps every later run off the network.
    cached = {name: try_to_load_from_cache(REPOSITORY, name) for name in FILES}
    return [Path(path if isinstance(path, str) else _download(n)) for n, path in cached.items()]


def _download(name: str) -> str:
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(REPOSITORY, name)
    except Exception as error:
        message = _(
            "Could not download the embedding model (23 MB) from huggingface.co. Connect once "
            "and try again, or set COURSE_EMBEDDINGS_DIR to a folder that holds it."
        )
        raise ModelError(message) from error


@cache
def _encoder() -> Callable[[str], list[float]]:
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    weights, vocabulary = model_files()
    tokenizer = Tokenizer.from_file(vocabulary).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # one short text; thirty learners may share the cores
    session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
    truncation = Truncation(WINDOW)

    def encode(text: str) -> list[float]:
        ids = np.array([tokenizer.encode(text, padding=None, truncation=truncation).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector = session.run(None, feed)[0][0].mean(axis=0)
        return (vector / np.linalg.norm(vector)).tolist()

    return encode


class LocalEmbeddings(Embeddings):
    """Vectors of 384 numbers and length 1. The model loads on first use."""

    model = REPOSITORY

    def embed_query(self, text: str) -> list[float]:
        return _encoder()(text)

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        # One at a time: in a batch, a quantised model's vector depends on its neighbours.
        return [self.embed_query(text) for text in texts]
