"""Stop a loop of graph runs 1,000 times on a busy machine: python -m benchmarks.stopping"""

import os
import subprocess
import sys

from tests.test_stopping import stop_a_loop_of_graph_runs

STOPS = 1_000

if __name__ == "__main__":
    command = [sys.executable, "-c", "while True: pass"]
    load = [subprocess.Popen(command) for _core in range(os.cpu_count() or 1)]
    try:
        print(f"A graph still ran after {stop_a_loop_of_graph_runs(STOPS)} of {STOPS} stops.")
    finally:
        for process in load:
            process.kill()
