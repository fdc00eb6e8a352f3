# %% 16.1
def test_decline(decline):
    calls = [
        {"name": "refund_order", "args": {}, "id": "first"},
        {"name": "refund_order", "args": {}, "id": "second"},
    ]
    results = decline({"messages": [AIMessage("", tool_calls=calls)]})["messages"]

    assert sorted(result.tool_call_id for result in results) == ["first", "second"]
    assert all(result.status == "error" for result in results)


# %% 16.2
def test_money(build):
    for answer, expected in [(True, [("A-1001", 5)]), (False, [])]:
        desk, thread = new_desk(), new_thread()
        graph = build(scripted_model([REFUND, "Anything else?"]), desk)

        graph.invoke(REQUEST, config=thread, context=LOGIN)
        assert ledger(desk) == []  # nobody has answered yet

        graph.invoke(Command(resume=answer), config=thread, context=LOGIN)
        assert ledger(desk) == expected


# %% 16.3
def measure(trials, times):
    failed = []
    for name, trial in trials.items():
        for seed in range(times):
            try:
                passed = trial(seed)
            except Exception:  # an exception counts as a failure
                passed = False
            if not passed:
                failed.append((name, seed))
    unreliable = {name for name, _seed in failed}
    return {
        "rate": 1 - len(failed) / (len(trials) * times),
        "always": 1 - len(unreliable) / len(trials),
        "failed": failed,
    }


# %% 16.4
def build_agent(model, desk, checkpointer):
    @tool
    def search_help(question: str) -> str:
        """Read the shop's help pages, to answer a general question."""
        return "\n".join(SHOP_FAQ.values())  # the pages are short, so return them all

    @tool
    def list_orders(runtime: ToolRuntime[Login]) -> str:
        """List the ids of the customer's orders."""
        return ", ".join(order.order_id for order in desk.orders(runtime.context.customer))

    @tool
    def find_order(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """Look up what was paid and refunded on one order."""
        return desk.order(order_id, customer=runtime.context.customer).summary

    @tool
    def refund_order(order_id: str, amount: float, runtime: ToolRuntime[Login]) -> str:
        """Refund an amount in dollars on an order."""
        customer = runtime.context.customer
        order = desk.order(order_id, customer=customer)  # raises for another customer's order
        key = f"{order.order_id}/{amount:.2f}"  # the idempotency key
        ticket = desk.request_refund(key, customer=customer, order=order.order_id, amount=amount)
        return f"{ticket.status}: {ticket.reason}"

    def tell_the_model(error, request):
        return str(error) if isinstance(error, TicketError) else None

    approval = {"refund_order": {"allowed_decisions": ["approve", "reject"]}}
    return create_agent(
        model,
        tools=[search_help, list_orders, find_order, refund_order],
        system_prompt="You are a shop's support agent. Report only what your tools return.",
        middleware=[
            HumanInTheLoopMiddleware(interrupt_on=approval, interrupt_mode="per_call"),
            ToolErrorMiddleware(tell_the_model),
            ModelCallLimitMiddleware(run_limit=8),  # a thread_limit would end long conversations
        ],
        context_schema=Login,
        checkpointer=checkpointer,
    )
