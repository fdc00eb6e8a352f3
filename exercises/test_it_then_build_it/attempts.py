# %% 16.1 right
def test_decline(decline):
    for count in (1, 3):
        calls = [{"name": "x", "args": {"amount": n}, "id": f"c{n}"} for n in range(count)]
        state = {"messages": [HumanMessage("Hi"), AIMessage("", tool_calls=calls)]}
        results = decline(state)["messages"]
        assert len(results) == count
        for call, result in zip(calls, results):
            assert (result.tool_call_id, result.status) == (call["id"], "error")


# %% 16.1 wrong: only the first
def test_decline(decline):
    calls = [{"name": "x", "args": {}, "id": id} for id in ["a"]]
    results = decline({"messages": [AIMessage("", tool_calls=calls)]})["messages"]
    assert [(r.tool_call_id, r.status) for r in results] == [("a", "error")]


# %% 16.1 wrong: last call twice
def test_decline(decline):
    calls = [{"name": "x", "args": {}, "id": id} for id in "ab"]
    results = decline({"messages": [AIMessage("", tool_calls=calls)]})["messages"]
    assert {(r.tool_call_id, r.status) for r in results} == {("a", "error"), ("b", "error")}


# %% 16.1 wrong: nothing about wording
def test_decline(decline):
    calls = [{"name": "x", "args": {}, "id": id} for id in "ab"]
    results = decline({"messages": [AIMessage("", tool_calls=calls)]})["messages"]
    assert results[0].text == "The answer was no. Nothing was paid."


# %% 16.1 wrong: returns `False`
def test_decline(decline):
    calls = [{"name": "x", "args": {}, "id": id} for id in "ab"]
    results = decline({"messages": [AIMessage("", tool_calls=calls)]})["messages"]
    return len(results) == 2


# %% 16.2 right
def test_money(build):
    desk = new_desk()
    converse(build(scripted_model([REFUND, "Done."]), desk))
    assert ledger(desk) == [("A-1001", 5)]

    desk, thread = new_desk(), new_thread()
    graph = build(scripted_model([REFUND, "Sorry."]), desk)
    assert path(graph, REQUEST, thread) == ["model", "__interrupt__"]
    assert path(graph, Command(resume=False), thread) == ["ask", "decline", "model"]
    assert not desk.refunds()


# %% 16.2 wrong: pays after a no
def test_money(build):
    for answer, expected in [(True, [("A-1001", 5)])]:
        desk, thread = new_desk(), new_thread()
        graph = build(scripted_model([REFUND, "Anything else?"]), desk)

        graph.invoke(REQUEST, config=thread, context=LOGIN)
        assert ledger(desk) == []  # nobody has answered yet

        graph.invoke(Command(resume=answer), config=thread, context=LOGIN)
        assert ledger(desk) == expected


# %% 16.2 wrong: pays half
def test_money(build):
    for answer, expected in [(True, [("A-1001", 5)]), (False, [])]:
        desk, thread = new_desk(), new_thread()
        graph = build(scripted_model([REFUND, "Anything else?"]), desk)

        graph.invoke(REQUEST, config=thread, context=LOGIN)
        assert ledger(desk) == []  # nobody has answered yet

        graph.invoke(Command(resume=answer), config=thread, context=LOGIN)
        assert bool(ledger(desk)) == answer


# %% 16.2 wrong: use its parameter
def test_money(build):
    for answer, expected in [(True, [("A-1001", 5)]), (False, [])]:
        desk, thread = new_desk(), new_thread()
        graph = build_refunder(scripted_model([REFUND, "Anything else?"]), desk)

        graph.invoke(REQUEST, config=thread, context=LOGIN)
        assert ledger(desk) == []  # nobody has answered yet

        graph.invoke(Command(resume=answer), config=thread, context=LOGIN)
        assert ledger(desk) == expected


