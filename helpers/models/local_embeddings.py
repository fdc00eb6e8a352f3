"""all-MiniLM-L6-v2 on onnxruntime: 23 MB, English only, downloaded once."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from traceback import format_exception

import numpy as np
from langchain_core.embeddings import Embeddings

from helpers.language import N_, _
from helpers.models.errors import ModelError
from helpers.settings import setting

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # other weights would give other scores
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
WINDOW = 256  # tokens; the model was trained on no more
_CAUSES = {  # the first whose pattern is in the error
    "CERTIFICATE_VERIFY_FAILED|SSLCertVerificationError": N_(
        "Its certificate is not trusted here, as happens when a company's proxy inspects traffic. "
        "Set the environment variable SSL_CERT_FILE to the company's certificate file."
    ),
    "No space left|not enough space|Permission denied|Access is denied|Read-only": N_(
        "The disk is full or cannot be written to. Free some space, or set the environment "
        "variable HF_HOME to another folder."
    ),
    "HF_HUB_OFFLINE": N_("The environment variable HF_HUB_OFFLINE forbids downloads. Unset it."),
    "Consistency check|RemoteProtocolError": N_(
        "The download stopped before it was complete. Try again."
    ),
    "HTTPError|HTTPStatusError|ProxyError|FileMetadataError": N_(
        "A proxy, a firewall or a wifi sign-in page blocks it. Sign in, or use another network."
    ),
    "": N_("There is no connection. Connect once and try again."),
}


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
    cached = {name: try_to_load_from_cache(REPOSITORY, name, revision=REVISION) for name in FILES}
    return [Path(path if isinstance(path, str) else _download(n)) for n, path in cached.items()]


def _download(name: str) -> str:
    from huggingface_hub import hf_hub_download

    try:
        return hf_hub_download(REPOSITORY, name, revision=REVISION)
    except Exception as error:
        chain_text = "".join(format_exception(error, limit=0))  # the cause is deep in a chain
        cause = next(text for pattern, text in _CAUSES.items() if re.search(pattern, chain_text))
        message = _(
            "Could not download the embedding model {repository} (23 MB) from huggingface.co. "
            "{cause} Or set COURSE_EMBEDDINGS_DIR to a folder that holds it."
        )
        raise ModelError(message.format(repository=REPOSITORY, cause=_(cause))) from error


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception:  # the two readers' errors have no other base in common
        message = _(
            "The embedding model's file {path} is incomplete or damaged. Delete it. It is "
            "then downloaded again; if it came from COURSE_EMBEDDINGS_DIR, copy it there "
            "again."
        )
        raise ModelError(message.format(path=path.resolve())) from None


@cache
def _encoder() -> Callable[[str], list[float]]:
    import onnxruntime
    from tokenizers import Tokenizer, Truncation

    weights, vocabulary = model_files()
    with _reading(vocabulary):
        tokenizer = Tokenizer.from_file(vocabulary).compile()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # one short text; thirty learners may share the cores
    with _reading(weights):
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
