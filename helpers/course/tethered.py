"""Run an installed command until standard input closes: `python -m ... PROGRAM ARGUMENT...`.

The system closes the parent's end of that pipe however the parent ends, even by a kill.
"""

import os
import sys
import threading
from importlib.metadata import entry_points


def _exit_when_closed(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(0)


if __name__ == "__main__":
    pipe = os.dup(0)
    # On Windows, a thread that waits on standard input itself blocks the loading of libraries.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_exit_when_closed, args=[pipe], daemon=True).start()
    del sys.argv[0]
    entry_points(group="console_scripts")[sys.argv[0]].load()()
