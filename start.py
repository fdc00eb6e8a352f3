"""Set up .venv if need be, then open the course.

python start.py [--lang ko]   open JupyterLab; other options go to JupyterLab
python start.py test          run the tests; other options go to pytest
python start.py pack          fill offline/ for a room with no internet
python start.py doctor        or any other `course` command
"""

import contextlib
import hashlib
import os
import signal
import subprocess
import sys

ROOT = os.path.dirname(os.path.abspath(__file__))
VENV = os.path.join(ROOT, ".venv")
PYTHON = os.path.join(VENV, "Scripts" if os.name == "nt" else "bin", "python")
OFFLINE = os.path.join(ROOT, "offline")


def step(title: str, cure: str, *command: str) -> None:
    print(title + " ...", flush=True)
    if subprocess.call(command, cwd=ROOT):
        sys.exit(title + " failed; the lines above say why. " + cure)


def install(requirements: str) -> None:
    digest = hashlib.sha256(os.fsencode(ROOT))  # a moved folder needs a new install
    for name in (requirements, "pyproject.toml"):
        with open(os.path.join(ROOT, name), "rb") as file:
            digest.update(file.read())
    stamp = os.path.join(VENV, requirements + "." + digest.hexdigest()[:16])
    if os.path.exists(stamp):
        return
    source = ["--no-index", "--find-links", "offline/wheels"] if os.path.isdir(OFFLINE) else []
    cure = "Check the network and the free disk space, then run this again: it carries on."
    if source:
        cure = (
            "offline/ must be packed on the same system and Python version. Remove it to go online."
        )
    venv_cure = "On Debian or Ubuntu, install python3-venv."
    step("1/3 Making .venv", venv_cure, sys.executable, "-m", "venv", VENV)
    step("2/3 Fetching uv", cure, PYTHON, "-m", "pip", "install", "-q", "uv", *source)
    uv = [PYTHON, "-m", "uv", "pip", "install", "--python", PYTHON, "--compile-bytecode"]
    step("3/3 Installing the course", cure, *uv, *source, "-r", requirements)
    for name in os.listdir(VENV):
        if name.startswith(requirements + "."):
            os.remove(os.path.join(VENV, name))
    open(stamp, "w").close()


def main(arguments: "list[str]") -> int:
    if not (3, 11) <= sys.version_info[:2] <= (3, 13):
        sys.exit(
            "The course needs Python 3.11, 3.12 or 3.13, and this is " + sys.version.split()[0]
        )
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    if not arguments or arguments[0].startswith("-"):
        arguments = ["start", "--dir", os.path.join(ROOT, "my-lessons"), *arguments]
    install("requirements-dev.txt" if arguments[0] == "test" else "requirements.txt")
    if os.path.isdir(OFFLINE):
        os.environ.setdefault("COURSE_EMBEDDINGS_DIR", os.path.join(OFFLINE, "model"))
    tools = {"test": ["pytest", "--nbval", "-n2", "--dist=loadscope"], "pack": ["scripts.pack"]}
    tool = tools.get(arguments[0])
    command = [PYTHON, "-m", *(tool + arguments[1:] if tool else ["helpers", *arguments])]
    child = subprocess.Popen(command, cwd=ROOT if tool else None)
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    while child.returncode is None:
        with contextlib.suppress(KeyboardInterrupt):  # Ctrl+C is the child's to answer
            child.wait()
    return child.returncode


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
