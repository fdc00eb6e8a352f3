"""The one call of psutil that limits an answer's memory. WebAssembly's memory only grows."""

from types import SimpleNamespace

import javascript


class Process:
    def memory_info(self) -> SimpleNamespace:
        return SimpleNamespace(rss=javascript.memory_size())
