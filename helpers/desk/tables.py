"""The desk's stored formats. A new desk takes the same steps as an old one that is upgraded."""

from helpers.approvals.storage import Database


def upgrades(db: Database) -> list[list[str]]:
    # Amounts are text, so that neither database rounds them.
    to_format_1 = [
        f"""CREATE TABLE desk_tickets (
            n {db.serial}, ticket_id TEXT NOT NULL UNIQUE, text TEXT NOT NULL,
            status TEXT NOT NULL, amount TEXT, currency TEXT, reason TEXT NOT NULL DEFAULT '',
            reply TEXT NOT NULL DEFAULT '', interrupt_id TEXT)""",
        "CREATE INDEX desk_tickets_by_status ON desk_tickets (status, n)",
        f"""CREATE TABLE desk_refunds (
            n {db.serial}, key TEXT NOT NULL UNIQUE, ticket_id TEXT NOT NULL,
            amount TEXT NOT NULL, currency TEXT NOT NULL, at TEXT NOT NULL)""",
        f"""CREATE TABLE desk_audit (
            n {db.serial}, ticket_id TEXT NOT NULL, at TEXT NOT NULL, actor TEXT NOT NULL,
            action TEXT NOT NULL, reason TEXT NOT NULL)""",
        "CREATE INDEX desk_audit_by_ticket ON desk_audit (ticket_id)",
    ]
    to_format_2 = [
        f"""CREATE TABLE desk_orders (
            n {db.serial}, order_id TEXT NOT NULL UNIQUE, customer TEXT NOT NULL,
            total TEXT NOT NULL, currency TEXT NOT NULL, number TEXT NOT NULL)""",
        "CREATE INDEX desk_orders_by_number ON desk_orders (number)",
        "CREATE INDEX desk_orders_by_customer ON desk_orders (customer, n)",
        "ALTER TABLE desk_tickets ADD confirmation_id TEXT",
        "ALTER TABLE desk_tickets ADD customer TEXT",
        "ALTER TABLE desk_tickets ADD order_id TEXT",
        "ALTER TABLE desk_tickets ADD request TEXT NOT NULL DEFAULT '{}'",
        "ALTER TABLE desk_refunds ADD order_id TEXT",
        "CREATE INDEX desk_refunds_by_order ON desk_refunds (order_id)",
        *db.append_only("desk_refunds", "key"),
        *db.append_only("desk_audit"),
    ]
    to_format_3 = [
        "ALTER TABLE desk_orders ADD key TEXT",  # DeskStore fills it in, as SQL cannot compute it
        "CREATE INDEX desk_orders_by_key ON desk_orders (key)",
        "DROP INDEX desk_orders_by_number",
        "CREATE INDEX desk_orders_by_number ON desk_orders (customer, number)",
        """CREATE INDEX desk_tickets_by_customer ON desk_tickets (customer)
            WHERE customer IS NOT NULL""",
        "CREATE INDEX desk_refunds_by_ticket ON desk_refunds (ticket_id)",
        "CREATE TABLE desk_customers (customer TEXT PRIMARY KEY)",  # a row to lock while paying
    ]
    return [to_format_1, to_format_2, to_format_3]
