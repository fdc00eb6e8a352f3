"""Other answers that learners give. The tests run each in the lesson, in its starter's place."""
# ruff: noqa: E501


# %% 12.1 right
def sort_calls(calls, decisions):
    if len(calls) != len(decisions):
        raise ValueError("one each")
    pairs = list(zip(calls, decisions))
    run = [
        {"id": c["id"], **d.get("edited_action", c)}
        for c, d in pairs
        if d["type"] in ("approve", "edit")
    ]
    rest = [
        ToolMessage(d.get("message") or "No.", tool_call_id=c["id"], status="error")
        for c, d in pairs
        if d["type"] not in ("approve", "edit")
    ]
    return [run, rest]


# %% 12.1 wrong: must raise `ValueError`
def sort_calls(calls, decisions):
    to_run, refusals = [], []
    for call, decision in zip(calls, decisions):
        if decision["type"] == "approve":
            to_run.append(call)
        elif decision["type"] == "edit":
            action = decision["edited_action"]
            to_run.append({**call, "name": action["name"], "args": action["args"]})
        else:
            text = f"A reviewer rejected this. {decision.get('message', '')}"
            refusals.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
    return to_run, refusals


# %% 12.1 wrong: unknown type
def sort_calls(calls, decisions):
    to_run, refusals = [], []
    for call, decision in zip(calls, decisions, strict=True):  # strict raises ValueError
        if decision["type"] not in ("edit", "reject"):
            to_run.append(call)
        elif decision["type"] == "edit":
            action = decision["edited_action"]
            to_run.append({**call, "name": action["name"], "args": action["args"]})
        else:
            text = f"A reviewer rejected this. {decision.get('message', '')}"
            refusals.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
    return to_run, refusals


# %% 12.1 wrong: keep the id
def sort_calls(calls, decisions):
    to_run, refusals = [], []
    for call, decision in zip(calls, decisions, strict=True):  # strict raises ValueError
        if decision["type"] == "approve":
            to_run.append(call)
        elif decision["type"] == "edit":
            action = decision["edited_action"]
            to_run.append(action)
        else:
            text = f"A reviewer rejected this. {decision.get('message', '')}"
            refusals.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
    return to_run, refusals


# %% 12.1 wrong: have been changed
def sort_calls(calls, decisions):
    to_run, refusals = [], []
    for call, decision in zip(calls, decisions, strict=True):  # strict raises ValueError
        if decision["type"] == "approve":
            to_run.append(call)
        elif decision["type"] == "edit":
            action = decision["edited_action"]
            call.update(action)
            to_run.append(call)
        else:
            text = f"A reviewer rejected this. {decision.get('message', '')}"
            refusals.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
    return to_run, refusals


# %% 12.1 wrong: just the name and arguments
def sort_calls(calls, decisions):
    to_run, refusals = [], []
    for call, decision in zip(calls, decisions, strict=True):  # strict raises ValueError
        if decision["type"] == "approve":
            to_run.append(call)
        elif decision["type"] == "edit":
            action = decision["edited_action"]
            to_run.append({**call, "args": action["args"]})
        else:
            text = f"A reviewer rejected this. {decision.get('message', '')}"
            refusals.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
    return to_run, refusals


# %% 12.1 wrong: may have no `message`
def sort_calls(calls, decisions):
    to_run, refusals = [], []
    for call, decision in zip(calls, decisions, strict=True):  # strict raises ValueError
        if decision["type"] == "approve":
            to_run.append(call)
        elif decision["type"] == "edit":
            action = decision["edited_action"]
            to_run.append({**call, "name": action["name"], "args": action["args"]})
        else:
            text = f"A reviewer rejected this. {decision['message']}"
            refusals.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
    return to_run, refusals


# %% 12.1 wrong: never hears it
def sort_calls(calls, decisions):
    to_run, refusals = [], []
    for call, decision in zip(calls, decisions, strict=True):  # strict raises ValueError
        if decision["type"] == "approve":
            to_run.append(call)
        elif decision["type"] == "edit":
            action = decision["edited_action"]
            to_run.append({**call, "name": action["name"], "args": action["args"]})
        else:
            text = f"A reviewer rejected this."
            refusals.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
    return to_run, refusals


# %% 12.2 right
def big(request):
    args = request.tool_call["args"]
    return type(args.get("amount")) is not int or args["amount"] >= 50


