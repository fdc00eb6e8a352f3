"""Each section takes the place of a starter, and so may use the names that the lesson defines."""


# %% 9.1
def quote(state):
    return {"shipping": 0 if state["amount"] > 40 else 4}


builder = StateGraph(Shop)
builder.add_node("quote", quote)
builder.add_edge(START, "quote")
case1 = builder.compile()


# %% 9.2
def price(state):
    return {"amount": state["amount"] + 4}  # only the key that changes


builder = StateGraph(Shop)
builder.add_node("price", price)
builder.add_edge(START, "price")
case2 = builder.compile()


# %% 9.3
class Checks(TypedDict):
    notes: Annotated[list, operator.add]


builder = StateGraph(Checks)
builder.add_node("stock", lambda state: {"notes": ["in stock"]})
builder.add_node("card", lambda state: {"notes": ["card ok"]})
builder.add_edge(START, "stock")
builder.add_edge(START, "card")
case3 = builder.compile()


# %% 9.4
def screen(state):
    return Command(goto=END if state["amount"] > 1000 else "ship")


builder = StateGraph(Shop)
builder.add_node("screen", screen)
builder.add_node("ship", lambda state: {"log": ["shipped"]})
builder.add_edge(START, "screen")  # no static edge leaves screen
case4 = builder.compile()


# %% 9.5
def reply(state):
    return {"reply": f"About {state['text']}: ...", "log": ["replied"]}


builder = StateGraph(Shop)
builder.add_node("reply", reply, cache_policy=by_text)
builder.add_edge(START, "reply")
case5 = builder.compile(checkpointer=InMemorySaver(), cache=InMemoryCache())


# %% 9.6
def by_size(state):
    return "person" if state["amount"] >= 50 else "pay"


builder = StateGraph(Shop)
builder.add_node("read", lambda state: {"reply": "We are sorry."}, cache_policy=by_text)
builder.add_node("decide", lambda state: {})  # not cached, so its router always runs
builder.add_node("pay", lambda state: {"log": ["paid"]})
builder.add_node("person", lambda state: {"log": ["held"]})
builder.add_edge(START, "read")
builder.add_edge("read", "decide")
builder.add_conditional_edges("decide", by_size, ["pay", "person"])
case6 = builder.compile(cache=InMemoryCache())


# %% 9.7
def approve(state):
    return {"approved": interrupt({"refund": state["amount"]}) is True}


builder = StateGraph(Shop)
builder.add_node("approve", approve)  # no cache policy
builder.add_edge(START, "approve")
case7 = builder.compile(checkpointer=InMemorySaver())


# %% 9.8
def careful(state):
    return {"approved": interrupt({"refund": state["amount"]}) is True}


builder = StateGraph(Shop)
builder.add_node("careful", careful)
builder.add_edge(START, "careful")
case8 = builder.compile(checkpointer=InMemorySaver())


# %% 9.9
def build(send_email):
    def remind(state):
        send_email("Please send a photo")

    def wait(state):
        return {"reply": interrupt("Has the photo come?")}

    def again(state):
        return END if state["reply"] == "photo" else "remind"

    builder = StateGraph(Shop)
    builder.add_node("remind", remind)
    builder.add_node("wait", wait)
    builder.add_edge(START, "remind")
    builder.add_edge("remind", "wait")
    builder.add_conditional_edges("wait", again, ["remind", END])  # this edge makes the loop
    return builder.compile(checkpointer=InMemorySaver())


# %% 9.10
class Claim(TypedDict):
    ticket: str
    text: str
    amount: float
    kind: str
    outcome: str


def build_claims(read, pay):
    def classify(state):
        return {"kind": read(state["text"])}

    def decide(state):
        if state["kind"] == "question":
            return Command(update={"outcome": "answered"})
        return Command(goto="send" if state["amount"] < 50 else "ask")

    def ask(state):
        if interrupt({"refund": state["amount"]}) is True:
            return Command(goto="send")
        return Command(update={"outcome": "rejected"})

    def send(state):
        pay(state["ticket"], state["amount"])
        return {"outcome": "paid"}

    builder = StateGraph(Claim)
    builder.add_node("classify", classify, cache_policy=by_text)
    builder.add_node("decide", decide)
    builder.add_node("ask", ask)
    builder.add_node("send", send)
    builder.add_edge(START, "classify")
    builder.add_edge("classify", "decide")
    return builder.compile(checkpointer=InMemorySaver(), cache=InMemoryCache())
