"""Other answers to each exercise, written as edits to its solution: (old, new, old, new, ...).

`RIGHT` and `ALSO_RIGHT` are correct answers written differently. `WRONG` maps a piece of the
diagnosis to a typical mistake.
"""

RIGHT = {
    "1.1": (
        '{"question": cleaned}',
        'dict(question=re.sub(r"\\s+", " ", state["question"]).strip())',
    ),
    "1.2": ('{"total": state["total"]}', "dict(state)"),
    "1.3": ("operator.add", "lambda old, new: [*old, *new]"),
    "1.4": (
        "add_sequence([subtotal, total])",
        'add_node(subtotal).add_node("b", total).add_edge("subtotal", "b")',
    ),
    "2.1": ('.get("currency", "USD")', '.get("currency") or "USD"'),
    "2.2": ("speed not in DAYS", "DAYS.get(speed) is None"),
    "2.3": (
        "class Payer:",
        "class Payer(TypedDict):",
        "@dataclass\n",
        "",
        "payer.name",
        "payer['name']",
        "payer.card",
        "payer['card']",
    ),
    "3.1": ("CachePolicy()", 'CachePolicy(key_func=lambda s: s.get("question", ""), ttl=60)'),
    "3.2": (
        '" ".join(state.get("question", "").lower().split())',
        'repr(state.get("question", "").upper().split())',
    ),
    "3.3": ("repr((", "str(hash((", '"question")))', '"question"))))'),
    "3.4": ("lambda state: {}", "lambda state: None", '["pay", "ask_a_person"]', "None"),
    "4.1": ("1 - distance / 2", "(2 - distance) * 0.5"),
    "4.2": (
        '("voucher" in stored.lower()) != ("voucher" in asked.lower())',
        'sum("VOUCHER" in q.upper() for q in (stored, asked)) == 1',
    ),
    "4.3": (
        "max(similarity for similarity, same in scored if not same) + 0.001",
        "min(s for s, _ in scored if all(s > t or ok for t, ok in scored))",
    ),
    "4.4": ('], scope=state["user"])', "])", "match.key}", 'repr((state["user"], match.key))}'),
    "5.1": (
        'add_edge("pack", "ship")',
        'add_conditional_edges("pack", lambda s: "ship", ["ship"])',
    ),
    "5.2": ('not state["text"].strip()', 'state["text"].split() == []'),
    "5.3": (
        "add_node(confirm)",
        "add_node(confirm, defer=True)",
        'add_edge(["pack", "charge"], "confirm")',
        'add_edge("pack", "confirm").add_edge("charge", "confirm")',
    ),
    "5.4": (
        'return {"tries": tries, "delivered": tries == state["home_on"]}',
        'new = {"tries": tries, "delivered": tries == state["home_on"]}\n    return Command(update=new, goto=again(new))',
        '.add_conditional_edges("knock", again, ["knock", END])',
        "",
    ),
    "6.1": ("answer is True", "True if answer == True else False"),
    "6.2": (
        'return {"approved": interrupt({"refund": state["amount"]}) is True}',
        'return {"approved": interrupt("?") == True}',
    ),
    "6.3": (
        'interrupt("Finance?") is True',
        'state["approved"] and interrupt({"who": "finance"}) == True',
        "> 200",
        ">= 201",
    ),
    "7.1": ('lambda state: state["route"], routes', 'lambda state: routes[state["route"]]'),
    "7.2": (
        " ON CONFLICT DO NOTHING",
        "",
        "    return db.execute(insert, (interrupt_id, reviewer)).rowcount == 1",
        "    try:\n        return bool(db.execute(insert, (interrupt_id, reviewer)))\n    except sqlite3.IntegrityError:\n        return False",
    ),
    "7.3": ("f\"refund:{state['ticket_id']}\"", 'state["ticket_id"].lower()'),
    "9.1": ('0 if state["amount"] > 40 else 4', '4 * (state["amount"] <= 40)'),
    "9.2": ("+ 4}", '+ 4, "log": []}'),
    "9.3": ("operator.add", "lambda a, b: sorted(a + b)"),
    "9.4": (
        'Command(goto=END if state["amount"] > 1000 else "ship")',
        "{}",
        ".compile()",
        '.add_conditional_edges("screen", lambda s: END if s["amount"] > 1000 else "ship").compile()',
    ),
    "9.5": (
        "cache_policy=policy",
        'cache_policy=CachePolicy(), input_schema=TypedDict("Q", {"text": str})',
    ),
    "9.6": (
        "lambda state: {}",
        "lambda state: Command(goto=by_size(state))",
        'builder.add_conditional_edges("policy", by_size, ["pay", "person"])',
        "",
    ),
    "9.7": (", cache=InMemoryCache()", ""),
    "9.8": (
        '    return {"approved": interrupt({"refund": state["amount"]})}',
        '    try:\n        return {"approved": interrupt(state["amount"])}\n    except KeyError:\n        return {"approved": False}',
    ),
    "9.9": (
        'return END if state["reply"] == "photo" else "remind"',
        'return {"photo": END}.get(state["reply"], "remind")',
    ),
}

