"""Each section takes the place of a starter, and so may use the names that the lesson defines."""


# %% 1.1
def tidy(state):
    cleaned = " ".join(state["question"].split())
    return {"question": cleaned}


# %% 1.2
def add_fee(state):
    return {"fee": shipping_fee.invoke({"total": state["total"]})}


# %% 1.3
class Parcel(TypedDict):
    log: Annotated[list, operator.add]


def pick(state):
    return {"log": ["picked"]}


def pack(state):
    return {"log": ["packed"]}


builder = StateGraph(Parcel)
builder.add_sequence([pick, pack])
builder.add_edge(START, "pick")
parcel = builder.compile()


# %% 1.4
class Basket(TypedDict, total=False):
    prices: list[int]
    coupon: int
    subtotal: int
    total: int


def subtotal(state):
    return {"subtotal": sum(state["prices"])}


def total(state):
    return {"total": max(0, state["subtotal"] - state["coupon"])}


builder = StateGraph(Basket)
builder.add_sequence([subtotal, total])
builder.add_edge(START, "subtotal")
checkout = builder.compile()
