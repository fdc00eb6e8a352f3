"""Each section takes the place of a starter, and so may use the names that the lesson defines."""


# %% 8.1
def reserve(db, order_id, amount):
    update = (
        "UPDATE orders SET refunded = refunded + ? WHERE order_id = ? AND refunded + ? <= total"
    )
    return db.execute(update, (amount, order_id, amount)).rowcount == 1


# %% 8.2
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
    return builder.compile(checkpointer=checkpointer, cache=cache)
