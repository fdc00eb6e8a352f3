"""Other answers that learners give. The tests run each in the lesson, in its starter's place."""


# %% 2.1 right
def price_tag(state, config: RunnableConfig):
    currency = config["configurable"].get("currency") or "USD"
    return {"label": f"{state['price']} {currency}"}


# %% 2.1 wrong: Read the currency from
def price_tag(state, config: RunnableConfig):
    currency = config.get("currency", "USD")
    return {"label": f"{state['price']} {currency}"}


# %% 2.1 wrong: Name the parameter
def price_tag(state, cfg):
    currency = config["configurable"].get("currency", "USD")
    return {"label": f"{state['price']} {currency}"}


# %% 2.1 wrong: with a default
def price_tag(state, config: RunnableConfig):
    currency = config["configurable"]["currency"]
    return {"label": f"{state['price']} {currency}"}


# %% 2.2 right
DAYS = {"standard": 5, "express": 1}


def estimate(state, config: RunnableConfig):
    speed = config["configurable"].get("speed", "standard")
    if DAYS.get(speed) is None:
        raise ValueError(f"Unknown speed {speed!r}. Choose from {list(DAYS)}.")
    return {"days": DAYS[speed]}


# %% 2.2 right, with a Korean particle after the value
DAYS = {"standard": 5, "express": 1}


def estimate(state, config: RunnableConfig):
    speed = config["configurable"].get("speed", "standard")
    if speed not in DAYS:
        raise ValueError(f"{speed}은 없는 속도입니다. {list(DAYS)}")
    return {"days": DAYS[speed]}


# %% 2.2 wrong: returned instead
DAYS = {"standard": 5, "express": 1}


def estimate(state, config: RunnableConfig):
    speed = config["configurable"].get("speed", "standard")
    if speed not in DAYS:
        return {"days": None}
    return {"days": DAYS[speed]}


# %% 2.2 wrong: in the message
DAYS = {"standard": 5, "express": 1}


def estimate(state, config: RunnableConfig):
    speed = config["configurable"].get("speed", "standard")
    if speed not in DAYS:
        raise ValueError(f"Unknown speed. Choose from {list(DAYS)}.")
    return {"days": DAYS[speed]}


# %% 2.2 wrong: must still work
DAYS = {"standard": 5, "express": 1}


def estimate(state, config: RunnableConfig):
    speed = config["configurable"].get("speed")
    if speed not in DAYS:
        raise ValueError(f"Unknown speed {speed!r}. Choose from {list(DAYS)}.")
    return {"days": DAYS[speed]}


# %% 2.3 right
class Payer(TypedDict):
    name: str
    card: str


class Sale(TypedDict, total=False):
    price: int
    receipt: str


def write_receipt(state, runtime: Runtime[Payer]):
    payer = runtime.context
    return {"receipt": f"{payer['name']} paid {state['price']} with card {payer['card'][-4:]}"}


builder = StateGraph(Sale, context_schema=Payer).add_node(write_receipt)
till = builder.add_edge(START, "write_receipt").compile()


# %% 2.3 wrong: whole card
@dataclass
class Payer:
    name: str
    card: str


class Sale(TypedDict, total=False):
    price: int
    receipt: str


def write_receipt(state, runtime: Runtime[Payer]):
    payer = runtime.context
    return {"receipt": f"{payer.name} paid {state['price']} with card {payer.card}"}


builder = StateGraph(Sale, context_schema=Payer).add_node(write_receipt)
till = builder.add_edge(START, "write_receipt").compile()


# %% 2.3 wrong: no `context_schema`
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


builder = StateGraph(Sale).add_node(write_receipt)
till = builder.add_edge(START, "write_receipt").compile()


# %% 2.1 right
def price_tag(state, config):
    return {"label": f"{state['price']} {config['configurable'].get('currency', 'USD')}"}


# %% 2.2 wrong: raises a `KeyError`
DAYS = {"standard": 5, "express": 1}


def estimate(state, config: RunnableConfig):
    return {"days": DAYS[config["configurable"].get("speed", "standard")]}


# %% 2.3 wrong: needs `@dataclass`
class Payer:
    name: str
    card: str


class Sale(TypedDict, total=False):
    price: int
    receipt: str


def write_receipt(state, runtime):
    return {"receipt": f"{runtime.context.name} paid {state['price']}"}


builder = StateGraph(Sale, context_schema=Payer).add_node(write_receipt)
till = builder.add_edge(START, "write_receipt").compile()


# %% 2.3 wrong: fields with a dot
@dataclass
class Payer:
    name: str
    card: str


class Sale(TypedDict, total=False):
    price: int
    receipt: str


def write_receipt(state, runtime):
    return {"receipt": f"{runtime.context['name']} paid {state['price']}"}


builder = StateGraph(Sale, context_schema=Payer).add_node(write_receipt)
till = builder.add_edge(START, "write_receipt").compile()


# %% 2.2 wrong: Only `raise`
DAYS = {"standard": 5, "express": 1}


def estimate(state, config: RunnableConfig):
    speed = config["configurable"].get("speed", "standard")
    if speed not in DAYS:
        return ValueError(f"Unknown speed {speed!r}")
    return {"days": DAYS[speed]}


# %% 2.3 wrong: last four digits
@dataclass
class Payer:
    name: str
    card: str = field(repr=False)


class Sale(TypedDict, total=False):
    price: int
    receipt: str


def ring_up(state, runtime: Runtime[Payer]):
    c = runtime.context
    return {"receipt": f"{c.name} paid {state['price']} with card {c.card[:4]}"}


builder = StateGraph(Sale, context_schema=Payer)
builder.add_node("ring_up", ring_up)
builder.add_edge(START, "ring_up")
till = builder.compile()


# %% 2.3 wrong: more than four digits
@dataclass
class Payer:
    name: str
    card: str = field(repr=False)


class T(TypedDict, total=False):
    price: int
    receipt: str


def rec(state, runtime):
    c = runtime.context
    return {"receipt": f"{c.name} paid {state['price']} with card {c.card[4:]}"}


builder = StateGraph(T, context_schema=Payer)
builder.add_node("rec", rec)
builder.add_edge(START, "rec")
till = builder.compile()
