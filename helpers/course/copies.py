"""`course copy` and `course start`."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from helpers.course.lessons import notebooks, subfolder
from helpers.language import _, language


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
