"""doctor(): is this machine ready for the course? Each check returns a cure, or None."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import tomllib
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from helpers.language import N_, _
from helpers.settings import setting, work_file
from helpers.views.feedback import Feedback

_LOCK = Path(__file__).parents[2] / "requirements.txt"
_PROJECT = _LOCK.with_name("pyproject.toml")


def _python() -> str | None:
    from packaging.specifiers import SpecifierSet

    wanted = (
        tomllib.loads(_PROJECT.read_text("utf-8"))["project"]["requires-python"]
        if _LOCK.is_file()
        else metadata.metadata("langgraph-course")["Requires-Python"]
    )
    if "{}.{}".format(*sys.version_info) in SpecifierSet(wanted):
        return None
    return _("The course needs Python {versions}. Run: python start.py").format(versions=wanted)


def _commands() -> str | None:
    """Scripts such as `pip` and `jupyter` name their Python by its full path."""
    program = shutil.which("jupyter", path=sysconfig.get_path("scripts"))
    if not program or sys.prefix == sys.base_prefix:
        return None
    with suppress(OSError, ValueError):
        answer = subprocess.run([program, "--paths", "--json"], capture_output=True, timeout=60)
        ours = Path(sys.prefix, "share", "jupyter").resolve()
        if any(Path(path).resolve() == ours for path in json.loads(answer.stdout)["data"]):
            return None
    return _("The folder was moved, which broke its `pip` and `jupyter`. Run: python start.py")


def _versions() -> str | None:
    from packaging.requirements import Requirement

    # A checkout has the exact pins; an installed package has only its ranges.
    lines = (
        _LOCK.read_text("utf-8").splitlines()
        if _LOCK.is_file()
        else metadata.requires("langgraph-course")
    )
    wrong = []
    for wanted in (Requirement(line) for line in lines or () if line[:1].isalpha()):
        if wanted.marker is None or wanted.marker.evaluate({"extra": ""}):
            installed = next((d.version for d in metadata.distributions(name=wanted.name)), None)
            if installed is None or installed not in wanted.specifier:
                wrong.append(f"{wanted.name}{wanted.specifier}")
    cure = _("Expected {packages}. Run: pip install -r requirements.txt")
    return cure.format(packages=", ".join(wrong[:5])) if wrong else None


def _kernel() -> str | None:
    from jupyter_client.kernelspec import KernelSpecManager

    program = KernelSpecManager().get_kernel_spec("python3").argv[0]
    # Jupyter replaces a bare "python" with its own interpreter.
    is_ours = (
        program in ("python", "python3") or Path(program).parent == Path(sys.executable).parent
    )
    cure = _("The python3 kernel is another Python. Run: python -m ipykernel install --sys-prefix")
    return None if is_ours else cure


def _widgets() -> str | None:
    from jupyter_core.paths import jupyter_path

    folders = jupyter_path("labextensions", "@jupyter-widgets", "jupyterlab-manager")
    cure = _("Run: pip install --force-reinstall jupyterlab_widgets, then restart JupyterLab.")
    return None if any(Path(folder).is_dir() for folder in folders) else cure


def _embedding_model() -> None:
    from helpers.models import embeddings

    embeddings(local=True).embed_query("ready")


def _folder() -> str | None:
    try:
        with tempfile.TemporaryFile(dir=work_file("")):
            return None
    except OSError:
        return _("This folder is read-only. Make your own copy with: course copy ~/my-lessons")


def _endpoint() -> None:
    if setting("COURSE_MODEL") or setting("COURSE_EMBEDDINGS"):
        from helpers.models.openai import ping

        ping()


_CHECKS = {
    N_("Python"): lambda: _python() or _commands(),
    N_("Package versions"): _versions,
    N_("Kernel"): _kernel,
    N_("Widgets"): _widgets,
    N_("Embedding model"): _embedding_model,
    N_("Writable folder"): _folder,
    N_("Model settings"): _endpoint,
}


def doctor() -> Feedback:
    """Check the set-up, and give the cure for each failure. Fetches the embedding model once."""
    cures = {}
    for name, check in _CHECKS.items():
        try:
            cures[_(name)] = check()
        except Exception as error:
            cures[_(name)] = str(error)
    rows = [(name, cure or "ok") for name, cure in cures.items()]
    if any(cures.values()):
        return Feedback(_("Something needs attention."), "bad", rows=rows).show()
    return Feedback(_("All is ready."), "good", rows=rows).show()
