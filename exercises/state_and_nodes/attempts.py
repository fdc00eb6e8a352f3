"""Other answers that learners give. The tests run each in the lesson, in its starter's place."""


# %% 1.1 right
def tidy(state):
    cleaned = " ".join(state["question"].split())
    return dict(question=re.sub(r"\s+", " ", state["question"]).strip())


# %% 1.1 wrong: not the bare value
def tidy(state):
    cleaned = " ".join(state["question"].split())
    return cleaned


# %% 1.1 wrong: returned `None`
def tidy(state):
    cleaned = " ".join(state["question"].split())
    state["question"] = cleaned


# %% 1.1 wrong: whole state
def tidy(state):
    cleaned = " ".join(state["question"].split())
    return {**state, "question": cleaned}


# %% 1.1 wrong: drops unknown keys
def tidy(state):
    cleaned = " ".join(state["question"].split())
    return {"cleaned": cleaned}


# %% 1.2 right
def add_fee(state):
    return {"fee": shipping_fee.invoke(dict(state))}


# %% 1.2 right
def add_fee(state):
    return {"fee": shipping_fee.run({"total": state["total"]})}


# %% 1.2 wrong: the tool never
from langchain_core.runnables import RunnableLambda


def add_fee(state):
    return {
        "fee": RunnableLambda(lambda order: 4 * (order["total"] <= 40)).invoke(
            {"total": state["total"]}
        )
    }


# %% 1.2 wrong: never ran
def add_fee(state):
    return {"fee": 4 * (state["total"] <= 40)}


# %% 1.2 wrong: Pass a dict
def add_fee(state):
    return {"fee": shipping_fee.invoke(state["total"])}


# %% 1.2 wrong: does not follow
def add_fee(state):
    return {"fee": shipping_fee.invoke({"total": 25})}


# %% 1.2 wrong: one key
def add_fee(state):
    return {"shipping": shipping_fee.invoke({"total": state["total"]})}


# %% 1.3 right
class Parcel(TypedDict):
    log: Annotated[list, lambda old, new: [*old, *new]]


def pick(state):
    return {"log": ["picked"]}


def pack(state):
    return {"log": ["packed"]}


parcel = StateGraph(Parcel).add_sequence([pick, pack]).add_edge(START, "pick").compile()


# %% 1.3 wrong: Let a reducer
class Parcel(TypedDict):
    log: list


def pick(state):
    return {"log": state["log"] + ["picked"]}


def pack(state):
    return {"log": state["log"] + ["packed"]}


parcel = StateGraph(Parcel).add_sequence([pick, pack]).add_edge(START, "pick").compile()


# %% 1.3 wrong: Entries repeat
class Parcel(TypedDict):
    log: Annotated[list, operator.add]


def pick(state):
    return {"log": ["picked"]}


def pack(state):
    return {"log": state["log"] + ["packed"]}


parcel = StateGraph(Parcel).add_sequence([pick, pack]).add_edge(START, "pick").compile()


# %% 1.3 wrong: earlier entries are lost
class Parcel(TypedDict):
    log: list


def pick(state):
    return {"log": ["picked"]}


def pack(state):
    return {"log": ["packed"]}


parcel = StateGraph(Parcel).add_sequence([pick, pack]).add_edge(START, "pick").compile()


# %% 1.4 right
class Basket(TypedDict, total=False):
    prices: list[int]
    coupon: int
    subtotal: int
    total: int


def subtotal(state):
    return {"subtotal": sum(state["prices"])}


def total(state):
    return {"total": max(0, state["subtotal"] - state["coupon"])}


checkout = (
    StateGraph(Basket)
    .add_node(subtotal)
    .add_node("b", total)
    .add_edge("subtotal", "b")
    .add_edge(START, "subtotal")
    .compile()
)


# %% 1.4 wrong: does not declare `prices`
class Basket(TypedDict, total=False):
    prices: list[int]
    coupon: int
    subtotal: int
    total: int


