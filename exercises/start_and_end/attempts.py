"""Other answers that learners give. The tests run each in the lesson, in its starter's place."""

# %% 5.1 right
builder = StateGraph(State).add_node(pick).add_node(pack).add_node(ship)
builder.add_edge(START, "pick").add_edge("pick", "pack").add_edge("ship", END)
builder.add_conditional_edges("pack", lambda s: "ship", ["ship"])
warehouse = builder.compile()

# %% 5.1 wrong: hangs from START
builder = StateGraph(State).add_node(pick).add_node(pack).add_node(ship)
builder.add_edge(START, "pick").add_edge("pick", "pack").add_edge("ship", END)
builder.add_edge(START, "ship")
warehouse = builder.compile()

# %% 5.1 wrong: does not follow
builder = StateGraph(State).add_node(pick).add_node(pack).add_node(ship)
builder.add_edge(START, "pick").add_edge("pick", "pack").add_edge("ship", END)
builder.add_edge("pick", "ship")
warehouse = builder.compile()


# %% 5.2 right
def triage(state):
    if state["text"].split() == []:
        return END
    return "refund" if "refund" in state["text"].lower() else "reply"


# %% 5.2 wrong: is not END
def triage(state):
    if not state["text"].strip():
        return "END"
    return "refund" if "refund" in state["text"].lower() else "reply"


# %% 5.2 wrong: Mind capitals
def triage(state):
    if not state["text"].strip():
        return END
    return "refund" if "refund" in state["text"] else "reply"


# %% 5.3 right
charge, confirm = step("charge"), step("confirm")

builder = (
    StateGraph(State).add_node(pick).add_node(pack).add_node(charge).add_node(confirm, defer=True)
)
builder.add_edge(START, "pick").add_edge("pick", "pack").add_edge(START, "charge")
builder.add_edge("pack", "confirm").add_edge("charge", "confirm")
order = builder.compile()

# %% 5.3 right
charge, confirm = step("charge"), step("confirm")

builder = StateGraph(State).add_node(pick).add_node(pack).add_node(charge).add_node(confirm)
builder.add_edge("fork", "pick").add_edge("pick", "pack").add_edge("fork", "charge")
builder.add_edge(["pack", "charge"], "confirm")
order = builder.add_node("fork", lambda state: {}).add_edge(START, "fork").compile()

# %% 5.3 wrong: only by luck
charge, confirm = step("charge"), step("confirm")

builder = StateGraph(State).add_node(pick).add_node(pack).add_node(charge).add_node(confirm)
builder.add_edge(START, "pick").add_edge("pick", "pack").add_edge(START, "charge")
builder.add_edge("pack", "confirm")
order = builder.compile()

# %% 5.3 wrong: ran twice
charge, confirm = step("charge"), step("confirm")

builder = StateGraph(State).add_node(pick).add_node(pack).add_node(charge).add_node(confirm)
builder.add_edge(START, "pick").add_edge("pick", "pack").add_edge(START, "charge")
builder.add_edge("pack", "confirm").add_edge("charge", "confirm")
order = builder.compile()

# %% 5.3 wrong: one after the other
charge, confirm = step("charge"), step("confirm")

builder = StateGraph(State).add_node(pick).add_node(pack).add_node(charge).add_node(confirm)
builder.add_edge(START, "pick").add_edge("pick", "pack").add_edge("pack", "charge")
builder.add_edge(["pack", "charge"], "confirm")
order = builder.compile()


# %% 5.4 right
class Delivery(TypedDict, total=False):
    home_on: int
    tries: int
    delivered: bool


def knock(state):
    tries = state.get("tries", 0) + 1
    new = {"tries": tries, "delivered": tries == state["home_on"]}
    return Command(update=new, goto=again(new))


def again(state):
    return END if state["delivered"] or state["tries"] == 3 else "knock"


builder = StateGraph(Delivery).add_node(knock).add_edge(START, "knock")
courier = builder.compile()


# %% 5.4 wrong: list of destinations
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
courier = builder.add_conditional_edges("knock", again, ["knock"]).compile()


# %% 5.4 wrong: loops without end
class Delivery(TypedDict, total=False):
    home_on: int
    tries: int
    delivered: bool


def knock(state):
    tries = state.get("tries", 0) + 1
    return {"tries": tries, "delivered": tries == state["home_on"]}


def again(state):
    return END if False else "knock"


builder = StateGraph(Delivery).add_node(knock).add_edge(START, "knock")
courier = builder.add_conditional_edges("knock", again, ["knock", END]).compile()


# %% 5.4 wrong: more than three
class Delivery(TypedDict, total=False):
    home_on: int
    tries: int
    delivered: bool


def knock(state):
    tries = state.get("tries", 0) + 1
    return {"tries": tries, "delivered": tries == state["home_on"]}


def again(state):
    return END if state["delivered"] or state["tries"] > 3 else "knock"


builder = StateGraph(Delivery).add_node(knock).add_edge(START, "knock")
courier = builder.add_conditional_edges("knock", again, ["knock", END]).compile()
