"""Other answers that learners give. The tests run each in the lesson, in its starter's place."""

# %% 7.1 right
builder = StateGraph(Case).add_sequence([classify, policy]).add_edge(START, "classify")
builder.add_node(answer).add_node(approve).add_node(act).add_edge("approve", "act")
routes = {"reply": "answer", "ask": "approve", "pay": "act", "escalate": "act"}
builder.add_conditional_edges("policy", lambda state: routes[state["route"]])
my_desk = builder.compile(checkpointer=InMemorySaver())

# %% 7.1 wrong: edge is missing
builder = StateGraph(Case).add_sequence([classify, policy]).add_edge(START, "classify")
builder.add_node(answer).add_node(approve).add_node(act)
routes = {"reply": "answer", "ask": "approve", "pay": "act", "escalate": "act"}
builder.add_conditional_edges("policy", lambda state: state["route"], routes)
my_desk = builder.compile(checkpointer=InMemorySaver())

# %% 7.1 wrong: Only the route
builder = StateGraph(Case).add_sequence([classify, policy]).add_edge(START, "classify")
builder.add_node(answer).add_node(approve).add_node(act).add_edge("approve", "act")
routes = {"reply": "answer", "ask": "approve", "pay": "act", "escalate": "approve"}
builder.add_conditional_edges("policy", lambda state: state["route"], routes)
my_desk = builder.compile(checkpointer=InMemorySaver())


# %% 7.2 right
def claim(db, interrupt_id, reviewer):
    insert = "INSERT INTO decisions VALUES (?, ?)"
    try:
        return bool(db.execute(insert, (interrupt_id, reviewer)))
    except sqlite3.IntegrityError:
        return False


# %% 7.2 wrong: rival got in
def claim(db, interrupt_id, reviewer):
    insert = "INSERT INTO decisions VALUES (?, ?) ON CONFLICT DO NOTHING"
    if db.execute("SELECT 1 FROM decisions WHERE interrupt_id = ?", [interrupt_id]).fetchone():
        return False
    db.execute(insert, (interrupt_id, reviewer))
    return True


# %% 7.2 wrong: keep each pause's first
def claim(db, interrupt_id, reviewer):
    insert = "REPLACE INTO decisions VALUES (?, ?)"
    return db.execute(insert, (interrupt_id, reviewer)).rowcount == 1


# %% 7.3 right
def refund_key(state):
    return state["ticket_id"].lower()


# %% 7.3 wrong: after a restart
def refund_key(state):
    return f"refund:{hash(state['ticket_id'])}"


# %% 7.3 wrong: never paid
def refund_key(state):
    return f"refund:{state['amount']}"


# %% 7.3 wrong: second reviewer
def refund_key(state):
    return f"{state['reviewer']}{state['ticket_id']}"
