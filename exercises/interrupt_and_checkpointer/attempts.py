"""Other answers that learners give. The tests run each in the lesson, in its starter's place."""


# %% 6.1 right
def gate(state):
    answer = interrupt({"refund": state["amount"]})
    return {"approved": True if answer == True else False}


# %% 6.1 wrong: is truthy
def gate(state):
    answer = interrupt({"refund": state["amount"]})
    return {"approved": bool(answer)}


# %% 6.1 wrong: did not pause
def gate(state):
    answer = True
    return {"approved": answer is True}


# %% 6.1 wrong: is truthy
def gate(state):
    answer = interrupt({"refund": state["amount"]})
    return {"approved": answer not in (False, "no")}


# %% 6.1 wrong: whatever the answer
def gate(state):
    answer = interrupt({"refund": state["amount"]})
    return {"approved": answer is not None}


# %% 6.1 harmless
# The task says nothing of the payload.
# {'refund': state['amount']} => {}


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


# %% 6.2 wrong: edge missing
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
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.2 wrong: amount in the state
def build(send_money):
    def ask(state):
        return {"approved": interrupt({"refund": state["amount"]}) is True}

    def pay(state):
        if state["approved"]:
            send_money(120)

    builder = StateGraph(Refund)
    builder.add_node("ask", ask)
    builder.add_node("pay", pay)
    builder.add_edge(START, "ask")
    builder.add_edge("ask", "pay")
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.2 wrong: exactly once
def build(send_money):
    def ask(state):
        return {"approved": interrupt({"refund": state["amount"]}) is True}

    seen = set()

    def pay(state):
        if state["approved"] and state["amount"] not in seen:
            seen.add(state["amount"])
            send_money(state["amount"])

    builder = StateGraph(Refund)
    builder.add_node("ask", ask)
    builder.add_node("pay", pay)
    builder.add_edge(START, "ask")
    builder.add_edge("ask", "pay")
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.2 harmless
# The task says nothing of the payload.
# {'refund': state['amount']} => {}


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


# %% 6.3 wrong: is truthy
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


# %% 6.3 wrong: over 200
def lead(state):
    return {"approved": interrupt(f"Team lead: refund {state['amount']} dollars?") is True}


def finance(state):
    return {"approved": interrupt(f"Finance: refund {state['amount']} dollars?") is True}


def needs_finance(state):
    return "finance" if state["approved"] and state["amount"] > 250 else END


builder = StateGraph(Refund)
builder.add_node("lead", lead)
builder.add_node("finance", finance)
builder.add_edge(START, "lead")
builder.add_conditional_edges("lead", needs_finance, ["finance", END])
two_keys = builder.compile(checkpointer=InMemorySaver())


# %% 6.3 wrong: same step
def lead(state):
    return {"approved": interrupt(f"Team lead: refund {state['amount']} dollars?") is True}


def finance(state):
    return {"approved": interrupt(f"Finance: refund {state['amount']} dollars?") is True}


def needs_finance(state):
    return "finance" if state["approved"] and state["amount"] > 200 else END


builder = StateGraph(Refund)
builder.add_node("lead", lead)
builder.add_node("finance", finance)
builder.add_edge(START, "lead")
builder.add_edge(START, "finance")
two_keys = builder.compile(checkpointer=InMemorySaver())


# %% 6.4 right
def build_partial(send_money):
    class State(TypedDict):
        amount: int
        allowed: int

    def ask(state):
        class Form(BaseModel):
            dollars: int = Field(ge=0, le=state["amount"])

        return {"allowed": interrupt(f"Up to ${state['amount']}?", response_schema=Form).dollars}

    def pay(state):
        if state["allowed"]:
            send_money(state["allowed"])

    builder = StateGraph(State).add_sequence([ask, pay]).add_edge(START, "ask")
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.4 wrong: money was sent
class Partial(TypedDict, total=False):
    amount: int
    dollars: int


class Share(BaseModel):
    dollars: int = Field(title="Dollars to refund")


def build_partial(send_money):
    def ask(state):
        share = interrupt({"refund": state["amount"]}, response_schema=Share)
        return {"dollars": share.dollars}

    def after_asking(state):
        if state["dollars"] == 0:
            return END
        return "pay" if state["dollars"] <= state["amount"] else "ask"

    def pay(state):
        send_money(state["dollars"])

    builder = StateGraph(Partial)
    builder.add_node("ask", ask)
    builder.add_node("pay", pay)
    builder.add_edge(START, "ask")
    builder.add_conditional_edges("ask", after_asking, ["pay", "ask", END])
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.4 wrong: must be asked again
class Partial(TypedDict, total=False):
    amount: int
    dollars: int


class Share(BaseModel):
    dollars: int = Field(title="Dollars to refund")