def subtotal(state):
    return {"subtotal": sum(state["prices"])}


def total(state):
    return {"total": max(0, state["subtotal"] - state["coupon"])}


checkout = StateGraph(State).add_sequence([subtotal, total]).add_edge(START, "subtotal").compile()


# %% 1.4 wrong: negative
class Basket(TypedDict, total=False):
    prices: list[int]
    coupon: int
    subtotal: int
    total: int


def subtotal(state):
    return {"subtotal": sum(state["prices"])}


def total(state):
    return {"total": (state["subtotal"] - state["coupon"])}


checkout = StateGraph(Basket).add_sequence([subtotal, total]).add_edge(START, "subtotal").compile()


# %% 1.4 wrong: does not declare `total`
class Basket(TypedDict, total=False):
    prices: list[int]
    coupon: int
    subtotal: int


def subtotal(state):
    return {"subtotal": sum(state["prices"])}


def total(state):
    return {"total": max(0, state["subtotal"] - state["coupon"])}


checkout = StateGraph(Basket).add_sequence([subtotal, total]).add_edge(START, "subtotal").compile()


# %% 1.4 wrong: This is the builder
class Basket(TypedDict, total=False):
    prices: list[int]
    coupon: int
    subtotal: int
    total: int


def subtotal(state):
    return {"subtotal": sum(state["prices"])}


def total(state):
    return {"total": max(0, state["subtotal"] - state["coupon"])}


checkout = StateGraph(Basket).add_sequence([subtotal, total]).add_edge(START, "subtotal")


# %% 1.4 wrong: `'cupon'` was read
class Basket(TypedDict, total=False):
    prices: list[int]
    coupon: int
    subtotal: int
    total: int


def subtotal(state):
    return {"subtotal": sum(state["prices"])}


def total(state):
    return {"total": max(0, state["subtotal"] - state["cupon"])}


checkout = StateGraph(Basket).add_sequence([subtotal, total]).add_edge(START, "subtotal").compile()


# %% 1.2 wrong: run it with `invoke`
def add_fee(state):
    return {"fee": shipping_fee(state["total"])}


# %% 1.4 wrong: two nodes in a row
class Basket(TypedDict, total=False):
    prices: list[int]
    coupon: int
    subtotal: int
    total: int


def both(state):
    subtotal = sum(state["prices"])
    return {"subtotal": subtotal, "total": max(0, subtotal - state["coupon"])}


checkout = StateGraph(Basket).add_node(both).add_edge(START, "both").compile()


# %% 1.4 wrong: two nodes in a row
class Basket(TypedDict, total=False):
    prices: list[int]
    coupon: int
    subtotal: int
    total: int


def both(state):
    subtotal = sum(state["prices"])
    return {"subtotal": subtotal, "total": max(0, subtotal - state["coupon"])}


def idle(state):
    return {}


checkout = StateGraph(Basket).add_sequence([both, idle]).add_edge(START, "both").compile()


# %% 1.1 wrong: only its own copy
def tidy(state):
    cleaned = " ".join(state["question"].split())
    state["question"] = cleaned
    return {}


# %% 1.3 wrong: Put it in brackets
class Parcel(TypedDict):
    log: Annotated[list, operator.add]


def pick(state):
    return {"log": ["picked"]}


def pack(state):
    return {"log": "packed"}


builder = StateGraph(Parcel)
builder.add_sequence([pick, pack])
builder.add_edge(START, "pick")
parcel = builder.compile()


# %% 1.1 wrong: Put a colon
def tidy(state):
    return {"question", " ".join(state["question"].split())}


# %% 1.3 wrong: A value was `None`
class Parcel(TypedDict):
    log: Annotated[list, operator.add]


def pick(state):
    return {"log": ["picked"]}


def pack(state):
    return {"log": state["log"].append("packed")}


builder = StateGraph(Parcel)
builder.add_sequence([pick, pack])
builder.add_edge(START, "pick")
parcel = builder.compile()
