"""The arguments of `course desk`. It imports nothing heavy, so that `--help` is instant."""

from argparse import SUPPRESS, ArgumentParser

EXIT_CODES = """exit codes: 0 done, 1 database or model failure, 2 bad input, 3 already decided,
4 no such ticket or order, or not waiting"""


def add_desk_options(desk: ArgumentParser) -> None:
    """Make `desk` the parser of `course desk`."""
    actions = desk.add_subparsers(dest="action", required=True)

    def action(name: str, summary: str, *arguments: str) -> ArgumentParser:
        parser = actions.add_parser(name, help=summary)
        for argument in arguments:
            required = {"required": True} if argument.startswith("--") else {}
            parser.add_argument(argument, **required)  # type: ignore[arg-type]
        return parser

    order = action("add-order", "record what the shop was paid", "order", "--customer", "--total")
    order.add_argument("--currency", default="USD", help="USD (the default) or KRW")
    action("orders", "list the orders").add_argument("--customer")
    action("order", "show an order and its refunds", "order")
    submit = action("submit", "submit a customer's words", "ticket_id")
    submit.add_argument("text", help="in single quotes, or the shell removes a $; - reads stdin")
    submit.add_argument("--customer", help="who is signed in")
    submit.add_argument("--order", help="if the text does not name it")
    action("request", "submit a refund form", "ticket_id", "--customer", "--order", "--amount")
    action("confirming", "list the tickets that wait for their customer")
    action("confirm", "the customer's yes", "ticket_id", "--customer")
    action("decline", "the customer's no", "ticket_id", "--customer")
    action("pending", "list the tickets that wait for a reviewer")
    for verb in ("approve", "reject"):
        decide = action(verb, f"{verb} a waiting ticket", "ticket_id")
        decide.add_argument("--reviewer", help="default: your login name")
        decide.add_argument("--note", default="")
        decide.set_defaults(order=None)
        if verb == "approve":
            decide.add_argument("--order", help="attach an order to a ticket that names none")
    action("escalated", "list the tickets that a person must take over")
    action("ledger", "list the refunds that were paid")
    action("audit", "show the audit trail").add_argument("ticket_id", nargs="?")
    action("recover", "finish the runs that a crash left unfinished")
    desk.epilog = EXIT_CODES
    desk.set_defaults(db=None, json=False)
    for level in (desk, *actions.choices.values()):  # accepted before or after the action
        where = "a SQLite path or PostgreSQL URL (default: COURSE_DESK, else lesson 07's desk)"
        level.add_argument("--db", default=SUPPRESS, help=where)
        level.add_argument("--json", action="store_true", default=SUPPRESS, help="print JSON")
