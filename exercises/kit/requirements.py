"""What a check demands. Each function returns if the demand is met, and else ends the check."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

from helpers.course.verdicts import Rows, Wrong
from helpers.graphs.value_text import as_text
from helpers.language import _

from .attempt import ATTEMPT
from .errors import error_rows

ErrorKinds = type[Exception] | tuple[type[Exception], ...]


def given(case: object = ..., /, **values: object) -> None:
    """Name the case that the next requirements are about. With no argument, there is none."""
    case, attempt = values or case, ATTEMPT.get()
    attempt.named_case = [] if case is ... else [(_("Given"), as_text(case))]
    attempt.latest_input = ()


def fail(message: str, /, yours: object = ..., **values: object) -> NoReturn:
    """End the check. `values` fill the message, and `yours` is shown below it."""
    attempt = ATTEMPT.get()
    rows: Rows = attempt.difference if yours is ... else [(_("Yours"), as_text(yours))]
    attempt.difference = ()
    raise Wrong(message.format(**values) if values else message, [*attempt.case, *rows])


def fail_if(condition: object, message: str, /, **values: object) -> None:
    if condition:
        fail(message, **values)


def require(condition: object, message: str, /, **values: object) -> None:
    fail_if(not condition, message, **values)


def differs(got: object, expected: object, label: str = "") -> bool:
    """Whether the two differ. If they do, the next `fail` shows both."""
    if got == expected:
        return False
    prefix = f"{label}: " if label else ""
    rows = [(_("Yours"), prefix + as_text(got)), (_("Expected"), prefix + as_text(expected))]
    ATTEMPT.get().difference = rows
    return True


def require_equal(got: object, expected: object, message: str, label: str = "") -> None:
    fail_if(differs(got, expected, label), message)


@contextmanager
def fail_on(kinds: ErrorKinds, message: str, when: object = True) -> Iterator[None]:
    """Fail with `message` if the block raises one of `kinds`, and `when` is true."""
    try:
        yield
    except kinds as error:
        if not when or isinstance(error, Wrong):
            raise
        raise Wrong(message, error_rows(error)) from None


@contextmanager
def must_raise(kinds: ErrorKinds, message: str) -> Iterator[None]:
    """Fail with `message` unless the block raises one of `kinds`."""
    try:
        yield
    except kinds:
        return
    fail(message)


def outcome(kinds: ErrorKinds, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """What the call returns, or else the error that it raises, if that is one of `kinds`."""
    try:
        result = function(*args, **kwargs)
    except kinds as error:
        if isinstance(error, Wrong):
            raise
        return error
    fail_if(
        isinstance(result, Exception), _("Your function returns an error. Use `raise` for that.")
    )
    return result
