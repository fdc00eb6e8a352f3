"""What the errors that beginners meet in LangGraph mean."""

import re
import traceback
from collections.abc import Mapping

from pydantic import BaseModel

from helpers.course.verdicts import Rows, Wrong, learners_line
from helpers.graphs.stopping import is_users
from helpers.graphs.value_text import as_text, error_text, shortened
from helpers.language import N_, _

from .attempt import ATTEMPT

LONGEST_TEXT = 2_000  # characters: enough to read an error, and too few to flood the page
LONGEST_PATH = 200  # characters: a few rounds of an endless loop
ROUTING = "langgraph.graph"  # the package that looks up what a router has returned
RUN_LOOP = "langgraph.pregel"  # the package that hashes what a `key_func` has returned
NO_CHECKPOINTER = N_(
    "The graph has no checkpointer, so it keeps nothing between runs. Pass `checkpointer=` to "
    "`compile()` or to `create_agent`."
)
# Each pattern is searched for in "ErrorClass: its text". Its groups, if any, fill the message.
MEANINGS = {
    r"^GraphRecursionError": N_(
        "The graph kept looping until the recursion limit stopped it. For this input, the "
        "loop's stop condition never came true, or another edge leads back into the loop."
    ),
    r"^InvalidUpdateError: At key '(\w+)': Can receive only one": N_(
        "Two nodes wrote `{}` in the same super-step, and that key has no reducer to merge their values."
    ),
    r"^InvalidUpdateError: Expected dict, got \[?Send\(": N_(
        "A function that returns `Send` objects is a router, and not a node. Give it to "
        "`add_conditional_edges`, and not to `add_node`."
    ),
    r"^InvalidUpdateError: Expected dict, got \(\{.*\},\)": N_(
        "A comma after the returned dict makes it a tuple. Remove the comma."
    ),
    r"^InvalidUpdateError: Expected dict": N_(
        "A node returns a dict from state keys to new values, not the bare value."
    ),
    r'^TypeError: can only concatenate list \(not "(?!NoneType)(\w+)"\)': N_(
        "A `{}` was added to a list. Put it in brackets: even one entry must be in a list, also in "
        "an update that a reducer adds."
    ),
    r"without checkpointer|No checkpointer set": NO_CHECKPOINTER,
    r"Invalid checkpointer provided.*Received ABCMeta": N_(
        "`checkpointer=` got the class. Add parentheses to make one: `InMemorySaver()`."
    ),
    r"invoke\(\) missing 1 required positional argument: 'input'": N_(
        "`invoke` takes its input as the first argument. Put named values in one dict."
    ),
    r"^TypeError: '(?:builtin_function_or_method|method|function)' object is not": N_(
        "A function was used as if it were data. Call it with parentheses, not square brackets. "
        "To name a node, write its name in quotes."
    ),
    r"unsupported type for timedelta seconds": N_("`ttl` is a number of seconds, with no quotes."),
    r"^TypeError: .*?([\w<>]+)\(\) missing \d+ required .*?'(\w+)'": N_(
        "`{}` was called with no value for its parameter `{}`. LangGraph gives a node the state, "
        "and also `config` or `runtime` if a parameter has that name."
    ),
    r"No synchronous function provided|does not support sync invocation": N_(
        "An `async` function was run with `invoke`. Await `ainvoke` instead."
    ),
    r"^TypeError: 'coroutine' object|^AttributeError: 'coroutine' object": N_(
        "An `async` function was called but not awaited, so it never ran. Put `await` before it."
    ),
    r"^(?:Type|Attribute)Error: .*\bFuture\b": N_(
        "Calling a task only starts it. Put `.result()` after the call to get its value."
    ),
    r"not msgpack serializable: Interrupt": N_(
        "The payload of `interrupt` cannot be saved. Pass plain data, such as a task's `.result()`."
    ),
    r"for \+: '(dict|set)' and '\1'": N_("`+` cannot merge a `{}`. Use `|`, or `operator.or_`."),
    r"Middleware' object is not iterable": N_("`middleware=` takes a list. Add square brackets."),
    r"'ToolCallRequest' .* attribute '(args|name|id)'": N_('Write `request.tool_call["{}"]`.'),
    r"not msgpack serializable: (\w+)": N_(
        "The state holds a `{}`, which a checkpointer cannot save. Keep plain data in the state."
    ),
    r"Message as a sequence must be": N_(
        "A list of messages is inside another list. Put a `*` before the inner one."
    ),
    r"delete a message with an ID that doesn't exist": N_(
        "`RemoveMessage` needs the `.id` of a message that is in the stored history."
    ),
    r"Unexpected message type: 'content'": N_(
        "One message was given where a list of messages is needed. Put it in brackets."
    ),
    r"property 'text' of '\w+' object has no setter": N_(
        "A message's `.text` can only be read. Make a new message, with the old one's `id`."
    ),
    r"MESSAGE_COERCION_FAILURE|Unsupported message type": N_(
        'Something in `messages` is not a message. Give a message object, or ("user", text).'
    ),
    r"(?s)^ValidationError: .*input_value=\{'decisions'": N_(
        'With `interrupt_mode="per_call"`, the resume value is one decision, such as '
        '`{"type": "approve"}`. Do not put it inside `{"decisions": [...]}`.'
    ),
    r"^ValidationError: \d+ validation errors? for tagged-union": N_(
        'The resume value is not a decision that this interrupt allows, such as `{"type": "approve"}`.'
    ),
    r"multiple pending interrupts": N_(
        "Several interrupts were waiting. Answer each one by its id."
    ),
    r"^KeyError: '__interrupt__'": N_(
        "A run that was not interrupted has no key `__interrupt__`. Read it with `.get`."
    ),
    r"create_react_agent": N_(
        "`create_react_agent` is the older function, and takes no middleware. Use `create_agent` "
        "from `langchain.agents`."
    ),
    r"^TypeError: '(?:\w*Model|\w*Binding|RunnableSequence|CompiledStateGraph)' object is not callable": N_(
        "A model or a graph is not called like a function. Use its method `invoke`, as in "
        "`model.invoke(messages)`."
    ),
    r"^AttributeError: 'RunnableSequence' object has no attribute '(\w+)'": N_(
        "The model itself has no `{}`. To get its reply, call `invoke`."
    ),
    r"^ValidationError: \d+ validation errors? for (\w+)\n(\w+)": N_(
        "`{}` refused its input: `{}` is missing or of the wrong type."
    ),
    r"^ValidationError: \d+ validation errors? for (\w+)": N_(
        "`{}` refused its input. Pass a dict from its argument names to values."
    ),
    r"^TypeError: '\w*Tool' object is not callable": N_(
        "A tool is not called like a function: run it with `invoke`, and a dict of its arguments."
    ),
    r"^AttributeError: 'dict' object has no attribute '(\w+)'": N_(
        'A dict is read with brackets, not with a dot: write `["{}"]`.'
    ),
    r"^TypeError: '(?!NoneType)_?([A-Z]\w*)' object is not subscriptable": N_(
        "The `{}` was read with brackets, as if it were a dict. It is an object, so read its "
        'fields with a dot: `value.name`, and not `value["name"]`.'
    ),
    r"^AttributeError: type object '(\w+)' has no attribute '(\w+)'": N_(
        "`{0}` is a class, and has no `{1}` of its own. Read that from an object of the class."
    ),
    r"^TypeError: '(str|int|float|bool|list|dict)' object is not callable": N_(
        "A `{}` was called as if it were a function. Look for an extra pair of parentheses."
    ),
    r"^NameError: name 'runtime'": N_(
        "A node or a tool gets `runtime` only if it has a parameter of that name. Add one."
    ),
    r"^NameError: name '(\w+)'": N_(
        "Python does not know the name `{}`. Check its spelling, and run the cells above this one."
    ),
    r"^(?:Type|Attribute)Error: .*\bNoneType\b": N_(
        "A value was `None` where something else was needed. A function with no `return` gives "
        "`None`. So do `.append`, `.sort` and `.update`, and `.get` for a key that is not there."
    ),
}


