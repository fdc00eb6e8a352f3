"""Each section takes the place of a starter, and so may use the names that the lesson defines."""

# %% 5.1
builder = builder_with("pick", "pack", "ship")
builder.add_edge(START, "pick")
builder.add_edge("pick", "pack")
builder.add_edge("pack", "ship")
builder.add_edge("ship", END)
warehouse = builder.compile()


# %% 5.2
def triage(state):
    if not state["text"].strip():
        return END
    return "refund" if "refund" in state["text"].lower() else "reply"


# %% 5.3
builder = builder_with("pick", "pack", "charge", "confirm")
builder.add_edge(START, "pick")
builder.add_edge("pick", "pack")
builder.add_edge(START, "charge")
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
    return END if state["delivered"] or state["tries"] >= 3 else "knock"


builder = StateGraph(Delivery)
builder.add_node("knock", knock)
builder.add_edge(START, "knock")
builder.add_conditional_edges("knock", again, ["knock", END])
courier = builder.compile()


# %% 5.5
class Request(TypedDict, total=False):
    amount: float
    verdict: str


def decide(state) -> Command[Literal["pay", "ask", "__end__"]]:
    if state["amount"] < 50:
        return Command(update={"verdict": "small"}, goto="pay")
    if state["amount"] <= 200:
        return Command(update={"verdict": "medium"}, goto="ask")
    return Command(update={"verdict": "large"}, goto=END)


builder = StateGraph(Request)
builder.add_node("decide", decide)
builder.add_node("pay", lambda state: {})
builder.add_node("ask", lambda state: {})
builder.add_edge(START, "decide")
gate = builder.compile()
