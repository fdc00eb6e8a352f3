# %% 11.1
DAYS = {"standard": 5, "express": 1}


@tool
def delivery_days(speed: Literal["standard", "express"], abroad: bool = False) -> int:
    """How many days a delivery takes, at a given speed, at home or abroad."""
    return DAYS[speed] + (7 if abroad else 0)


# %% 11.2
def run_calls(message, tools):
    """One result for each call, whether the call works or not."""
    results = []
    for call in message.tool_calls:
        try:  # inside the loop, so that the other calls still get their results
            if call["name"] not in tools:
                raise ToolException(f"There is no tool {call['name']}.")
            result = tools[call["name"]].invoke(call["args"])
            results.append(ToolMessage(result, tool_call_id=call["id"]))
        except (ToolException, ValidationError) as error:
            results.append(ToolMessage(str(error), tool_call_id=call["id"], status="error"))
    return results


# %% 11.3
def mend(messages):
    """The history, with a result for each call that lacks one."""
    answered = {message.tool_call_id for message in messages if message.type == "tool"}
    repaired = []
    for message in messages:
        repaired.append(message)
        if message.type == "ai":
            for call in message.tool_calls + message.invalid_tool_calls:
                if call["id"] not in answered:
                    text = "This call has no result. The tool may or may not have run."
                    repaired.append(ToolMessage(text, tool_call_id=call["id"], status="error"))
    return repaired


# %% 11.4
@tool
def list_orders(runtime: ToolRuntime[Login]) -> str:
    """List the ids of the customer's orders."""
    customer = runtime.context.customer
    ids = [id for id, order in ORDERS.items() if order["customer"] == customer]
    return ", ".join(ids) or "No orders."


# %% 11.5
class Complaint(BaseModel):
    """What went wrong, and with which order."""

    order_id: str | None = Field(description="The order's id, if the customer gave one.")
    problem: Literal["broken", "late", "other"]


def triage(model, text, customer):
    complaint = model.with_structured_output(Complaint).invoke(text)
    order = ORDERS.get(complaint.order_id)  # the id came from the model, so check it
    if order is None or order["customer"] != customer:
        return "ask"
    return {"broken": "returns", "late": "courier", "other": "person"}[complaint.problem]


# %% 11.6
def build_tracker(model, parcels):
    """An agent that tells customers where their own parcels are."""

    def own_ids(runtime):
        customer = runtime.context.customer
        return [id for id, parcel in parcels.items() if parcel["customer"] == customer]

    @tool
    def list_parcels(runtime: ToolRuntime[Login]) -> str:
        """List the ids of the customer's parcels."""
        return ", ".join(own_ids(runtime)) or "No parcels."

    @tool
    def track_parcel(parcel_id: str, runtime: ToolRuntime[Login]) -> str:
        """Find where one of the customer's parcels is now."""
        if parcel_id not in own_ids(runtime):
            raise ToolException(f"You have no parcel {parcel_id}.")
        return parcels[parcel_id]["place"]

    return create_agent(
        model,
        tools=[list_parcels, track_parcel],
        middleware=[ToolErrorMiddleware(tell_the_model), ModelCallLimitMiddleware(run_limit=4)],
        context_schema=Login,
        checkpointer=InMemorySaver(),
    )
