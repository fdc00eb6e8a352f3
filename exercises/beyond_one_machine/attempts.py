"""Other answers that learners give. The tests run each in the lesson, in its starter's place."""


# %% 8.1 right
def reserve(db, order_id, amount):
    db.execute("BEGIN IMMEDIATE")
    select = "SELECT total - refunded FROM orders WHERE order_id = ?"
    row = db.execute(select, (order_id,)).fetchone()
    fits = row is not None and amount <= row[0]
    if fits:
        db.execute(
            "UPDATE orders SET refunded = refunded + ? WHERE order_id = ?", (amount, order_id)
        )
    db.execute("COMMIT")
    return fits


# %% 8.1 wrong: no longer fits
def reserve(db, order_id, amount):
    select = "SELECT total - refunded FROM orders WHERE order_id = ?"
    row = db.execute(select, (order_id,)).fetchone()
    if row is None or amount > row[0]:
        return False
    db.execute("UPDATE orders SET refunded = refunded + ? WHERE order_id = ?", (amount, order_id))
    return True


# %% 8.1 wrong: both must count
def reserve(db, order_id, amount):
    row = db.execute("SELECT refunded FROM orders WHERE order_id = ?", (order_id,)).fetchone()
    update = "UPDATE orders SET refunded = ? WHERE order_id = ? AND refunded + ? <= total"
    return bool(row) and db.execute(update, (row[0] + amount, order_id, amount)).rowcount == 1


# %% 8.1 wrong: exactly the `total`
def reserve(db, order_id, amount):
    update = "UPDATE orders SET refunded = refunded + ? WHERE order_id = ? AND refunded + ? < total"
    return db.execute(update, (amount, order_id, amount)).rowcount == 1


# %% 8.1 wrong: where the order's id should
def reserve(db, order_id, amount):
    update = (
        "UPDATE orders SET refunded = refunded + ? WHERE order_id = ? AND refunded + ? <= total"
    )
    return db.execute(update, (order_id, amount, amount)).rowcount == 1


# %% 8.1 wrong: one value for each
def reserve(db, order_id, amount):
    update = (
        "UPDATE orders SET refunded = refunded + ? WHERE order_id = ? AND refunded + ? <= total"
    )
    return db.execute(update, (amount, order_id)).rowcount == 1


# %% 8.1 wrong: Another order
def reserve(db, order_id, amount):
    update = "UPDATE orders SET refunded = refunded + ? WHERE refunded + ? <= total"
    return db.execute(update, (amount, amount)).rowcount > 0


# %% 8.2 right
from langgraph.types import CachePolicy


class Return(TypedDict, total=False):
    item: str
    customer: str
    price: int
    approved: bool


def build_worker(checkpointer, cache, price_of):
    def look_up(state):
        return {"price": price_of(state["item"])}

    def ask_reviewer(state):
        return {"approved": interrupt(state["price"]) is True}

    by_item = CachePolicy(key_func=lambda state: str(state.get("item")), ttl=60)
    builder = StateGraph(Return).add_node(look_up, cache_policy=by_item).add_node(ask_reviewer)
    builder.add_edge(START, "look_up").add_edge("look_up", "ask_reviewer")
    return builder.compile(checkpointer=checkpointer, cache=cache)


# %% 8.2 wrong: item alone
from langgraph.types import CachePolicy


class Return(TypedDict, total=False):
    item: str
    customer: str
    price: int
    approved: bool


def build_worker(checkpointer, cache, price_of):
    def look_up(state):
        return {"price": price_of(state["item"])}

    def ask_reviewer(state):
        return {"approved": interrupt(state["price"]) is True}

    by_item = CachePolicy(ttl=600)
    builder = StateGraph(Return).add_node(look_up, cache_policy=by_item).add_node(ask_reviewer)
    builder.add_edge(START, "look_up").add_edge("look_up", "ask_reviewer")
    return builder.compile(checkpointer=checkpointer, cache=cache)


# %% 8.2 wrong: that you are given
from langgraph.types import CachePolicy


class Return(TypedDict, total=False):
    item: str
    customer: str
    price: int
    approved: bool


def build_worker(checkpointer, cache, price_of):
    def look_up(state):
        return {"price": price_of(state["item"])}

    def ask_reviewer(state):
        return {"approved": interrupt(state["price"]) is True}

    by_item = CachePolicy(key_func=lambda state: state.get("item", ""), ttl=600)
    builder = StateGraph(Return).add_node(look_up, cache_policy=by_item).add_node(ask_reviewer)
    builder.add_edge(START, "look_up").add_edge("look_up", "ask_reviewer")
    return builder.compile(checkpointer=InMemorySaver(), cache=cache)


# %% 8.2 wrong: another customer's name
from langgraph.types import CachePolicy


class Return(TypedDict, total=False):
    item: str
    customer: str
    price: int
    approved: bool


def build_worker(checkpointer, cache, price_of):
    def look_up(state):
        return {**state, "price": price_of(state["item"])}

    def ask_reviewer(state):
        return {"approved": interrupt(state["price"]) is True}

    by_item = CachePolicy(key_func=lambda state: state.get("item", ""), ttl=600)
    builder = StateGraph(Return).add_node(look_up, cache_policy=by_item).add_node(ask_reviewer)
    builder.add_edge(START, "look_up").add_edge("look_up", "ask_reviewer")
    return builder.compile(checkpointer=checkpointer, cache=cache)


# %% 8.2 wrong: Never cache a node that pauses
from langgraph.types import CachePolicy


class Return(TypedDict, total=False):
    item: str
    customer: str
    price: int
    approved: bool


def build_worker(checkpointer, cache, price_of):
    def look_up(state):
        return {"price": price_of(state["item"])}

    def ask_reviewer(state):
        return {"approved": interrupt(state["price"]) is True}

    by_item = CachePolicy(key_func=lambda state: state.get("item", ""), ttl=600)
    builder = (
        StateGraph(Return)
        .add_node(look_up, cache_policy=by_item)
        .add_node(ask_reviewer, cache_policy=by_item)
    )
    builder.add_edge(START, "look_up").add_edge("look_up", "ask_reviewer")
    return builder.compile(checkpointer=checkpointer, cache=cache)


# %% 8.2 harmless
# The task gives only a longest time to live.
# 600 => 599 in ttl=600


# %% 8.1 wrong: was replaced
def reserve(db, order_id, amount):
    return (
        db.execute(
            "UPDATE orders SET refunded = ? WHERE order_id = ? AND refunded + ? <= total",
            (amount, order_id, amount),
        ).rowcount
        == 1
    )
