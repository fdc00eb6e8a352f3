"""Other answers that learners give. The tests run each in the lesson, in its starter's place."""


# %% 9.1 right
def quote(state):
    return {"shipping": 4 * (state["amount"] <= 40)}


case1 = StateGraph(Shop).add_node(quote).add_edge(START, "quote").compile()


# %% 9.1 wrong: must return
def quote(state):
    state["shipping"] = 0 if state["amount"] > 40 else 4


builder = StateGraph(Shop)
builder.add_node("quote", quote)
builder.add_edge(START, "quote")
case1 = builder.compile()


# %% 9.1 wrong: wrote `shiping`
class Misspelt(Shop):
    shiping: int


def quote(state):
    return {"shiping": 0 if state["amount"] > 40 else 4}


builder = StateGraph(Misspelt)
builder.add_node("quote", quote)
builder.add_edge(START, "quote")
case1 = builder.compile()


# %% 9.1 wrong: free over 40
def quote(state):
    return {"shipping": 0 if state["amount"] >= 40 else 4}


case1 = StateGraph(Shop).add_node(quote).add_edge(START, "quote").compile()


# %% 9.1 wrong: the fee is not
def quote(state):
    return {"shipping": 4}


case1 = StateGraph(Shop).add_node(quote).add_edge(START, "quote").compile()


# %% 9.1 wrong: reads the fee from
def quote(state):
    return {"reply": 0 if state["amount"] > 40 else 4}


case1 = StateGraph(Shop).add_node(quote).add_edge(START, "quote").compile()


# %% 9.1 harmless
# The node joins an earlier cell's builder, whose other nodes do not get in its way.
# builder = StateGraph(Shop) => pass


# %% 9.2 right
def price(state):
    return {"amount": state["amount"] + 4, "log": []}


case2 = StateGraph(Shop).add_node(price).add_edge(START, "price").compile()


# %% 9.2 wrong: still add 4
def price(state):
    return {"amount": state["amount"]}


case2 = StateGraph(Shop).add_node(price).add_edge(START, "price").compile()


# %% 9.2 wrong: just as it went in
def price(state):
    return {"amount": state["amount"] + 4, "log": ["priced"]}


case2 = StateGraph(Shop).add_node(price).add_edge(START, "price").compile()


# %% 9.2 wrong: Keep its reducer
def price(state):
    return {**state, "amount": state["amount"] + 4}


builder = StateGraph(TypedDict("Plain", {"amount": int, "log": list}))
builder.add_node("price", price)
builder.add_edge(START, "price")
case2 = builder.compile()


# %% 9.2 wrong: Keep its reducer
class Unique(TypedDict):
    amount: int
    log: Annotated[list, lambda a, b: list(dict.fromkeys(a + b))]


def price(state):
    return {**state, "amount": state["amount"] + 4}


builder = StateGraph(Unique)
builder.add_node("price", price)
builder.add_edge(START, "price")
case2 = builder.compile()


# %% 9.2 harmless
# The node joins an earlier cell's builder, whose other nodes do not get in its way.
# builder = StateGraph(Shop) => pass


# %% 9.3 right
class Checks(TypedDict):
    notes: Annotated[list, lambda a, b: sorted(a + b)]


builder = StateGraph(Checks)
builder.add_node("stock", lambda state: {"notes": ["in stock"]}).add_edge(START, "stock")
builder.add_node("card", lambda state: {"notes": ["card ok"]}).add_edge(START, "card")
case3 = builder.compile()


# %% 9.3 right
class Checks(TypedDict):
    notes: Annotated[list, operator.add]


builder = StateGraph(Checks)
builder.add_node("shelf", lambda state: {"notes": ["in stock"]}).add_edge(START, "shelf")
builder.add_node("card", lambda state: {"notes": ["card ok"]}).add_edge(START, "card")
case3 = builder.compile()


# %% 9.3 wrong: note was lost
class Checks(TypedDict):
    notes: Annotated[list, lambda old, new: new]


builder = StateGraph(Checks)
builder.add_node("stock", lambda state: {"notes": ["in stock"]}).add_edge(START, "stock")
builder.add_node("card", lambda state: {"notes": ["card ok"]}).add_edge(START, "card")
case3 = builder.compile()


# %% 9.3 wrong: side by side
class Checks(TypedDict):
    notes: Annotated[list, operator.add]


