"""`course new DIR`: copy the starter project, as the learner's own code."""

import shutil
from pathlib import Path

from helpers.language import _
from helpers.shipped import STARTER

_ALLOWED_IN_AN_EMPTY_FOLDER = {".git", ".DS_Store"}  # a new repository; a folder opened on macOS


def new_project(folder: Path) -> None:
    """Copy the starter into a new or empty folder, and say what to do next."""
    if folder.exists() and {path.name for path in folder.iterdir()} - _ALLOWED_IN_AN_EMPTY_FOLDER:
        message = _("{folder} is not empty, so nothing was copied. Choose a new folder.")
        raise FileExistsError(message.format(folder=folder))
    if folder.is_relative_to(STARTER.resolve()):
        raise OSError(_("Choose a folder outside {folder}.").format(folder=STARTER))
    # If the starter was run in place, it holds tokens, databases, and a lock with download addresses.
    lines = (STARTER / ".gitignore").read_text("utf-8").splitlines()
    ignored = [line.rstrip("/") for line in lines if not line.startswith("#")]
    ignore = shutil.ignore_patterns(*ignored, "uv.lock", *_ALLOWED_IN_AN_EMPTY_FOLDER)
    shutil.copytree(
        STARTER, folder, ignore=ignore, copy_function=shutil.copyfile, dirs_exist_ok=True
    )
    message = _("Your project is in {folder}. Read its README.md, and run `uv run pytest` there.")
    print(message.format(folder=folder))
