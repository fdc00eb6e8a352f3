"""Run an installed command until standard input closes: `python -m ... PROGRAM ARGUMENT...`.

The system closes the parent's end of that pipe however the parent ends, even if it is killed.
Start it in a new session, so that its process group holds only the command and its children.
"""

import os
import signal
import sys
import threading
from contextlib import suppress
from importlib.metadata import entry_points

import psutil

_SECONDS_TO_EXIT = 5  # for a killed process to release its port


def _exit_when_closed(pipe: int) -> None:
    os.read(pipe, 1)
    # A server that reloads, or has workers, answers from child processes.
    children = psutil.Process().children(recursive=True)
    for child in children:
        with suppress(psutil.NoSuchProcess):
            child.kill()
    psutil.wait_procs(children, timeout=_SECONDS_TO_EXIT)
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)  # also a worker that was restarted meanwhile
    os._exit(0)


if __name__ == "__main__":
    pipe = os.dup(0)
    # On Windows, a thread that waits on standard input itself blocks the loading of libraries.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_exit_when_closed, args=[pipe], daemon=True).start()
    del sys.argv[0]
    entry_points(group="console_scripts")[sys.argv[0]].load()()
