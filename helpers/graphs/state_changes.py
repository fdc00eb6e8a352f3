"""What each super-step changed in a graph's state."""

from typing import Any, Literal

from langchain_core.messages import BaseMessage

from helpers.graphs.value_text import as_text

EARLIER_MESSAGES = 6  # unchanged ones, shown as context
Mark = Literal["", "new", "edited", "removed"]
# The messages that a step changed, and the last few others. A number counts those left out.
MessageRows = list[int | tuple[Mark, BaseMessage | str]]


class StateReader:
    """Follows one graph's state from step to step, at a cost that does not grow with a chat."""

    def __init__(self) -> None:
        self.state: dict[str, str | MessageRows] = {}
        self._values: dict[str, object] = {}
        self._messages: dict[str, list[Any]] = {}
        self._copies: dict[str, dict[int, BaseMessage]] = {}

    def read(self, values: object) -> set[str]:
        """Bring `.state` up to date, and return the keys that changed."""
        before, self.state, changed = self.state, {}, set()
        for key, value in values.items() if isinstance(values, dict) else [("", values)]:
            if key == "__interrupt__":
                continue
            if isinstance(value, list) and self._is_conversation(key, value):
                rows = self.state[key] = self._conversation(key, value)
                is_changed = any(isinstance(row, tuple) and row[0] for row in rows)
            else:
                text = as_text(value)
                # A change may lie in the part that the text leaves out.
                is_hidden = "… [" in text and not _same([value], [self._values.get(key)])
                is_changed, self._values[key] = text != before.get(key) or is_hidden, value
                self.state[key] = text if is_changed else before[key]  # one string for both steps
            if is_changed:
                changed.add(key)
        return changed

    def _is_conversation(self, key: str, items: list[Any]) -> bool:
        ends = items[:1] + items[-1:]
        return key in self._messages or any(isinstance(item, BaseMessage) for item in ends)

    def _conversation(self, key: str, now: list[Any]) -> MessageRows:
        old, copies = self._messages.get(key, []), self._copies.get(key, {})
        self._messages[key], self._copies[key] = list(now), {}
        skipped = max(0, len(old) - EARLIER_MESSAGES)
        if not _same(now[:skipped], old[:skipped]):
            skipped = 0
        rows: MessageRows = [skipped] if skipped else []
        marked = _compare(old[skipped:], now[skipped:], copies)
        unmarked = sum(not mark for mark, _item in marked)
        for mark, item in marked:
            unmarked -= not mark
            if not mark and unmarked >= EARLIER_MESSAGES:
                gap = rows.pop() if rows and isinstance(rows[-1], int) else 0
                rows.append(gap + 1)  # type: ignore[operator]
            elif isinstance(item, BaseMessage):
                copy = (not mark and copies.get(id(item))) or item.model_copy()
                self._copies[key][id(item)] = copy
                rows.append((mark, copy))
            else:
                rows.append((mark, as_text(item)))
        return rows


def _compare(
    old: list[Any], now: list[Any], copies: dict[int, BaseMessage]
) -> list[tuple[Mark, Any]]:
    """`copies` holds messages as they were, which reveals one that was edited in place."""
    if _same(now[: len(old)], old):  # only appended to, so they need no ids
        names = [*range(len(old))], [*range(len(now))]
    else:
        names = [_name(item) for item in old], [_name(item) for item in now]
    before = {name: copies.get(id(item), item) for name, item in zip(names[0], old, strict=True)}
    marked: list[tuple[Mark, Any]] = []
    for name, item in zip(names[1], now, strict=True):
        if name not in before:
            marked.append(("new", item))
        else:
            fields = (getattr(each, "__dict__", each) for each in (before[name], item))
            marked.append(("" if _same(*fields) else "edited", item))
    kept = set(names[1])
    for place, (name, item) in enumerate(before.items()):
        if name not in kept:
            marked.insert(place, ("removed", item))
    return marked


def _name(message: object) -> Any:
    return getattr(message, "id", None) or as_text(message)


def _same(one: object, other: object) -> bool:
    try:
        return bool(one == other)
    except Exception:  # an array inside, say
        return as_text(one) == as_text(other)
