"""`course start`: update a learner's copy, and open JupyterLab on the lesson that they were on."""

import os
import sys
from pathlib import Path

from helpers.course import copies
from helpers.course.lessons import exercise_ids, lessons, subfolder
from helpers.course.progress_log import Progress, own_events
from helpers.language import _, language


def start(folder: Path, jupyter_options: list[str]) -> None:
    if not folder.exists():
        folder.mkdir(parents=True)
        (folder / ".gitignore").write_text("*\n")
    os.chdir(folder)
    page = where_to_continue(folder)  # before the update, which rewrites the files
    if fresh := [path for path in copies.copy(folder) if path.suffix == ".ipynb"]:
        _trust(fresh)
    os.environ.pop("COURSE_LANGUAGE", None)  # each notebook selects its own
    # So that `course` works in JupyterLab's terminal.
    os.environ["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', '')}"
    options = [f"--LabApp.default_url=/lab/tree/{page}"]
    if os.name == "posix" and not sys.stdout.isatty():  # else a login shell, which resets PATH
        shell = {"shell_command": [os.environ.get("SHELL", "sh")]}
        options.append(f"--ServerApp.terminado_settings={shell}")
    from jupyterlab.labapp import LabApp

    LabApp.launch_instance([*options, *jupyter_options])


def where_to_continue(folder: Path) -> str:
    """Name the next exercise, and return the notebook that was last saved or checked in."""
    edition = {lesson.number: lesson for lesson in lessons(language())}
    progress = Progress(own_events(), exercise_ids())
    # A lesson may be there twice, as `.new.ipynb` too. The one that was saved last is in use.
    saved = {int(path.name[:2]): path for path in copies.saved_by_the_learner(folder)}
    visits = [(path.stat().st_mtime, number) for number, path in saved.items() if number in edition]
    visits += [(event.time, int(event.exercise.partition(".")[0])) for event in progress.events]
    _time, number = max(visits, default=(0, min(edition)))
    ahead = [id for lesson in edition.values() if lesson.number >= number for id in lesson.starters]
    if progress.current in edition[number].starters:
        ahead = [progress.current]
    if visits and (unsolved := [id for id in ahead if id not in progress.solved]):
        message = _("Opening {lesson}. Your next exercise is {id}.")
        print(message.format(lesson=edition[number].title, id=unsolved[0]))
    return Path(subfolder(language()), saved.get(number, edition[number].path).name).as_posix()


def _trust(paths: list[Path]) -> None:
    """Sign our own fresh copies: JupyterLab hides the drawings of a notebook it does not trust."""
    import nbformat
    from nbformat.sign import NotebookNotary

    with NotebookNotary() as notary:
        for path in paths:
            notary.sign(nbformat.read(path, as_version=4))
