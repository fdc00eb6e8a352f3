"""The calls of ormsgpack that LangGraph's serializer makes, over msgpack."""

from collections.abc import Callable
from enum import Enum
from typing import Any

import msgpack

Ext = msgpack.ExtType
MsgpackEncodeError = TypeError
# LangGraph always sets these options, so this module always behaves as if they were set.
OPT_NON_STR_KEYS = OPT_REPLACE_SURROGATES = OPT_PASSTHROUGH_DATACLASS = 0
OPT_PASSTHROUGH_DATETIME = OPT_PASSTHROUGH_ENUM = OPT_PASSTHROUGH_UUID = 0
_BASES = {str: str.__str__, int: int.__int__, dict: dict, list: list}


def packb(value: Any, *, default: Callable[[Any], Any], option: int = 0) -> bytes:
    def convert(item: Any) -> Any:
        if type(item) is tuple:
            return list(item)
        for base, as_base in _BASES.items():
            if isinstance(item, base) and not isinstance(item, Enum):
                return as_base(item)  # type: ignore[operator]
        try:
            return default(item)
        except Exception as error:
            raise TypeError(f"Type is not msgpack serializable: {type(item).__name__}") from error

    try:
        return msgpack.packb(value, default=convert, strict_types=True, unicode_errors="replace")
    except (OverflowError, ValueError) as error:
        raise TypeError(str(error)) from None


def unpackb(data: bytes, *, ext_hook: Callable[[int, bytes], Any], option: int = 0) -> Any:
    def as_key(key: Any) -> Any:
        return tuple(map(as_key, key)) if isinstance(key, list) else key

    def as_dict(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
        return {as_key(key): value for key, value in pairs}

    return msgpack.unpackb(data, ext_hook=ext_hook, strict_map_key=False, object_pairs_hook=as_dict)
