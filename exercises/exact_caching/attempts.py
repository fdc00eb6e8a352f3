"""Other answers that learners give. The tests run each in the lesson, in its starter's place."""


# %% 3.1 right
def look_up(state):
    return {"answer": f"The {state['question']} is in stock."}


builder = StateGraph(State).add_node(
    look_up, cache_policy=CachePolicy(key_func=lambda s: s.get("question", ""), ttl=60)
)
stock = builder.add_edge(START, "look_up").compile(cache=InMemoryCache())


# %% 3.1 wrong: never skips
def look_up(state):
    return {"answer": f"The {state['question']} is in stock."}


builder = StateGraph(State).add_node(look_up, cache_policy=CachePolicy())
stock = builder.add_edge(START, "look_up").compile(checkpointer=InMemorySaver())


# %% 3.1 wrong: needs its `cache_policy`
def look_up(state):
    return {"answer": f"The {state['question']} is in stock."}


builder = StateGraph(State).add_node(look_up)
stock = builder.add_edge(START, "look_up").compile(cache=InMemoryCache())


# %% 3.2 right
def forgiving_key(state):
    return repr(state.get("question", "").upper().split())


# %% 3.2 wrong: questions share a key
def forgiving_key(state):
    return " ".join(state.get("question", "").lower().replace("$", " ").replace("€", " ").split())


# %% 3.2 wrong: Extra spaces
def forgiving_key(state):
    return state.get("question", "").lower()


# %% 3.2 wrong: drops every space
def forgiving_key(state):
    return "".join(state.get("question", "").lower().split())


# %% 3.2 wrong: may call it with `{}`
def forgiving_key(state):
    return " ".join(state["question"].lower().split())


# %% 3.3 right
def safe_key(state):
    return str(hash((state.get("user"), state.get("model"), state.get("question"))))


# %% 3.3 wrong: run together
def safe_key(state):
    return "".join((state.get("user"), state.get("model"), state.get("question")))


# %% 3.3 wrong: request id
def safe_key(state):
    return repr(
        (state.get("user"), state.get("model"), state.get("question"), state.get("request_id"))
    )


# %% 3.3 wrong: Two models
def safe_key(state):
    return repr((state.get("user"), state.get("question")))


# %% 3.3 wrong: must be a string
def safe_key(state):
    return (state.get("user"), state.get("model"), state.get("question"))


# %% 3.4 right
builder = StateGraph(Claim).add_node(classify, cache_policy=by_text)
builder.add_node("policy", lambda state: None).add_node(pay).add_node(ask_a_person)
builder.add_edge(START, "classify").add_edge("classify", "policy")
builder.add_conditional_edges("policy", by_amount, None)
claims = builder.compile(cache=InMemoryCache())

# %% 3.4 wrong: replays an old route
builder = StateGraph(Claim).add_node(classify, cache_policy=by_text)
builder.add_node("policy", lambda state: {}).add_node(pay).add_node(ask_a_person)
builder.add_edge(START, "classify").add_edge("classify", "policy")
builder.add_conditional_edges("classify", by_amount, ["pay", "ask_a_person"])
claims = builder.compile(cache=InMemoryCache())

# %% 3.4 wrong: classified again
builder = StateGraph(Claim).add_node(classify, cache_policy=CachePolicy())
builder.add_node("policy", lambda state: {}).add_node(pay).add_node(ask_a_person)
builder.add_edge(START, "classify").add_edge("classify", "policy")
builder.add_conditional_edges("policy", by_amount, ["pay", "ask_a_person"])
claims = builder.compile(cache=InMemoryCache())


# %% 3.2 wrong: Word order
def forgiving_key(state):
    return " ".join(sorted(state.get("question", "").lower().split()))


# %% 3.4 wrong: more than one route
def decide(state):
    return {}


builder = StateGraph(Claim)
builder.add_node("classify", classify, cache_policy=by_text)
builder.add_node("decide", decide)
builder.add_node("pay", pay)
builder.add_node("ask_a_person", ask_a_person)
builder.add_edge(START, "classify")
builder.add_edge("classify", "decide")
builder.add_conditional_edges("decide", by_amount, ["pay", "ask_a_person"])
builder.add_edge("classify", "pay")
claims = builder.compile(cache=InMemoryCache())


# %% 3.4 wrong: wrong route
def decide(state):
    return {}


builder = StateGraph(Claim)
builder.add_node("classify", classify, cache_policy=by_text)
builder.add_node("decide", decide)
builder.add_node("pay", pay)
builder.add_node("ask_a_person", ask_a_person)
builder.add_edge(START, "classify")
builder.add_edge("classify", "decide")
builder.add_conditional_edges(
    "decide", lambda s: "pay" if s["amount"] <= 50 else "ask_a_person", ["pay", "ask_a_person"]
)
claims = builder.compile(cache=InMemoryCache())


# %% 3.5 right
class Quote(TypedDict, total=False):
    customer: str
    product: str
    quantity: int
    price: int
    total: int


def by_customer_and_product(state):
    return f"{state.get('customer')!r}/{state.get('product')!r}"


def build(fetch_price, cache):
    def price(state):
        return {"price": fetch_price(state["customer"], state["product"])}

    def total(state):
        return {"total": state["price"] * state["quantity"]}

    policy = CachePolicy(key_func=by_customer_and_product, ttl=300)
    builder = StateGraph(Quote)
    builder.add_node("price", price, cache_policy=policy)
    builder.add_node("total", total)
    builder.add_edge(START, "price")
    builder.add_edge("price", "total")
    return builder.compile(cache=cache)