builder = StateGraph(Checks)
builder.add_node("stock", lambda state: {"notes": ["in stock"]}).add_edge(START, "stock")
builder.add_node("card", lambda state: {"notes": ["card ok"]}).add_edge("stock", "card")
case3 = builder.compile()


# %% 9.3 wrong: note was lost
class Checks(TypedDict):
    notes: Annotated[list, lambda a, b: list(set(a + b))]


builder = StateGraph(Checks)
builder.add_node("stock", lambda state: {"notes": ["in stock"]})
builder.add_node("card", lambda state: {"notes": ["card ok"]})
builder.add_edge(START, "stock")
builder.add_edge(START, "card")
case3 = builder.compile()


# %% 9.4 right
def screen(state):
    return {}


builder = StateGraph(Shop).add_node(screen).add_node("ship", lambda state: {"log": ["shipped"]})
case4 = (
    builder.add_edge(START, "screen")
    .add_conditional_edges("screen", lambda s: END if s["amount"] > 1000 else "ship")
    .compile()
)


# %% 9.4 right
def screen(state):
    return Command(update={"log": ["screened"]}, goto=END if state["amount"] > 1000 else "ship")


builder = StateGraph(Shop).add_node(screen).add_node("ship", lambda state: {"log": ["shipped"]})
case4 = builder.add_edge(START, "screen").compile()


# %% 9.4 wrong: still there
def screen(state):
    return {}


builder = StateGraph(Shop)
builder.add_node("screen", screen)
builder.add_node("ship", lambda state: {"log": ["shipped"]})
builder.add_edge(START, "screen")
builder.add_edge("screen", "ship")
builder.add_conditional_edges(
    "screen", lambda s: END if s["amount"] > 1000 else "ship", ["ship", END]
)
case4 = builder.compile()


# %% 9.4 wrong: exactly once
def screen(state):
    return Command(goto=END if state["amount"] > 1000 else "ship")


builder = StateGraph(Shop).add_node(screen).add_node("ship", lambda state: {"log": ["shipped"] * 2})
case4 = builder.add_edge(START, "screen").compile()


# %% 9.4 wrong: static edge
def screen(state):
    return Command(goto=END if state["amount"] > 1000 else "ship")


builder = StateGraph(Shop).add_node(screen).add_node("ship", lambda state: {"log": ["shipped"]})
case4 = builder.add_edge(START, "screen").add_edge("screen", "ship").compile()


# %% 9.4 wrong: good orders
def screen(state):
    return Command(goto=END if state["amount"] > 1000 else END)


builder = StateGraph(Shop).add_node(screen).add_node("ship", lambda state: {"log": ["shipped"]})
case4 = builder.add_edge(START, "screen").compile()


# %% 9.4 wrong: still ships
def screen(state):
    return Command(goto=END if state["amount"] > 10000 else "ship")


builder = StateGraph(Shop).add_node(screen).add_node("ship", lambda state: {"log": ["shipped"]})
case4 = builder.add_edge(START, "screen").compile()


# %% 9.5 right
def reply(state):
    return {"reply": f"About {state['text']}: ...", "log": ["replied"]}


policy = CachePolicy(key_func=lambda state: state.get("text", ""))
builder = (
    StateGraph(Shop)
    .add_node(reply, cache_policy=CachePolicy(), input_schema=TypedDict("Q", {"text": str}))
    .add_edge(START, "reply")
)
case5 = builder.compile(checkpointer=InMemorySaver(), cache=InMemoryCache())


# %% 9.5 wrong: whole text
def reply(state):
    return {"reply": f"About {state['text']}: ...", "log": ["replied"]}


builder = StateGraph(Shop)
builder.add_node("reply", reply, cache_policy=CachePolicy(key_func=lambda s: s["text"][:10]))
builder.add_edge(START, "reply")
case5 = builder.compile(checkpointer=InMemorySaver(), cache=InMemoryCache())


# %% 9.5 wrong: needs its checkpointer
def reply(state):
    return {"reply": f"About {state['text']}: ...", "log": ["replied"]}


policy = CachePolicy(key_func=lambda state: state.get("text", ""))
builder = StateGraph(Shop).add_node(reply, cache_policy=policy).add_edge(START, "reply")
case5 = builder.compile(cache=InMemoryCache())


# %% 9.5 wrong: fails on an empty dict
def reply(state):
    return {"reply": f"About {state['text']}: ...", "log": ["replied"]}


policy = CachePolicy(key_func=lambda state: state["text"])
builder = StateGraph(Shop).add_node(reply, cache_policy=policy).add_edge(START, "reply")
case5 = builder.compile(checkpointer=InMemorySaver(), cache=InMemoryCache())


