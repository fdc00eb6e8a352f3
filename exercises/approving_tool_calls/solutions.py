"""Each section takes the place of a starter, and so may use the names that the lesson defines."""


# %% 12.1
def sort_calls(calls, decisions):
    to_run, refusals = [], []
    for call, decision in zip(calls, decisions, strict=True):  # strict raises ValueError
        if decision["type"] == "approve":
            to_run.append(call)
        elif decision["type"] == "edit":
            action = decision["edited_action"]
            to_run.append({**call, "name": action["name"], "args": action["args"]})
        else:
            text = f"A reviewer rejected this. {decision.get('message', '')}"
            refusals.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
    return to_run, refusals


# %% 12.2
def needs_approval(request):
    amount = request.tool_call["args"].get("amount")
    return not (isinstance(amount, int) and amount < 50)  # ask if the amount is not valid


rules = {
    "refund": {"allowed_decisions": ["approve", "edit", "reject"], "when": needs_approval},
    "close_account": {"allowed_decisions": ["approve", "reject"]},
}
careful = HumanInTheLoopMiddleware(rules, interrupt_mode="per_call")


# %% 12.3
def run_turn(agent, text, thread, login, decide):
    result = agent.invoke({"messages": [HumanMessage(text)]}, config=thread, context=login)
    while result.get("__interrupt__"):
        question = result["__interrupt__"][0]  # the others are in the next result
        answer = Command(resume={question.id: decide(question.value)})
        result = agent.invoke(answer, config=thread, context=login)
    return result["messages"][-1].text


# %% 12.4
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
        order_id, amount = ledger[runtime.tool_call_id]  # what was really paid
        return f"Refunded {amount} dollars for {order_id}."

    return refund


# %% 12.5
def build_clerk(model, orders):
    def changeable(order_id, customer):
        order = orders.get(order_id)
        if order is None or order["customer"] != customer:
            raise ToolException(f"You have no order {order_id}.")
        if order["status"] != "packing":
            raise ToolException(f"It is too late to change {order_id}.")
        return order

    @tool
    def cancel_order(order_id: str, runtime: ToolRuntime[Login]) -> str:
        """Cancel one of the customer's orders."""
        changeable(order_id, runtime.context.customer)["status"] = "cancelled"
        return f"{order_id} is cancelled."

    @tool
    def change_address(order_id: str, address: str, runtime: ToolRuntime[Login]) -> str:
        """Change the address to which one of the customer's orders is sent."""
        changeable(order_id, runtime.context.customer)["address"] = address
        return f"{order_id} will go to {address}."

    rules = {
        "cancel_order": {"allowed_decisions": ["approve", "reject"]},
        "change_address": {"allowed_decisions": ["approve", "edit", "reject"]},
    }
    approval = HumanInTheLoopMiddleware(rules, interrupt_mode="per_call")
    tools = [cancel_order, change_address]
    middleware = [approval, ToolErrorMiddleware(tell_the_model)]
    return create_agent(
        model, tools, middleware=middleware, context_schema=Login, checkpointer=InMemorySaver()
    )
