"""Where settings come from, and where a learner's files go."""

import os
from pathlib import Path

from dotenv import dotenv_values

from helpers.language import TRANSLATED, _


def lessons_folder() -> Path:
    """The folder the learner works in. A translated edition shares its parent's."""
    here = Path.cwd()
    return here.parent if here.name in TRANSLATED else here


def env_file() -> Path | None:
    """The nearest `.env`, no higher than one above the lessons: beyond is someone else's."""
    folders = (Path.cwd(), lessons_folder(), lessons_folder().parent)
    return next((folder / ".env" for folder in folders if (folder / ".env").is_file()), None)


def setting(name: str) -> str:
    """A setting from the environment, else from `.env`, else "".

    The file is read afresh each time and never copied into `os.environ`, so a key does not spread
    to child processes. An edit needs no kernel restart: run the cell that makes the model again.
    """
    if name in os.environ:
        return os.environ[name].strip()
    path = env_file()
    try:
        values = dotenv_values(path, encoding="utf-8-sig") if path else {}
    except UnicodeDecodeError:
        message = _("{path} is not UTF-8 text. Save it again with the encoding UTF-8.")
        raise ValueError(message.format(path=path)) from None
    value = (values.get(name) or "").strip()
    # Between double quotes, the \n of a Windows path is a new line. Word processors curl quotes.
    if not value.isprintable() or value.startswith(("“", "”", "‘", "’")):
        message = _("In {path}, type the value of {name} again, with no quotes around it.")
        raise ValueError(message.format(path=path, name=name))
    return value


def work_file(name: str) -> Path:
    """A path for a file that outlives the kernel, in `.course/` beside the lessons."""
    folder = Path(setting("COURSE_HOME") or lessons_folder() / ".course").expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name