# %% 9.5 wrong: whole text
def reply(state):
    return {"reply": f"About {state['text']}: ...", "log": ["replied"]}


builder = StateGraph(Shop)
builder.add_node(
    "reply", reply, cache_policy=CachePolicy(key_func=lambda state: state.get("text", "")[:5])
)
builder.add_edge(START, "reply")
case5 = builder.compile(checkpointer=InMemorySaver(), cache=InMemoryCache())


# %% 9.5 harmless
# The task asks nothing of the log.
# ['replied'] => []
# {'reply': f"About {state['text']}: ...", 'log': ['replied']} => {'reply': f"About {state['text']}: ..."}


# %% 9.6 right
def by_size(state):
    return "person" if state["amount"] >= 50 else "pay"


builder = StateGraph(Shop).add_node("read", lambda state: {"reply": "Sorry!"}, cache_policy=by_text)
builder.add_node("policy", lambda state: Command(goto=by_size(state))).add_edge(
    START, "read"
).add_edge("read", "policy")
builder.add_node("pay", lambda state: {"log": ["paid"]})
builder.add_node("person", lambda state: {"log": ["held"]})

case6 = builder.compile(cache=InMemoryCache())


# %% 9.6 wrong: no longer served
def by_size(state):
    return "person" if state["amount"] >= 50 else "pay"


builder = StateGraph(Shop).add_node("read", lambda state: {"reply": "Sorry!"})
builder.add_node("policy", lambda state: {}).add_edge(START, "read").add_edge("read", "policy")
builder.add_node("pay", lambda state: {"log": ["paid"]})
builder.add_node("person", lambda state: {"log": ["held"]})
builder.add_conditional_edges("policy", by_size, ["pay", "person"])
case6 = builder.compile(cache=InMemoryCache())


# %% 9.6 wrong: The limit is 50
def by_size(state):
    return "person" if state["amount"] >= 5000 else "pay"


builder = StateGraph(Shop).add_node("read", lambda state: {"reply": "Sorry!"}, cache_policy=by_text)
builder.add_node("policy", lambda state: {}).add_edge(START, "read").add_edge("read", "policy")
builder.add_node("pay", lambda state: {"log": ["paid"]})
builder.add_node("person", lambda state: {"log": ["held"]})
builder.add_conditional_edges("policy", by_size, ["pay", "person"])
case6 = builder.compile(cache=InMemoryCache())


# %% 9.6 wrong: The limit is 50
def by_size(state):
    return "person" if state["amount"] >= 500 else "pay"


builder = StateGraph(Shop)
builder.add_node("read", lambda state: {"reply": "We are sorry."}, cache_policy=by_text)
builder.add_node("decide", lambda state: {})
builder.add_node("pay", lambda state: {"log": ["paid"]})
builder.add_node("person", lambda state: {"log": ["held"]})
builder.add_edge(START, "read")
builder.add_edge("read", "decide")
builder.add_conditional_edges("decide", by_size, ["pay", "person"])
case6 = builder.compile(cache=InMemoryCache())


# %% 9.6 wrong: two routes
def by_size(state):
    return "person" if state["amount"] >= 50 else "pay"


builder = StateGraph(Shop)
builder.add_node("read", lambda state: {"reply": "We are sorry."}, cache_policy=by_text)
builder.add_node("decide", lambda state: {})
builder.add_node("pay", lambda state: {"log": ["paid"]})
builder.add_node("person", lambda state: {"log": ["held"]})
builder.add_edge(START, "read")
builder.add_edge("read", "decide")
builder.add_conditional_edges("decide", by_size, ["pay", "person"])
builder.add_edge("read", "pay")
case6 = builder.compile(cache=InMemoryCache())


# %% 9.7 right
def approve(state):
    return {"approved": interrupt({"refund": state["amount"]})}


builder = StateGraph(Shop).add_node(approve).add_edge(START, "approve")
case7 = builder.compile(checkpointer=InMemorySaver())


# %% 9.7 wrong: another's answer
def approve(state):
    return {"approved": interrupt({"refund": state["amount"]})}


builder = StateGraph(Shop).add_node(approve, cache_policy=CachePolicy()).add_edge(START, "approve")
case7 = builder.compile(checkpointer=InMemorySaver(), cache=InMemoryCache())


# %% 9.7 wrong: another's answer
def approve(state):
    return {"approved": interrupt({"refund": state["amount"]})}


