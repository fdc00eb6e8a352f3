"""A saved index: a zip archive of one JSON document and the raw vectors. No pickle."""

import json
import os
import tempfile
import zipfile
from dataclasses import asdict, dataclass
from pathlib import Path

from helpers.language import _
from helpers.language.spelling import normalise
from helpers.semantic.learning import Record
from helpers.semantic.shelf import Entry
from helpers.semantic.wording import digest

FORMAT_VERSION = 2


@dataclass
class Contents:
    """All that an index keeps."""

    entries: list[Entry]
    records: dict[tuple[str, bool], Record]
    retired: list[str]


def write(path: Path, embedder: str, contents: Contents) -> None:
    """Written beside the target and renamed, so a crash leaves the old file whole."""
    header = {
        "version": FORMAT_VERSION,
        "embedder": embedder,
        "entries": [
            (e.key, e.scope, e.question, e.korean, e.tags, e.answer, e.doubts, len(e.vector))
            for e in contents.entries
        ],
        "records": [(*place, asdict(record)) for place, record in contents.records.items()],
        "retired": contents.retired,
    }
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        with open(Path(folder, "index"), "wb") as file:
            with zipfile.ZipFile(file, "w") as archive:
                archive.writestr("index.json", json.dumps(header))
                archive.writestr("vectors.f16", b"".join(e.vector for e in contents.entries))
            file.flush()
            os.fsync(file)
        os.replace(file.name, path)


def read(path: Path, embedder: str) -> Contents:
    """Open a file of this format version or the one before."""
    try:
        with zipfile.ZipFile(path) as archive:
            header = json.loads(archive.read("index.json"))
            if (found := header["version"]) not in (1, FORMAT_VERSION):
                message = _("{path} has format version {found}; this release reads {known}.")
                raise ValueError(message.format(path=path, found=found, known="1, 2"))
            if (saved := header["embedder"]) != embedder:
                message = _("{path} holds vectors from {saved}, which {current} cannot use.")
                raise ValueError(message.format(path=path, saved=saved, current=embedder))
            if found == 1:
                header = {"entries": map(_from_1, header["entries"]), "records": [], "retired": []}
            with archive.open("vectors.f16") as vectors:
                entries = [
                    Entry(key, scope, text, korean, tuple(tags), answer, doubts, vectors.read(size))
                    for key, scope, text, korean, tags, answer, doubts, size in header["entries"]
                ]
            records = {(scope, korean): Record(**r) for scope, korean, r in header["records"]}
            return Contents(entries, records, header["retired"])
    except (zipfile.BadZipFile, json.JSONDecodeError, KeyError, TypeError) as error:
        message = _("{path} is not a saved index, or it is damaged.")
        raise ValueError(message.format(path=path)) from error


def _from_1(row: list) -> list:
    """The key stays, as answers are cached under it. Other wordings face today's guards anew."""
    scope, question, korean, _variants, size = row
    key = digest(scope, normalise(question).rstrip("?.! "))
    return [key, scope, question, korean, (), "", 0, size]
