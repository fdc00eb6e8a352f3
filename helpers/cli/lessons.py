"""`course copy` and `course start`."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from helpers.locale import _, language


def notebooks(code: str) -> list[Path]:
    """One edition's notebooks: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    root = (
        package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"
    )
    return sorted((root / subfolder(code)).glob("[0-9]*.ipynb"))


def subfolder(code: str) -> str:
    return "" if code == "en" else code


def copy(folder: Path) -> list[Path]:
    """Copy the lessons that `folder` lacks, and return the new files."""
    target, sources, copied = folder / subfolder(language()), notebooks(language()), []
    target.mkdir(parents=True, exist_ok=True)
    for source in sources:
        with suppress(FileExistsError), (target / source.name).open("xb") as file:
            file.write(source.read_bytes())
            copied.append(target / source.name)
    message = _("{folder}: {copied} lessons copied, {kept} already there and left as they are.")
    print(message.format(folder=target, copied=len(copied), kept=len(sources) - len(copied)))
    return copied


def start(folder: Path, jupyter_options: list[str]) -> None:
    is_new = not folder.exists()
    if copied := copy(folder):
        _trust(copied)
    if is_new:
        (folder / ".gitignore").write_text("*\n")
    first = Path(subfolder(language()), notebooks(language())[0].name).as_posix()
    os.environ.pop("COURSE_LANGUAGE", None)  # each notebook selects its own
    # So that `course` works in JupyterLab's terminal.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    os.chdir(folder)
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance([f"--LabApp.default_url=/lab/tree/{first}", *jupyter_options])


def _trust(paths: list[Path]) -> None:
    """Sign our own fresh copies: JupyterLab hides the drawings of a notebook it does not trust."""
    import nbformat
    from nbformat.sign import NotebookNotary

    with NotebookNotary() as notary:
        for path in paths:
            notary.sign(nbformat.read(path, as_version=4))
