"""Each section takes the place of a starter, and so may use the names that the lesson defines."""


# %% 3.1
def look_up(state):
    return {"answer": f"The {state['question']} is in stock."}


builder = StateGraph(State)
builder.add_node("look_up", look_up, cache_policy=CachePolicy())
builder.add_edge(START, "look_up")
stock = builder.compile(cache=InMemoryCache())


# %% 3.2
def forgiving_key(state):
    return " ".join(state.get("question", "").lower().split())


# %% 3.3
def safe_key(state):
    return repr((state.get("user"), state.get("model"), state.get("question")))


# %% 3.4
def decide(state):  # not cached, so its router runs every time
    return {}


builder = StateGraph(Claim)
builder.add_node("classify", classify, cache_policy=by_text)
builder.add_node("decide", decide)
builder.add_node("pay", pay)
builder.add_node("ask_a_person", ask_a_person)
builder.add_edge(START, "classify")
builder.add_edge("classify", "decide")
builder.add_conditional_edges("decide", by_amount, ["pay", "ask_a_person"])
claims = builder.compile(cache=InMemoryCache())


# %% 3.5
class Quote(TypedDict, total=False):
    customer: str
    product: str
    quantity: int
    price: int
    total: int


def by_customer_and_product(state):
    return repr((state.get("customer"), state.get("product")))


def build(fetch_price, cache):
    def price(state):
        return {"price": fetch_price(state["customer"], state["product"])}

    def total(state):
        return {"total": state["price"] * state["quantity"]}

    policy = CachePolicy(key_func=by_customer_and_product, ttl=300)
    builder = StateGraph(Quote)
    builder.add_node("price", price, cache_policy=policy)
    builder.add_node("total", total)  # depends on the quantity, so it runs every time
    builder.add_edge(START, "price")
    builder.add_edge("price", "total")
    return builder.compile(cache=cache)
