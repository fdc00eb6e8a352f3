"""`course desk`."""

import getpass
import json
import sys
from argparse import Namespace
from dataclasses import asdict
from pathlib import Path
from typing import Any

from helpers.approvals import AlreadyDecided, NotWaiting
from helpers.approvals.database import DatabaseError, is_url
from helpers.desk import Desk, Ticket
from helpers.desk.inputs import LONGEST_TEXT
from helpers.language import _
from helpers.models import ModelError
from helpers.settings import setting, work_file

_EXIT_CODES: dict[type[Exception], int] = {
    DatabaseError: 1,
    ModelError: 1,
    ValueError: 2,
    AlreadyDecided: 3,
    NotWaiting: 4,
}


def run(arguments: Namespace) -> int:
    try:
        result = _act(arguments)
    except tuple(_EXIT_CODES) as error:
        if arguments.json:
            print(json.dumps({"error": type(error).__name__, "message": str(error)}))
        else:
            print(_printable(f"course: {error}"), file=sys.stderr)
        return next(code for kind, code in _EXIT_CODES.items() if isinstance(error, kind))
    if arguments.json:
        data = [asdict(row) for row in result] if isinstance(result, list) else asdict(result)
        print(json.dumps(data, default=str))
    else:
        for row in result if isinstance(result, list) else [result]:
            print("  ".join(_printable(str(cell)) for cell in _cells(row) if cell))
        if not result:
            print(_("Nothing to show."), file=sys.stderr)
    return 0


def _act(arguments: Namespace) -> Any:
    named = arguments.db or setting("COURSE_DESK")
    db, action = named or work_file("desk.sqlite"), arguments.action
    is_new = not is_url(db) and not Path(db).expanduser().exists()
    if is_new and action != "submit":
        message = _("There is no desk at {path}. Run this in the lessons' folder, or give --db.")
        raise DatabaseError(message.format(path=db))
    with Desk(db) as desk:
        if is_new and not named:
            message = _("Started a new desk at {path}. Lesson 07's is in the lessons' folder.")
            print(message.format(path=db), file=sys.stderr)
        if action == "submit":
            text = arguments.text
            if text == "-":
                text = sys.stdin.buffer.read(LONGEST_TEXT * 8).decode("utf-8-sig")
            return desk.submit(arguments.ticket_id, text)
        if action in ("approve", "reject"):
            reviewer = getpass.getuser() if arguments.reviewer is None else arguments.reviewer
            approved = action == "approve"
            return desk.decide(
                arguments.ticket_id, approved=approved, reviewer=reviewer, note=arguments.note
            )
        if action == "audit":
            return desk.audit(arguments.ticket_id and desk.ticket(arguments.ticket_id).ticket_id)
        return desk.pending() if action == "pending" else desk.recover()


def _cells(row: Any) -> tuple[object, ...]:
    if not isinstance(row, Ticket):
        return row.at, row.ticket_id, row.actor, row.action, row.reason
    if row.status == "waiting":
        return row.ticket_id, row.status, row.money, row.text, f"({row.reason})"
    return row.ticket_id, row.status, row.money, row.reply or row.reason


def _printable(text: str) -> str:
    """A customer's text must not forge a line or steer the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
