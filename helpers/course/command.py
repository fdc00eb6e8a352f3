"""The `course` command. Only the chosen command's module is imported, so `--help` is instant."""

import io
import os
import sys
from argparse import ArgumentParser
from pathlib import Path
from pkgutil import resolve_name

from helpers.course.desk_options import add_desk_options
from helpers.language import LANGUAGES


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="course", description="A hands-on LangGraph course.")
    commands = parser.add_subparsers(required=True, metavar="command")

    def command(name: str, summary: str, calls: str) -> ArgumentParser:
        """The function that it `calls` gets the options by name, and may return an exit code."""
        options = commands.add_parser(name, help=summary)
        options.set_defaults(function=f"helpers.course.{calls}")
        return options

    start = command("start", "copy the lessons and open JupyterLab on them", "start:start")
    start.epilog = "Other options, such as --no-browser or --port=8900, go to JupyterLab."
    start.allow_abbrev = False
    start.set_defaults(jupyter_options=[])
    where = "your copy (default: my-lessons)"
    start.add_argument("--dir", dest="folder", type=_folder, default="my-lessons", help=where)
    copy = command("copy", "copy or update the lessons; keeps your changes", "copies:copy")
    doctor = command("doctor", "check the set-up", "doctor:exit_code")
    report = command(
        "progress", "show who has solved what, and who is stuck", "class_report:report"
    )
    report.add_argument("patterns", nargs="+", metavar="path", help="a learner's folder or file")
    report.add_argument("--only", nargs="+", default=[], help="lessons or exercises, as in 3 5.1")
    report.add_argument("--csv", dest="as_csv", action="store_true", help="print CSV")
    export = command("export", "write the course as a static website", "export:export")
    export.add_argument("--live", action="store_true", help="let the lessons run in the browser")
    new = command("new", "start a project of your own", "new_project:new_project")
    add_desk_options(command("desk", "work a support desk", "desk_command:run"))
    for options in (copy, export, new):
        options.add_argument("folder", type=_folder)
    for options in (start, copy, doctor, report):
        options.add_argument("--lang", choices=LANGUAGES, type=str.lower)
    return parser


def _folder(typed: str) -> Path:
    return Path(typed).expanduser().resolve()


def main(argv: list[str] | None = None) -> int:
    parser = _parser()
    known, others = parser.parse_known_args(argv)
    options = vars(known)
    if "jupyter_options" in options:
        options["jupyter_options"] = others
    elif others:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    if code := options.pop("lang", None):
        os.environ["COURSE_LANGUAGE"] = code
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, a pipe is in the old code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        result = resolve_name(options.pop("function"))(**options)
    except (OSError, ValueError) as error:
        print(f"course: {error}", file=sys.stderr)
        return 1 if isinstance(error, OSError) else 2
    return result if isinstance(result, int) else 0