careful = HumanInTheLoopMiddleware(
    {
        "find_order": False,
        "close_account": {"allowed_decisions": ["reject", "approve"]},
        "refund": {"when": big, "allowed_decisions": ["edit", "approve", "reject"]},
    }
)


# %% 12.2 wrong: however small
def big(request):
    amount = request.tool_call.get("amount")
    return not (isinstance(amount, int) and amount < 50)


careful = HumanInTheLoopMiddleware(
    interrupt_on={
        "refund": {"allowed_decisions": ["approve", "edit", "reject"], "when": big},
        "close_account": {"allowed_decisions": ["approve", "reject"]},
    },
    interrupt_mode="per_call",
)


# %% 12.2 wrong: raised an error
def needs_a_person(request):
    amount = request.tool_call["args"].get("amount")
    return amount >= 50  # in doubt, ask


careful = HumanInTheLoopMiddleware(
    interrupt_on={
        "refund": {"allowed_decisions": ["approve", "edit", "reject"], "when": needs_a_person},
        "close_account": {"allowed_decisions": ["approve", "reject"]},
    },
    interrupt_mode="per_call",
)


# %% 12.2 wrong: went through without a pause
def needs_a_person(request):
    amount = request.tool_call["args"].get("amount")
    return isinstance(amount, int) and amount >= 50  # in doubt, ask


careful = HumanInTheLoopMiddleware(
    interrupt_on={
        "refund": {"allowed_decisions": ["approve", "edit", "reject"], "when": needs_a_person},
        "close_account": {"allowed_decisions": ["approve", "reject"]},
    },
    interrupt_mode="per_call",
)


# %% 12.2 wrong: wrong way round
def needs_a_person(request):
    amount = request.tool_call["args"].get("amount")
    return isinstance(amount, int) and amount < 50  # in doubt, ask


careful = HumanInTheLoopMiddleware(
    interrupt_on={
        "refund": {"allowed_decisions": ["approve", "edit", "reject"], "when": needs_a_person},
        "close_account": {"allowed_decisions": ["approve", "reject"]},
    },
    interrupt_mode="per_call",
)


# %% 12.2 wrong: ran without asking
def needs_a_person(request):
    amount = request.tool_call["args"].get("amount")
    return not (isinstance(amount, int) and amount < 50)  # in doubt, ask


careful = HumanInTheLoopMiddleware(
    interrupt_on={
        "refund": {"allowed_decisions": ["approve", "edit", "reject"], "when": needs_a_person},
        "close_acount": {"allowed_decisions": ["approve", "reject"]},
    },
    interrupt_mode="per_call",
)


# %% 12.2 wrong: does not allow the decisions
def needs_a_person(request):
    amount = request.tool_call["args"].get("amount")
    return not (isinstance(amount, int) and amount < 50)  # in doubt, ask


careful = HumanInTheLoopMiddleware(
    interrupt_on={
        "refund": {"allowed_decisions": ["approve", "edit", "reject"], "when": needs_a_person},
        "close_account": True,
    },
    interrupt_mode="per_call",
)


# %% 12.3 right
def run_turn(agent, text, thread, login, decide):
    given = {"messages": [("user", text)]}
    while True:
        result = agent.invoke(given, thread, context=login)
        if "__interrupt__" not in result:
            return result["messages"][-1].content
        given = Command(resume={p.id: decide(p.value) for p in result["__interrupt__"]})


# %% 12.3 wrong: someone else's login
def run_turn(agent, text, thread, login, decide):
    result = agent.invoke({"messages": [HumanMessage(text)]}, config=thread, context=login)
    while result.get("__interrupt__"):
        answers = {p.id: decide(p.value) for p in result["__interrupt__"]}
        result = agent.invoke(Command(resume=answers), config=thread, context=LOGIN)
    return result["messages"][-1].text


# %% 12.3 wrong: still waiting
def run_turn(agent, text, thread, login, decide):
    result = agent.invoke({"messages": [HumanMessage(text)]}, config=thread, context=login)
    if result.get("__interrupt__"):
        pause = result["__interrupt__"][0]  # the others come back in the next result
        answer = Command(resume={pause.id: decide(pause.value)})
        result = agent.invoke(answer, config=thread, context=login)
    return result["messages"][-1].text


