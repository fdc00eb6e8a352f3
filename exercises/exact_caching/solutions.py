"""Each section takes the place of a starter, and so may use the names that the lesson defines."""


# %% 3.1
def look_up(state):
    return {"answer": f"The {state['question']} is in stock."}


builder = StateGraph(State).add_node(look_up, cache_policy=CachePolicy())
stock = builder.add_edge(START, "look_up").compile(cache=InMemoryCache())


# %% 3.2
def forgiving_key(state):
    return " ".join(state.get("question", "").lower().split())


# %% 3.3
def safe_key(state):
    return repr((state.get("user"), state.get("model"), state.get("question")))


# %% 3.4
builder = StateGraph(Claim).add_node(classify, cache_policy=by_text)
builder.add_node("policy", lambda state: {}).add_node(pay).add_node(ask_a_person)
builder.add_edge(START, "classify").add_edge("classify", "policy")
builder.add_conditional_edges("policy", by_amount, ["pay", "ask_a_person"])
claims = builder.compile(cache=InMemoryCache())
