# %% 20.1
def decide(graph, request, user, approved):
    if not user.is_approver or user.name == request["requester"]:
        raise PermissionError("Only an approver who is not the requester can decide.")
    thread = {"configurable": {"thread_id": request["thread_id"]}}
    command = Command(resume={request["interrupt_id"]: approved})
    graph.invoke(command, thread, context=Context(request["requester"]))


# %% 20.2
my_cases = [
    Case("rejected", ["Claim 30 for lunch"], approve=False),
    # The first claim is paid to the requester. The second is more than the remaining budget.
    Case("budget", ["Claim 300 for a flight"] * 2, records=[("user-1", 30000)]),
]


# %% 20.3
def failed_replies(judge, requirement, replies):
    failed = []
    for reply in replies:
        prompt = [("system", f"Grade the reply. Requirement: {requirement}"), ("user", reply)]
        try:
            passed = judge.with_structured_output(Grade).invoke(prompt).passed
        except Exception:  # a reply with no grade has not passed
            passed = False
        if not passed:
            failed.append(reply)
    return failed
