"""Each section takes the place of a starter, and so may use the names that the lesson defines."""


# %% 2.1
def price_tag(state, config: RunnableConfig):
    currency = config["configurable"].get("currency", "USD")
    return {"label": f"{state['price']} {currency}"}


# %% 2.2
DAYS = {"standard": 5, "express": 1}


def estimate(state, config: RunnableConfig):
    speed = config["configurable"].get("speed", "standard")
    if speed not in DAYS:
        raise ValueError(f"Unknown speed {speed!r}. Choose from {list(DAYS)}.")
    return {"days": DAYS[speed]}


# %% 2.3
@dataclass
class Payer:
    name: str
    card: str


class Sale(TypedDict, total=False):
    price: int
    receipt: str


def write_receipt(state, runtime: Runtime[Payer]):
    payer = runtime.context
    return {"receipt": f"{payer.name} paid {state['price']} with card {payer.card[-4:]}"}


builder = StateGraph(Sale, context_schema=Payer)
builder.add_node("write_receipt", write_receipt)
builder.add_edge(START, "write_receipt")
till = builder.compile()
