"""A saved index: a zip archive of one JSON document and the raw vectors. No pickle."""

import json
import os
import tempfile
import zipfile
from pathlib import Path

from helpers.language import _
from helpers.semantic.shelf import Entry

FORMAT_VERSION = 1


def write(path: Path, embedder: str, entries: list[Entry]) -> None:
    rows = [(e.scope, e.question, e.korean, e.variants, len(e.vector)) for e in entries]
    header = json.dumps({"version": FORMAT_VERSION, "embedder": embedder, "entries": rows})
    # Written beside the target and renamed, so a crash leaves the old file whole.
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        with open(Path(folder, "index"), "wb") as file:
            with zipfile.ZipFile(file, "w") as archive:
                archive.writestr("index.json", header)
                archive.writestr("vectors.f16", b"".join(entry.vector for entry in entries))
            file.flush()
            os.fsync(file)
        os.replace(file.name, path)


def read(path: Path, embedder: str) -> list[Entry]:
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.read("index.json"))
            if header["version"] != FORMAT_VERSION:
                message = _("{path} has format version {found}; this release reads {known}.")
                raise ValueError(
                    message.format(path=path, found=header["version"], known=FORMAT_VERSION)
                )
            if header["embedder"] != embedder:
                message = _("{path} holds vectors from {saved}, which {current} cannot use.")
                raise ValueError(
                    message.format(path=path, saved=header["embedder"], current=embedder)
                )
            with archive.open("vectors.f16") as vectors:
                return [
                    Entry(scope, question, vectors.read(size), korean, tuple(variants))
                    for scope, question, korean, variants, size in header["entries"]
                ]
    except (zipfile.BadZipFile, KeyError) as error:
        message = _("{path} is not a saved index, or it is damaged.")
        raise ValueError(message.format(path=path)) from error