# %% 12.3 wrong: without the login
def run_turn(agent, text, thread, login, decide):
    result = agent.invoke({"messages": [HumanMessage(text)]}, config=thread, context=login)
    while result.get("__interrupt__"):
        pause = result["__interrupt__"][0]  # the others come back in the next result
        answer = Command(resume={pause.id: decide(pause.value)})
        result = agent.invoke(answer, config=thread)
    return result["messages"][-1].text


# %% 12.3 wrong: by its id
def run_turn(agent, text, thread, login, decide):
    result = agent.invoke({"messages": [HumanMessage(text)]}, config=thread, context=login)
    while result.get("__interrupt__"):
        pause = result["__interrupt__"][0]  # the others come back in the next result
        answer = Command(resume=decide(pause.value))
        result = agent.invoke(answer, config=thread, context=login)
    return result["messages"][-1].text


# %% 12.3 wrong: its `.value`
def run_turn(agent, text, thread, login, decide):
    result = agent.invoke({"messages": [HumanMessage(text)]}, config=thread, context=login)
    while result.get("__interrupt__"):
        pause = result["__interrupt__"][0]  # the others come back in the next result
        answer = Command(resume={pause.id: decide(pause)})
        result = agent.invoke(answer, config=thread, context=login)
    return result["messages"][-1].text


# %% 12.3 wrong: Use `.get`
def run_turn(agent, text, thread, login, decide):
    result = agent.invoke({"messages": [HumanMessage(text)]}, config=thread, context=login)
    while result["__interrupt__"]:
        pause = result["__interrupt__"][0]  # the others come back in the next result
        answer = Command(resume={pause.id: decide(pause.value)})
        result = agent.invoke(answer, config=thread, context=login)
    return result["messages"][-1].text


# %% 12.3 wrong: asked about every call
def run_turn(agent, text, thread, login, decide):
    result = agent.invoke({"messages": [HumanMessage(text)]}, config=thread, context=login)
    while result.get("__interrupt__"):
        pause = result["__interrupt__"][0]  # the others come back in the next result
        answer = Command(resume={pause.id: {"type": "approve"}})
        result = agent.invoke(answer, config=thread, context=login)
    return result["messages"][-1].text


# %% 12.4 right
def make_refund(ledger):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund."""
        if old := ledger.get(runtime.tool_call_id):
            return f"Already paid: ${old[1]}."
        mine = {
            id: o["total"] for id, o in ORDERS.items() if o["customer"] == runtime.context.customer
        }
        so_far = sum(entry[1] for entry in ledger.values() if entry[0] == order_id)
        if amount <= 0 or so_far + amount > mine.get(order_id, 0):
            raise ToolException("No.")
        ledger[runtime.tool_call_id] = order_id, amount
        return f"Paid ${amount}."

    return refund


# %% 12.4 wrong: exactly its total
def make_refund(ledger):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount."""
        if runtime.tool_call_id in ledger:
            return f"Refunded {ledger[runtime.tool_call_id][1]} dollars."
        order = ORDERS.get(order_id)
        if order is None or order["customer"] != runtime.context.customer:
            raise ToolException("No such order.")
        so_far = sum(a for o, a in ledger.values() if o == order_id)
        if amount < 1 or so_far + amount >= order["total"]:
            raise ToolException("Bad amount.")
        ledger[runtime.tool_call_id] = (order_id, amount)
        return f"Refunded {amount} dollars for {order_id}."

    return refund


# %% 12.4 wrong: from `runtime.context`
def make_refund(ledger):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount."""
        if runtime.tool_call_id in ledger:
            return f"Refunded {ledger[runtime.tool_call_id][1]} dollars."
        order = ORDERS.get(order_id)
        if order is None or order["customer"] != LOGIN.customer:
            raise ToolException("No such order.")
        so_far = sum(a for o, a in ledger.values() if o == order_id)
        if amount < 1 or so_far + amount > order["total"]:
            raise ToolException("Bad amount.")
        ledger[runtime.tool_call_id] = (order_id, amount)
        return f"Refunded {amount} dollars for {order_id}."

    return refund


# %% 12.4 wrong: id is in the ledger
def make_refund(ledger):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount in dollars for one of the customer's orders."""
        if True:
            order = ORDERS.get(order_id)
            if order is None or order["customer"] != runtime.context.customer:
                raise ToolException(f"You have no order {order_id}.")
            left = order["total"] - sum(paid for id, paid in ledger.values() if id == order_id)
            if not 1 <= amount <= left:
                raise ToolException(f"That amount cannot be refunded. {left} dollars are left.")
            ledger[runtime.tool_call_id] = (order_id, amount)
        order_id, amount = ledger[runtime.tool_call_id]  # what was really paid
        return f"Refunded {amount} dollars for {order_id}."

    return refund


