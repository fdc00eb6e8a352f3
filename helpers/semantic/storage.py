"""A saved index: a zip archive of one JSON document and the raw vectors. No pickle."""

import io
import json
import zipfile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from pydantic import NonNegativeInt, TypeAdapter

from helpers.files import write_whole
from helpers.language import _
from helpers.language.spelling import normalise
from helpers.semantic.learning import GuessHistory
from helpers.semantic.neighbours import Entry
from helpers.semantic.wording import digest, plain

FORMAT_VERSION = 2
_Row = tuple[str, str, str, bool, tuple[int, ...], str, int, NonNegativeInt]  # as in `write`
_SAVED = TypeAdapter(tuple[list[_Row], list[tuple[str, bool, GuessHistory]], list[str]])
_HISTORY = TypeAdapter(GuessHistory)


class Contents(NamedTuple):
    """All that an index keeps."""

    entries: list[Entry]
    histories: dict[tuple[str, bool], GuessHistory]
    retired: list[str]


def write(path: Path, embedder: str, contents: Contents) -> None:
    """Replace the file in one step, so that a crash leaves the old one whole."""
    header = {
        "version": FORMAT_VERSION,
        "embedder": embedder,
        "entries": [
            (e.key, e.scope, e.question, e.korean, e.tags, e.answer, e.doubts, len(e.vector))
            for e in contents.entries
        ],
        "records": [
            (*place, _HISTORY.dump_python(history, by_alias=True))
            for place, history in contents.histories.items()
        ],
        "retired": contents.retired,
    }
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("index.json", json.dumps(header))
        archive.writestr("vectors.f16", b"".join(e.vector for e in contents.entries))
    write_whole(path, content.getvalue())


def read(path: Path, embedder: str) -> Contents:
    """Open a file of this format version or the one before."""
    with path.open("rb") as file:
        try:
            archive = zipfile.ZipFile(file)
            header = json.loads(archive.read("index.json"))
            if header["version"] not in (1, FORMAT_VERSION):
                message = _("{path} has format version {found}; this release reads {known}.")
                refusal = message.format(path=path, found=header["version"], known="1, 2")
            elif header["embedder"] != embedder:
                message = _("{path} holds vectors from {saved}, which {current} cannot use.")
                refusal = message.format(path=path, saved=header["embedder"], current=embedder)
            else:
                return _contents(header, archive.read("vectors.f16"))
        except Exception as error:  # zipfile alone has many kinds of error for a damaged file
            message = _("{path} is not a saved index, or it is damaged.")
            raise ValueError(message.format(path=path)) from error
    raise ValueError(refusal)


def _contents(header: dict[str, Any], vectors: bytes) -> Contents:
    """Everything is checked here, so that a damaged file never changes an index."""
    if header["version"] == 1:
        header = {"entries": [*map(_from_1, header["entries"])], "records": [], "retired": []}
    rows, records, retired = _SAVED.validate_python(
        [header[name] for name in ("entries", "records", "retired")]
    )
    stream = io.BytesIO(vectors)
    entries = [Entry(*row[:-1], stream.read(row[-1])) for row in rows]
    widths = {(entry.korean, len(entry.vector)) for entry in entries if entry.vector}
    if (
        sum(row[-1] for row in rows) != len(vectors)
        or len(widths) != len(dict(widths))
        or any(width % 2 for _korean, width in widths)
        or not np.isfinite(np.frombuffer(vectors, np.float16)).all()
        or not all(plain(entry.question) for entry in entries)
    ):
        raise ValueError("the entries and the vectors do not agree")
    histories = {(scope, korean): history for scope, korean, history in records}
    return Contents(entries, histories, retired)


def _from_1(row: list[Any]) -> list[Any]:
    """The key stays, as answers are cached under it. Other wordings are judged again."""
    scope, question, korean, _variants, size = row
    key = digest(scope, normalise(question).rstrip("?.! "))
    return [key, scope, question, korean, (), "", 0, size]