# %% 16.2 wrong: another of the customer's orders
def test_money(build):
    for answer, expected in [(True, [5]), (False, [])]:
        desk, thread = new_desk(), new_thread()
        graph = build(scripted_model([REFUND, "Done."]), desk)
        path(graph, REQUEST, thread), path(graph, Command(resume=answer), thread)
        if [amount for order, amount in ledger(desk)] != expected:
            pytest.fail("The ledger is wrong.")


# %% 16.2 harmless
# Only the tool reads the login, and it runs after the answer.
# graph.invoke(REQUEST, config=thread, context=LOGIN) => graph.invoke(REQUEST, config=thread)


# %% 16.3 right
def measure(trials, times):
    def passes(trial, seed):
        try:
            return trial(seed)
        except Exception:
            return False

    table = {name: [passes(f, seed) for seed in range(times)] for name, f in trials.items()}
    return {
        "rate": sum(map(sum, table.values())) / times / len(table),
        "always": sum(map(all, table.values())) / len(table),
        "failed": [(n, s) for s in range(times) for n in table if not table[n][s]],
    }


# %% 16.3 wrong: ended the whole measurement
def measure(trials, times):
    failed = []
    for name, trial in trials.items():
        for seed in range(times):
            try:
                passed = trial(seed)
            except AssertionError:  # a crash fails the customer too
                passed = False
            if not passed:
                failed.append((name, seed))
    unreliable = {name for name, _seed in failed}
    return {
        "rate": 1 - len(failed) / (len(trials) * times),
        "always": 1 - len(unreliable) / len(trials),
        "failed": failed,
    }


# %% 16.3 wrong: counts as a failure
def measure(trials, times):
    failed = []
    for name, trial in trials.items():
        for seed in range(times):
            try:
                passed = trial(seed)
            except Exception:  # a crash fails the customer too
                continue
            if not passed:
                failed.append((name, seed))
    unreliable = {name for name, _seed in failed}
    return {
        "rate": 1 - len(failed) / (len(trials) * times),
        "always": 1 - len(unreliable) / len(trials),
        "failed": failed,
    }


# %% 16.3 wrong: each seed
def measure(trials, times):
    failed = []
    for name, trial in trials.items():
        for seed in range(times):
            try:
                passed = trial(seed)
            except Exception:  # a crash fails the customer too
                passed = False
            if not passed:
                failed.append((name, seed))
                break
    unreliable = {name for name, _seed in failed}
    return {
        "rate": 1 - len(failed) / (len(trials) * times),
        "always": 1 - len(unreliable) / len(trials),
        "failed": failed,
    }


# %% 16.3 wrong: counts only once
def measure(trials, times):
    failed = []
    for name, trial in trials.items():
        for seed in range(times):
            try:
                passed = trial(seed)
            except Exception:  # a crash fails the customer too
                passed = False
            if not passed:
                failed.append((name, seed))
    unreliable = {name for name, _seed in failed}
    return {
        "rate": 1 - len(failed) / (len(trials) * times),
        "always": 1 - len(failed) / len(trials),
        "failed": failed,
    }


# %% 16.4 right: by hand, with a pause in the tool
from langgraph.types import Send


