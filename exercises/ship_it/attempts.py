# %% 17.1 right, by streaming and reading the state
def talk(client, thread_id, text, customer, decide):
    run = {"input": {"messages": [("user", text)]}}
    while True:
        for part in client.runs.stream(
            thread_id, "support", context={"customer": customer}, stream_mode="updates", **run
        ):
            pass
        state = client.threads.get_state(thread_id)
        if client.threads.get(thread_id)["status"] != "interrupted":
            return state["values"]["messages"][-1]["content"]
        answers = {}
        for pause in state["interrupts"]:
            yes = map(decide, pause["value"]["action_requests"])
            answers[pause["id"]] = {
                "decisions": [
                    {"type": "approve"} if y else {"type": "reject", "message": "No."} for y in yes
                ]
            }
        run = {"command": {"resume": answers}}


# %% 17.1 wrong: still paused
def talk(client, thread_id, text, customer, decide):
    login = {"customer": customer}
    request = {"messages": [{"role": "user", "content": text}]}
    result = client.runs.wait(thread_id, "support", input=request, context=login)
    if "__interrupt__" in result:
        (pause,) = result["__interrupt__"]
        actions = pause["value"]["action_requests"]
        decisions = [{"type": "approve" if decide(action) else "reject"} for action in actions]
        command = {"resume": {pause["id"]: {"decisions": decisions}}}
        result = client.runs.wait(thread_id, "support", command=command, context=login)
    return result["messages"][-1]["content"]


# %% 17.1 wrong: a resume is a run
def talk(client, thread_id, text, customer, decide):
    login = {"customer": customer}
    request = {"messages": [{"role": "user", "content": text}]}
    result = client.runs.wait(thread_id, "support", input=request, context=login)
    while "__interrupt__" in result:
        (pause,) = result["__interrupt__"]
        actions = pause["value"]["action_requests"]
        decisions = [{"type": "approve" if decide(action) else "reject"} for action in actions]
        command = {"resume": {pause["id"]: {"decisions": decisions}}}
        result = client.runs.wait(thread_id, "support", command=command)
    return result["messages"][-1]["content"]


# %% 17.1 wrong: id of the pause
def talk(client, thread_id, text, customer, decide):
    login = {"customer": customer}
    request = {"messages": [{"role": "user", "content": text}]}
    result = client.runs.wait(thread_id, "support", input=request, context=login)
    while "__interrupt__" in result:
        (pause,) = result["__interrupt__"]
        actions = pause["value"]["action_requests"]
        decisions = [{"type": "approve" if decide(action) else "reject"} for action in actions]
        command = {"resume": {"decisions": decisions}}
        result = client.runs.wait(thread_id, "support", command=command, context=login)
    return result["messages"][-1]["content"]


# %% 17.1 wrong: for each action in the pause
def talk(client, thread_id, text, customer, decide):
    login = {"customer": customer}
    request = {"messages": [{"role": "user", "content": text}]}
    result = client.runs.wait(thread_id, "support", input=request, context=login)
    while "__interrupt__" in result:
        (pause,) = result["__interrupt__"]
        actions = pause["value"]["action_requests"]
        decisions = [{"type": "approve" if decide(action) else "reject"} for action in actions[:1]]
        command = {"resume": {pause["id"]: {"decisions": decisions}}}
        result = client.runs.wait(thread_id, "support", command=command, context=login)
    return result["messages"][-1]["content"]


# %% 17.1 wrong: plain dicts
def talk(client, thread_id, text, customer, decide):
    login = {"customer": customer}
    request = {"messages": [{"role": "user", "content": text}]}
    result = client.runs.wait(thread_id, "support", input=request, context=login)
    while "__interrupt__" in result:
        (pause,) = result["__interrupt__"]
        actions = pause["value"]["action_requests"]
        decisions = [{"type": "approve" if decide(action) else "reject"} for action in actions]
        command = {"resume": {pause["id"]: {"decisions": decisions}}}
        result = client.runs.wait(thread_id, "support", command=command, context=login)
    return result["messages"][-1].text


