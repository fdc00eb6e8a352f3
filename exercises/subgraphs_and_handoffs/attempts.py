# %% 14.1 right
Weight = TypedDict("Weight", {"weight": int})
Postage = TypedDict("Postage", {"charges": list[int]})
builder = StateGraph(Weight, output_schema=Postage)
shipping = in_line(builder, price=lambda state: {"charges": [3 * state["weight"]]}).compile()


# %% 14.1 wrong: never came in
class Parcel(TypedDict):
    weight: int
    rate: int
    charges: Annotated[list[int], operator.add]


def choose_rate(state):
    return {"rate": 3}


def add_postage(state):
    return {"charges": [state["weight"] * state["rate"]]}


class In(TypedDict):
    weight: int


class Out(TypedDict):
    charges: Annotated[list[int], operator.add]


shipping = in_line(
    StateGraph(Parcel, input_schema=Out, output_schema=In),
    choose_rate=choose_rate,
    add_postage=add_postage,
).compile()


# %% 14.1 wrong: charged twice
Parcel = TypedDict("Parcel", {"weight": int, "charges": Annotated[list, operator.add]})
builder = StateGraph(Parcel, output_schema=TypedDict("Out", {"charges": list}))
shipping = in_line(builder, price=lambda state: {"charges": [3 * state["weight"]]}).compile()


# %% 14.1 wrong: `rate` was replaced
Parcel = TypedDict("Parcel", {"weight": int, "rate": int, "charges": list})
builder = StateGraph(Parcel, input_schema=TypedDict("In", {"weight": int}))
shipping = in_line(builder, price=lambda s: {"rate": 3, "charges": [3 * s["weight"]]}).compile()


# %% 14.1 wrong: No postage came back
Parcel = TypedDict("Parcel", {"weight": int, "charges": list})
Weight = TypedDict("Weight", {"weight": int})
builder = StateGraph(Parcel, input_schema=Weight, output_schema=Weight)
shipping = in_line(builder, price=lambda state: {"charges": [3 * state["weight"]]}).compile()


# %% 14.1 wrong: `weight` and nothing else
In = TypedDict("In", {"weight": int, "rate": int})
builder = StateGraph(In, output_schema=TypedDict("Out", {"charges": list}))
shipping = in_line(builder, price=lambda state: {"charges": [3 * state["weight"]]}).compile()


# %% 14.1 harmless
# The state has the reducer, so the output schema need not repeat it.
# Annotated[list[int], operator.add] => list[int] #2


# %% 14.2 right
def build_quotes(ask):
    class State(TypedDict):
        couriers: list
        weight: int
        prices: Annotated[dict, operator.or_]
        best: str

    def start(state):
        jobs = [Send("quote", (name, state["weight"])) for name in state["couriers"]]
        return Command(update={"best": None}, goto=jobs)

    def quote(job):
        try:
            return {"prices": {job[0]: ask(*job)}}
        except ConnectionError:
            return None

    def pick(state):
        return {"best": min(state["prices"], key=state["prices"].get, default=None)}

    builder = in_line(StateGraph(State), start=start).add_node(quote).add_node(pick)
    return builder.add_edge("quote", "pick").compile()


# %% 14.2 wrong: one after another
def build_quotes(ask):
    def pick(state):
        return {"best": min(state["couriers"], key=lambda name: ask(name, state["weight"]))}

    return in_line(StateGraph(dict), pick=pick).compile()


# %% 14.2 wrong: sees only the dict in its `Send`
def build_quotes(ask):
    builder = StateGraph(dict)
    builder.add_node("quote", lambda job: {"best": ask(job["name"], job["weight"])})
    builder.add_conditional_edges(START, lambda s: [Send("quote", {"name": s["couriers"][0]})])
    return builder.compile()


# %% 14.2 wrong: On a tie
def build_quotes(ask):
    keys = {"couriers": list, "weight": int, "offers": Annotated[list, operator.add], "best": str}
    builder = StateGraph(TypedDict("State", keys))
    builder.add_node("quote", lambda job: {"offers": [(ask(*job), job[0])]})
    builder.add_node("pick", lambda state: {"best": min(state["offers"])[1]})
    builder.add_conditional_edges(
        START, lambda state: [Send("quote", (name, state["weight"])) for name in state["couriers"]]
    )
    return builder.add_edge("quote", "pick").compile()