builder = (
    StateGraph(Shop)
    .add_node(approve, cache_policy=CachePolicy(key_func=repr))
    .add_edge(START, "approve")
)
case7 = builder.compile(checkpointer=InMemorySaver(), cache=InMemoryCache())


# %% 9.7 wrong: never pauses
def approve(state):
    return {"approved": False}


builder = StateGraph(Shop).add_node(approve).add_edge(START, "approve")
case7 = builder.compile(checkpointer=InMemorySaver(), cache=InMemoryCache())


# %% 9.7 right: the policy stays, but there is no cache
def approve(state):
    return {"approved": interrupt({"refund": state["amount"]}) is True}


builder = StateGraph(Shop)
builder.add_node("approve", approve, cache_policy=by_text)
builder.add_edge(START, "approve")
case7 = builder.compile(checkpointer=InMemorySaver())


# %% 9.7 wrong: counts as true
def approve(state):
    return {"approved": bool(interrupt({"refund": state["amount"]}))}


builder = StateGraph(Shop)
builder.add_node("approve", approve)
builder.add_edge(START, "approve")
case7 = builder.compile(checkpointer=InMemorySaver())


# %% 9.7 harmless
# The node joins an earlier cell's builder, whose other nodes do not get in its way.
# builder = StateGraph(Shop) => pass


# %% 9.8 right
def careful(state):
    try:
        return {"approved": interrupt(state["amount"])}
    except KeyError:
        return {"approved": False}


builder = StateGraph(Shop).add_node(careful).add_edge(START, "careful")
case8 = builder.compile(checkpointer=InMemorySaver())


# %% 9.8 wrong: still approves
def careful(state):
    try:
        return {"approved": interrupt({"refund": state["amount"]}) is True}
    except ValueError:
        return {"approved": True}


builder = StateGraph(Shop)
builder.add_node("careful", careful)
builder.add_edge(START, "careful")
case8 = builder.compile(checkpointer=InMemorySaver())


# %% 9.8 wrong: broad except
def careful(state):
    try:
        return {"approved": interrupt({"refund": state["amount"]})}
    except Exception:
        return {"approved": False}


builder = StateGraph(Shop).add_node(careful).add_edge(START, "careful")
case8 = builder.compile(checkpointer=InMemorySaver())


# %% 9.8 wrong: answer is ignored
def careful(state):
    return {"approved": interrupt({"refund": state["amount"]}) or True}


builder = StateGraph(Shop).add_node(careful).add_edge(START, "careful")
case8 = builder.compile(checkpointer=InMemorySaver())


# %% 9.8 wrong: still approves
from langgraph.errors import GraphInterrupt


def careful(state):
    try:
        return {"approved": interrupt(state["amount"]) is True}
    except GraphInterrupt:
        raise
    except Exception:
        return {"approved": True}


builder = StateGraph(Shop)
builder.add_node("careful", careful)
builder.add_edge(START, "careful")
case8 = builder.compile(checkpointer=InMemorySaver())


# %% 9.8 wrong: still approves
from langgraph.errors import GraphInterrupt


def careful(state):
    amount = state["amount"]
    try:
        return {"approved": interrupt(amount) is True}
    except GraphInterrupt:
        raise
    except Exception:
        return {"approved": True}


builder = StateGraph(Shop)
builder.add_node("careful", careful)
builder.add_edge(START, "careful")
case8 = builder.compile(checkpointer=InMemorySaver())


# %% 9.9 right
def build(send_email):
    def remind(state):
        send_email("Please send a photo")

    def wait(state):
        return {"reply": interrupt("Photo?")}

    def again(state):
        return {"photo": END}.get(state["reply"], "remind")

    builder = StateGraph(Shop).add_sequence([remind, wait]).add_edge(START, "remind")
    builder.add_conditional_edges("wait", again, ["remind", END])
    return builder.compile(checkpointer=InMemorySaver())


# %% 9.9 wrong: no new email
def build(send_email):
    def mail(state):
        send_email("x")
        return {}

    def wait(state):
        return {"reply": interrupt("?")}

    builder = StateGraph(Shop)
    builder.add_node("mail", mail)
    builder.add_node("wait", wait)
    builder.add_edge(START, "mail")
    builder.add_edge("mail", "wait")
    builder.add_conditional_edges("wait", lambda s: END if s["reply"] == "photo" else "wait")
    return builder.compile(checkpointer=InMemorySaver())


