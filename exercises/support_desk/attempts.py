"""Other answers that learners give. The tests run each in the lesson, in its starter's place."""

# %% 7.1 right
builder = StateGraph(Case).add_sequence([classify, policy]).add_edge(START, "classify")
builder.add_node(answer).add_node(approve).add_node(act).add_edge("approve", "act")
routes = {"reply": "answer", "ask": "approve", "pay": "act", "escalate": "act"}
builder.add_conditional_edges("policy", lambda state: routes[state["route"]])
my_desk = builder.compile(checkpointer=InMemorySaver())

# %% 7.1 wrong: ended after `approve`
builder = StateGraph(Case).add_sequence([classify, policy]).add_edge(START, "classify")
builder.add_node(answer).add_node(approve).add_node(act)
routes = {"reply": "answer", "ask": "approve", "pay": "act", "escalate": "act"}
builder.add_conditional_edges("policy", lambda state: state["route"], routes)
my_desk = builder.compile(checkpointer=InMemorySaver())

# %% 7.1 wrong: Only the route
builder = StateGraph(Case).add_sequence([classify, policy]).add_edge(START, "classify")
builder.add_node(answer).add_node(approve).add_node(act).add_edge("approve", "act")
routes = {"reply": "answer", "ask": "approve", "pay": "act", "escalate": "approve"}
builder.add_conditional_edges("policy", lambda state: state["route"], routes)
my_desk = builder.compile(checkpointer=InMemorySaver())

# %% 7.1 wrong: "escalate", the run ended after `policy`
builder = StateGraph(Case).add_sequence([classify, policy]).add_edge(START, "classify")
builder.add_node(answer).add_node(approve).add_node(act).add_edge("approve", "act")
routes = {"reply": "answer", "ask": "approve", "pay": "act", "escalate": END}
builder.add_conditional_edges("policy", lambda state: state["route"], routes)
my_desk = builder.compile(checkpointer=InMemorySaver())

# %% 7.1 wrong: router returned a dict
builder = StateGraph(Case).add_sequence([classify, policy]).add_edge(START, "classify")
builder.add_node(answer).add_node(approve).add_node(act).add_edge("approve", "act")
routes = {"reply": "answer", "ask": "approve", "pay": "act", "escalate": "act"}
builder.add_conditional_edges("policy", policy, routes)
my_desk = builder.compile(checkpointer=InMemorySaver())

# %% 7.1 wrong: wrong node
builder = StateGraph(Case).add_sequence([classify, policy]).add_edge(START, "classify")
builder.add_node(answer).add_node(approve).add_node(act).add_edge("approve", "act")
routes = {"reply": "answer", "ask": "approve", "pay": "act", "escalate": "act"}
builder.add_conditional_edges("policy", lambda state: state["route"], routes)
builder.add_conditional_edges("act", lambda state: "answer" if state["route"] == "pay" else END)
my_desk = builder.compile(checkpointer=InMemorySaver())


# %% 7.2 right
def claim(db, interrupt_id, reviewer):
    insert = "INSERT INTO decisions VALUES (?, ?)"
    try:
        return bool(db.execute(insert, (interrupt_id, reviewer)))
    except sqlite3.IntegrityError:
        return False


# %% 7.2 wrong: rival got in
def claim(db, interrupt_id, reviewer):
    insert = "INSERT INTO decisions VALUES (?, ?) ON CONFLICT DO NOTHING"
    if db.execute("SELECT 1 FROM decisions WHERE interrupt_id = ?", [interrupt_id]).fetchone():
        return False
    db.execute(insert, (interrupt_id, reviewer))
    return True


# %% 7.2 wrong: keep each pause's first
def claim(db, interrupt_id, reviewer):
    insert = "REPLACE INTO decisions VALUES (?, ?)"
    return db.execute(insert, (interrupt_id, reviewer)).rowcount == 1


# %% 7.2 wrong: `.rowcount` tells them apart
def claim(db, interrupt_id, reviewer):
    insert = "INSERT INTO decisions VALUES (?, ?) ON CONFLICT DO NOTHING"
    return bool(db.execute(insert, (interrupt_id, reviewer)))


# %% 7.2 wrong: double click
def claim(db, interrupt_id, reviewer):
    db.execute("INSERT OR IGNORE INTO decisions VALUES (?, ?)", (interrupt_id, reviewer))
    select = "SELECT reviewer FROM decisions WHERE interrupt_id = ?"
    return db.execute(select, (interrupt_id,)).fetchone()[0] == reviewer


# %% 7.2 wrong: second claim raised
def claim(db, interrupt_id, reviewer):
    return db.execute("INSERT INTO decisions VALUES (?, ?)", (interrupt_id, reviewer)).rowcount == 1


# %% 7.3 right
def refund_key(state):
    return state["ticket_id"].lower()


# %% 7.3 wrong: after a restart
def refund_key(state):
    return f"refund:{hash(state['ticket_id'])}"


# %% 7.3 wrong: never paid
def refund_key(state):
    return f"refund:{state['amount']}"


# %% 7.3 wrong: second reviewer
def refund_key(state):
    return f"{state['reviewer']}{state['ticket_id']}"


# %% 7.3 wrong: never paid
def refund_key(state):
    return state["order"]