_GATE = 'interrupt({"refund": state["amount"]})'
ALSO_RIGHT = {
    "1.2": (".invoke(", ".run("),
    "5.3": (
        "add_edge(START, ",
        'add_edge("fork", ',
        "order = builder",
        'order = builder.add_node("fork", lambda state: {}).add_edge(START, "fork")',
    ),
    "9.3": ('"stock"', '"shelf"'),
    "9.4": ("Command(goto=", 'Command(update={"log": ["screened"]}, goto='),
}
WRONG = {
    "1.1": {
        "not the bare value": ('{"question": cleaned}', "cleaned"),
        "returned None": ('return {"question": cleaned}', 'state["question"] = cleaned'),
        "whole state": ('{"question"', '{**state, "question"'),
        "drops unknown keys": ('{"question"', '{"cleaned"'),
    },
    "1.2": {
        "the tool never": (
            "def add_fee",
            "from langchain_core.runnables import RunnableLambda\n\ndef add_fee",
            "shipping_fee",
            'RunnableLambda(lambda order: 4 * (order["total"] <= 40))',
        ),
        "never ran": (
            'shipping_fee.invoke({"total": state["total"]})',
            '4 * (state["total"] <= 40)',
        ),
        "Pass a dict": ('{"total": state["total"]}', 'state["total"]'),
        "does not follow": ('state["total"]', "25"),
        "one key": ('"fee"', '"shipping"'),
    },
    "1.3": {
        "Let a reducer": (
            "Annotated[list, operator.add]",
            "list",
            '": ["p',
            '": state["log"] + ["p',
        ),
        "Entries repeat": ('["packed"]', 'state["log"] + ["packed"]'),
        "lost or out of order": ("Annotated[list, operator.add]", "list"),
    },
    "1.4": {
        "does not declare 'prices'": ("StateGraph(Basket)", "StateGraph(State)"),
        "negative": ("max(0, ", "("),
        "never arrived": ("    total: int\n", ""),
        "This is the builder": (".compile()", ""),
        'Line 13, in total: return {"total"': ('state["coupon"]', 'state["cupon"]'),
    },
    "2.1": {
        'from config["configurable"]': ('["configurable"]', ""),
        "Write exactly": ("config: RunnableConfig", "cfg"),
        "with a default": ('.get("currency", "USD")', '["currency"]'),
    },
    "2.2": {
        "returned instead": (
            'raise ValueError(f"Unknown speed {speed!r}. Choose from {list(DAYS)}.")',
            'return {"days": None}',
        ),
        "in the message": (" {speed!r}", ""),
        "must still work": (', "standard")', ")"),
    },
    "2.3": {
        "whole card": ("card[-4:]", "card"),
        "no context_schema": (", context_schema=Payer", ""),
    },
    "3.1": {
        "never skips": ("cache=InMemoryCache()", "checkpointer=InMemorySaver()"),
        "needs its cache_policy": (", cache_policy=CachePolicy()", ""),
    },
    "3.2": {
        "questions share a key": (".lower()", '.lower().replace("$", " ").replace("€", " ")'),
        "Extra spaces": ('" ".join(', "(", ".split()", ""),
        "different questions": ('" ".join', '"".join'),
        "may call it with {}": ('.get("question", "")', '["question"]'),
    },
    "3.3": {
        "run together": ("repr((", '"".join(('),
        "request id": ('"question")))', '"question"), state.get("request_id")))'),
        "Two models": (' state.get("model"),', ""),
        "must be a string": ("repr(", "("),
    },
    "3.4": {
        "replays an old route": (
            'add_conditional_edges("policy"',
            'add_conditional_edges("classify"',
        ),
        "classified again": ("by_text", "CachePolicy()"),
    },
    "4.1": {
        "Check the formula": (" / 2", ""),
        "squared the distance": ("distance /", "distance**2 /"),
    },
    "4.2": {
        "Either question": (".lower()", ".lower().split()"),
        "about one thing": (
            '"voucher" in stored.lower()',
            'stored.lower().count("voucher")',
            '"voucher" in asked.lower()',
            'asked.lower().count("voucher")',
        ),
        "Check both": (") != (", ") > ("),
        "Voucher and vouchers": (".lower()", ""),
        "not True": ('"only one of them is about a voucher"', "True"),
    },
    "4.3": {
        "Go a little above": (
            "return max(",
            "worst = max(",
            " + 0.001",
            "\n    return min(s for s, same in scored if same and s >= worst)",
        ),
        "right on the threshold": (" + 0.001", ""),
        "near miss is served": ("max(", "min("),
        "too strict": ("0.001", "0.05"),
    },
    "4.4": {
        "another's answer": (', scope=state["user"]', ""),
        "paraphrase missed": ("match.key", 'state["question"]'),
    },
    "5.1": {
        "hangs from START": ('("pack", "ship")', '(START, "ship")'),
        "does not follow": ('("pack", "ship")', '("pick", "ship")'),
    },
    "5.2": {"is not END": ("return END", 'return "END"'), "Mind capitals": (".lower()", "")},
    "5.3": {
        "only by luck": ('["pack", "charge"]', '"pack"'),
        "ran twice": (
            'add_edge(["pack", "charge"], "confirm")',
            'add_edge("pack", "confirm").add_edge("charge", "confirm")',
        ),
        "one after the other": ('(START, "charge")', '("pack", "charge")'),
    },
    "5.4": {
        "list of destinations": ('["knock", END]', '["knock"]'),
        "loops without end": ('state["delivered"] or state["tries"] == 3', "False"),
        "more than three": ("== 3", "> 3"),
    },
    "6.1": {"is truthy": ("answer is True", "bool(answer)"), "never pauses": (_GATE, "True")},
    "6.2": {
        "node of its own": (
            '        return {"approved": interrupt({"refund": state["amount"]}) is True}',
            '        if interrupt("?") is True:\n            send_money(state["amount"])',
            'if state["approved"]:',
            "if False:",
        ),
        "is truthy": (" is True", ""),
        "said no": ('if state["approved"]:', "if True:"),
        "before anyone": (
            "[ask, pay]",
            "[pay, ask]",
            'START, "ask"',
            'START, "pay"',
            'if state["approved"]:',
            "if True:",
        ),
        "no checkpointer": ("checkpointer=InMemorySaver()", ""),
    },
    "6.3": {
        "would approve": ('interrupt("Finance?") is True', 'bool(interrupt("Finance?"))'),
        "after the lead said no": ('state["approved"] and ', ""),
        "over 200": ("> 200", ">= 200"),
        "own node": (
            'interrupt("Team lead?") is True',
            'interrupt("Lead?") and interrupt("Finance?")',
        ),
    },
    "7.1": {
        "edge is missing": ('.add_edge("approve", "act")', ""),
        "Only the route": ('"escalate": "act"', '"escalate": "approve"'),
    },
    "7.2": {
        "rival got in": (
            "    return db.execute(insert, (interrupt_id, reviewer)).rowcount == 1",
            '    if db.execute("SELECT 1 FROM decisions WHERE interrupt_id = ?", [interrupt_id]).fetchone():\n        return False\n    db.execute(insert, (interrupt_id, reviewer))\n    return True',
        ),
        "keep each pause's first": ("INSERT INTO", "REPLACE INTO", " ON CONFLICT DO NOTHING", ""),
    },
    "7.3": {
        "after a restart": ("{state['ticket_id']}", "{hash(state['ticket_id'])}"),
        "never paid": ("ticket_id", "amount"),
        "second reviewer": ("refund:", "{state['reviewer']}"),
    },
    "9.1": {
        "free over 40": ("> 40", ">= 40"),
        "the fee is not": ('0 if state["amount"] > 40 else 4', "4"),
        "reads the fee from": ('"shipping"', '"reply"'),
    },
    "9.2": {"still add 4": (" + 4", ""), "just as it went in": ("+ 4}", '+ 4, "log": ["priced"]}')},
    "9.3": {
        "note was lost": ("operator.add", "lambda old, new: new"),
        "side by side": ('add_edge(START, "card")', 'add_edge("stock", "card")'),
    },
    "9.4": {
        "exactly once": ('["shipped"]', '["shipped"] * 2'),
        "over 1000 still": (".compile()", '.add_edge("screen", "ship").compile()'),
        "good orders": ('else "ship"', "else END"),
        "still ships": ("> 1000", "> 10000"),
    },
    "9.5": {
        "needs its checkpointer": ("checkpointer=InMemorySaver(), ", ""),
        "fails on an empty dict": ('.get("text", "")', '["text"]'),
    },
    "9.6": {
        "no longer served": (", cache_policy=by_text", ""),
        "wrong route": (">= 50", ">= 5000"),
    },
    "9.7": {
        "Remove its cache policy": (
            "add_node(approve)",
            "add_node(approve, cache_policy=CachePolicy())",
        ),
        "replayed for other threads": (
            "add_node(approve)",
            "add_node(approve, cache_policy=CachePolicy(key_func=repr))",
        ),
        "never pauses": (_GATE, "False"),
    },
    "9.8": {
        "broad except": (
            f'    return {{"approved": {_GATE}}}',
            f'    try:\n        return {{"approved": {_GATE}}}\n    except Exception:\n        return {{"approved": False}}',
        ),
        "answer is ignored": (_GATE, f"{_GATE} or True"),
    },
    "9.9": {
        "before the pause": (
            '        send_email("Please send a photo")',
            "        pass",
            '        return {"reply": interrupt("Photo?")}',
            '        reply = interrupt("Photo?")\n        send_email("?")\n        return {"reply": reply}',
        ),
        "goes twice": (
            '        send_email("Please send a photo")',
            "        pass",
            '        return {"reply"',
            '        send_email("?")\n        return {"reply"',
        ),
        "stopped asking": ('else "remind"', "else END"),
    },
}
