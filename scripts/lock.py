"""Write requirements.txt and requirements-dev.txt from pyproject.toml. --upgrade takes the newest."""

import subprocess
import sys
from pathlib import Path

from start import supported_minors

ROOT = Path(__file__).parents[1]
HEADER = "# Generated from pyproject.toml by `python -m scripts.lock`.\n-e .\n"


def lock(name: str, *options: str) -> None:
    path = ROOT / name
    command = [sys.executable, "-m", "uv", "pip", "compile", "pyproject.toml", "-q", "-o", name]
    oldest = f"--python-version=3.{supported_minors()[0]}"
    everywhere = ["--universal", oldest, "--no-header", "--no-annotate"]
    subprocess.run([*command, *everywhere, *options], cwd=ROOT, check=True)
    path.write_text(HEADER + path.read_text("utf-8"), "utf-8", newline="\n")


if __name__ == "__main__":
    lock("requirements-dev.txt", "--all-extras", *sys.argv[1:])
    # Starting from the larger lock keeps the two on the same versions.
    (ROOT / "requirements.txt").write_bytes((ROOT / "requirements-dev.txt").read_bytes())
    lock("requirements.txt")