# %% 7.4 right
class Request(TypedDict, total=False):
    ticket_id: str
    customer: str
    order: str
    amount: int
    status: str


def build_desk(orders, send_money):
    def ask(state):
        order = orders.get(state["order"], {})
        total = order.get("refunded", 0) + state["amount"]
        if order.get("customer") != state["customer"] or total > min(order["total"], 200):
            return {"status": "escalated"}
        said = interrupt("reviewer" if total >= 50 else "customer")
        return {"status": "approved" if said is True else "rejected"}

    def pay(state):
        if state["status"] == "approved":
            send_money(key=state["ticket_id"], amount=state["amount"])
            return {"status": "refunded"}

    builder = StateGraph(Request).add_sequence([ask, pay]).add_edge(START, "ask")
    return builder.compile(checkpointer=InMemorySaver())


# %% 7.4 wrong: running total
class Request(TypedDict, total=False):
    ticket_id: str
    customer: str
    order: str
    amount: int
    status: str


def build_desk(orders, send_money):
    def ask(state):
        order = orders.get(state["order"], {})
        total = order.get("refunded", 0) + state["amount"]
        if order.get("customer") != state["customer"] or total > min(order["total"], 200):
            return {"status": "escalated"}
        said = interrupt("reviewer" if state["amount"] >= 50 else "customer")
        return {"status": "approved" if said is True else "rejected"}

    def pay(state):
        if state["status"] == "approved":
            send_money(key=state["ticket_id"], amount=state["amount"])
            return {"status": "refunded"}

    builder = StateGraph(Request).add_sequence([ask, pay]).add_edge(START, "ask")
    return builder.compile(checkpointer=InMemorySaver())


# %% 7.4 wrong: another key
class Request(TypedDict, total=False):
    ticket_id: str
    customer: str
    order: str
    amount: int
    status: str


def build_desk(orders, send_money):
    def ask(state):
        order = orders.get(state["order"], {})
        total = order.get("refunded", 0) + state["amount"]
        if order.get("customer") != state["customer"] or total > min(order["total"], 200):
            return {"status": "escalated"}
        said = interrupt("reviewer" if total >= 50 else "customer")
        return {"status": "approved" if said is True else "rejected"}

    def pay(state):
        if state["status"] == "approved":
            send_money(key=str(uuid4()), amount=state["amount"])
            return {"status": "refunded"}

    builder = StateGraph(Request).add_sequence([ask, pay]).add_edge(START, "ask")
    return builder.compile(checkpointer=InMemorySaver())


# %% 7.4 wrong: share a key
class Request(TypedDict, total=False):
    ticket_id: str
    customer: str
    order: str
    amount: int
    status: str


def build_desk(orders, send_money):
    def ask(state):
        order = orders.get(state["order"], {})
        total = order.get("refunded", 0) + state["amount"]
        if order.get("customer") != state["customer"] or total > min(order["total"], 200):
            return {"status": "escalated"}
        said = interrupt("reviewer" if total >= 50 else "customer")
        return {"status": "approved" if said is True else "rejected"}

    def pay(state):
        if state["status"] == "approved":
            send_money(key=state["order"], amount=state["amount"])
            return {"status": "refunded"}

    builder = StateGraph(Request).add_sequence([ask, pay]).add_edge(START, "ask")
    return builder.compile(checkpointer=InMemorySaver())


# %% 7.4 wrong: Only the answer `True`
class Request(TypedDict, total=False):
    ticket_id: str
    customer: str
    order: str
    amount: int
    status: str


def build_desk(orders, send_money):
    def ask(state):
        order = orders.get(state["order"], {})
        total = order.get("refunded", 0) + state["amount"]
        if order.get("customer") != state["customer"] or total > min(order["total"], 200):
            return {"status": "escalated"}
        said = interrupt("reviewer" if total >= 50 else "customer")
        return {"status": "approved" if said else "rejected"}

    def pay(state):
        if state["status"] == "approved":
            send_money(key=state["ticket_id"], amount=state["amount"])
            return {"status": "refunded"}

    builder = StateGraph(Request).add_sequence([ask, pay]).add_edge(START, "ask")
    return builder.compile(checkpointer=InMemorySaver())


# %% 7.4 wrong: not in `orders`
class Request(TypedDict, total=False):
    ticket_id: str
    customer: str
    order: str
    amount: int
    status: str


def build_desk(orders, send_money):
    def ask(state):
        order = orders[state["order"]]
        total = order.get("refunded", 0) + state["amount"]
        if order.get("customer") != state["customer"] or total > min(order["total"], 200):
            return {"status": "escalated"}
        said = interrupt("reviewer" if total >= 50 else "customer")
        return {"status": "approved" if said is True else "rejected"}

    def pay(state):
        if state["status"] == "approved":
            send_money(key=state["ticket_id"], amount=state["amount"])
            return {"status": "refunded"}

    builder = StateGraph(Request).add_sequence([ask, pay]).add_edge(START, "ask")
    return builder.compile(checkpointer=InMemorySaver())


# %% 7.2 wrong: are swapped
def claim(db, interrupt_id, reviewer):
    cursor = db.execute(
        "INSERT INTO decisions VALUES (?, ?) ON CONFLICT DO NOTHING", (reviewer, interrupt_id)
    )
    return cursor.rowcount == 1