# %% 17.1 wrong: plain dicts
def talk(client, thread_id, text, customer, decide):
    login = {"customer": customer}
    request = {"messages": [{"role": "user", "content": text}]}
    result = client.runs.wait(thread_id, "support", input=request, context=login)
    while "__interrupt__" in result:
        (pause,) = result["__interrupt__"]
        actions = pause["value"]["action_requests"]
        decisions = [{"type": "approve" if decide(action) else "reject"} for action in actions]
        command = {"resume": {pause["id"]: {"decisions": decisions}}}
        result = client.runs.wait(thread_id, "support", command=Command(**command), context=login)
    return result["messages"][-1]["content"]


# %% 17.1 wrong: The thread is paused
def talk(client, thread_id, text, customer, decide):
    login = {"customer": customer}
    request = {"messages": [{"role": "user", "content": text}]}
    result = client.runs.wait(thread_id, "support", input=request, context=login)
    while "__interrupt__" in result:
        (pause,) = result["__interrupt__"]
        actions = pause["value"]["action_requests"]
        decisions = [{"type": "approve" if decide(action) else "reject"} for action in actions]
        command = {"resume": {pause["id"]: {"decisions": decisions}}}
        result = client.runs.wait(thread_id, "support", input=command, context=login)
    return result["messages"][-1]["content"]


# %% 17.1 wrong: no other thread
def talk(client, thread_id, text, customer, decide):
    thread_id = client.threads.create()["thread_id"]
    login = {"customer": customer}
    request = {"messages": [{"role": "user", "content": text}]}
    result = client.runs.wait(thread_id, "support", input=request, context=login)
    while "__interrupt__" in result:
        (pause,) = result["__interrupt__"]
        actions = pause["value"]["action_requests"]
        decisions = [{"type": "approve" if decide(action) else "reject"} for action in actions]
        command = {"resume": {pause["id"]: {"decisions": decisions}}}
        result = client.runs.wait(thread_id, "support", command=command, context=login)
    return result["messages"][-1]["content"]


# %% 17.1 wrong: not what `decide` approved
def talk(client, thread_id, text, customer, decide):
    login = {"customer": customer}
    request = {"messages": [{"role": "user", "content": text}]}
    result = client.runs.wait(thread_id, "support", input=request, context=login)
    while "__interrupt__" in result:
        (pause,) = result["__interrupt__"]
        actions = pause["value"]["action_requests"]
        decisions = [{"type": "approve" if decide(action) else "approve"} for action in actions]
        command = {"resume": {pause["id"]: {"decisions": decisions}}}
        result = client.runs.wait(thread_id, "support", command=command, context=login)
    return result["messages"][-1]["content"]


# %% 17.2 right, with a refusal in words
def guard(courier_tool, desk):
    @tool
    async def track_my_parcel(order_id: str, runtime: ToolRuntime[Login]):
        """Find where the parcel of one of the customer's orders is now."""
        try:
            order = desk.order(order_id, customer=runtime.context.customer)
        except support_agent.TicketError:
            return "You have no such order."
        blocks = await courier_tool.ainvoke({"order_id": order.order_id})
        return blocks[0]["text"]

    return track_my_parcel


# %% 17.2 wrong: `Login` was read with brackets
def guard(courier_tool, desk):
    @tool
    async def track(order_id: str, runtime: ToolRuntime[Login]):
        """Find a parcel."""
        order = desk.order(order_id, customer=runtime.context["customer"])
        return await courier_tool.ainvoke({"order_id": order.order_id})

    return track


# %% 17.2 wrong: not this customer's
def guard(courier_tool, desk):
    @tool
    async def track_my_parcel(order_id: str, runtime: ToolRuntime[Login]):
        """Find where the parcel of one of the customer's orders is now."""
        order = desk.order(order_id)
        return await courier_tool.ainvoke({"order_id": order.order_id})

    return track_my_parcel


# %% 17.2 wrong: model's spelling
def guard(courier_tool, desk):
    @tool
    async def track_my_parcel(order_id: str, runtime: ToolRuntime[Login]):
        """Find where the parcel of one of the customer's orders is now."""
        order = desk.order(order_id, customer=runtime.context.customer)
        return await courier_tool.ainvoke({"order_id": order_id})

    return track_my_parcel


