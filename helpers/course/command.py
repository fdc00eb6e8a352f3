"""The `course` command. Each command imports what it needs, so that `--help` is instant."""

import argparse
import io
import os
import sys

from helpers.course.desk_options import add_desk_options
from helpers.language import LANGUAGES


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="course", description="A hands-on LangGraph course.")
    commands = parser.add_subparsers(dest="command", required=True)
    start = commands.add_parser(
        "start",
        help="copy the lessons and open JupyterLab on them",
        epilog="Other options, such as --no-browser or --port=8900, go to JupyterLab.",
        allow_abbrev=False,
    )
    start.add_argument("--dir", default="my-lessons", help="your copy (default: my-lessons)")
    copy = commands.add_parser("copy", help="copy or update the lessons; keeps your changes")
    copy.add_argument("dir")
    doctor = commands.add_parser("doctor", help="check the set-up")
    report = commands.add_parser("progress", help="show who has solved what, and who is stuck")
    report.add_argument("paths", nargs="+", metavar="path", help="a learner's folder or file")
    report.add_argument("--only", nargs="+", default=[], help="lessons or exercises, as in 3 5.1")
    report.add_argument("--csv", action="store_true", help="print CSV for a spreadsheet")
    for command in (start, copy, doctor, report):
        command.add_argument("--lang", choices=LANGUAGES, type=str.lower)
    export = commands.add_parser("export", help="write the course as a static website")
    export.add_argument("dir")
    export.add_argument("--live", action="store_true", help="let the lessons run in the browser")
    commands.add_parser("new", help="start a project of your own").add_argument("dir")
    add_desk_options(commands.add_parser("desk", help="work a support desk"))
    return parser


def main(argv: list[str] | None = None) -> int:
    parser = _parser()
    arguments, others = parser.parse_known_args(argv)
    if others and arguments.command != "start":
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    if getattr(arguments, "lang", None):
        os.environ["COURSE_LANGUAGE"] = arguments.lang
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # on Windows, a pipe is in the old code page
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        return _run(arguments, others)
    except (OSError, ValueError) as error:
        print(f"course: {error}", file=sys.stderr)
        return 1 if isinstance(error, OSError) else 2


def _run(arguments: argparse.Namespace, others: list[str]) -> int:
    if arguments.command == "desk":
        from helpers.course.desk_command import run

        return run(arguments)
    if arguments.command == "doctor":
        from helpers.course.doctor import doctor

        return 0 if doctor().passed else 1
    if arguments.command == "progress":
        from helpers.course.class_report import report

        return report(arguments.paths, arguments.only, arguments.csv)
    from pathlib import Path

    folder = Path(arguments.dir).expanduser().resolve()
    if arguments.command == "export":
        from helpers.course.export import export

        print(export(folder, arguments.live))
    elif arguments.command == "new":
        from helpers.course.new_project import new_project

        print(new_project(folder))
    elif arguments.command == "copy":
        from helpers.course.copies import copy

        copy(folder)
    else:
        from helpers.course.start import start

        start(folder, others)
    return 0