# %% 9.9 wrong: after the photo
def build(send_email):
    def get_photo(state):
        send_email("x")
        while True:
            if interrupt("?") == "photo":
                return {"reply": "photo"}

    builder = StateGraph(Shop)
    builder.add_node("get_photo", get_photo)
    builder.add_edge(START, "get_photo")
    return builder.compile(checkpointer=InMemorySaver())


# %% 9.9 wrong: before the pause
def build(send_email):
    def remind(state):
        pass

    def wait(state):
        reply = interrupt("Photo?")
        send_email("?")
        return {"reply": reply}

    def again(state):
        return END if state["reply"] == "photo" else "remind"

    builder = StateGraph(Shop).add_sequence([remind, wait]).add_edge(START, "remind")
    builder.add_conditional_edges("wait", again, ["remind", END])
    return builder.compile(checkpointer=InMemorySaver())


# %% 9.9 wrong: goes twice
def build(send_email):
    def remind(state):
        pass

    def wait(state):
        send_email("?")
        return {"reply": interrupt("Photo?")}

    def again(state):
        return END if state["reply"] == "photo" else "remind"

    builder = StateGraph(Shop).add_sequence([remind, wait]).add_edge(START, "remind")
    builder.add_conditional_edges("wait", again, ["remind", END])
    return builder.compile(checkpointer=InMemorySaver())


# %% 9.9 wrong: stopped asking
def build(send_email):
    def remind(state):
        send_email("Please send a photo")

    def wait(state):
        return {"reply": interrupt("Photo?")}

    def again(state):
        return END if state["reply"] == "photo" else END

    builder = StateGraph(Shop).add_sequence([remind, wait]).add_edge(START, "remind")
    builder.add_conditional_edges("wait", again, ["remind", END])
    return builder.compile(checkpointer=InMemorySaver())


# %% 9.9 wrong: shared by all
def build(send_email):
    sent = set()

    def get_photo(state, config):
        for round in range(99):
            if (key := round) not in sent:
                sent.add(key)
                send_email("?")
            if interrupt("?") == "photo":
                return {"reply": "photo"}

    builder = StateGraph(Shop).add_node(get_photo).add_edge(START, "get_photo")
    return builder.compile(checkpointer=InMemorySaver())


# %% 9.9 wrong: until a restart
def build(send_email):
    sent = set()

    def get_photo(state, config):
        for round in range(99):
            if (key := (config["configurable"]["thread_id"], round)) not in sent:
                sent.add(key)
                send_email("?")
            if interrupt("?") == "photo":
                return {"reply": "photo"}

    builder = StateGraph(Shop).add_node(get_photo).add_edge(START, "get_photo")
    return builder.compile(checkpointer=InMemorySaver())


# %% 9.10 right
from functools import cache


def build_claims(read, pay):
    read = cache(read)

    def gate(state):
        if read(state["text"]) != "refund":
            return {"outcome": "answered"}
        approved = state["amount"] < 50 or interrupt({"amount": state["amount"]}) is True
        return {"outcome": "paid" if approved else "rejected"}

    def send(state):
        if state["outcome"] == "paid":
            pay(state["ticket"], state["amount"])

    Claim = TypedDict("Claim", {"ticket": str, "text": str, "amount": float, "outcome": str})
    builder = StateGraph(Claim).add_sequence([gate, send]).add_edge(START, "gate")
    return builder.compile(checkpointer=InMemorySaver())


# %% 9.10 wrong: never ran
class Claim(TypedDict, total=False):
    ticket: str
    text: str
    amount: int
    kind: str
    outcome: str


def build_claims(read, pay):
    def decide(state):
        if state["kind"] == "question":
            return Command(update={"outcome": "answered"})
        if state["amount"] < 50 or interrupt({"amount": state["amount"]}) is True:
            return Command(goto="pay")
        return Command(update={"outcome": "rejected"})

    def send(state):
        pay(state["ticket"], state["amount"])
        return {"outcome": "paid"}

    builder = StateGraph(Claim)
    builder.add_node("read", lambda s: {"kind": read(s["text"])}, cache_policy=by_text)
    builder.add_node("decide", decide)
    builder.add_node("pay", send, cache_policy=by_text)
    builder.add_edge(START, "read")
    builder.add_edge("read", "decide")
    return builder.compile(checkpointer=InMemorySaver(), cache=InMemoryCache())


# %% 9.10 wrong: not the whole state
class Claim(TypedDict, total=False):
    ticket: str
    text: str
    amount: int
    kind: str
    outcome: str


