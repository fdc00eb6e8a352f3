"""Each section takes the place of a starter, and so may use the names that the lesson defines."""

# %% 7.1
builder = StateGraph(Case).add_sequence([classify, policy]).add_edge(START, "classify")
builder.add_node(answer).add_node(approve).add_node(act).add_edge("approve", "act")
routes = {"reply": "answer", "ask": "approve", "pay": "act", "escalate": "act"}
builder.add_conditional_edges("policy", lambda state: state["route"], routes)
my_desk = builder.compile(checkpointer=InMemorySaver())


# %% 7.2
def claim(db, interrupt_id, reviewer):
    insert = "INSERT INTO decisions VALUES (?, ?) ON CONFLICT DO NOTHING"
    return db.execute(insert, (interrupt_id, reviewer)).rowcount == 1


# %% 7.3
def refund_key(state):
    return f"refund:{state['ticket_id']}"


# %% 7.4
class Request(TypedDict, total=False):
    ticket_id: str
    customer: str
    order: str
    amount: int
    route: str
    approved: bool
    status: str


def build_desk(orders, send_money):
    def choose_route(state):
        order = orders.get(state["order"])
        if order is None or order["customer"] != state["customer"]:
            return {"route": "escalate"}
        running_total = order["refunded"] + state["amount"]
        if running_total > min(order["total"], 200):
            return {"route": "escalate"}
        return {"route": "customer" if running_total < 50 else "reviewer"}

    def ask(state):
        return {"approved": interrupt(state["route"]) is True}

    def finish(state):
        if state["route"] == "escalate":
            return {"status": "escalated"}
        if not state["approved"]:
            return {"status": "rejected"}
        send_money(f"refund:{state['ticket_id']}", state["amount"])
        return {"status": "refunded"}

    def next_node(state):
        return "finish" if state["route"] == "escalate" else "ask"

    builder = StateGraph(Request).add_node(choose_route).add_node(ask).add_node(finish)
    builder.add_edge(START, "choose_route").add_edge("ask", "finish")
    builder.add_conditional_edges("choose_route", next_node, ["ask", "finish"])
    return builder.compile(checkpointer=InMemorySaver())
