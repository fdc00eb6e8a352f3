"""Other answers that learners give. The tests run each in the lesson, in its starter's place."""

# %% 5.1 right
builder = builder_with("pick", "pack", "ship")
builder.add_edge(START, "pick")
builder.add_edge("pick", "pack")
builder.add_conditional_edges("pack", lambda s: "ship", ["ship"])
builder.add_edge("ship", END)
warehouse = builder.compile()

# %% 5.1 wrong: hangs from `START`
builder = builder_with("pick", "pack", "ship")
builder.add_edge(START, "pick")
builder.add_edge("pick", "pack")
builder.add_edge(START, "ship")
builder.add_edge("ship", END)
warehouse = builder.compile()

# %% 5.1 wrong: does not follow
builder = builder_with("pick", "pack", "ship")
builder.add_edge(START, "pick")
builder.add_edge("pick", "pack")
builder.add_edge("ship", "pack")
builder.add_edge("ship", END)
warehouse = builder.compile()

# %% 5.1 wrong: changed after `compile()`
builder = builder_with("pick", "pack", "ship")
builder.add_edge(START, "pick")
builder.add_edge("pick", "pack")
builder.add_edge("ship", END)
warehouse = builder.compile()
builder.add_edge("pack", "ship")


# %% 5.2 right
def triage(state):
    if state["text"].split() == []:
        return END
    return "refund" if "refund" in state["text"].lower() else "reply"


# %% 5.2 wrong: is not `END`
def triage(state):
    if not state["text"].strip():
        return "END"
    return "refund" if "refund" in state["text"].lower() else "reply"


# %% 5.2 wrong: Capitals hide
def triage(state):
    if not state["text"].strip():
        return END
    return "refund" if "refund" in state["text"] else "reply"


# %% 5.2 wrong: only spaces
def triage(state):
    if not state["text"]:
        return END
    return "refund" if "refund" in state["text"].lower() else "reply"


# %% 5.3 right
builder = builder_with("pick", "pack", "charge")
builder.add_node("confirm", signer("confirm"), defer=True)
builder.add_edge(START, "pick")
builder.add_edge("pick", "pack")
builder.add_edge(START, "charge")
builder.add_edge("pack", "confirm")
builder.add_edge("charge", "confirm")
order = builder.compile()

# %% 5.3 right
builder = builder_with("fork", "pick", "pack", "charge", "confirm")
builder.add_edge("fork", "pick")
builder.add_edge("pick", "pack")
builder.add_edge("fork", "charge")
builder.add_edge(["pack", "charge"], "confirm")
builder.add_edge(START, "fork")
order = builder.compile()

# %% 5.3 wrong: only by luck
builder = builder_with("pick", "pack", "charge", "confirm")
builder.add_edge(START, "pick")
builder.add_edge("pick", "pack")
builder.add_edge(START, "charge")
builder.add_edge("pack", "confirm")
order = builder.compile()

# %% 5.3 wrong: ran twice
builder = builder_with("pick", "pack", "charge", "confirm")
builder.add_edge(START, "pick")
builder.add_edge("pick", "pack")
builder.add_edge(START, "charge")
builder.add_edge("pack", "confirm")
builder.add_edge("charge", "confirm")
order = builder.compile()

# %% 5.3 wrong: one after the other
builder = builder_with("pick", "pack", "charge", "confirm")
builder.add_edge(START, "pick")
builder.add_edge("pick", "pack")
builder.add_edge("pack", "charge")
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


# %% 5.4 wrong: kept looping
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


# %% 5.5 right
class Request(TypedDict, total=False):
    amount: float
    verdict: str


def decide(state):
    if state["amount"] < 50:
        return Command(update={"verdict": "small"}, goto="pay")
    if state["amount"] <= 200:
        return Command(update={"verdict": "medium"}, goto="ask")
    return Command(update={"verdict": "large"})


builder = StateGraph(Request)
builder.add_node("decide", decide)
builder.add_node("pay", lambda state: {})
builder.add_node("ask", lambda state: {})
builder.add_edge(START, "decide")
gate = builder.compile()