# %% 17.2 wrong: only with `await`
def guard(courier_tool, desk):
    @tool
    def track_my_parcel(order_id: str, runtime: ToolRuntime[Login]):
        """Find where the parcel of one of the customer's orders is now."""
        order = desk.order(order_id, customer=runtime.context.customer)
        return courier_tool.invoke({"order_id": order.order_id})

    return track_my_parcel


# %% 17.2 wrong: until you `await`
def guard(courier_tool, desk):
    @tool
    async def track_my_parcel(order_id: str, runtime: ToolRuntime[Login]):
        """Find where the parcel of one of the customer's orders is now."""
        order = desk.order(order_id, customer=runtime.context.customer)
        return courier_tool.ainvoke({"order_id": order.order_id})

    return track_my_parcel


# %% 17.2 wrong: `order_id` alone
def guard(courier_tool, desk):
    @tool
    async def track_my_parcel(order_id: str, customer: str):
        """Find where the parcel of one of the customer's orders is now."""
        order = desk.order(order_id, customer=customer)
        return await courier_tool.ainvoke({"order_id": order.order_id})

    return track_my_parcel


# %% 17.2 wrong: must return a tool
def guard(courier_tool, desk):
    async def track_my_parcel(order_id: str, runtime: ToolRuntime[Login]):
        """Find where the parcel of one of the customer's orders is now."""
        order = desk.order(order_id, customer=runtime.context.customer)
        return await courier_tool.ainvoke({"order_id": order.order_id})

    return track_my_parcel


# %% 17.3 right
def redact(data):
    match data:
        case dict():
            return dict(zip(data, map(redact, data.values())))
        case list():
            return list(map(redact, data))
        case str():
            return EMAIL.sub("[email]", CARD.sub("[card]", data))
        case int() if CARD.search(str(data)):
            return "[card]"
    return data


# %% 17.3 wrong: inside lists
def redact(data):
    if isinstance(data, dict):
        return {key: redact(value) for key, value in data.items()}
    if isinstance(data, list):
        return list(data)
    if isinstance(data, str):
        return CARD.sub("[card]", EMAIL.sub("[email]", data))
    if isinstance(data, int) and CARD.fullmatch(str(data)):
        return "[card]"
    return data


# %% 17.3 wrong: keep its type
def redact(data):
    if isinstance(data, dict):
        return {key: redact(value) for key, value in data.items()}
    if isinstance(data, list):
        return [redact(value) for value in data]
    if isinstance(data, str):
        return CARD.sub("[card]", EMAIL.sub("[email]", data))
    if isinstance(data, int) and CARD.fullmatch(str(data)):
        return "[card]"
    return str(data)


# %% 17.3 wrong: itself was changed
def redact(data):
    if isinstance(data, dict):
        data.update({key: redact(value) for key, value in data.items()})
    if isinstance(data, list):
        return [redact(value) for value in data]
    if isinstance(data, str):
        return CARD.sub("[card]", EMAIL.sub("[email]", data))
    if isinstance(data, int) and CARD.fullmatch(str(data)):
        return "[card]"
    return data


# %% 17.3 wrong: Keys stay
def redact(data):
    if isinstance(data, dict):
        return {redact(key): redact(value) for key, value in data.items()}
    if isinstance(data, list):
        return [redact(value) for value in data]
    if isinstance(data, str):
        return CARD.sub("[card]", EMAIL.sub("[email]", data))
    if isinstance(data, int) and CARD.fullmatch(str(data)):
        return "[card]"
    return data


# %% 17.3 harmless
# No other plain value reads as 13 digits and nothing else.
# isinstance(data, int) and CARD.fullmatch(str(data)) => CARD.fullmatch(str(data))


# %% 17.4 right
def build_return(book_pickup):
    @entrypoint(checkpointer=InMemorySaver())
    def handle_return(order_id):
        code = task(book_pickup)(order_id).result()
        answer = interrupt({"pickup": code})
        return {"pickup": code, "accepted": answer is True}

    return handle_return


