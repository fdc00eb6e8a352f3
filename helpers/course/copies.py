"""`course copy` and `course start`: a learner's own copy of the lessons, kept up to date."""

import hashlib
import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from helpers.course.lessons import notebooks, subfolder
from helpers.language import _, language
from helpers.shipped import NOTEBOOKS

RECORD = ".copied-v1.json"  # each file's Fingerprint, as it was last handed out
_UNRECORDED = Path(__file__).with_name("unrecorded_copies.json")  # what 0.1.0 handed out


class Fingerprint(NamedTuple):
    whole: str
    sources: str  # running a lesson leaves this as it is


def fingerprint(content: bytes) -> Fingerprint:
    whole = sources = hashlib.sha256(content).hexdigest()
    with suppress(ValueError, LookupError, TypeError):  # a picture has no cells
        cells = [(c["cell_type"], "".join(c["source"])) for c in json.loads(content)["cells"]]
        written = [cell for cell in cells if cell[1]]  # Shift+Enter adds an empty last cell
        sources = hashlib.sha256(json.dumps(written).encode()).hexdigest()
    return Fingerprint(whole, sources)


def copy(folder: Path) -> list[Path]:
    """Bring `folder` up to date without losing any work, and return the files written."""
    lessons = notebooks(language())
    record = json.loads(_UNRECORDED.read_bytes())
    with suppress(FileNotFoundError, ValueError):  # with no record, a copy counts as changed
        record |= json.loads((folder / RECORD).read_bytes())
    before, written = dict(record), []
    for source in [*lessons, *sorted(lessons[0].parent.glob("images/*.*"))]:
        name, content = source.relative_to(NOTEBOOKS).as_posix(), source.read_bytes()
        new, old = fingerprint(content), Fingerprint(*record.get(name, ("", "")))
        if path := _make_room(folder / name, content, new, old):
            _write_whole(path, content)
            written.append(path)
        record[name] = list(new)
    if record != before:
        _write_whole(folder / RECORD, json.dumps(record, indent=1).encode())
    copied = sum(path.suffix == ".ipynb" for path in written)
    message = _("{folder}: {copied} lessons copied, {kept} already there and left as they are.")
    target = folder / subfolder(language())
    print(message.format(folder=target, copied=copied, kept=len(lessons) - copied))
    return written


def _make_room(copy: Path, content: bytes, new: Fingerprint, old: Fingerprint) -> Path | None:
    """Where the new version should go, or None if the learner has had it."""
    for path in _names(copy, "new"):
        if not path.exists():
            break
        theirs = path.read_bytes()
        mine = fingerprint(theirs)
        if mine.whole == new.whole:
            return None
        if mine.whole == old.whole or content.startswith(theirs):  # untouched, or cut short
            break
        is_cut_short = theirs.startswith(b'{\n "cells"') and mine.sources == mine.whole
        if is_cut_short or mine.sources == old.sources != new.sources:
            # Its outputs may have cost money, and half a file may hold half an answer.
            earlier = _names(copy.parent / "earlier" / copy.name, "old")
            kept = next(name for name in earlier if not name.exists())
            _write_whole(kept, theirs)
            print(_("Your copy of {name} is kept as {kept}.").format(name=path.name, kept=kept))
            break
        if new.sources in (mine.sources, old.sources):
            return None
    if path != copy:
        message = _("You changed {name}, so its new version is beside it: {new}")
        print(message.format(name=copy.name, new=path.name))
    elif path.exists():
        print(_("Updating {name}.").format(name=path.name))
    return path


def _names(path: Path, word: str) -> Iterator[Path]:
    """a.ipynb, a.word.ipynb, a.word2.ipynb and so on."""
    yield path
    for number in count(1):
        yield path.with_suffix(f".{word}{number if number > 1 else ''}{path.suffix}")


def _write_whole(path: Path, content: bytes) -> None:
    """A full disk or a power cut leaves the file as it was."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def start(folder: Path, jupyter_options: list[str]) -> None:
    """Update the copy in `folder`, and open JupyterLab on its first lesson."""
    if not folder.exists():
        _write_whole(folder / ".gitignore", b"*\n")
    if fresh := [path for path in copy(folder) if path.suffix == ".ipynb"]:
        _trust(fresh)
    first = Path(subfolder(language()), notebooks(language())[0].name).as_posix()
    os.environ.pop("COURSE_LANGUAGE", None)  # each notebook selects its own
    # So that `course` works in JupyterLab's terminal.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    options = [f"--LabApp.default_url=/lab/tree/{first}"]
    if os.name == "posix" and not sys.stdout.isatty():  # else a login shell, which resets PATH
        shell = {"shell_command": [os.environ.get("SHELL", "sh")]}
        options.append(f"--ServerApp.terminado_settings={shell}")
    os.chdir(folder)
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance([*options, *jupyter_options])


def _trust(paths: list[Path]) -> None:
    """Sign our own fresh copies: JupyterLab hides the drawings of a notebook it does not trust."""
    import nbformat
    from nbformat.sign import NotebookNotary

    with NotebookNotary() as notary:
        for path in paths:
            notary.sign(nbformat.read(path, as_version=4))
