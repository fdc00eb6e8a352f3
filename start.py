"""Set up .venv if need be, then open the course.

python start.py [--lang ko]     open JupyterLab; other options go to JupyterLab
python start.py add EXTRA...    add `servers`, `ship`, `live` or `dev`, at the locked versions
python start.py test            run the tests; other options go to pytest
python start.py pack [EXTRA...] fill offline/ for a room with no internet
python start.py doctor          or any other `course` command
"""

# Any Python from 3.6 on must be able to run this file, with nothing installed.
import contextlib
import hashlib
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent
SCRIPTS = "Scripts" if os.name == "nt" else "bin"
EXTRAS = ("servers", "ship", "live", "dev")
# What a failed step printed, and the cure. The first that matches is given.
CURES = {
    "No space left|not enough space|quota exceeded": "The disk is full. Free 1.5 GB and try again.",
    "certificate": "A proxy's certificate is not trusted. Set SSL_CERT_FILE to your network's bundle.",
    "matching platform|matching Python|build backend returned": (
        "A package has no build for this system. docs/install.md lists the systems that work."
    ),
    "Permission denied|Access is denied|used by another process": (
        "A file cannot be written. Stop JupyterLab, or move this folder to one that you own."
    ),
}
ONLINE_CURE = "Check the network, then run this again: it carries on."
OFFLINE_CURE = "offline/ fits one system, one Python version and the extras that were packed. Remove it to go online."


def supported_minors() -> range:
    """The x of each Python 3.x that pyproject.toml allows."""
    text = (ROOT / "pyproject.toml").read_text("utf-8")
    [(low, high)] = re.findall(r'requires-python = ">=3\.(\d+),<3\.(\d+)"', text)
    return range(int(low), int(high))


def fitting_minors(macos: str, processor: str) -> range:
    """Those for which this machine has wheels. `macos` is a version, or "" on another system."""
    minors = supported_minors()
    is_older_mac = macos and (processor == "x86_64" or int(macos.split(".")[0]) < 14)
    return range(minors.start, 14) if is_older_mac else minors


def pins(lock: str) -> str:
    """A lock without the course itself, which pip and uv refuse as a constraint."""
    return (ROOT / lock).read_text("utf-8").replace("-e .\n", "")


def run(*command: object) -> "tuple[int, str]":
    """Run a command, showing only uv's count of downloads. Return its exit code and output."""
    lines, begun, done = [], 0, 0
    with subprocess.Popen(
        [str(part) for part in command],
        cwd=str(ROOT),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    ) as child:
        for line in child.stdout or ():
            begun += line.startswith("Downloading ")
            if line.strip().startswith("Downloaded "):
                done += 1
                text = f"    {done} of {begun} large downloads: {line.split()[1]}"
                print(text.ljust(60), end="\r" if sys.stdout.isatty() else "\n", flush=True)
            elif not line.startswith("Downloading "):
                lines.append(line)
    if done and sys.stdout.isatty():
        print()
    return child.returncode, "".join(lines[-25:])


def require(cure: str, *command: object) -> None:
    code, output = run(*command)
    if code:
        known = (text for sign, text in CURES.items() if re.search(sign, output, re.IGNORECASE))
        sys.exit(f"{output}\nSet-up failed. {next(known, cure)}")


def find_uv(source: "list[str]", cure: str) -> str:
    """The installer uv: ours, or the one on the PATH, or else fetched into .uv/."""
    home = ROOT / ".uv"
    places = os.pathsep.join([str(home / "bin"), str(home / SCRIPTS), os.environ.get("PATH", "")])
    if not shutil.which("uv", path=places):
        pip = [sys.executable, "-m", "pip", "install", "--no-user", "--upgrade", "--target", home]
        if not find_spec("pip"):
            venv_cure = "Install pip for this Python. On Debian or Ubuntu, install python3-venv."
            require(venv_cure, sys.executable, "-m", "venv", home)
            pip = [home / SCRIPTS / "python", "-m", "pip", "install"]
        require(cure, *pip, "--only-binary=uv", "uv", *source)
    return str(shutil.which("uv", path=places))


def venv_minor() -> "int | None":
    """The x of .venv's Python 3.x, unless there is none or the Python behind it has gone."""
    scripts = str(ROOT / ".venv" / SCRIPTS)
    with contextlib.suppress(OSError, KeyError):
        text = (ROOT / ".venv" / "pyvenv.cfg").read_text("utf-8", "replace")
        config = dict(re.findall(r"(?m)^(\w+) = (.*)$", text))
        if Path(config["home"]).is_dir() and shutil.which("python", path=scripts):
            return int((config.get("version") or config["version_info"]).split(".")[1])
    return None


