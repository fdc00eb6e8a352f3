"""What a learner is told when the embedding model cannot be had."""

import errno
import ssl

import huggingface_hub.constants
import pytest

from helpers import ModelError, embeddings
from helpers.models import local_embeddings
from tests.model_server import Raw, model_server

__all__ = ["model_server"]


@pytest.mark.parametrize("damaged", ["model_quantized.onnx", "tokenizer.json"])
@pytest.mark.parametrize("kept", [0, 5000])
def test_a_file_that_is_cut_short_is_named(tmp_path, monkeypatch, damaged, kept):
    for path in local_embeddings.model_files():
        (tmp_path / path.name).write_bytes(
            path.read_bytes()[: kept if path.name == damaged else None]
        )
    monkeypatch.setenv("COURSE_EMBEDDINGS_DIR", str(tmp_path))
    monkeypatch.setattr(local_embeddings, "_encoder", local_embeddings._encoder.__wrapped__)
    with pytest.raises(ModelError, match=f"{damaged} is incomplete"):
        embeddings().embed_query("a lamp")


@pytest.fixture
def download(tmp_path, monkeypatch):
    """Call it with what is to happen in place of a download from the hub."""
    monkeypatch.setenv("COURSE_EMBEDDINGS_DIR", "")
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))

    def message(action):
        monkeypatch.setattr(huggingface_hub, "hf_hub_download", action)
        with pytest.raises(ModelError, match=local_embeddings.REPOSITORY) as caught:
            local_embeddings.model_files()
        return str(caught.value)

    return message


@pytest.mark.parametrize("reply", [403, Raw("<html>Sign in</html>", kind="text/html")])
def test_a_blocked_download(download, model_server, reply):
    model_server.reply = reply
    address, real = f"http://127.0.0.1:{model_server.server_port}", huggingface_hub.hf_hub_download
    assert "blocks it" in download(lambda *args, **more: real(*args, **more, endpoint=address))


@pytest.mark.parametrize(
    ("cause", "cure"),
    [
        (ssl.SSLCertVerificationError("self-signed certificate"), "SSL_CERT_FILE"),
        (OSError(errno.ENOSPC, "No space left on device"), "disk is full"),
        (ConnectionRefusedError(), "Connect once"),
    ],
)
def test_the_cause_is_found_below_the_hubs_own_error(download, cause, cure):
    def fail(*args, **more):
        raise huggingface_hub.errors.LocalEntryNotFoundError("Check your connection") from cause

    assert cure in download(fail)
