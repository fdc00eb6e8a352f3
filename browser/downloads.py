"""Fetch what `locks/` lists, once. pip and Deno read the user's settings and verify each hash."""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

from browser import HERE

_WEBASSEMBLY = ["--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14"]


def download() -> Path:
    """A folder in the user's cache that holds `node_modules/` and `wheels/`."""
    locks = sorted((HERE / "locks").iterdir())
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in locks)).hexdigest()
    folder = user_cache_path("langgraph-course") / f"browser-{digest[:12]}"
    if not (folder / "complete").exists():
        shutil.copytree(HERE / "locks", folder, dirs_exist_ok=True)
        pip = [sys.executable, "-m", "pip", "download", "--require-hashes", "--no-deps"]
        run(*pip, *_WEBASSEMBLY, "--dest=wheels", "--requirement=wheels.txt", cwd=folder)
        deno("install", "--frozen", cwd=folder)
        (folder / "complete").touch()
    return folder


def deno(*arguments: str | Path, cwd: Path) -> None:
    """Run Deno, which comes as a Python package. It is the npm client, and it can run Pyodide."""
    run(sys.executable, "-m", "deno", *arguments, cwd=cwd)


def run(*command: str | Path, cwd: Path) -> None:
    """Run a tool quietly. If it fails, raise an error with the end of its output."""
    # A company's proxy signs with a certificate that only the system trusts.
    defaults = {"DENO_TLS_CA_STORE": "mozilla,system", "DENO_NO_UPDATE_CHECK": "1", "NO_COLOR": "1"}
    done = subprocess.run(command, cwd=cwd, env=defaults | dict(os.environ), capture_output=True)
    if done.returncode:
        output = (done.stdout + done.stderr).decode(errors="replace").splitlines()
        raise ChildProcessError("\n".join([" ".join(map(str, command)), *output[-25:]]))