def install(extras: "list[str]") -> bool:
    """Bring .venv up to the lock, with `extras` and those added before. True if it had to change."""
    venv, record = ROOT / ".venv", ROOT / ".venv" / "course.json"
    minors = fitting_minors(platform.mac_ver()[0], platform.machine())
    is_usable, before = venv_minor() in minors, {}
    with contextlib.suppress(OSError, ValueError):
        before = json.loads(record.read_text("utf-8"))
    files = ("pyproject.toml", "requirements.txt", "requirements-dev.txt")
    digest = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in files)).hexdigest()
    extras = sorted({*extras, *before.get("extras", ())})
    wanted = {"folder": str(ROOT), "lock": digest, "extras": extras}
    if is_usable and before == wanted:
        return False

    is_offline = (ROOT / "offline").is_dir()
    source = ["--no-index", "--find-links", "offline/wheels"] if is_offline else []
    cure = OFFLINE_CURE if is_offline else ONLINE_CURE
    python, python_cure, note = sys.executable, cure, ""
    if not is_usable and sys.version_info[1] not in minors:
        python = f">=3.{minors[0]},<3.{minors[-1] + 1}"
        note = f": {platform.python_version()} does not fit, so uv finds or fetches one that does"
        python_cure = (
            f"The course needs Python 3.{minors[0]} to 3.{minors[-1]} here. Install Python "
            f"3.{minors[-1]} from https://www.python.org/downloads/ and run this again."
        )
    print("1/3 Getting the installer", flush=True)
    uv = find_uv(source, python_cure)

    print("2/3 Preparing Python" + note, flush=True)
    # Scripts such as `jupyter` hold the folder's path, so after a move all are written again.
    is_moved = is_usable and before.get("folder") != str(ROOT)
    if is_moved:
        base = run(venv / SCRIPTS / "python", "-c", "import sys; print(sys._base_executable)")[1]
        run(uv, "venv", "--allow-existing", "--python", base.strip(), venv)
    elif not is_usable:
        code, output = run(uv, "venv", "--clear", "--no-project", "--python", python, venv)
        if code:
            sys.exit(f"{output}\nSet-up failed. {python_cure}")

    print("3/3 Installing the course" + "".join(" + " + name for name in extras), flush=True)
    command = [uv, "pip", "install", "--python", str(venv), *source, "pip", "-r", files[1]]
    command += ["--reinstall"] if is_moved else []
    if extras:
        (venv / "pins.txt").write_text(pins(files[2]), "utf-8")
        command += ["-c", ".venv/pins.txt", "-e", ".[{}]".format(",".join(extras))]
    if not is_usable or run(*command, "--offline")[0]:  # uv's cache may hold all that is needed
        require(cure, *command)
    record.write_text(json.dumps(wanted), "utf-8")
    return True


def main(arguments: "list[str]") -> int:
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return 0
    if not arguments or arguments[0].startswith("-"):
        arguments = ["start", *arguments]
    verb, rest = arguments[0], arguments[1:]
    if (verb in ("add", "pack") and set(rest) - set(EXTRAS)) or arguments == ["add"]:
        sys.exit("The extras are: " + ", ".join(EXTRAS))
    is_fresh = install({"add": rest, "test": list(EXTRAS)}.get(verb, []))
    if verb == "add":
        print("Added. Restart the kernel of any open lesson.")
        return 0
    if verb == "start":
        arguments = ["start", "--dir", str(ROOT / "my-lessons"), *rest]
    if (ROOT / "offline").is_dir():
        os.environ.setdefault("COURSE_EMBEDDINGS_DIR", str(ROOT / "offline" / "model"))
    tools = {"test": ["pytest", "--nbval", "-n2", "--dist=loadscope"], "pack": ["scripts.pack"]}
    module = tools[verb] + rest if verb in tools else ["helpers", *arguments]
    python = str(ROOT / ".venv" / SCRIPTS / "python")
    if is_fresh:
        # Compiling every package would double the wait. This compiles what the first cells
        # import, while JupyterLab starts.
        warm_up = "import ipykernel.ipkernel, langgraph.graph, ipywidgets, langchain.agents"
        subprocess.Popen([python, "-c", warm_up], stderr=subprocess.DEVNULL)
    child = subprocess.Popen([python, "-m", *module], cwd=str(ROOT) if verb in tools else None)
    signal.signal(signal.SIGTERM, lambda *_: child.terminate())
    while child.returncode is None:
        with contextlib.suppress(KeyboardInterrupt):  # Ctrl+C is the child's to answer
            child.wait()
    return child.returncode


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit("\nStopped. Run this again to carry on.")
