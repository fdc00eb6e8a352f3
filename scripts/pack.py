"""Fill offline/ with every wheel and the embedding model, for machines like this one."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from helpers.models.local_embeddings import model_files

ROOT = Path(__file__).parents[1]


def main() -> None:
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    # Made aside and then moved, because start.py goes offline as soon as offline/ exists.
    with tempfile.TemporaryDirectory(dir=ROOT) as scratch:
        packed, pins = Path(scratch, "offline"), Path(scratch, "pins.txt")
        pins.write_text("\n".join(line for line in lines if not line.startswith("-e")))
        build_tools = ["uv", "hatchling", "editables"]
        pip = [sys.executable, "-m", "pip", "wheel", "--wheel-dir", str(packed / "wheels")]
        subprocess.run([*pip, "-r", str(pins), *build_tools], check=True)
        (packed / "model").mkdir()
        for file in model_files():
            shutil.copyfile(file, packed / "model" / file.name)
        shutil.copytree(packed, ROOT / "offline", dirs_exist_ok=True)
    print("offline/ is ready. Hand out this folder, without .venv, my-lessons and .env.")


if __name__ == "__main__":
    main()
