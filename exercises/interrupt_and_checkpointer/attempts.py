"""Other answers that learners give. The tests run each in the lesson, in its starter's place."""


# %% 6.1 right
def gate(state):
    answer = interrupt({"refund": state["amount"]})
    return {"approved": True if answer == True else False}


# %% 6.1 wrong: is truthy
def gate(state):
    answer = interrupt({"refund": state["amount"]})
    return {"approved": bool(answer)}


# %% 6.1 wrong: never pauses
def gate(state):
    answer = True
    return {"approved": answer is True}


# %% 6.2 right
def build(send_money):
    def ask(state):
        return {"approved": interrupt("?") == True}

    def pay(state):
        if state["approved"]:
            send_money(state["amount"])

    builder = StateGraph(Refund).add_sequence([ask, pay]).add_edge(START, "ask")
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.2 wrong: node of its own
def build(send_money):
    def ask(state):
        if interrupt("?") is True:
            send_money(state["amount"])

    def pay(state):
        if False:
            send_money(state["amount"])

    builder = StateGraph(Refund).add_sequence([ask, pay]).add_edge(START, "ask")
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.2 wrong: is truthy
def build(send_money):
    def ask(state):
        return {"approved": interrupt({"refund": state["amount"]})}

    def pay(state):
        if state["approved"]:
            send_money(state["amount"])

    builder = StateGraph(Refund).add_sequence([ask, pay]).add_edge(START, "ask")
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.2 wrong: said no
def build(send_money):
    def ask(state):
        return {"approved": interrupt({"refund": state["amount"]}) is True}

    def pay(state):
        if True:
            send_money(state["amount"])

    builder = StateGraph(Refund).add_sequence([ask, pay]).add_edge(START, "ask")
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.2 wrong: before anyone
def build(send_money):
    def ask(state):
        return {"approved": interrupt({"refund": state["amount"]}) is True}

    def pay(state):
        if True:
            send_money(state["amount"])

    builder = StateGraph(Refund).add_sequence([pay, ask]).add_edge(START, "pay")
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.2 wrong: no checkpointer
def build(send_money):
    def ask(state):
        return {"approved": interrupt({"refund": state["amount"]}) is True}

    def pay(state):
        if state["approved"]:
            send_money(state["amount"])

    builder = StateGraph(Refund).add_sequence([ask, pay]).add_edge(START, "ask")
    return builder.compile()


# %% 6.3 right
def lead(state):
    return {"approved": interrupt("Team lead?") is True}


def finance(state):
    return {"approved": state["approved"] and interrupt({"who": "finance"}) == True}


def needs_finance(state):
    return "finance" if state["approved"] and state["amount"] >= 201 else END


builder = StateGraph(Refund).add_node(lead).add_node(finance).add_edge(START, "lead")
builder.add_conditional_edges("lead", needs_finance, ["finance", END])
two_keys = builder.compile(checkpointer=InMemorySaver())


# %% 6.3 wrong: would approve
def lead(state):
    return {"approved": interrupt("Team lead?") is True}


def finance(state):
    return {"approved": bool(interrupt("Finance?"))}


def needs_finance(state):
    return "finance" if state["approved"] and state["amount"] > 200 else END


builder = StateGraph(Refund).add_node(lead).add_node(finance).add_edge(START, "lead")
builder.add_conditional_edges("lead", needs_finance, ["finance", END])
two_keys = builder.compile(checkpointer=InMemorySaver())


# %% 6.3 wrong: after the lead said no
def lead(state):
    return {"approved": interrupt("Team lead?") is True}


def finance(state):
    return {"approved": interrupt("Finance?") is True}


def needs_finance(state):
    return "finance" if state["amount"] > 200 else END


builder = StateGraph(Refund).add_node(lead).add_node(finance).add_edge(START, "lead")
builder.add_conditional_edges("lead", needs_finance, ["finance", END])
two_keys = builder.compile(checkpointer=InMemorySaver())


# %% 6.3 wrong: over 200
def lead(state):
    return {"approved": interrupt("Team lead?") is True}


def finance(state):
    return {"approved": interrupt("Finance?") is True}


def needs_finance(state):
    return "finance" if state["approved"] and state["amount"] >= 200 else END


builder = StateGraph(Refund).add_node(lead).add_node(finance).add_edge(START, "lead")
builder.add_conditional_edges("lead", needs_finance, ["finance", END])
two_keys = builder.compile(checkpointer=InMemorySaver())


# %% 6.3 wrong: own node
def lead(state):
    return {"approved": interrupt("Lead?") and interrupt("Finance?")}


def finance(state):
    return {"approved": interrupt("Finance?") is True}


def needs_finance(state):
    return "finance" if state["approved"] and state["amount"] > 200 else END


builder = StateGraph(Refund).add_node(lead).add_node(finance).add_edge(START, "lead")
builder.add_conditional_edges("lead", needs_finance, ["finance", END])
two_keys = builder.compile(checkpointer=InMemorySaver())
