"""Each section takes the place of a starter, and so may use the names that the lesson defines."""


# %% 6.1
def gate(state):
    answer = interrupt({"refund": state["amount"]})
    return {"approved": answer is True}


# %% 6.2
def build(send_money):
    def ask(state):
        return {"approved": interrupt({"refund": state["amount"]}) is True}

    def pay(state):
        if state["approved"]:
            send_money(state["amount"])

    builder = StateGraph(Refund)
    builder.add_node("ask", ask)
    builder.add_node("pay", pay)
    builder.add_edge(START, "ask")
    builder.add_edge("ask", "pay")
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.3
def lead(state):
    return {"approved": interrupt(f"Team lead: refund ${state['amount']}?") is True}


def finance(state):
    return {"approved": interrupt(f"Finance: refund ${state['amount']}?") is True}


def needs_finance(state):
    return "finance" if state["approved"] and state["amount"] > 200 else END


builder = StateGraph(Refund)
builder.add_node("lead", lead)
builder.add_node("finance", finance)
builder.add_edge(START, "lead")
builder.add_conditional_edges("lead", needs_finance, ["finance", END])
two_keys = builder.compile(checkpointer=InMemorySaver())


# %% 6.4
class Partial(TypedDict, total=False):
    amount: int
    granted: int


class Share(BaseModel):
    granted: int = Field(title="Amount to refund")


def build_partial(send_money):
    def ask(state):
        share = interrupt({"refund": state["amount"]}, response_schema=Share)
        return {"granted": share.granted}

    def after_asking(state):
        if state["granted"] == 0:
            return END
        return "pay" if 1 <= state["granted"] <= state["amount"] else "ask"

    def pay(state):
        send_money(state["granted"])

    builder = StateGraph(Partial)
    builder.add_node("ask", ask)
    builder.add_node("pay", pay)
    builder.add_edge(START, "ask")
    builder.add_conditional_edges("ask", after_asking, ["pay", "ask", END])
    return builder.compile(checkpointer=InMemorySaver())