# %% 14.2 wrong: With no couriers
def build_quotes(ask):
    def quote(job):
        try:
            return {"prices": {job[0]: ask(*job)}}
        except ConnectionError:
            return None

    keys = {"couriers": list, "weight": int, "prices": Annotated[dict, operator.or_], "best": str}
    builder = StateGraph(TypedDict("State", keys)).add_node(quote)
    builder.add_node(
        "pick", lambda s: {"best": min(s["prices"], key=s["prices"].get, default=None)}
    )
    builder.add_conditional_edges(
        START, lambda state: [Send("quote", (name, state["weight"])) for name in state["couriers"]]
    )
    return builder.add_edge("quote", "pick").compile()


# %% 14.2 harmless
# A `Send` needs no entry in the list, which is for the drawing.
# ['quote', 'pick'] => ['pick']
# Either update adds no offer.
# {'offers': []} => {}


# %% 14.3 right
def build_claims(pay):
    def decide(state):
        return {"ok": state["amount"] < 50 or interrupt(dict(state)) is True}

    def settle(state):
        if state["ok"]:
            pay(state["id"], state["amount"])

    One = TypedDict("One", {"id": str, "amount": int, "ok": bool})
    one = in_line(StateGraph(One), decide=decide, settle=settle).compile()
    builder = StateGraph(TypedDict("All", {"claims": list, "paid": Annotated[list, operator.add]}))
    builder.add_node("one", lambda claim: {"paid": [claim["id"]] * one.invoke(claim)["ok"]})
    builder.add_conditional_edges(START, lambda state: [Send("one", c) for c in state["claims"]])
    return builder.compile(checkpointer=InMemorySaver())


# %% 14.3 wrong: keep those out of the parent's
class Claim(TypedDict):
    id: str
    amount: int
    ok: bool
    claims: list
    paid: Annotated[list, operator.add]


def build_claims(pay):
    def approve(s):
        return {"ok": s["amount"] < 50 or interrupt({"id": s["id"], "amount": s["amount"]}) is True}

    def settle(s):
        if s["ok"]:
            pay(s["id"], s["amount"])
            return {"paid": [s["id"]]}

    sub = in_line(StateGraph(Claim), approve=approve, settle=settle).compile()
    b = StateGraph(Claim)
    b.add_node("one", sub)
    b.add_conditional_edges(START, lambda s: [Send("one", c) for c in s["claims"]], ["one"])
    return b.compile(checkpointer=InMemorySaver())


# %% 14.3 wrong: no id reached `paid`
class Claim(TypedDict):
    id: str
    amount: int
    ok: bool


class Pile(TypedDict):
    claims: list
    paid: Annotated[list, operator.add]


def build_claims(pay):
    def approve(s):
        return {"ok": s["amount"] < 50 or interrupt({"id": s["id"], "amount": s["amount"]}) is True}

    def settle(s):
        if s["ok"]:
            pay(s["id"], s["amount"])
            return {"paid": [s["id"]]}

    sub = in_line(StateGraph(Claim), approve=approve, settle=settle).compile()
    b = StateGraph(Pile)
    b.add_node("one", sub)
    b.add_conditional_edges(START, lambda s: [Send("one", c) for c in s["claims"]], ["one"])
    return b.compile(checkpointer=InMemorySaver())


# %% 14.3 wrong: without the answer `True`
class Claim(TypedDict):
    id: str
    amount: int
    ok: bool
    paid: Annotated[list, operator.add]


class Pile(TypedDict):
    claims: list
    paid: Annotated[list, operator.add]


def build_claims(pay):
    def approve(s):
        return {"ok": s["amount"] < 50 or interrupt({"id": s["id"], "amount": s["amount"]})}

    def settle(s):
        if s["ok"]:
            pay(s["id"], s["amount"])
            return {"paid": [s["id"]]}

    sub = in_line(StateGraph(Claim), approve=approve, settle=settle).compile()
    b = StateGraph(Pile)
    b.add_node("one", sub)
    b.add_conditional_edges(START, lambda s: [Send("one", c) for c in s["claims"]], ["one"])
    return b.compile(checkpointer=InMemorySaver())


