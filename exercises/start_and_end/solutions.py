"""Each section takes the place of a starter, and so may use the names that the lesson defines."""

# %% 5.1
builder = StateGraph(State).add_node(pick).add_node(pack).add_node(ship)
builder.add_edge(START, "pick").add_edge("pick", "pack").add_edge("ship", END)
builder.add_edge("pack", "ship")
warehouse = builder.compile()


# %% 5.2
def triage(state):
    if not state["text"].strip():
        return END
    return "refund" if "refund" in state["text"].lower() else "reply"


# %% 5.3
charge, confirm = step("charge"), step("confirm")

builder = StateGraph(State).add_node(pick).add_node(pack).add_node(charge).add_node(confirm)
builder.add_edge(START, "pick").add_edge("pick", "pack").add_edge(START, "charge")
builder.add_edge(["pack", "charge"], "confirm")
order = builder.compile()


# %% 5.4
class Delivery(TypedDict, total=False):
    home_on: int
    tries: int
    delivered: bool


def knock(state):
    tries = state.get("tries", 0) + 1
    return {"tries": tries, "delivered": tries == state["home_on"]}


def again(state):
    return END if state["delivered"] or state["tries"] == 3 else "knock"


builder = StateGraph(Delivery).add_node(knock).add_edge(START, "knock")
courier = builder.add_conditional_edges("knock", again, ["knock", END]).compile()