# %% 17.4 wrong: Does the task `return`
def build_return(book_pickup):
    @task
    def book(order_id):
        book_pickup(order_id)

    @entrypoint(checkpointer=InMemorySaver())
    def handle_return(order_id):
        code = book(order_id).result()
        answer = interrupt({"pickup": code})
        return {"pickup": code, "accepted": answer is True}

    return handle_return


# %% 17.4 wrong: `.result()` missing
def build_return(book_pickup):
    @task
    def book(order_id):
        return book_pickup(order_id)

    @entrypoint(checkpointer=InMemorySaver())
    def handle_return(order_id):
        code = book(order_id)
        answer = interrupt({"pickup": code})
        return {"pickup": code, "accepted": answer is True}

    return handle_return


# %% 17.4 wrong: second van
def build_return(book_pickup):
    codes = {}

    @entrypoint(checkpointer=InMemorySaver())
    def handle_return(order_id):
        code = codes[order_id] = codes.get(order_id) or book_pickup(order_id)
        answer = interrupt({"pickup": code})
        return {"pickup": code, "accepted": answer is True}

    return handle_return


# %% 17.4 wrong: before its pause
def build_return(book_pickup):
    @task
    def book(order_id):
        return book_pickup(order_id)

    @entrypoint(checkpointer=InMemorySaver())
    def handle_return(order_id):
        answer = interrupt({"pickup": None})
        code = book_pickup(order_id)
        return {"pickup": code, "accepted": answer is True}

    return handle_return


# %% 17.5 right, with the old name kept beside a new one
def build_release(send_money, is_blocked, checkpointer):
    class State(Refund):
        currency: str

    def settle(state):
        if is_blocked(state["order"]):
            return {"outcome": "blocked"}
        if state["approved"]:
            send_money(
                order=state["order"],
                amount=state["amount"],
                currency=state.get("currency") or "USD",
            )
        return pay(state)

    builder = (
        StateGraph(State).add_node("confirm", ask).add_node("ask", ask).add_node("pay", settle)
    )
    builder.add_node("refuse", lambda state: {"outcome": "blocked"})
    builder.add_conditional_edges(
        START, lambda state: "refuse" if is_blocked(state["order"]) else "confirm"
    )
    return (
        builder.add_edge("confirm", "pay").add_edge("ask", "pay").compile(checkpointer=checkpointer)
    )


# %% 17.5 wrong: stands at `ask`
class RefundInCurrency(Refund, total=False):
    currency: str


def build_release(send_money, is_blocked, checkpointer):
    def screen(state):
        return {"outcome": "blocked"} if is_blocked(state["order"]) else {}

    def after_screen(state):
        return END if state.get("outcome") == "blocked" else "confirm"

    def ask(state):
        question = f"{state['order']}: {state['amount']} {state.get('currency', 'USD')}?"
        return {"approved": interrupt(question) is True}

    def pay(state):
        if not state["approved"]:
            return {"outcome": "rejected"}
        if is_blocked(state["order"]):  # old threads were never screened, and a block may be new
            return {"outcome": "blocked"}
        send_money(state["order"], state["amount"], state.get("currency", "USD"))
        return {"outcome": "refunded"}

    builder = StateGraph(RefundInCurrency)
    builder.add_node("screen", screen)
    builder.add_node("confirm", ask)  # both old names stay
    builder.add_node("pay", pay)
    builder.add_edge(START, "screen")
    builder.add_conditional_edges("screen", after_screen, ["confirm", END])
    builder.add_edge("confirm", "pay")
    builder.add_edge("pay", END)
    return builder.compile(checkpointer=checkpointer)


# %% 17.5 wrong: stands at `pay`
class RefundInCurrency(Refund, total=False):
    currency: str