def build_claims(read, pay):
    def decide(state):
        if state["kind"] == "question":
            return Command(update={"outcome": "answered"})
        if state["amount"] < 50 or interrupt({"amount": state["amount"]}) is True:
            return Command(goto="pay")
        return Command(update={"outcome": "rejected"})

    def send(state):
        pay(state["ticket"], state["amount"])
        return {"outcome": "paid"}

    builder = StateGraph(Claim)
    builder.add_node("read", lambda s: {**s, "kind": read(s["text"])}, cache_policy=by_text)
    builder.add_node("decide", decide)
    builder.add_node("pay", send)
    builder.add_edge(START, "read")
    builder.add_edge("read", "decide")
    return builder.compile(checkpointer=InMemorySaver(), cache=InMemoryCache())


# %% 9.10 wrong: counts as true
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
        if interrupt({"refund": state["amount"]}):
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


# %% 9.10 wrong: called twice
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
    builder.add_node("classify", classify)
    builder.add_node("decide", decide)
    builder.add_node("ask", ask)
    builder.add_node("send", send)
    builder.add_edge(START, "classify")
    builder.add_edge("classify", "decide")
    return builder.compile(checkpointer=InMemorySaver(), cache=InMemoryCache())


# %% 9.10 wrong: left a value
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
        if state["kind"] == "question" or state.get("outcome") == "rejected":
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


# %% 9.1 wrong: Leave the amount
def quote(state):
    return {"amount": state["amount"] + (0 if state["amount"] > 40 else 4)}


builder = StateGraph(Shop)
builder.add_node("quote", quote)
builder.add_edge(START, "quote")
case1 = builder.compile()


# %% 9.2 wrong: and return it
def price(state):
    state["amount"] += 4
    return {}


builder = StateGraph(Shop)
builder.add_node("price", price)
builder.add_edge(START, "price")
case2 = builder.compile()


# %% 9.6 wrong: cache=
def by_size(state):
    return "person" if state["amount"] >= 50 else "pay"


builder = StateGraph(Shop)
builder.add_node("read", lambda state: {"reply": "Sorry."}, cache_policy=by_text)
builder.add_node("pay", lambda state: {"log": ["paid"]})
builder.add_node("person", lambda state: {"log": ["held"]})
builder.add_edge(START, "read")
builder.add_node("d", lambda state: {})
builder.add_edge("read", "d")
builder.add_conditional_edges("d", by_size, ["pay", "person"])
case6 = builder.compile()


# %% 9.9 wrong: not `in`
def build(send_email):
    def mail(state):
        send_email("Please send a photo")
        return {}

    def wait(state):
        return {"reply": interrupt("Has it come?")}

    builder = StateGraph(Shop)
    builder.add_node("mail", mail)
    builder.add_node("wait", wait)
    builder.add_edge(START, "mail")
    builder.add_edge("mail", "wait")
    builder.add_conditional_edges(
        "wait", lambda state: END if "photo" in state["reply"] else "mail", ["mail", END]
    )
    return builder.compile(checkpointer=InMemorySaver())


# %% 9.10 wrong: are not nodes
class Claim(TypedDict, total=False):
    ticket: str
    text: str
    amount: int
    kind: str
    approved: bool
    outcome: str


def build_claims(read, pay):
    def reading(state):
        return {"kind": read(state["text"])}

    def decide(state):
        if state["kind"] == "question":
            return Command(update={"outcome": "answered"}, goto=END)
        if state["amount"] < 50 or interrupt({"amount": state["amount"]}) is True:
            return Command(goto="pay")
        return Command(update={"outcome": "rejected"}, goto=END)

    def paying(state):
        pay(state["ticket"], state["amount"])
        return {"outcome": "paid"}

    builder = StateGraph(Claim)
    builder.add_node("read", reading, cache_policy=by_text)
    builder.add_node("decide", decide)
    builder.add_node("pay", pay)
    builder.add_edge(START, "read")
    builder.add_edge("read", "decide")
    return builder.compile(checkpointer=InMemorySaver(), cache=InMemoryCache())


# %% 9.5 wrong: is a whole policy
def reply(state):
    return {"reply": f"About {state['text']}: ...", "log": ["replied"]}


case5 = (
    StateGraph(Shop)
    .add_node("reply", reply, cache_policy=CachePolicy(key_func=by_text))
    .add_edge(START, "reply")
    .compile(checkpointer=InMemorySaver(), cache=InMemoryCache())
)
