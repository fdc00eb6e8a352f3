"""Run a notebook's function in another Python process.

Not multiprocessing: it leaves a helper process behind, which holds up every kernel restart.
"""

import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import redirect_stdout
from typing import Any

import cloudpickle

from helpers.language import _


def in_new_process(function: Callable[..., Any], *args: Any) -> Future[Any]:
    """Start `function(*args)` in a fresh interpreter. `.result()` waits for its return value.

    The function's code is copied over with the globals that it names, so it must open its own
    connections and make its own model. If the process dies, `.result()` raises `ChildProcessError`.
    """
    pool = ThreadPoolExecutor(1)
    future = pool.submit(_wait_for_child, cloudpickle.dumps((function, args)))
    pool.shutdown(wait=False)
    return future


def _wait_for_child(job: bytes) -> Any:
    child = subprocess.run([sys.executable, "-m", __name__], input=job, capture_output=True)
    if child.returncode:
        message = _("The process ended with exit code {code}.").format(code=child.returncode)
        raise ChildProcessError(f"{message}\n{child.stderr.decode(errors='replace')}".strip())
    return cloudpickle.loads(child.stdout)


if __name__ == "__main__":
    function, args = cloudpickle.load(sys.stdin.buffer)
    with redirect_stdout(sys.stderr):  # stdout carries the result
        result = function(*args)
    cloudpickle.dump(result, sys.stdout.buffer)
