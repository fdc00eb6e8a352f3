"""Runs in Pyodide during the build: import what the lessons import, and keep the bytecode.

Importing from source takes several times as long. Compiling every file would double the download.
"""

import importlib
import json
import marshal
import re
import site
import sys
import zipfile
from contextlib import suppress
from importlib.util import MAGIC_NUMBER, source_from_cache
from pathlib import Path

# With these flags, Python uses the bytecode without comparing it with the source's time.
UNCHECKED = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
PACKAGES = Path(site.getsitepackages()[0])
# Large packages that learners do not read. Their bytecode is enough.
WITHOUT_SOURCE = """IPython filelock httpx httpx2 langgraph_sdk langsmith prompt_toolkit pydantic
    pygments requests traitlets urllib3 wcwidth websockets""".split()
IMPORT = re.compile(r"^(?:from [\w.]+ )?import (?:\([^)]*\)|.*)", re.M)

sys.dont_write_bytecode = False
importlib.invalidate_caches()
importlib.import_module("in_browser.kernel").start()
sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__

for path in PACKAGES.glob("helpers/notebooks/*.ipynb"):
    notebook = json.loads(path.read_bytes())
    if not notebook["metadata"].get("course", {}).get("needs"):
        for cell in notebook["cells"]:
            source = "".join(cell["source"])
            if cell["cell_type"] == "code" and not source.startswith("%%"):
                for statement in IMPORT.findall(source):
                    with suppress(ModuleNotFoundError):  # such as a file that the lesson writes
                        exec(statement, {})
for path in PACKAGES.glob("helpers/**/*.py"):
    name = ".".join(path.relative_to(PACKAGES).with_suffix("").parts)
    if not re.search(r"__|^helpers\.exercises\.", name):
        with suppress(ModuleNotFoundError):  # such as the client of a real model
            importlib.import_module(name)
for lesson in importlib.import_module("helpers.course.lessons").lessons():
    if not lesson.needs:
        importlib.import_module("helpers.course.exercises").exercises_in(lesson.folder)
for name in ("babel.messages.pofile", "jedi"):
    importlib.import_module(name)

for path in list(PACKAGES.rglob("*.pyc")):
    path.write_bytes(UNCHECKED + path.read_bytes()[len(UNCHECKED) :])
    if path.relative_to(PACKAGES).parts[0] in WITHOUT_SOURCE:
        source_file = Path(source_from_cache(str(path)))
        path.rename(source_file.with_suffix(".pyc"))
        source_file.unlink()

# Stored uncompressed: the pack is compressed as a whole, and each import is then quicker.
imported = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
with zipfile.ZipFile("/build/python_stdlib.zip") as archive:
    sources = {name: archive.read(name) for name in archive.namelist()}
with zipfile.ZipFile("/build/python_stdlib.zip", "w") as archive:
    for name, content in sources.items():
        if (file := f"/lib/python314.zip/{name}") in imported:
            code = compile(content, file, "exec", dont_inherit=True)
            name, content = f"{name}c", UNCHECKED + marshal.dumps(code)
        archive.writestr(zipfile.ZipInfo(name), content)
