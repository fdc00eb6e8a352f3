# %% 17.1
def talk(client, thread_id, text, customer, decide):
    login = {"customer": customer}
    request = {"messages": [{"role": "user", "content": text}]}
    result = client.runs.wait(thread_id, "support", input=request, context=login)
    while "__interrupt__" in result:
        (waiting,) = result["__interrupt__"]
        actions = waiting["value"]["action_requests"]
        decisions = [{"type": "approve" if decide(action) else "reject"} for action in actions]
        command = {"resume": {waiting["id"]: {"decisions": decisions}}}
        result = client.runs.wait(thread_id, "support", command=command, context=login)
    return result["messages"][-1]["content"]


# %% 17.2
import asyncio


def guard(courier_tool, desk):
    @tool
    async def track_my_parcel(order_id: str, runtime: ToolRuntime[Login]):
        """Find where the parcel of one of the customer's orders is now."""
        # desk.order is a blocking function, so it runs on another thread (lesson 15).
        order = await asyncio.to_thread(desk.order, order_id, customer=runtime.context.customer)
        return await courier_tool.ainvoke({"order_id": order.order_id})

    return track_my_parcel


# %% 17.3
def redact(data):
    if isinstance(data, dict):
        return {key: redact(value) for key, value in data.items()}
    if isinstance(data, list):
        return [redact(value) for value in data]
    if isinstance(data, str):
        return CARD.sub("[card]", EMAIL.sub("[email]", data))
    if isinstance(data, int) and CARD.fullmatch(str(data)):
        return "[card]"
    return data


# %% 17.4
def build_return(book_pickup):
    @task
    def book(order_id):
        return book_pickup(order_id)

    @entrypoint(checkpointer=InMemorySaver())
    def handle_return(order_id):
        code = book(order_id).result()
        answer = interrupt({"pickup": code})
        return {"pickup": code, "accepted": answer is True}

    return handle_return


# %% 17.5
class RefundInCurrency(Refund, total=False):
    currency: str


def build_release(send_money, is_blocked, checkpointer):
    def screen(state):
        return {"outcome": "blocked"} if is_blocked(state["order"]) else {}

    def after_screen(state):
        return END if state.get("outcome") == "blocked" else "ask"

    def ask(state):
        currency = state.get("currency", "USD")
        question = f"{state['order']}: {state['amount']} {currency}?"
        return {"approved": interrupt(question) is True}

    def pay(state):
        if not state["approved"]:
            return {"outcome": "rejected"}
        if is_blocked(state["order"]):  # old threads skip the first node, and a block may be new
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