def build_release(send_money, is_blocked, checkpointer):
    def screen(state):
        return {"outcome": "blocked"} if is_blocked(state["order"]) else {}

    def after_screen(state):
        return END if state.get("outcome") == "blocked" else "ask"

    def ask(state):
        question = f"{state['order']}: {state['amount']} {state.get('currency', 'USD')}?"
        return {"approved": interrupt(question) is True}

    def pay(state):
        if not state["approved"]:
            return {"outcome": "rejected"}
        if is_blocked(state["order"]):  # old threads were never screened, and a block may be new
            return {"outcome": "blocked"}
        send_money(state["order"], state["amount"], state.get("currency", "USD"))
        return {"outcome": "refunded"}

    builder = StateGraph(RefundInCurrency)
    builder.add_node("screen", screen)
    builder.add_node("ask", ask)  # both old names stay
    builder.add_node("settle", pay)
    builder.add_edge(START, "screen")
    builder.add_conditional_edges("screen", after_screen, ["ask", END])
    builder.add_edge("ask", "settle")
    builder.add_edge("settle", END)
    return builder.compile(checkpointer=checkpointer)


# %% 17.5 wrong: has no `currency`
class RefundInCurrency(Refund, total=False):
    currency: str


def build_release(send_money, is_blocked, checkpointer):
    def screen(state):
        return {"outcome": "blocked"} if is_blocked(state["order"]) else {}

    def after_screen(state):
        return END if state.get("outcome") == "blocked" else "ask"

    def ask(state):
        question = f"{state['order']}: {state['amount']} {state.get('currency', 'USD')}?"
        return {"approved": interrupt(question) is True}

    def pay(state):
        if not state["approved"]:
            return {"outcome": "rejected"}
        if is_blocked(state["order"]):  # old threads were never screened, and a block may be new
            return {"outcome": "blocked"}
        send_money(state["order"], state["amount"], state["currency"])
        return {"outcome": "refunded"}

    builder = StateGraph(RefundInCurrency)
    builder.add_node("screen", screen)
    builder.add_node("ask", ask)  # both old names stay
    builder.add_node("pay", pay)
    builder.add_edge(START, "screen")
    builder.add_conditional_edges("screen", after_screen, ["ask", END])
    builder.add_edge("ask", "pay")
    builder.add_edge("pay", END)
    return builder.compile(checkpointer=checkpointer)


# %% 17.5 wrong: blocked order was paid
class RefundInCurrency(Refund, total=False):
    currency: str


def build_release(send_money, is_blocked, checkpointer):
    def screen(state):
        return {"outcome": "blocked"} if is_blocked(state["order"]) else {}

    def after_screen(state):
        return END if state.get("outcome") == "blocked" else "ask"

    def ask(state):
        question = f"{state['order']}: {state['amount']} {state.get('currency', 'USD')}?"
        return {"approved": interrupt(question) is True}

    def pay(state):
        if not state["approved"]:
            return {"outcome": "rejected"}
        send_money(state["order"], state["amount"], state.get("currency", "USD"))
        return {"outcome": "refunded"}

    builder = StateGraph(RefundInCurrency)
    builder.add_node("screen", screen)
    builder.add_node("ask", ask)  # both old names stay
    builder.add_node("pay", pay)
    builder.add_edge(START, "screen")
    builder.add_conditional_edges("screen", after_screen, ["ask", END])
    builder.add_edge("ask", "pay")
    builder.add_edge("pay", END)
    return builder.compile(checkpointer=checkpointer)


# %% 17.5 wrong: should have ended
class RefundInCurrency(Refund, total=False):
    currency: str


def build_release(send_money, is_blocked, checkpointer):
    def screen(state):
        return {"outcome": "blocked"} if is_blocked(state["order"]) else {}

    def after_screen(state):
        return END if state.get("outcome") == "blocked" else "ask"

    def ask(state):
        question = f"{state['order']}: {state['amount']} {state.get('currency', 'USD')}?"
        return {"approved": interrupt(question) is True}

    def pay(state):
        if not state["approved"]:
            return {"outcome": "rejected"}
        if is_blocked(state["order"]):  # old threads were never screened, and a block may be new
            return {"outcome": "blocked"}
        send_money(state["order"], state["amount"], state.get("currency", "USD"))
        return {"outcome": "refunded"}

    builder = StateGraph(RefundInCurrency)
    builder.add_node("screen", screen)
    builder.add_node("ask", ask)  # both old names stay
    builder.add_node("pay", pay)
    builder.add_edge(START, "ask")
    builder.add_conditional_edges("screen", after_screen, ["ask", END])
    builder.add_edge("ask", "pay")
    builder.add_edge("pay", END)
    return builder.compile(checkpointer=checkpointer)


