"""The arguments of `course desk`. It imports nothing heavy, so that `--help` is instant."""

from argparse import SUPPRESS, ArgumentParser

EXIT_CODES = """exit codes: 0 done, 1 database or model failure, 2 bad input, 3 already decided,
4 no such ticket or order, or not waiting"""


def add_desk_options(desk: ArgumentParser) -> None:
    """Make `desk` the parser of `course desk`."""
    actions = desk.add_subparsers(required=True, metavar="action")

    def action(usage: str, summary: str, method: str, **fixed: object) -> ArgumentParser:
        """`usage` is its name and required arguments. The desk's `method` gets them by name."""
        name, *arguments = usage.split()
        parser = actions.add_parser(name, help=summary)
        parser.set_defaults(method=method, **fixed)
        for argument in arguments:
            parser.add_argument(argument).required = True
        return parser

    order = action(
        "add-order order --customer --total", "record what the shop was paid", "add_order"
    )
    order.add_argument("--currency", default="USD", help="USD (the default) or KRW")
    action("orders", "list the orders", "orders").add_argument("--customer")
    action("order order", "show an order and its refunds", "order")
    submit = action("submit ticket_id", "submit a customer's words", "submit")
    submit.add_argument("text", help="in single quotes, or the shell removes a $; - reads stdin")
    submit.add_argument("--customer", help="who is signed in")
    submit.add_argument("--order", help="if the text does not name it")
    action(
        "request ticket_id --customer --order --amount", "submit a refund form", "request_refund"
    )
    action(
        "confirming", "list the tickets that wait for a customer", "tickets", status="confirming"
    )
    action("confirm ticket_id --customer", "the customer's yes", "confirm", agreed=True)
    action("decline ticket_id --customer", "the customer's no", "confirm", agreed=False)
    action("pending", "list the tickets that wait for a reviewer", "pending")
    approve = action("approve ticket_id", "approve a waiting ticket", "decide", approved=True)
    approve.add_argument("--order", help="attach an order to a ticket that names none")
    reject = action("reject ticket_id", "reject a waiting ticket", "decide", approved=False)
    for decision in (approve, reject):
        decision.add_argument("--reviewer", help="default: your login name")
        decision.add_argument("--note", default="")
    action("escalated", "list the tickets that need a person", "tickets", status="escalated")
    action("ledger", "list the refunds that were paid", "refunds")
    action("audit", "show the audit trail", "audit").add_argument("ticket_id", nargs="?")
    action("recover", "finish the runs that a crash left unfinished", "recover")
    desk.epilog = EXIT_CODES
    for level in (desk, *actions.choices.values()):  # accepted before or after the action
        where = "a SQLite path or PostgreSQL URL (default: COURSE_DESK, else lesson 07's desk)"
        level.add_argument("--db", default=SUPPRESS, help=where)
        level.add_argument(
            "--json", dest="as_json", action="store_true", default=SUPPRESS, help="print JSON"
        )
