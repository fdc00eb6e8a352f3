"""`course copy`: a learner's own copy of the lessons, kept up to date."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from helpers.course.lessons import notebooks, subfolder
from helpers.files import write_whole
from helpers.language import _, language
from helpers.shipped import DOCS, NOTEBOOKS

RECORD = ".copied-v1.json"  # each file's Checksums, as it was last handed out
# The first release kept no record. These are the checksums of its lessons.
_FIRST_RELEASE = Path(__file__).with_name("first_release_checksums.txt")
# In a copied notebook's metadata: the version that it began as. Edits and saves keep it.
_ORIGIN = "course_origin_v1"


class Checksums(NamedTuple):
    whole: str
    sources: str  # running a lesson leaves this as it is


def checksums(content: bytes) -> Checksums:
    whole = sources = hashlib.sha256(content).hexdigest()
    with suppress(ValueError, LookupError, TypeError):  # a picture has no cells
        cells = [(c["cell_type"], "".join(c["source"])) for c in json.loads(content)["cells"]]
        written = [cell for cell in cells if cell[1]]  # Shift+Enter adds an empty last cell
        sources = hashlib.sha256(json.dumps(written).encode()).hexdigest()
    return Checksums(whole, sources)


def shipped_files(code: str) -> dict[str, bytes]:
    """What a copy of one edition holds. JupyterLab opens nothing above it, so `docs` is inside."""
    lessons = notebooks(code)
    files = {path.relative_to(NOTEBOOKS).as_posix(): _for_a_copy(path) for path in lessons}
    for picture in sorted(lessons[0].parent.glob("images/*.*")):
        files[picture.relative_to(NOTEBOOKS).as_posix()] = picture.read_bytes()
    for page in sorted([*DOCS.glob("*.md"), *DOCS.glob("images/*.*")]):
        content = page.read_bytes().replace(b"](../notebooks/", b"](../")
        files[f"docs/{page.relative_to(DOCS).as_posix()}"] = content
    return files


def _for_a_copy(lesson: Path) -> bytes:
    content = re.sub(rb"\]\(\.\./((\.\./)?docs/)", rb"](\1", lesson.read_bytes())
    notebook = json.loads(content)
    notebook["metadata"][_ORIGIN] = checksums(content).sources
    return (json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()


def _origin(content: bytes) -> str | None:
    with suppress(ValueError, LookupError, TypeError):
        return json.loads(content)["metadata"][_ORIGIN]
    return None


def _record(folder: Path) -> dict[str, Checksums]:
    try:
        return {
            n: Checksums(*pair) for n, pair in json.loads((folder / RECORD).read_bytes()).items()
        }
    except (FileNotFoundError, ValueError):  # with no record, a copy counts as changed
        return {}


def _handed_out(folder: Path) -> set[str]:
    """The checksums of files that hold nothing of the learner's."""
    return set(_FIRST_RELEASE.read_text().split()).union(*_record(folder).values())


def saved_by_the_learner(folder: Path) -> list[Path]:
    """The lessons of this edition that were run or edited, with the last one saved at the end."""
    untouched = _handed_out(folder)
    found = (folder / subfolder(language())).glob("[0-9][0-9]_*.ipynb")
    saved = [path for path in found if checksums(path.read_bytes()).whole not in untouched]
    return sorted(saved, key=lambda path: path.stat().st_mtime)


def copy(folder: Path) -> list[Path]:
    """Bring `folder` up to date without losing any work, and return the files written."""
    record, handed_out, written = _record(folder), _handed_out(folder), []
    last_given = {folder / name: given.sources for name, given in record.items()}
    for name, content in shipped_files(language()).items():
        if path := _place_for(folder / name, content, handed_out, last_given):
            write_whole(path, content)
            written.append(path)
            record[path.relative_to(folder).as_posix()] = checksums(content)
    if written:
        write_whole(folder / RECORD, json.dumps(record, indent=1).encode())
    copied = sum(path.suffix == ".ipynb" for path in written)
    message = _("{folder}: {copied} lessons copied, {kept} already there and left as they are.")
    target, kept = folder / subfolder(language()), len(notebooks(language())) - copied
    print(message.format(folder=target, copied=copied, kept=kept))
    return written


def _place_for(
    copy: Path, content: bytes, handed_out: set[str], last_given: dict[Path, str]
) -> Path | None:
    """The first name that holds no edits, or None if the learner has had this version."""
    version = checksums(content).sources
    for path in _names(copy, "new"):
        if not path.exists():
            if path != copy and last_given.get(path) == version:
                return None  # they deleted it
            break
        if (existing := path.read_bytes()) == content:
            return None
        whole, sources = checksums(existing)
        if whole in handed_out or content.startswith(existing):  # or cut short while it was copied
            break
        has_cells = sources != whole
        is_cut_short = existing.startswith(b'{\n "cells"') and not has_cells
        # A tab that was open can save an older notebook over the one that was last given.
        began_as = _origin(existing) if has_cells else last_given.get(path)
        if version in (sources, began_as) and not is_cut_short:
            return None
        if is_cut_short or sources == began_as or sources in handed_out:
            # Its outputs may have cost money, and half a file may hold half an answer.
            earlier = _names(copy.parent / "earlier" / copy.name, "old")
            kept = next(name for name in earlier if not name.exists())
            write_whole(kept, existing)
            print(_("Your copy of {name} is kept as {kept}.").format(name=path.name, kept=kept))
            break
    if path != copy:
        message = _("You changed {name}, so its new version is beside it: {new}")
        print(message.format(name=copy.name, new=path.name))
    elif path.exists() and path.suffix == ".ipynb":
        print(_("Updating {name}.").format(name=path.name))
    return path


def _names(path: Path, word: str) -> Iterator[Path]:
    """a.ipynb, a.word.ipynb, a.word2.ipynb and so on."""
    yield path
    for number in count(1):
        yield path.with_suffix(f".{word}{number if number > 1 else ''}{path.suffix}")