# %% 14.3 wrong: Only one claim is waiting
def build_claims(pay):
    def everything(state):
        for claim in state["claims"]:
            if claim["amount"] < 50 or interrupt(claim) is True:
                pay(claim["id"], claim["amount"])

    return in_line(StateGraph(dict), everything=everything).compile(checkpointer=InMemorySaver())


# %% 14.3 wrong: without the answer `True`
def build_claims(pay):
    def one(claim):
        if claim["amount"] < 50 or interrupt(claim):
            pay(claim["id"], claim["amount"])

    builder = StateGraph(TypedDict("All", {"claims": list})).add_node(one)
    builder.add_conditional_edges(START, lambda state: [Send("one", c) for c in state["claims"]])
    return builder.compile(checkpointer=InMemorySaver())


# %% 14.3 wrong: must not wait for others
def build_claims(pay):
    def one(claim):
        return {"due": [claim] * (claim["amount"] < 50 or interrupt(claim) is True)}

    def pay_all(state):
        for claim in state["due"]:
            pay(claim["id"], claim["amount"])

    builder = StateGraph(TypedDict("All", {"claims": list, "due": Annotated[list, operator.add]}))
    builder.add_node(one).add_node(pay_all).add_edge("one", "pay_all")
    builder.add_conditional_edges(START, lambda state: [Send("one", c) for c in state["claims"]])
    return builder.compile(checkpointer=InMemorySaver())


# %% 14.3 harmless
# A `Send` needs no entry in the list, which is for the drawing.
# ['claim'] => []


# %% 14.4 right
def build_supervisor(choose, specialists):
    def route(state):
        name = choose(state["messages"])
        is_spent = [message.type for message in state["messages"][-3:]] == ["ai"] * 3
        return name if name in specialists and not is_spent else END

    builder = StateGraph(MessagesState).add_conditional_edges(START, route)
    for name, agent in specialists.items():
        builder.add_node(name, lambda s, agent=agent: {"messages": agent.invoke(s)["messages"][-1]})
        builder.add_conditional_edges(name, route)
    return builder.compile(checkpointer=InMemorySaver())


# %% 14.4 wrong: no specialist's should end
class Sup(MessagesState):
    runs: int


def build_supervisor(choose, specialists):
    def boss(s):
        if s["runs"] >= 3:
            return Command(goto=END)
        name = choose(s["messages"])
        return Command(goto=END if name == "FINISH" else name)

    b = in_line(StateGraph(Sup), begin=lambda s: {"runs": 0}, boss=boss)

    def make(agent):
        def run(s):
            return {
                "messages": [agent.invoke({"messages": s["messages"]})["messages"][-1]],
                "runs": s["runs"] + 1,
            }

        return run

    for name, agent in specialists.items():
        b.add_node(name, make(agent))
        b.add_edge(name, "boss")
    return b.compile(checkpointer=InMemorySaver())


# %% 14.4 wrong: as if the customer had said it
class Sup(MessagesState):
    runs: int


def build_supervisor(choose, specialists):
    def boss(s):
        if s["runs"] >= 3:
            return Command(goto=END)
        name = choose(s["messages"])
        return Command(goto=name if name in specialists else END)

    b = in_line(StateGraph(Sup), begin=lambda s: {"runs": 0}, boss=boss)

    def make(agent):
        def run(s):
            return {
                "messages": [agent.invoke({"messages": s["messages"]})["messages"][-1].text],
                "runs": s["runs"] + 1,
            }

        return run

    for name, agent in specialists.items():
        b.add_node(name, make(agent))
        b.add_edge(name, "boss")
    return b.compile(checkpointer=InMemorySaver())


# %% 14.4 wrong: defined in a loop
class Sup(MessagesState):
    runs: int


def build_supervisor(choose, specialists):
    def boss(s):
        if s["runs"] >= 3:
            return Command(goto=END)
        name = choose(s["messages"])
        return Command(goto=name if name in specialists else END)

    b = in_line(StateGraph(Sup), begin=lambda s: {"runs": 0}, boss=boss)

    def make(_):
        def run(s):
            return {
                "messages": [agent.invoke({"messages": s["messages"]})["messages"][-1]],
                "runs": s["runs"] + 1,
            }

        return run

    for name, agent in specialists.items():
        b.add_node(name, make(agent))
        b.add_edge(name, "boss")
    return b.compile(checkpointer=InMemorySaver())


