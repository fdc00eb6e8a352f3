"""Everything that is about expenses. Replace this file to make an agent for another job."""

from decimal import Decimal
from typing import Annotated

from langchain.tools import BaseTool, ToolException, ToolRuntime, tool
from pydantic import Field

from assistant.approvals import idempotency_key
from assistant.database import Database, sql
from assistant.documents import search_documents
from assistant.identity import Context

PROMPT = "You help employees with their expenses. Report only what your tools return. Be brief."

# These run at every start, so each must be safe to repeat. Money is stored in whole cents.
TABLES = [
    "CREATE TABLE IF NOT EXISTS budgets (employee TEXT PRIMARY KEY, cents INTEGER NOT NULL)",
    """CREATE TABLE IF NOT EXISTS expenses (key TEXT PRIMARY KEY,
        employee TEXT NOT NULL, cents INTEGER NOT NULL, purpose TEXT NOT NULL)""",
    """INSERT INTO budgets VALUES ('user-1', 50000), ('user-2', 20000), ('approver-1', 50000)
        ON CONFLICT DO NOTHING""",
]

# Every tool that is not listed here needs an approval.
READ_ONLY = {"search_documents", "list_expenses"}

# For the fake model: an example, a pattern for the whole request, and the tool to call.
FAKE_RULES = [
    ("Claim $20 for a taxi", r"claim \$?(?P<amount>[-\d.]+) for (?P<purpose>.+)", "claim_expense"),
    ("Show my expenses", r"(show|list) my (expenses|budget)", "list_expenses"),
    ("What is the limit for hotels?", r"(?P<question>.+\?)", "search_documents"),
]

Dollars = Annotated[Decimal, Field(gt=0, le=10_000, decimal_places=2)]
Line = Annotated[str, Field(max_length=200, pattern=r"^[^\x00-\x1f]+$")]


def make_tools(db: Database) -> list[BaseTool]:
    @tool
    async def list_expenses(runtime: ToolRuntime[Context]) -> str:
        """List the user's paid expenses, and the budget that is left."""
        user = runtime.context.user
        paid = await db.run("SELECT * FROM expenses WHERE employee = :user", user=user)
        budget = await db.run("SELECT cents FROM budgets WHERE employee = :user", user=user)
        lines = [f"${row.cents / 100:.2f} for {row.purpose}" for row in paid]
        return "\n".join([*lines, f"Budget left: ${budget[0].cents / 100 if budget else 0:.2f}"])

    @tool
    async def claim_expense(amount: Dollars, purpose: Line, runtime: ToolRuntime[Context]) -> str:
        """Pay the user back for an expense. The amount is in dollars."""
        key, user, cents = idempotency_key(runtime), runtime.context.user, int(amount * 100)
        record = """INSERT INTO expenses VALUES (:key, :user, :cents, :purpose)
            ON CONFLICT DO NOTHING RETURNING key"""
        spend = """UPDATE budgets SET cents = cents - :cents
            WHERE employee = :user AND cents >= :cents RETURNING cents"""
        async with db.engine.begin() as connection:  # one transaction: both changes, or neither
            is_new = await sql(connection, record, key=key, user=user, cents=cents, purpose=purpose)
            if is_new and not await sql(connection, spend, user=user, cents=cents):
                raise ToolException("Not paid: the amount is more than the budget that is left.")
        return f"Paid ${amount:.2f} for {purpose}."

    return [search_documents, list_expenses, claim_expense]