def diagnosis_of(error: BaseException, special: Mapping[str, str] | None = None) -> Wrong:
    """The feedback for any error. The `special` meanings come before the common ones."""
    while isinstance(error, BaseExceptionGroup):  # as `asyncio.TaskGroup` raises
        error = error.exceptions[0]
    if isinstance(error, Wrong):
        return error
    if meaning := _look_up(error, special or {}) or _common_meaning(error):
        return Wrong(shortened(meaning, LONGEST_TEXT), error_rows(error))
    if learners_line(traceback.extract_tb(error.__traceback__)):
        return Wrong(_("Your code raised an error."), error_rows(error))
    unusable = _(
        "The check could not use your answer. Compare its parameters and its return value "
        "with the task."
    )
    return Wrong(unusable, error_rows(error))


def error_rows(error: BaseException) -> Rows:
    """The case that was tried, the error's text, and the nodes and the line that led to it."""
    without_links = re.sub(r"\s*For (troubleshooting|further information).*", "", _text(error))
    line = learners_line(traceback.extract_tb(error.__traceback__))
    steps = [", ".join(step) for step in ATTEMPT.get().unfinished_steps]
    path = [(_("Nodes that ran"), shortened(" → ".join(steps), LONGEST_PATH))] if steps[1:] else []
    return [*ATTEMPT.get().case, *path, (_("Error"), without_links), *line]