# %% 14.4 wrong: tool results are in the history
def build_supervisor(choose, specialists):
    def route(state):
        return name if (name := choose(state["messages"])) in specialists else END

    builder = StateGraph(MessagesState).add_conditional_edges(START, route)
    for name, agent in specialists.items():
        builder.add_node(name, agent).add_conditional_edges(name, route)
    return builder.compile(checkpointer=InMemorySaver())


# %% 14.4 wrong: more than three times
def build_supervisor(choose, specialists):
    def work(state):
        if (name := choose(state["messages"])) in specialists:
            last = specialists[name].invoke(state)["messages"][-1]
            return Command(update={"messages": [last]}, goto="work")

    return in_line(StateGraph(MessagesState), work=work).compile(checkpointer=InMemorySaver())


# %% 14.4 wrong: set to 0 on each turn
def build_supervisor(choose, specialists):
    class Counted(MessagesState):
        runs: Annotated[int, operator.add]

    def work(state):
        if state["runs"] < 3 and (name := choose(state["messages"])) in specialists:
            last = specialists[name].invoke(state)["messages"][-1]
            return Command(update={"messages": [last], "runs": 1}, goto="work")

    return in_line(StateGraph(Counted), work=work).compile(checkpointer=InMemorySaver())


# %% 14.4 harmless
# The task sets no limit on the steps inside one agent.
# specialists[state['c...({'messages': state['messages']}, config=LIMIT) => specialists[state['chosen']].invoke({'messages': state['messages']})
# A node that leads nowhere ends the run too.
# Command(goto=END) => Command()
# return Command(goto=END) => pass


# %% 14.5 harmless
# The task sets no limit on the steps inside one agent.
# agent.invoke({'messages': state['messages']}, config=LIMIT) => agent.invoke({'messages': state['messages']})


# %% 14.5 right
def build_team(models):
    class Counted(Team):
        visits: int

    def switch(name):
        @tool(f"transfer_to_{name}", description=name)
        def transfer(runtime: ToolRuntime) -> Command:
            messages = [*runtime.state["messages"], *results_for(runtime, name)]
            update = {"messages": messages, "active": name}
            return Command(goto="board", update=update, graph=Command.PARENT)

        return transfer

    def board(state):
        if state["visits"] == 3:
            return {"messages": [AIMessage("Sorry.")], "active": "front"}
        return Command(update={"visits": state["visits"] + 1}, goto=state.get("active", "front"))

    builder = in_line(StateGraph(Counted), begin=lambda state: {"visits": 0}, board=board)
    for name, model in models.items():
        others = ["orders", "billing"] if name == "front" else ["front"]
        builder.add_node(name, create_agent(model, [switch(other) for other in others]))
    return builder.compile(checkpointer=InMemorySaver())


# %% 14.5 wrong: count left over
class T(Team):
    hops: int


def build_team(models):
    tools = {
        "front": [handoff_to("orders", "orders"), handoff_to("billing", "bills")],
        "orders": [handoff_to("front", "else")],
        "billing": [handoff_to("front", "else")],
    }

    def make(name):
        agent = create_agent(models[name], tools=tools[name], name=name)

        def node(s):
            if s.get("hops", 0) >= 3:
                return {"messages": [AIMessage("Sorry.")], "active": "front"}
            return {**agent.invoke({"messages": s["messages"]}), "hops": s.get("hops", 0) + 1}

        return node

    b = StateGraph(T)
    for name in tools:
        b.add_node(name, make(name))
    b.add_conditional_edges(START, lambda s: s.get("active", "front"), list(tools))
    return b.compile(checkpointer=InMemorySaver())


# %% 14.5 wrong: counted as a handoff too
class T(Team):
    hops: int