# %% 17.5 wrong: that is passed in
class RefundInCurrency(Refund, total=False):
    currency: str


def build_release(send_money, is_blocked, checkpointer):
    def screen(state):
        return {"outcome": "blocked"} if is_blocked(state["order"]) else {}

    def after_screen(state):
        return END if state.get("outcome") == "blocked" else "ask"

    def ask(state):
        question = f"{state['order']}: {state['amount']} {state.get('currency', 'USD')}?"
        return {"approved": interrupt(question) is True}

    def pay(state):
        if not state["approved"]:
            return {"outcome": "rejected"}
        if is_blocked(state["order"]):  # old threads were never screened, and a block may be new
            return {"outcome": "blocked"}
        send_money(state["order"], state["amount"], state.get("currency", "USD"))
        return {"outcome": "refunded"}

    builder = StateGraph(RefundInCurrency)
    builder.add_node("screen", screen)
    builder.add_node("ask", ask)  # both old names stay
    builder.add_node("pay", pay)
    builder.add_edge(START, "screen")
    builder.add_conditional_edges("screen", after_screen, ["ask", END])
    builder.add_edge("ask", "pay")
    builder.add_edge("pay", END)
    return builder.compile(checkpointer=InMemorySaver())


# %% 17.5 wrong: was not `True`
class RefundInCurrency(Refund, total=False):
    currency: str


def build_release(send_money, is_blocked, checkpointer):
    def screen(state):
        return {"outcome": "blocked"} if is_blocked(state["order"]) else {}

    def after_screen(state):
        return END if state.get("outcome") == "blocked" else "ask"

    def ask(state):
        question = f"{state['order']}: {state['amount']} {state.get('currency', 'USD')}?"
        return {"approved": bool(interrupt(question))}

    def pay(state):
        if not state["approved"]:
            return {"outcome": "rejected"}
        if is_blocked(state["order"]):  # old threads were never screened, and a block may be new
            return {"outcome": "blocked"}
        send_money(state["order"], state["amount"], state.get("currency", "USD"))
        return {"outcome": "refunded"}

    builder = StateGraph(RefundInCurrency)
    builder.add_node("screen", screen)
    builder.add_node("ask", ask)  # both old names stay
    builder.add_node("pay", pay)
    builder.add_edge(START, "screen")
    builder.add_conditional_edges("screen", after_screen, ["ask", END])
    builder.add_edge("ask", "pay")
    builder.add_edge("pay", END)
    return builder.compile(checkpointer=checkpointer)


# %% 17.4 wrong: none of your variables
def build_return(book_pickup):
    codes = {}

    @entrypoint(checkpointer=InMemorySaver())
    def handle_return(order_id):
        code = codes.get(order_id) or codes.setdefault(order_id, book_pickup(order_id))
        answer = interrupt({"pickup": code})
        return {"pickup": code, "accepted": answer is True}

    return handle_return


# %% 17.2 wrong: login as `customer=`
def guard(courier_tool, desk):
    @tool
    async def track(order_id: str, runtime: ToolRuntime[Login]):
        """Track."""
        o = desk.order(order_id)
        return await courier_tool.ainvoke({"order_id": o.order_id})

    return track


# %% 17.3 wrong: A `float` stays
def redact(data):
    if isinstance(data, dict):
        return {k: redact(v) for k, v in data.items()}
    if isinstance(data, list):
        return [redact(v) for v in data]
    if isinstance(data, str):
        return CARD.sub("[card]", EMAIL.sub("[email]", data))
    if isinstance(data, (int, float)) and CARD.search(str(data)):
        return "[card]"
    return data
