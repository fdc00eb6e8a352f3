"""Each section takes the place of a starter, and so may use the names that the lesson defines."""


# %% 19.1
@dynamic_prompt
def add_customer(request):
    own_prompt = request.system_prompt or ""
    return f"{own_prompt}\nThe customer's id is {request.runtime.context.customer}."


# %% 19.2
def make_guardrails(allowed):
    @wrap_model_call
    def hide_tools(request, handler):
        names = allowed.get(request.runtime.context.role, [])
        tools = [each for each in request.tools if each.name in names]
        return handler(request.override(tools=tools))

    @wrap_tool_call
    def refuse_calls(request, handler):
        call = request.tool_call
        if call["name"] in allowed.get(request.runtime.context.role, []):
            return handler(request)
        return ToolMessage("You may not use this tool.", tool_call_id=call["id"], status="error")

    return [hide_tools, refuse_calls]


# %% 19.3
def arrange(approval, audit, guardrail, retry):
    return [guardrail, approval, retry, audit]


# %% 19.4
def safe_key(request):
    tool_names = [each.name for each in request.tools]
    texts = [message.text for message in request.messages]
    return repr((request.runtime.context.customer, request.system_prompt, tool_names, texts))


# %% 19.5
def make_help_cache(index, cache):
    @wrap_tool_call
    def help_cache(request, handler):
        call = request.tool_call
        if call["name"] != "search_help":
            return handler(request)
        try:
            key = (("help",), index.resolve(str(call["args"]["query"])).key)
        except (KeyError, ValueError):
            return handler(request)
        if found := cache.get([key]):
            return ToolMessage(found[key], tool_call_id=call["id"])  # the id of this call
        result = handler(request)
        if result.status != "error":
            cache.set({key: (result.text, 600)})
        return result

    return help_cache