def build_team(models):
    tools = {
        "front": [handoff_to("orders", "orders"), handoff_to("billing", "bills")],
        "orders": [handoff_to("front", "else")],
        "billing": [handoff_to("front", "else")],
    }

    def make(name):
        agent = create_agent(models[name], tools=tools[name], name=name)

        def node(s):
            start = max(i for i, m in enumerate(s["messages"]) if m.type == "human")
            hops = sum(m.type == "tool" for m in s["messages"][start:])
            if hops >= 3:
                return {"messages": [AIMessage("Sorry.")], "active": "front"}
            return agent.invoke({"messages": s["messages"]})

        return node

    b = StateGraph(T)
    for name in tools:
        b.add_node(name, make(name))
    b.add_conditional_edges(START, lambda s: s.get("active", "front"), list(tools))
    return b.compile(checkpointer=InMemorySaver())


# %% 14.5 wrong: after the third handoff
def build_team(models):
    builder = StateGraph(Team).add_conditional_edges(START, lambda s: s.get("active", "front"))
    for name, model in models.items():
        others = ["orders", "billing"] if name == "front" else ["front"]
        builder.add_node(name, create_agent(model, [handoff_to(other, other) for other in others]))
    return builder.compile(checkpointer=InMemorySaver())


# %% 14.5 wrong: began with the wrong agent
def build_team(models):
    builder = StateGraph(Team).add_edge(START, "front")
    for name, model in models.items():
        others = ["orders", "billing"] if name == "front" else ["front"]
        builder.add_node(name, create_agent(model, [handoff_to(other, other) for other in others]))
    return builder.compile(checkpointer=InMemorySaver())


# %% 14.5 wrong: right handoff tools
def build_team(models):
    builder = StateGraph(Team).add_conditional_edges(START, lambda s: s.get("active", "front"))
    for name, model in models.items():
        tools = [handoff_to(other, other) for other in models if other != name]
        builder.add_node(name, create_agent(model, tools))
    return builder.compile(checkpointer=InMemorySaver())


# %% 14.4 wrong: looked up as a specialist
class Counted(MessagesState):
    n: int


def build_supervisor(choose, specialists):
    def boss(s):
        if s["n"] >= 3:
            return Command(goto=END)
        name = choose(s["messages"])
        if name == "FINISH":
            return Command(goto=END)
        r = specialists[name].invoke({"messages": s["messages"]})
        return Command(goto="boss", update={"n": s["n"] + 1, "messages": r["messages"][-1:]})

    return in_line(StateGraph(Counted), begin=lambda s: {"n": 0}, boss=boss).compile(
        checkpointer=InMemorySaver()
    )


# %% 14.5 wrong: after the apology
class Counted(Team):
    hops: int


def build_team(models):
    def node(name, targets):
        agent = create_agent(models[name], tools=[handoff_to(t, t) for t in targets], name=name)

        def run(s):
            return {"messages": agent.invoke({"messages": s["messages"]})["messages"]}

        def gate(s):
            if s["hops"] >= 3:
                return Command(goto=END, update={"messages": [AIMessage("Sorry.")]})
            return Command(goto=name + "_run", update={"hops": s["hops"] + 1})

        b.add_node(name, gate).add_node(name + "_run", run)

    b = StateGraph(Counted)
    node("front", ["orders", "billing"])
    node("orders", ["front"])
    node("billing", ["front"])
    b.add_node("begin", lambda s: {"hops": 0}).add_edge(START, "begin")
    b.add_conditional_edges("begin", lambda s: s.get("active", "front"))
    return b.compile(checkpointer=InMemorySaver())


# %% 14.5 wrong: router's default
class Counted(Team):
    hops: int


def build_team(models):
    def node(name, targets):
        agent = create_agent(models[name], tools=[handoff_to(t, t) for t in targets], name=name)

        def run(s):
            return {"messages": agent.invoke({"messages": s["messages"]})["messages"]}

        def gate(s):
            if s["hops"] >= 3:
                return Command(
                    goto=END, update={"messages": [AIMessage("Sorry.")], "active": "front"}
                )
            return Command(goto=name + "_run", update={"hops": s["hops"] + 1})

        b.add_node(name, gate).add_node(name + "_run", run)

    b = StateGraph(Counted)
    node("front", ["orders", "billing"])
    node("orders", ["front"])
    node("billing", ["front"])
    b.add_node("begin", lambda s: {"hops": 0}).add_edge(START, "begin")
    b.add_conditional_edges("begin", whoever_is_active)
    return b.compile(checkpointer=InMemorySaver())