def _text(error: BaseException) -> str:
    return shortened(error_text(error), LONGEST_TEXT)


def _look_up(error: BaseException, meanings: Mapping[str, str]) -> str | None:
    for pattern, meaning in meanings.items():
        if found := re.search(pattern, _text(error)):
            return _(meaning).format(*found.groups()) if found.groups() else _(meaning)
    return None


def _common_meaning(error: BaseException) -> str | None:
    if _read_a_missing_context(error):
        return _("`runtime.context` was `None`. Pass `context=` with every run, and every resume.")
    if (
        isinstance(error, AttributeError)
        and error.name == "get"
        and isinstance(error.obj, BaseModel)
    ):
        return _("A Pydantic object is not a dict, and has no `.get`. Read its fields with a dot.")
    if "bytes-like object is required" in _text(error) and _is_from(error, RUN_LOOP):
        return _("A `key_func` must return a string. To make one from a tuple, call `repr`.")
    if meaning := _wrong_call(error) or _look_up(error, MEANINGS):
        return meaning
    if isinstance(error, TypeError) and "'dict'" in _text(error) and _is_from(error, ROUTING):
        return _(
            "A router returned a dict, as a node does. Give `add_conditional_edges` a function "
            "that reads the state and returns a name."
        )
    if isinstance(error, KeyError) and error.args:
        if _is_from(error, ROUTING):
            message = _("A router returned `{key}`, which is not in its list of destinations.")
        else:
            message = _(
                "The key `{key}` was read before anything had written it, or it was looked up in "
                "the wrong dict."
            )
        return message.format(key=as_text(error.args[0]))
    return None


def _wrong_call(error: BaseException) -> str | None:
    """The meaning of a wrong number of arguments, if the learner's own line made the call."""
    pattern = r"^TypeError: .*?(\w+)(?:\(\))? (?:takes|expected|missing) .*argument"
    called, frames = re.search(pattern, _text(error)), traceback.extract_tb(error.__traceback__)
    if not (called and frames and is_users(frames[-1].filename)) or "'input'" in _text(error):
        return None
    if called[1] == frames[-1].name:
        return _("Your `{0}` calls itself: it hides the other `{0}`. Rename it.").format(called[1])
    if " missing " in called[0]:
        return _("Your call of `{}` has too few arguments.").format(called[1])
    message = _("`{}` got the wrong number of arguments. Do some of them belong in one tuple?")
    return message.format(called[1])


def _read_a_missing_context(error: BaseException) -> bool:
    lines = [frame.line or "" for frame in traceback.extract_tb(error.__traceback__)[-1:]]
    name = getattr(error, "name", "")
    return "'NoneType'" in _text(error) and any(f"runtime.context.{name}" in line for line in lines)


def _is_from(error: BaseException, package: str) -> bool:
    """Whether a module of that package raised it."""
    frames = traceback.walk_tb(error.__traceback__)
    modules = [frame.f_globals.get("__name__") for frame, _line in frames]
    return str(modules[-1]).startswith(f"{package}.")
