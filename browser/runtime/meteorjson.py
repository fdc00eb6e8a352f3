"""LangGraph's client imports meteorjson, and calls it only to talk to a server."""

from json import JSONDecodeError, loads

__all__ = ["JSONDecodeError", "loads"]