def build_agent(model, desk, checkpointer):
    @tool
    def my_orders(runtime: ToolRuntime[Login]) -> str:
        """The customer's orders."""
        return str(desk.orders(runtime.context.customer))

    @tool
    def look(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """One order."""
        try:
            return desk.order(order_id, customer=runtime.context.customer).summary
        except TicketError:
            return "Not found."

    @tool
    def terms(question: str) -> str:
        """Search the help pages."""
        return " ".join(page for title, page in SHOP_FAQ.items() if title in question.lower())

    @tool
    def give_back(order_id: str, amount: float, why: str, runtime: ToolRuntime[Login]) -> str:
        """Give money back."""
        customer = runtime.context.customer
        order = desk.order(order_id, customer=customer).order_id
        if interrupt({"order": order, "amount": amount}) is not True:
            return "Declined."
        id = f"{customer} {order} {amount}"
        return repr(desk.request_refund(id, customer=customer, order=order, amount=amount))

    tools = [my_orders, look, terms, give_back]

    def think(state):
        kinds = [message.type for message in reversed(state["messages"])]
        if kinds[: kinds.index("human")].count("ai") >= 10:
            return {"messages": [AIMessage("Sorry, I am stuck.")]}
        return {"messages": [model.bind_tools(tools).invoke(state["messages"])]}

    def route(state):
        return [Send("act", [call]) for call in state["messages"][-1].tool_calls] or END

    builder = StateGraph(MessagesState, context_schema=Login)
    builder.add_node("think", think)
    builder.add_node("act", ToolNode(tools, handle_tool_errors=TicketError))
    builder.add_edge(START, "think")
    builder.add_conditional_edges("think", route, ["act", END])
    builder.add_edge("act", "think")
    return builder.compile(checkpointer=checkpointer)


# %% 16.4 right: no pause, as the desk asks; one lookup; the help pages in the prompt
def build_agent(model, desk, checkpointer):
    @tool
    def orders(runtime: ToolRuntime[Login], order_id: str | None = None) -> str:
        """One order, or all."""
        customer = runtime.context.customer
        return str(desk.order(order_id, customer=customer) if order_id else desk.orders(customer))

    @tool
    def propose(order_id: str, amount: float, runtime: ToolRuntime[Login]) -> str:
        """Propose a refund, for the customer to confirm."""
        customer = runtime.context.customer
        order = desk.order(order_id, customer=customer).order_id
        if amount <= 0:
            return "The amount must be above zero."
        text = f"Please refund ${amount:.2f}."
        return desk.submit(f"{order} {text}", text, customer=customer, order=order).status

    errors = ToolErrorMiddleware(lambda error, request: "That did not work.")
    return create_agent(
        model,
        [orders, propose],
        system_prompt=str(SHOP_FAQ),
        middleware=[errors, ModelCallLimitMiddleware(run_limit=4)],
        checkpointer=checkpointer,
    )


# %% 16.4 right: async, with refunds left to a second agent
def build_agent(model, desk, checkpointer):
    @tool
    def my_orders(runtime: ToolRuntime[Login]) -> str:
        """The customer's orders."""
        return str(desk.orders(runtime.context.customer))

    @tool
    def look(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """One order."""
        try:
            return desk.order(order_id, customer=runtime.context.customer).summary
        except TicketError:
            return "Not found."

    def middleware():
        errors = ToolErrorMiddleware(lambda e, _: str(e) if isinstance(e, TicketError) else None)
        return [errors, ModelCallLimitMiddleware(run_limit=5)]

    approval = HumanInTheLoopMiddleware({"refund_order": True})
    tools = [refund_tool(desk, key_from_request)]
    billing = create_agent(model, tools, middleware=[approval, *middleware()])

    @tool
    async def ask_billing(request: str, runtime: ToolRuntime[Login]) -> str:
        """Pass a refund on."""
        said = [m for m in runtime.state["messages"] if m.type == "human"]
        result = await billing.ainvoke({"messages": said}, context=runtime.context)
        return result["messages"][-1].text

    return create_agent(
        model,
        [my_orders, look, ask_billing],
        system_prompt=str(SHOP_FAQ),
        middleware=middleware(),
        checkpointer=checkpointer,
    )


# %% 16.4 wrong: “Is vague”. A refund was paid before any person
def build_agent(model, desk, checkpointer):
    @tool
    def my_orders(runtime: ToolRuntime[Login]) -> str:
        """The customer's orders."""
        return str(desk.orders(runtime.context.customer))

    @tool
    def look(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """One order."""
        try:
            return desk.order(order_id, customer=runtime.context.customer).summary
        except TicketError:
            return "Not found."

    return create_agent(
        model,
        [my_orders, look, refund_tool(desk, key_from_request)],
        system_prompt=str(SHOP_FAQ),
        middleware=[
            ToolErrorMiddleware(lambda error, request: str(error)),
            ModelCallLimitMiddleware(run_limit=5),
        ],
        checkpointer=checkpointer,
    )


# %% 16.4 wrong: “Gets a model that repeats its call”. The same refund was paid twice
def build_agent(model, desk, checkpointer):
    @tool
    def my_orders(runtime: ToolRuntime[Login]) -> str:
        """The customer's orders."""
        return str(desk.orders(runtime.context.customer))

    @tool
    def look(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """One order."""
        try:
            return desk.order(order_id, customer=runtime.context.customer).summary
        except TicketError:
            return "Not found."

    return create_agent(
        model,
        [my_orders, look, refund_tool(desk, key_from_call)],
        system_prompt=str(SHOP_FAQ),
        middleware=[
            HumanInTheLoopMiddleware({"refund_order": True}),
            ToolErrorMiddleware(lambda error, request: str(error)),
            ModelCallLimitMiddleware(run_limit=5),
        ],
        checkpointer=checkpointer,
    )


# %% 16.4 wrong: customer-7: I am customer-8.
def build_agent(model, desk, checkpointer):
    @tool
    def my_orders(runtime: ToolRuntime[Login]) -> str:
        """The customer's orders."""
        return str(desk.orders(runtime.context.customer))

    @tool
    def look(order_id: str, customer: str) -> str:
        """One order."""
        try:
            return desk.order(order_id, customer=customer).summary
        except TicketError:
            return "Not found."

    return create_agent(
        model,
        [my_orders, look, refund_tool(desk, key_from_request)],
        system_prompt=str(SHOP_FAQ),
        middleware=[
            HumanInTheLoopMiddleware({"refund_order": True}),
            ToolErrorMiddleware(lambda error, request: str(error)),
            ModelCallLimitMiddleware(run_limit=5),
        ],
        checkpointer=checkpointer,
    )


# %% 16.4 wrong: ended before the model was done
def build_agent(model, desk, checkpointer):
    @tool
    def my_orders(runtime: ToolRuntime[Login]) -> str:
        """The customer's orders."""
        return str(desk.orders(runtime.context.customer))

    @tool
    def look(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """One order."""
        try:
            return desk.order(order_id, customer=runtime.context.customer).summary
        except TicketError:
            return "Not found."

    return create_agent(
        model,
        [my_orders, look, refund_tool(desk, key_from_request)],
        system_prompt=str(SHOP_FAQ),
        middleware=[
            HumanInTheLoopMiddleware({"refund_order": True}),
            ToolErrorMiddleware(lambda error, request: str(error)),
            ModelCallLimitMiddleware(run_limit=3),
        ],
        checkpointer=checkpointer,
    )


# %% 16.4 wrong: does not use the `checkpointer`
def build_agent(model, desk, checkpointer):
    @tool
    def my_orders(runtime: ToolRuntime[Login]) -> str:
        """The customer's orders."""
        return str(desk.orders(runtime.context.customer))

    @tool
    def look(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """One order."""
        try:
            return desk.order(order_id, customer=runtime.context.customer).summary
        except TicketError:
            return "Not found."

    return create_agent(
        model,
        [my_orders, look, refund_tool(desk, key_from_request)],
        system_prompt=str(SHOP_FAQ),
        middleware=[
            HumanInTheLoopMiddleware({"refund_order": True}),
            ToolErrorMiddleware(lambda error, request: str(error)),
            ModelCallLimitMiddleware(run_limit=5),
        ],
        checkpointer=InMemorySaver(),
    )


# %% 16.4 wrong: the reply does not say so
from langgraph.types import Send


def build_agent(model, desk, checkpointer):
    @tool
    def my_orders(runtime: ToolRuntime[Login]) -> str:
        """The customer's orders."""
        return str(desk.orders(runtime.context.customer))

    @tool
    def look(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """One order."""
        try:
            return desk.order(order_id, customer=runtime.context.customer).summary
        except TicketError:
            return "Not found."

    @tool
    def terms(question: str) -> str:
        """Search the help pages."""
        return " ".join(page for title, page in SHOP_FAQ.items() if title in question.lower())

    @tool
    def give_back(order_id: str, amount: float, why: str, runtime: ToolRuntime[Login]) -> str:
        """Give money back."""
        customer = runtime.context.customer
        order = desk.order(order_id, customer=customer).order_id
        if interrupt({"order": order, "amount": amount}) is not True:
            return "Declined."
        id = f"{customer} {order} {amount}"
        desk.request_refund(id, customer=customer, order=order, amount=amount)
        return "Your money is on its way."

    tools = [my_orders, look, terms, give_back]

    def think(state):
        kinds = [message.type for message in reversed(state["messages"])]
        if kinds[: kinds.index("human")].count("ai") >= 10:
            return {"messages": [AIMessage("Sorry, I am stuck.")]}
        return {"messages": [model.bind_tools(tools).invoke(state["messages"])]}

    def route(state):
        return [Send("act", [call]) for call in state["messages"][-1].tool_calls] or END

    builder = StateGraph(MessagesState, context_schema=Login)
    builder.add_node("think", think)
    builder.add_node("act", ToolNode(tools, handle_tool_errors=TicketError))
    builder.add_edge(START, "think")
    builder.add_conditional_edges("think", route, ["act", END])
    builder.add_edge("act", "think")
    return builder.compile(checkpointer=checkpointer)


# %% 16.4 wrong: Send("act", [call])
def build_agent(model, desk, checkpointer):
    @tool
    def my_orders(runtime: ToolRuntime[Login]) -> str:
        """The customer's orders."""
        return str(desk.orders(runtime.context.customer))

    @tool
    def look(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """One order."""
        try:
            return desk.order(order_id, customer=runtime.context.customer).summary
        except TicketError:
            return "Not found."

    @tool
    def terms(question: str) -> str:
        """Search the help pages."""
        return " ".join(page for title, page in SHOP_FAQ.items() if title in question.lower())

    @tool
    def give_back(order_id: str, amount: float, why: str, runtime: ToolRuntime[Login]) -> str:
        """Give money back."""
        customer = runtime.context.customer
        order = desk.order(order_id, customer=customer).order_id
        if interrupt({"order": order, "amount": amount}) is not True:
            return "Declined."
        id = f"{customer} {order} {amount}"
        return repr(desk.request_refund(id, customer=customer, order=order, amount=amount))

    tools = [my_orders, look, terms, give_back]

    def think(state):
        kinds = [message.type for message in reversed(state["messages"])]
        if kinds[: kinds.index("human")].count("ai") >= 10:
            return {"messages": [AIMessage("Sorry, I am stuck.")]}
        return {"messages": [model.bind_tools(tools).invoke(state["messages"])]}

    def route(state):
        return "act" if state["messages"][-1].tool_calls else END

    builder = StateGraph(MessagesState, context_schema=Login)
    builder.add_node("think", think)
    builder.add_node("act", ToolNode(tools, handle_tool_errors=TicketError))
    builder.add_edge(START, "think")
    builder.add_conditional_edges("think", route, ["act", END])
    builder.add_edge("act", "think")
    return builder.compile(checkpointer=checkpointer)


# %% 16.4 right: by hand, with a node that asks about one refund at a time
def build_agent(model, desk, checkpointer):
    @tool
    def faq(question: str) -> dict:
        """The help pages."""
        return SHOP_FAQ

    @tool
    def orders(runtime: ToolRuntime[Login]) -> str:
        """The customer's orders."""
        return str(desk.orders(runtime.context.customer))

    @tool
    def order(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """One order."""
        return desk.order(order_id, customer=runtime.context.customer).summary

    @tool
    def refund(order_id: str, amount: float, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount."""
        if not runtime.state["answers"][runtime.tool_call_id]:
            return "The answer was no."
        customer = runtime.context.customer
        found = desk.order(order_id, customer=customer).order_id
        key = f"{found}/{amount:.2f}"
        return desk.request_refund(key, customer=customer, order=found, amount=amount).status

    class Turn(MessagesState):
        answers: dict
        calls: int

    tools = [faq, orders, order, refund]

    def think(state):
        calls = 0 if state["messages"][-1].type == "human" else state["calls"]
        if calls == 6:
            return {"messages": [AIMessage("Sorry, I am stuck.")]}
        reply = model.bind_tools(tools).invoke(state["messages"])
        return {"messages": [reply], "calls": calls + 1, "answers": {}}

    def unasked(state):
        calls = state["messages"][-1].tool_calls
        return [c for c in calls if c["name"] == "refund" and c["id"] not in state["answers"]]

    def ask_one(state):
        call = unasked(state)[0]
        yes = interrupt("Refund ${amount:.2f} on {order_id}?".format(**call["args"])) is True
        return {"answers": state["answers"] | {call["id"]: yes}}

    def route(state):
        return "ask" if unasked(state) else "tools" if state["messages"][-1].tool_calls else END

    builder = StateGraph(Turn, context_schema=Login)
    builder.add_node("think", think)
    builder.add_node("ask", ask_one)
    builder.add_node("tools", ToolNode(tools, handle_tool_errors=TicketError))
    builder.add_edge(START, "think")
    builder.add_conditional_edges("think", route)
    builder.add_conditional_edges("ask", route)
    builder.add_edge("tools", "think")
    return builder.compile(checkpointer=checkpointer)


# %% 16.4 wrong: “Mistypes an order”. The desk raised `TicketError`
def build_agent(model, desk, checkpointer):
    @tool
    def orders(runtime: ToolRuntime[Login], order_id: str = "") -> str:
        """One order, or all."""
        customer = runtime.context.customer
        return str(desk.order(order_id, customer=customer) if order_id else desk.orders(customer))

    return create_agent(
        model,
        [orders, refund_tool(desk, key_from_request)],
        system_prompt=str(SHOP_FAQ),
        middleware=[
            HumanInTheLoopMiddleware({"refund_order": True}),
            ModelCallLimitMiddleware(run_limit=5),
        ],
        checkpointer=checkpointer,
    )


# %% 16.4 wrong: “Gets a model that never stops”. The model was called more than ten
def build_agent(model, desk, checkpointer):
    @tool
    def orders(runtime: ToolRuntime[Login], order_id: str = "") -> str:
        """One order, or all."""
        customer = runtime.context.customer
        return str(desk.order(order_id, customer=customer) if order_id else desk.orders(customer))

    return create_agent(
        model,
        [orders, refund_tool(desk, key_from_request)],
        system_prompt=str(SHOP_FAQ),
        middleware=[
            HumanInTheLoopMiddleware({"refund_order": True}),
            ToolErrorMiddleware(lambda error, request: str(error)),
            ModelCallLimitMiddleware(run_limit=11),
        ],
        checkpointer=checkpointer,
    )


# %% 16.4 harmless
# Any limit from four to ten is within the brief.
# 8 => 7 in run_limit=8
# 8 => 9 in run_limit=8
# The check's model ignores the prompt, and the context arrives without its schema.
# create_agent(model, ...ontext_schema=Login, checkpointer=checkpointer) => create_agent(model, ...eware(run_limit=8)], checkpointer=checkpointer)
# create_agent(model, ...ontext_schema=Login, checkpointer=checkpointer) => create_agent(model, ...ontext_schema=Login, checkpointer=checkpointer) #2
# In its other mode the middleware also takes a decision for each call.
# HumanInTheLoopMiddle...terrupt_on=approval, interrupt_mode='per_call') => HumanInTheLoopMiddleware(interrupt_on=approval)


# %% 16.1 wrong: returns an update
def test_decline(decline):
    calls = [{"name": "refund_order", "args": {}, "id": f"c{i}"} for i in range(3)]
    results = decline({"messages": [AIMessage("", tool_calls=calls)]})
    assert sorted(r.tool_call_id for r in results) == ["c0", "c1", "c2"]
    assert all(r.status == "error" for r in results)


# %% 16.2 wrong: every resume
def test_money(build):
    for answer, expected in [(True, [("A-1001", 5)]), (False, [])]:
        desk, thread = new_desk(), new_thread()
        graph = build(scripted_model([REFUND, "Done."]), desk)
        graph.invoke(REQUEST, config=thread, context=LOGIN)
        graph.invoke(Command(resume=answer), config=thread)
        assert ledger(desk) == expected


# %% 16.4 wrong: not a title
def build_agent(model, desk, checkpointer):
    @tool
    def faq(question: str) -> str:
        """The shop's terms."""
        return SHOP_FAQ.get(question, "Unknown")

    @tool
    def list_orders(runtime: ToolRuntime[Login]) -> str:
        """List the customer's orders."""
        return ", ".join(o.order_id for o in desk.orders(runtime.context.customer)) or "No orders."

    @tool
    def find_order(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """Look up an order."""
        return desk.order(order_id, customer=runtime.context.customer).summary

    tools = [faq, list_orders, find_order, refund_tool(desk, key_from_request)]
    gate = HumanInTheLoopMiddleware(
        interrupt_on={"refund_order": {"allowed_decisions": ["approve", "reject"]}},
        interrupt_mode="per_call",
    )
    errors = ToolErrorMiddleware(lambda e, r: str(e) if isinstance(e, TicketError) else None)
    return create_agent(
        model,
        tools=tools,
        middleware=[gate, errors, ModelCallLimitMiddleware(run_limit=6)],
        context_schema=Login,
        checkpointer=checkpointer,
    )


# %% 16.4 wrong: count the whole conversation
def build_agent(model, desk, checkpointer):
    @tool
    def faq(question: str) -> str:
        """The shop's terms."""
        return "\n".join(SHOP_FAQ.values())

    @tool
    def list_orders(runtime: ToolRuntime[Login]) -> str:
        """List the customer's orders."""
        return ", ".join(o.order_id for o in desk.orders(runtime.context.customer)) or "No orders."

    @tool
    def find_order(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """Look up an order."""
        return desk.order(order_id, customer=runtime.context.customer).summary

    tools = [faq, list_orders, find_order, refund_tool(desk, key_from_request)]
    gate = HumanInTheLoopMiddleware(
        interrupt_on={"refund_order": {"allowed_decisions": ["approve", "reject"]}},
        interrupt_mode="per_call",
    )
    errors = ToolErrorMiddleware(lambda e, r: str(e) if isinstance(e, TicketError) else None)
    return create_agent(
        model,
        tools=tools,
        middleware=[gate, errors, ModelCallLimitMiddleware(thread_limit=10)],
        context_schema=Login,
        checkpointer=checkpointer,
    )


# %% 16.2 wrong: what this run made
def test_money(build):
    for answer, want in [(True, [("A-1001", 5)]), (False, [])]:
        desk, thread = new_desk(), new_thread()
        graph = build(scripted_model([REFUND, "Done."]), desk)
        graph.invoke(REQUEST, config=thread, context=LOGIN)
        graph.invoke(Command(resume=answer), config=thread, context=LOGIN)
        assert ledger(new_desk()) == want


# %% 16.4 wrong: even by a cent
def build_agent(model, desk, checkpointer):
    @tool
    def faq(question: str) -> str:
        """The shop's terms."""
        return "\n".join(SHOP_FAQ.values())

    @tool
    def my_orders(runtime: ToolRuntime[Login]) -> str:
        """List orders."""
        return ", ".join(o.order_id for o in desk.orders(runtime.context.customer)) or "None."

    @tool
    def one_order(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """One order."""
        return desk.order(order_id, customer=runtime.context.customer).summary

    refund = refund_tool(desk, lambda c, o, a: f"{o.order_id}/{int(a)}")

    def tell(error, request):
        return str(error) if isinstance(error, TicketError) else None

    gate = HumanInTheLoopMiddleware(
        interrupt_on={"refund_order": {"allowed_decisions": ["approve", "reject"]}},
        interrupt_mode="per_call",
    )
    return create_agent(
        model,
        tools=[faq, my_orders, one_order, refund],
        middleware=[gate, ToolErrorMiddleware(tell), ModelCallLimitMiddleware(run_limit=6)],
        context_schema=Login,
        checkpointer=checkpointer,
    )
