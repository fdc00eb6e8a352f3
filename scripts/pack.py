"""Fill offline/ with every wheel and the embedding model, for machines like this one."""

import shutil
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from helpers.models.local_embeddings import model_files
from start import ROOT, pins


def main(extras: list[str]) -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    wanted = [line for extra in extras for line in project["optional-dependencies"][extra]]
    wanted += ["pip", "uv", "hatchling", "editables"]  # what start.py installs with
    # Made aside and then moved, because start.py goes offline as soon as offline/ exists.
    with tempfile.TemporaryDirectory(dir=ROOT) as scratch:
        packed, base, locked = (Path(scratch, name) for name in ("offline", "base.txt", "all.txt"))
        base.write_text(pins("requirements.txt"), "utf-8")
        locked.write_text(pins("requirements-dev.txt"), "utf-8")
        pip = [sys.executable, "-m", "pip", "wheel", "-q", "--wheel-dir", str(packed / "wheels")]
        print("Fetching the wheels ...", flush=True)
        subprocess.run([*pip, "-r", str(base), "-c", str(locked), *wanted], check=True)
        (packed / "model").mkdir()
        for file in model_files():
            shutil.copyfile(file, packed / "model" / file.name)
        shutil.copytree(packed, ROOT / "offline", dirs_exist_ok=True)
    print("offline/ is ready. Hand out this folder, without .venv, .uv, my-lessons and .env.")


if __name__ == "__main__":
    main(sys.argv[1:])