# %% 5.5 wrong: Two routes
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
builder.add_edge("decide", "pay")
builder.add_edge("decide", "ask")
gate = builder.compile()


# %% 5.5 wrong: Look at the limits
class Request(TypedDict, total=False):
    amount: float
    verdict: str


def decide(state) -> Command[Literal["pay", "ask", "__end__"]]:
    if state["amount"] < 50:
        return Command(update={"verdict": "small"}, goto="pay")
    if state["amount"] < 200:
        return Command(update={"verdict": "medium"}, goto="ask")
    return Command(update={"verdict": "large"}, goto=END)


builder = StateGraph(Request)
builder.add_node("decide", decide)
builder.add_node("pay", lambda state: {})
builder.add_node("ask", lambda state: {})
builder.add_edge(START, "decide")
gate = builder.compile()


# %% 5.5 wrong: with a router
class Request(TypedDict, total=False):
    amount: float
    verdict: str


def decide(state):
    amount = state["amount"]
    return {"verdict": "small" if amount < 50 else "medium" if amount <= 200 else "large"}


builder = StateGraph(Request).add_node(decide).add_edge(START, "decide")
builder.add_node("pay", lambda state: {}).add_node("ask", lambda state: {})
routes = {"small": "pay", "medium": "ask", "large": END}
gate = builder.add_conditional_edges("decide", lambda state: state["verdict"], routes).compile()


# %% 5.2 wrong: next to a comma
def triage(state):
    text = state["text"].strip().lower()
    if not text:
        return END
    return "refund" if "refund" in text.split() else "reply"


# %% 5.4 wrong: 0 means never
class Delivery(TypedDict, total=False):
    home_on: int
    tries: int
    delivered: bool


def knock(state):
    tries = state.get("tries", 0) + 1
    return {"tries": tries, "delivered": tries >= state["home_on"]}


def again(state):
    return END if state["delivered"] or state["tries"] >= 3 else "knock"


builder = StateGraph(Delivery)
builder.add_node("knock", knock)
builder.add_edge(START, "knock")
builder.add_conditional_edges("knock", again, ["knock", END])
courier = builder.compile()


# %% 5.5 harmless
# With no `goto` and no edge, the run ends all the same.
# Command(update={'verdict': 'large'}, goto=END) => Command(update={'verdict': 'large'})


# %% 5.1 wrong: hangs from `pick`
builder = builder_with("pick", "pack", "ship")
builder.add_edge(START, "pick")
builder.add_edge("pick", "pack")
builder.add_edge("pick", "ship")
builder.add_edge("ship", END)
warehouse = builder.compile()


# %% 5.5 wrong: is not `END`
class Gate(TypedDict, total=False):
    amount: int
    verdict: str


def decide(state) -> Command[Literal["pay", "ask", "__end__"]]:
    if state["amount"] < 50:
        return Command(update={"verdict": "small"}, goto="pay")
    if state["amount"] <= 200:
        return Command(update={"verdict": "medium"}, goto="ask")
    return Command(update={"verdict": "large"}, goto="END")


builder = StateGraph(Gate)
builder.add_node("decide", decide)
builder.add_node("pay", lambda state: {})
builder.add_node("ask", lambda state: {})
builder.add_edge(START, "decide")
gate = builder.compile()


# %% 5.5 wrong: goes on after the chosen node
class G(TypedDict, total=False):
    amount: int
    verdict: str


def decide(s) -> Command[Literal["pay", "ask", "__end__"]]:
    if s["amount"] < 50:
        return Command(update={"verdict": "small"}, goto="pay")
    if s["amount"] <= 200:
        return Command(update={"verdict": "medium"}, goto="ask")
    return Command(update={"verdict": "large"}, goto=END)


b = StateGraph(G)
b.add_node("decide", decide)
b.add_node("pay", lambda s: {})
b.add_node("ask", lambda s: {})
b.add_edge(START, "decide")
b.add_edge("ask", "pay")
gate = b.compile()