# %% 12.4 wrong: more than its total
def make_refund(ledger):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount in dollars for one of the customer's orders."""
        if runtime.tool_call_id not in ledger:
            order = ORDERS.get(order_id)
            if order is None or order["customer"] != runtime.context.customer:
                raise ToolException(f"You have no order {order_id}.")
            left = order["total"]
            if not 1 <= amount <= left:
                raise ToolException(f"That amount cannot be refunded. {left} dollars are left.")
            ledger[runtime.tool_call_id] = (order_id, amount)
        order_id, amount = ledger[runtime.tool_call_id]  # what was really paid
        return f"Refunded {amount} dollars for {order_id}."

    return refund


# %% 12.4 wrong: entries for the same order
def make_refund(ledger):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount in dollars for one of the customer's orders."""
        if runtime.tool_call_id not in ledger:
            order = ORDERS.get(order_id)
            if order is None or order["customer"] != runtime.context.customer:
                raise ToolException(f"You have no order {order_id}.")
            left = order["total"] - sum(paid for id, paid in ledger.values())
            if not 1 <= amount <= left:
                raise ToolException(f"That amount cannot be refunded. {left} dollars are left.")
            ledger[runtime.tool_call_id] = (order_id, amount)
        order_id, amount = ledger[runtime.tool_call_id]  # what was really paid
        return f"Refunded {amount} dollars for {order_id}."

    return refund


# %% 12.4 wrong: really paid
def make_refund(ledger):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount in dollars for one of the customer's orders."""
        if runtime.tool_call_id not in ledger:
            order = ORDERS.get(order_id)
            if order is None or order["customer"] != runtime.context.customer:
                raise ToolException(f"You have no order {order_id}.")
            left = order["total"] - sum(paid for id, paid in ledger.values() if id == order_id)
            if not 1 <= amount <= left:
                raise ToolException(f"That amount cannot be refunded. {left} dollars are left.")
            ledger[runtime.tool_call_id] = (order_id, amount)
        return f"Refunded {amount} dollars for {order_id}."

    return refund


