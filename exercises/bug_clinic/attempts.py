"""Other answers that learners give. The tests run each in the lesson, in its starter's place."""


# %% 9.1 right
def quote(state):
    return {"shipping": 4 * (state["amount"] <= 40)}


case1 = StateGraph(Shop).add_node(quote).add_edge(START, "quote").compile()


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


# %% 9.4 wrong: exactly once
def screen(state):
    return Command(goto=END if state["amount"] > 1000 else "ship")


builder = StateGraph(Shop).add_node(screen).add_node("ship", lambda state: {"log": ["shipped"] * 2})
case4 = builder.add_edge(START, "screen").compile()


# %% 9.4 wrong: over 1000 still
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


# %% 9.6 wrong: wrong route
def by_size(state):
    return "person" if state["amount"] >= 5000 else "pay"


builder = StateGraph(Shop).add_node("read", lambda state: {"reply": "Sorry!"}, cache_policy=by_text)
builder.add_node("policy", lambda state: {}).add_edge(START, "read").add_edge("read", "policy")
builder.add_node("pay", lambda state: {"log": ["paid"]})
builder.add_node("person", lambda state: {"log": ["held"]})
builder.add_conditional_edges("policy", by_size, ["pay", "person"])
case6 = builder.compile(cache=InMemoryCache())


# %% 9.7 right
def approve(state):
    return {"approved": interrupt({"refund": state["amount"]})}


builder = StateGraph(Shop).add_node(approve).add_edge(START, "approve")
case7 = builder.compile(checkpointer=InMemorySaver())


# %% 9.7 wrong: Remove its cache policy
def approve(state):
    return {"approved": interrupt({"refund": state["amount"]})}


builder = StateGraph(Shop).add_node(approve, cache_policy=CachePolicy()).add_edge(START, "approve")
case7 = builder.compile(checkpointer=InMemorySaver(), cache=InMemoryCache())


# %% 9.7 wrong: replayed for other threads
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


# %% 9.8 right
def careful(state):
    try:
        return {"approved": interrupt(state["amount"])}
    except KeyError:
        return {"approved": False}


builder = StateGraph(Shop).add_node(careful).add_edge(START, "careful")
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
