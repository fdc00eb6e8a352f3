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


parcel = StateGraph(Parcel).add_sequence([pick, pack]).add_edge(START, "pick").compile()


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


checkout = StateGraph(Basket).add_sequence([subtotal, total]).add_edge(START, "subtotal").compile()
