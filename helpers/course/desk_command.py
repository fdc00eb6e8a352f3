"""`course desk`."""

import getpass
import json
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from helpers.approvals import AlreadyDecided, NotWaiting
from helpers.approvals.database import is_url
from helpers.approvals.storage import DatabaseError
from helpers.desk import Desk, Order, Ticket, TicketError
from helpers.desk.inputs import LONGEST_TEXT
from helpers.desk.queries import UnknownOrder
from helpers.desk.records import AuditEntry, Refund
from helpers.language import _
from helpers.models import ModelError
from helpers.settings import setting, work_file

_EXIT_CODES: dict[type[Exception], int] = {
    DatabaseError: 1,
    ModelError: 1,
    UnknownOrder: 4,
    ValueError: 2,
    AlreadyDecided: 3,
    NotWaiting: 4,
}


def run(method: str, db: str = "", as_json: bool = False, **arguments: Any) -> int:
    """Call one method of a desk and print its result. Returns the exit code."""
    try:
        if method == "submit" and arguments["text"] == "-":
            arguments["text"] = _standard_input()
        if method == "decide" and arguments["reviewer"] is None:
            arguments["reviewer"] = getpass.getuser()
        with _open(db, may_be_new=method in ("submit", "add_order")) as desk:
            if method == "audit" and arguments["ticket_id"]:
                desk.ticket(arguments["ticket_id"])  # a mistyped id is an error, not an empty trail
            _show(desk, getattr(desk, method)(**arguments), as_json)
        return 0
    except tuple(_EXIT_CODES) as error:
        if as_json:
            print(json.dumps({"error": type(error).__name__, "message": str(error)}))
        else:
            print(_printable(f"course: {error}"), file=sys.stderr)
        return next(code for kind, code in _EXIT_CODES.items() if isinstance(error, kind))


def _standard_input() -> str:
    most = LONGEST_TEXT * 4 + 8  # four bytes a character, a byte order mark and a line end
    if len(data := sys.stdin.buffer.read(most + 1)) > most:
        message = _("Standard input is too long: a ticket may have {limit:,} characters.")
        raise TicketError(message.format(limit=LONGEST_TEXT))
    try:
        return data.decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise TicketError(_("Standard input is not UTF-8. Save the text as UTF-8.")) from None


def _open(given: str, may_be_new: bool) -> Desk:
    named = given or setting("COURSE_DESK")
    db = named or work_file("desk.sqlite")
    is_new = not is_url(db) and not Path(db).expanduser().exists()
    if is_new and not may_be_new:
        message = _("There is no desk at {path}. Run this in the lessons' folder, or give --db.")
        raise DatabaseError(message.format(path=db))
    desk = Desk(db)
    if is_new and not named:
        message = _("Started a new desk at {path}. Lesson 07's is in the lessons' folder.")
        print(message.format(path=db), file=sys.stderr)
    return desk


def _show(desk: Desk, result: Any, as_json: bool) -> None:
    rows = result if isinstance(result, list) else [result]
    if as_json:
        data = [asdict(r) | ({"left": r.left} if isinstance(r, Order) else {}) for r in rows]
        print(json.dumps(data if rows is result else data[0], default=str))
        return
    for row in rows:  # a list is for a reviewer, and one ticket may be the reply to its sender
        cells = _cells(desk, row, for_reviewer=rows is result)
        print("  ".join(_printable(str(cell)) for cell in cells if cell))
    if not rows:
        print(_("Nothing to show."), file=sys.stderr)


def _cells(
    desk: Desk, row: Ticket | Order | Refund | AuditEntry, for_reviewer: bool
) -> Iterator[object]:
    if isinstance(row, AuditEntry):
        yield from (row.at, row.ticket_id, row.who, _(row.action), row.reason)
    elif isinstance(row, Refund):
        yield from (row.at, row.ticket_id, row.order, row.money)
    elif isinstance(row, Order):
        yield from (row.order_id, row.customer, row.history)
    elif row.status in ("waiting", "escalated"):  # a person needs the whole picture
        yield from (row.ticket_id, _(row.status), row.money, row.text, f"({row.reason})")
        if for_reviewer and (order := desk.order_of(row)):
            yield f"[{order.order_id} {order.customer}: {order.history}]"
    else:
        yield from (row.ticket_id, _(row.status), row.money, row.reply or row.reason)


def _printable(text: str) -> str:
    """A customer's text must not forge a line or steer the terminal."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)