def build_partial(send_money):
    def ask(state):
        share = interrupt({"refund": state["amount"]}, response_schema=Share)
        return {"dollars": share.dollars}

    def after_asking(state):
        if state["dollars"] == 0:
            return END
        return "pay" if 1 <= state["dollars"] <= state["amount"] else END

    def pay(state):
        send_money(state["dollars"])

    builder = StateGraph(Partial)
    builder.add_node("ask", ask)
    builder.add_node("pay", pay)
    builder.add_edge(START, "ask")
    builder.add_conditional_edges("ask", after_asking, ["pay", "ask", END])
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.4 wrong: not what the reviewer allowed
class Partial(TypedDict, total=False):
    amount: int
    dollars: int


class Share(BaseModel):
    dollars: int = Field(title="Dollars to refund")


def build_partial(send_money):
    def ask(state):
        share = interrupt({"refund": state["amount"]}, response_schema=Share)
        return {"dollars": share.dollars}

    def after_asking(state):
        if state["dollars"] == 0:
            return END
        return "pay" if 1 <= state["dollars"] <= state["amount"] else "ask"

    def pay(state):
        send_money(state["amount"])

    builder = StateGraph(Partial)
    builder.add_node("ask", ask)
    builder.add_node("pay", pay)
    builder.add_edge(START, "ask")
    builder.add_conditional_edges("ask", after_asking, ["pay", "ask", END])
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.4 wrong: no schema
class Partial(TypedDict, total=False):
    amount: int
    dollars: int


class Share(BaseModel):
    dollars: int = Field(title="Dollars to refund")


def build_partial(send_money):
    def ask(state):
        share = interrupt({"refund": state["amount"]})
        return {"dollars": share.dollars}

    def after_asking(state):
        if state["dollars"] == 0:
            return END
        return "pay" if 1 <= state["dollars"] <= state["amount"] else "ask"

    def pay(state):
        send_money(state["dollars"])

    builder = StateGraph(Partial)
    builder.add_node("ask", ask)
    builder.add_node("pay", pay)
    builder.add_edge(START, "ask")
    builder.add_conditional_edges("ask", after_asking, ["pay", "ask", END])
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.4 wrong: in range, but
class Partial(TypedDict, total=False):
    amount: int
    dollars: int


class Share(BaseModel):
    dollars: int = Field(title="Dollars to refund")


def build_partial(send_money):
    def ask(state):
        share = interrupt({"refund": state["amount"]}, response_schema=Share)
        return {"dollars": share.dollars}

    def after_asking(state):
        if state["dollars"] == 0:
            return END
        return "pay" if 1 <= state["dollars"] < state["amount"] else "ask"

    def pay(state):
        send_money(state["dollars"])

    builder = StateGraph(Partial)
    builder.add_node("ask", ask)
    builder.add_node("pay", pay)
    builder.add_edge(START, "ask")
    builder.add_conditional_edges("ask", after_asking, ["pay", "ask", END])
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.4 wrong: its own node
class Partial(TypedDict, total=False):
    amount: int
    dollars: int


class Share(BaseModel):
    dollars: int = Field(title="Dollars to refund")


def build_partial(send_money):
    def ask(state):
        share = interrupt({"refund": state["amount"]}, response_schema=Share)
        while not 0 <= share.dollars <= state["amount"]:
            share = interrupt(state["amount"], response_schema=Share)
        return {"dollars": share.dollars}

    def after_asking(state):
        if state["dollars"] == 0:
            return END
        return "pay" if 1 <= state["dollars"] <= state["amount"] else "ask"

    def pay(state):
        send_money(state["dollars"])

    builder = StateGraph(Partial)
    builder.add_node("ask", ask)
    builder.add_node("pay", pay)
    builder.add_edge(START, "ask")
    builder.add_conditional_edges("ask", after_asking, ["pay", "ask", END])
    return builder.compile(checkpointer=InMemorySaver())


# %% 6.4 harmless
# The line above has dealt with 0.
# 1 => 0 in 1 <= state['dollars'] <= state['amount']
# The label is free.
# Field(title='Dollars to refund') => Field()


# %% 6.1 wrong: the one yes
def gate(state):
    answer = interrupt({"refund": state["amount"]})
    return {"approved": answer != "no"}


# %% 6.4 right
class P(TypedDict, total=False):
    amount: int
    dollars: int


class Ans(BaseModel):
    dollars: int = Field(title="Dollars")


def build_partial(send_money):
    def ask(state):
        a = interrupt(f"{state['amount']}달러 중 얼마를 환불할까요?", response_schema=Ans)
        return {"dollars": a.dollars}

    def pay(state):
        if state["dollars"]:
            send_money(state["dollars"])
        return {}

    def route(state):
        if state["dollars"] < 0 or state["dollars"] > state["amount"]:
            return "ask"
        return "pay"

    builder = StateGraph(P)
    builder.add_node("ask", ask)
    builder.add_node("pay", pay)
    builder.add_edge(START, "ask")
    builder.add_conditional_edges("ask", route, ["ask", "pay", END])
    return builder.compile(checkpointer=InMemorySaver())
