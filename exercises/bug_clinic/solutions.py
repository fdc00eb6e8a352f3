"""Each section takes the place of a starter, and so may use the names that the lesson defines."""


# %% 9.1
def quote(state):
    return {"shipping": 0 if state["amount"] > 40 else 4}


case1 = StateGraph(Shop).add_node(quote).add_edge(START, "quote").compile()


# %% 9.2
def price(state):
    return {"amount": state["amount"] + 4}


case2 = StateGraph(Shop).add_node(price).add_edge(START, "price").compile()


# %% 9.3
class Checks(TypedDict):
    notes: Annotated[list, operator.add]


builder = StateGraph(Checks)
builder.add_node("stock", lambda state: {"notes": ["in stock"]}).add_edge(START, "stock")
builder.add_node("card", lambda state: {"notes": ["card ok"]}).add_edge(START, "card")
case3 = builder.compile()


# %% 9.4
def screen(state):
    return Command(goto=END if state["amount"] > 1000 else "ship")


builder = StateGraph(Shop).add_node(screen).add_node("ship", lambda state: {"log": ["shipped"]})
case4 = builder.add_edge(START, "screen").compile()


# %% 9.5
def reply(state):
    return {"reply": f"About {state['text']}: ...", "log": ["replied"]}


policy = CachePolicy(key_func=lambda state: state.get("text", ""))
builder = StateGraph(Shop).add_node(reply, cache_policy=policy).add_edge(START, "reply")
case5 = builder.compile(checkpointer=InMemorySaver(), cache=InMemoryCache())


# %% 9.6
def by_size(state):
    return "person" if state["amount"] >= 50 else "pay"


builder = StateGraph(Shop).add_node("read", lambda state: {"reply": "Sorry!"}, cache_policy=by_text)
builder.add_node("policy", lambda state: {}).add_edge(START, "read").add_edge("read", "policy")
builder.add_node("pay", lambda state: {"log": ["paid"]})
builder.add_node("person", lambda state: {"log": ["held"]})
builder.add_conditional_edges("policy", by_size, ["pay", "person"])
case6 = builder.compile(cache=InMemoryCache())


# %% 9.7
def approve(state):
    return {"approved": interrupt({"refund": state["amount"]})}


builder = StateGraph(Shop).add_node(approve).add_edge(START, "approve")
case7 = builder.compile(checkpointer=InMemorySaver(), cache=InMemoryCache())


# %% 9.8
def careful(state):
    return {"approved": interrupt({"refund": state["amount"]})}


builder = StateGraph(Shop).add_node(careful).add_edge(START, "careful")
case8 = builder.compile(checkpointer=InMemorySaver())


# %% 9.9
def build(send_email):
    def remind(state):
        send_email("Please send a photo")

    def wait(state):
        return {"reply": interrupt("Photo?")}

    def again(state):
        return END if state["reply"] == "photo" else "remind"

    builder = StateGraph(Shop).add_sequence([remind, wait]).add_edge(START, "remind")
    builder.add_conditional_edges("wait", again, ["remind", END])
    return builder.compile(checkpointer=InMemorySaver())
