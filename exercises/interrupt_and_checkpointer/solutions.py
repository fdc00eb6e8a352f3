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

    builder = StateGraph(Refund).add_sequence([ask, pay]).add_edge(START, "ask")
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.3
def lead(state):
    return {"approved": interrupt("Team lead?") is True}


def finance(state):
    return {"approved": interrupt("Finance?") is True}


def needs_finance(state):
    return "finance" if state["approved"] and state["amount"] > 200 else END


builder = StateGraph(Refund).add_node(lead).add_node(finance).add_edge(START, "lead")
builder.add_conditional_edges("lead", needs_finance, ["finance", END])
two_keys = builder.compile(checkpointer=InMemorySaver())