# %% 3.5 wrong: no quantity in its key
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

    policy = CachePolicy(ttl=300)
    builder = StateGraph(Quote)
    builder.add_node("price", price, cache_policy=policy)
    builder.add_node("total", total)
    builder.add_edge(START, "price")
    builder.add_edge("price", "total")
    return builder.compile(cache=cache)


# %% 3.5 wrong: the last run's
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
    builder.add_node("total", total, cache_policy=policy)
    builder.add_edge(START, "price")
    builder.add_edge("price", "total")
    return builder.compile(cache=cache)


# %% 3.5 wrong: run together
class Quote(TypedDict, total=False):
    customer: str
    product: str
    quantity: int
    price: int
    total: int


def by_customer_and_product(state):
    return state.get("customer", "") + state.get("product", "")


def build(fetch_price, cache):
    def price(state):
        return {"price": fetch_price(state["customer"], state["product"])}

    def total(state):
        return {"total": state["price"] * state["quantity"]}

    policy = CachePolicy(key_func=by_customer_and_product, ttl=300)
    builder = StateGraph(Quote)
    builder.add_node("price", price, cache_policy=policy)
    builder.add_node("total", total)
    builder.add_edge(START, "price")
    builder.add_edge("price", "total")
    return builder.compile(cache=cache)


# %% 3.5 wrong: the given cache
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
    builder.add_node("total", total)
    builder.add_edge(START, "price")
    builder.add_edge("price", "total")
    return builder.compile(cache=InMemoryCache())


# %% 3.5 wrong: end in a `return`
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
    builder.add_node("total", total)
    builder.add_edge(START, "price")
    builder.add_edge("price", "total")
    builder.compile(cache=cache)


# %% 3.1 wrong: not a cache
def look_up(state):
    return {"answer": f"The {state['question']} is in stock."}


builder = StateGraph(State)
builder.add_node("look_up", look_up, cache_policy=CachePolicy())
builder.add_edge(START, "look_up")
stock = builder.compile(cache=InMemorySaver())


# %% 3.3 wrong: your separator
def safe_key(state):
    return f"{state.get('user')} {state.get('model')} {state.get('question')}"


# %% 3.4 wrong: a router's job
builder = StateGraph(Claim)
builder.add_node("classify", classify, cache_policy=by_text)
builder.add_node("decide", by_amount)
builder.add_node("pay", pay)
builder.add_node("ask_a_person", ask_a_person)
builder.add_edge(START, "classify")
builder.add_edge("classify", "decide")
builder.add_conditional_edges("decide", by_amount, ["pay", "ask_a_person"])
claims = builder.compile(cache=InMemoryCache())


# %% 3.4 wrong: stopped after `classify`
builder = StateGraph(Claim)
builder.add_node("classify", classify, cache_policy=by_text)
builder.add_node("decide", lambda state: {})
builder.add_node("pay", pay)
builder.add_node("ask_a_person", ask_a_person)
builder.add_edge(START, "classify")
builder.add_conditional_edges("decide", by_amount, ["pay", "ask_a_person"])
claims = builder.compile(cache=InMemoryCache())


# %% 3.5 wrong: returns the whole state
class Order(TypedDict, total=False):
    customer: str
    product: str
    quantity: int
    price: float
    total: float


def build(fetch_price, cache):
    def price(state):
        return state | {"price": fetch_price(state["customer"], state["product"])}

    def total(state):
        return {"total": state["price"] * state["quantity"]}

    builder = StateGraph(Order)
    builder.add_node(
        "price",
        price,
        cache_policy=CachePolicy(
            key_func=lambda s: repr((s.get("customer"), s.get("product"))), ttl=300
        ),
    )
    builder.add_node("total", total)
    builder.add_edge(START, "price")
    builder.add_edge("price", "total")
    return builder.compile(cache=cache)


# %% 3.3 right
import json


def safe_key(state):
    return json.dumps({name: value for name, value in state.items() if name != "request_id"})


# %% 3.5 wrong: your separator
class Order(TypedDict, total=False):
    customer: str
    product: str
    quantity: int
    price: float
    total: float


def build(fetch_price, cache):
    def price(state):
        return {"price": fetch_price(state["customer"], state["product"])}

    def total(state):
        return {"total": state["price"] * state["quantity"]}

    builder = StateGraph(Order)
    builder.add_node(
        "price",
        price,
        cache_policy=CachePolicy(
            key_func=lambda s: f"{s.get('customer')}:{s.get('product')}", ttl=300
        ),
    )
    builder.add_node("total", total)
    builder.add_edge(START, "price")
    builder.add_edge("price", "total")
    return builder.compile(cache=cache)


# %% 3.4 harmless
# A node that returns nothing changes nothing too.
# return {} => pass


# %% 3.3 wrong: two different users
def safe_key(state):
    return repr((state.get("user"), state.get("model"), state.get("question", ""))).lower()


# %% 3.2 wrong: Keep punctuation
def forgiving_key(state):
    return " ".join(state.get("question", "").lower().replace("?", "").split())


# %% 3.5 wrong: which value is which
class P(TypedDict, total=False):
    customer: str
    product: str
    quantity: int
    price: float
    total: float


def build(fetch_price, cache):
    def price(s):
        return {"price": fetch_price(s["customer"], s["product"])}

    def total(s):
        return {"total": s["price"] * s["quantity"]}

    b = StateGraph(P)
    b.add_node(
        "price",
        price,
        cache_policy=CachePolicy(
            key_func=lambda s: repr(sorted([s.get("customer", ""), s.get("product", "")])), ttl=300
        ),
    )
    b.add_node("total", total)
    b.add_edge(START, "price")
    b.add_edge("price", "total")
    return b.compile(cache=cache)