# %% 12.4 wrong: is no error
def make_refund(ledger):
    @tool
    def refund(order_id: str, amount: int, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount in dollars for one of the customer's orders."""
        if runtime.tool_call_id not in ledger:
            order = ORDERS.get(order_id)
            if order is None or order["customer"] != runtime.context.customer:
                return f"You have no order {order_id}."
            left = order["total"] - sum(paid for id, paid in ledger.values() if id == order_id)
            if not 1 <= amount <= left:
                return f"That amount cannot be refunded. {left} dollars are left."
            ledger[runtime.tool_call_id] = (order_id, amount)
        order_id, amount = ledger[runtime.tool_call_id]  # what was really paid
        return f"Refunded {amount} dollars for {order_id}."

    return refund


# %% 12.5 right
def build_clerk(model, orders):
    def change(order_id, runtime, **fields):
        order = orders.get(order_id, {})
        if (order.get("customer"), order.get("status")) != (runtime.context.customer, "packing"):
            return ToolMessage("No.", tool_call_id=runtime.tool_call_id, status="error")
        orders[order_id] = {**order, **fields}
        return "Done."

    @tool
    def cancel_order(order_id: str, runtime: ToolRuntime):
        """Cancel."""
        return change(order_id, runtime, status="cancelled")

    @tool
    def change_address(address: str, order_id: str, runtime: ToolRuntime):
        """Move."""
        return change(order_id, runtime, address=address)

    rules = {"cancel_order": ["approve", "reject"], "change_address": ["approve", "reject", "edit"]}
    gate = HumanInTheLoopMiddleware({name: {"allowed_decisions": ok} for name, ok in rules.items()})
    return create_agent(
        model, [cancel_order, change_address], middleware=[gate], checkpointer=InMemorySaver()
    )


# %% 12.5 wrong: before anyone had decided
def build_clerk(model, orders):
    def open_order(order_id, customer):
        order = orders.get(order_id)
        if order is None or order["customer"] != customer:
            raise ToolException(f"You have no order {order_id}.")
        if order["status"] != "packing":
            raise ToolException(f"It is too late to change {order_id}.")
        return order

    @tool
    def cancel_order(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """Cancel one of the customer's orders."""
        open_order(order_id, runtime.context.customer)["status"] = "cancelled"
        return f"{order_id} is cancelled."

    @tool
    def change_address(order_id: str, address: str, runtime: ToolRuntime[Login]) -> str:
        """Change the address to which one of the customer's orders is sent."""
        open_order(order_id, runtime.context.customer)["address"] = address
        return f"{order_id} will go to {address}."

    gate = HumanInTheLoopMiddleware(
        interrupt_on={
            "cancel": {"allowed_decisions": ["approve", "reject"]},
            "change_address": {"allowed_decisions": ["approve", "edit", "reject"]},
        },
        interrupt_mode="per_call",
    )
    limit = ModelCallLimitMiddleware(run_limit=5)
    return create_agent(
        model,
        tools=[cancel_order, change_address],
        middleware=[gate, ToolErrorMiddleware(tell_the_model), limit],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 12.5 wrong: not the login's
def build_clerk(model, orders):
    def open_order(order_id, customer):
        order = orders.get(order_id)
        if order is None:
            raise ToolException(f"You have no order {order_id}.")
        if order["status"] != "packing":
            raise ToolException(f"It is too late to change {order_id}.")
        return order

    @tool
    def cancel_order(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """Cancel one of the customer's orders."""
        open_order(order_id, runtime.context.customer)["status"] = "cancelled"
        return f"{order_id} is cancelled."

    @tool
    def change_address(order_id: str, address: str, runtime: ToolRuntime[Login]) -> str:
        """Change the address to which one of the customer's orders is sent."""
        open_order(order_id, runtime.context.customer)["address"] = address
        return f"{order_id} will go to {address}."

    gate = HumanInTheLoopMiddleware(
        interrupt_on={
            "cancel_order": {"allowed_decisions": ["approve", "reject"]},
            "change_address": {"allowed_decisions": ["approve", "edit", "reject"]},
        },
        interrupt_mode="per_call",
    )
    limit = ModelCallLimitMiddleware(run_limit=5)
    return create_agent(
        model,
        tools=[cancel_order, change_address],
        middleware=[gate, ToolErrorMiddleware(tell_the_model), limit],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 12.5 wrong: no longer
def build_clerk(model, orders):
    def open_order(order_id, customer):
        order = orders.get(order_id)
        if order is None or order["customer"] != customer:
            raise ToolException(f"You have no order {order_id}.")
        if order["status"] == "shipped":
            raise ToolException(f"It is too late to change {order_id}.")
        return order

    @tool
    def cancel_order(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """Cancel one of the customer's orders."""
        open_order(order_id, runtime.context.customer)["status"] = "cancelled"
        return f"{order_id} is cancelled."

    @tool
    def change_address(order_id: str, address: str, runtime: ToolRuntime[Login]) -> str:
        """Change the address to which one of the customer's orders is sent."""
        open_order(order_id, runtime.context.customer)["address"] = address
        return f"{order_id} will go to {address}."

    gate = HumanInTheLoopMiddleware(
        interrupt_on={
            "cancel_order": {"allowed_decisions": ["approve", "reject"]},
            "change_address": {"allowed_decisions": ["approve", "edit", "reject"]},
        },
        interrupt_mode="per_call",
    )
    limit = ModelCallLimitMiddleware(run_limit=5)
    return create_agent(
        model,
        tools=[cancel_order, change_address],
        middleware=[gate, ToolErrorMiddleware(tell_the_model), limit],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 12.5 wrong: ended the run
def build_clerk(model, orders):
    def open_order(order_id, customer):
        order = orders.get(order_id)
        if order is None or order["customer"] != customer:
            raise ToolException(f"You have no order {order_id}.")
        if order["status"] != "packing":
            raise ToolException(f"It is too late to change {order_id}.")
        return order

    @tool
    def cancel_order(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """Cancel one of the customer's orders."""
        open_order(order_id, runtime.context.customer)["status"] = "cancelled"
        return f"{order_id} is cancelled."

    @tool
    def change_address(order_id: str, address: str, runtime: ToolRuntime[Login]) -> str:
        """Change the address to which one of the customer's orders is sent."""
        open_order(order_id, runtime.context.customer)["address"] = address
        return f"{order_id} will go to {address}."

    gate = HumanInTheLoopMiddleware(
        interrupt_on={
            "cancel_order": {"allowed_decisions": ["approve", "reject"]},
            "change_address": {"allowed_decisions": ["approve", "edit", "reject"]},
        },
        interrupt_mode="per_call",
    )
    limit = ModelCallLimitMiddleware(run_limit=5)
    return create_agent(
        model,
        tools=[cancel_order, change_address],
        middleware=[gate, limit],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 12.2 harmless
# Either mode will do.
# HumanInTheLoopMiddle...prove', 'reject']}}, interrupt_mode='per_call') => HumanInTheLoopMiddle... {'allowed_decisions': ['approve', 'reject']}})


# %% 12.3 harmless
# The pauses may be answered in any order.
# 0 => -1 in result['__interrupt__'][0]


# %% 12.5 harmless
# Either mode will do.
# HumanInTheLoopMiddle...'edit', 'reject']}}, interrupt_mode='per_call') => HumanInTheLoopMiddle...ed_decisions': ['approve', 'edit', 'reject']}})
# The task sets no limit on calls.
# 5 => 4 in run_limit=5
# 5 => 6 in run_limit=5
# 50 => 49 in thread_limit=50
# 50 => 51 in thread_limit=50
# ModelCallLimitMiddleware(run_limit=5, thread_limit=50) => ModelCallLimitMiddleware(thread_limit=50)
# ModelCallLimitMiddleware(run_limit=5, thread_limit=50) => ModelCallLimitMiddleware(run_limit=5)
# [gate, ToolErrorMiddleware(tell_the_model), limit] => [gate, ToolErrorMiddleware(tell_the_model)]
# A Login object reaches the tools without it.
# create_agent(model, ...ext_schema=Login, checkpointer=InMemorySaver()) => create_agent(model, ...e_model), limit], checkpointer=InMemorySaver())


# %% 12.5 wrong: spelt exactly
def build_clerk(model, orders):
    def mine(order_id, runtime):
        o = orders.get(order_id)
        if o is None or o["customer"] != runtime.context.customer or o["status"] != "packing":
            raise ToolException("Not possible.")
        return o

    @tool
    def cancel_order(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """Cancel an order."""
        mine(order_id, runtime)["status"] = "canceled"
        return "Done."

    @tool
    def change_address(order_id: str, address: str, runtime: ToolRuntime[Login]) -> str:
        """Change an address."""
        mine(order_id, runtime)["address"] = address
        return "Done."

    g = HumanInTheLoopMiddleware(
        interrupt_on={
            "cancel_order": {"allowed_decisions": ["approve", "reject"]},
            "change_address": {"allowed_decisions": ["approve", "edit", "reject"]},
        },
        interrupt_mode="per_call",
    )
    return create_agent(
        model,
        tools=[cancel_order, change_address],
        middleware=[g, ToolErrorMiddleware(tell_the_model)],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 12.5 wrong: refused an approved call
def build_clerk(model, orders):
    def mine(order_id, runtime):
        o = orders.get(order_id)
        if o is None or o["customer"] != runtime.context.customer or o["status"] != "packed":
            raise ToolException("Not possible.")
        return o

    @tool
    def cancel_order(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """Cancel an order."""
        mine(order_id, runtime)["status"] = "cancelled"
        return "Done."

    @tool
    def change_address(order_id: str, address: str, runtime: ToolRuntime[Login]) -> str:
        """Change an address."""
        mine(order_id, runtime)["address"] = address
        return "Done."

    g = HumanInTheLoopMiddleware(
        interrupt_on={
            "cancel_order": {"allowed_decisions": ["approve", "reject"]},
            "change_address": {"allowed_decisions": ["approve", "edit", "reject"]},
        },
        interrupt_mode="per_call",
    )
    return create_agent(
        model,
        tools=[cancel_order, change_address],
        middleware=[g, ToolErrorMiddleware(tell_the_model)],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )


# %% 12.1 wrong: unknown type got no result
def sort_calls(calls, decisions):
    run, no = [], []
    for c, d in zip(calls, decisions, strict=True):
        if d["type"] == "approve":
            run.append(c)
        elif d["type"] == "edit":
            run.append({**c, **d["edited_action"]})
        elif d["type"] == "reject":
            no.append(
                ToolMessage(d.get("message", "Rejected."), tool_call_id=c["id"], status="error")
            )
    return run, no
