"""Where settings come from, and where a learner's files go."""

import os
import re
from io import StringIO
from pathlib import Path

from dotenv import dotenv_values
from dotenv.parser import Binding, parse_stream

from helpers.language import TRANSLATED, _

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
_SECOND_SETTING = re.compile(r"(COURSE_[A-Z_]+|_API_KEY|_BASE_URL) *=")  # a missing line break


def lessons_folder() -> Path:
    """The folder the learner works in. A translated edition shares its parent's."""
    here = Path.cwd()
    return here.parent if here.name in TRANSLATED else here


def env_file() -> Path | None:
    """The nearest `.env`, no higher than one above the lessons: beyond is someone else's."""
    folders = (Path.cwd(), lessons_folder(), lessons_folder().parent)
    return next((folder / ".env" for folder in folders if (folder / ".env").is_file()), None)


def env_file_values() -> dict[str, str]:
    """The settings in `.env`, with names in upper case. A line that cannot be read is an error.

    Skipping the line would be unsafe: without its address, a local server's key goes to OpenAI.
    """
    if not (path := env_file()):
        return {}
    try:
        text = path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        message = _("{path} is not UTF-8 text. Save it again with the encoding UTF-8.")
        raise ValueError(message.format(path=path)) from None
    for number, line in enumerate(text.split("\n"), start=1):
        if not all(map(_is_readable, parse_stream(StringIO(line)))):
            message = _(
                "Line {number} of {path} cannot be read. Write one setting on each line, as "
                "NAME=value, and close any quotes. Start a comment with #."
            )
            raise ValueError(message.format(number=number, path=path))
    values = dotenv_values(stream=StringIO(text))
    return {name.upper(): (value or "").strip() for name, value in values.items()}


def _is_readable(line: Binding) -> bool:
    if line.key is None:  # empty, or a comment
        return not line.error
    if line.value is None or _SECOND_SETTING.search(line.value):
        return False
    return bool(_NAME.fullmatch(line.key))


def setting(name: str) -> str:
    """A setting from the environment, else from `.env`, else "".

    The file is read again each time and is not kept in `os.environ`, so a key does not spread to
    child processes. An edit needs no kernel restart: run the cell that makes the model again.
    """
    if name in os.environ:
        return os.environ[name].strip()
    value = env_file_values().get(name, "")
    # Between double quotes, the \n of a Windows path is a new line. Word processors curl quotes.
    if not value.isprintable() or value.startswith(("“", "”", "‘", "’")):
        message = _("In {path}, type the value of {name} again, with no quotes around it.")
        raise ValueError(message.format(path=env_file(), name=name))
    return value


def work_file(name: str) -> Path:
    """A path for a file that outlives the kernel, in `.course/` next to the lessons."""
    folder = Path(setting("COURSE_HOME") or lessons_folder() / ".course").expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    return folder / name
