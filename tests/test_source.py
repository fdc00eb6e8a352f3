import gc
import time
from concurrent.futures import ThreadPoolExecutor

from helpers.graphs.source import _definitions


def test_threads_can_read_source_at_once():
    def read(depth, source):
        return read(depth - 1, source) if depth else len(_definitions(source))

    def let_another_thread_in(phase, info):  # as any finalizer may, in the middle of a parse
        time.sleep(0.0005)

    sources = [f"def f{n}(x):\n    return [x, x + 1]\n" * 300 for n in range(4)]
    gc.callbacks.append(let_another_thread_in)
    try:
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(read, range(4), sources)) == [300] * 4
    finally:
        gc.callbacks.remove(let_another_thread_in)
