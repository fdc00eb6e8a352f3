"""doctor(): is this machine ready for the course? Each check returns how to fix a problem, or None."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from helpers.language import N_, _
from helpers.models import chat_model, embeddings, other_provider
from helpers.settings import setting, work_file
from helpers.views.feedback import Feedback

_LOCK = Path(__file__).parents[2] / "requirements.txt"
_JUPYTER_SECONDS = 60  # its first start on a slow laptop
_PACKAGES_NAMED = 5  # one command fixes them all, so a longer list would not help


def _commands() -> str | None:
    """Scripts such as `pip` and `jupyter` name their Python by its full path."""
    program = shutil.which("jupyter", path=sysconfig.get_path("scripts"))
    if not program or sys.prefix == sys.base_prefix:
        return None
    with suppress(OSError, ValueError):
        command = [program, "--paths", "--json"]
        answer = subprocess.run(command, capture_output=True, timeout=_JUPYTER_SECONDS)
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
    fix = _("Expected {packages}. Run: pip install -r requirements.txt")
    return fix.format(packages=", ".join(wrong[:_PACKAGES_NAMED])) if wrong else None


def _kernel() -> str | None:
    from jupyter_client.kernelspec import KernelSpecManager

    program = KernelSpecManager().get_kernel_spec("python3").argv[0]
    # Jupyter replaces a bare "python" with its own interpreter.
    is_ours = (
        program in ("python", "python3") or Path(program).parent == Path(sys.executable).parent
    )
    fix = _(
        "The python3 kernel uses a different Python. Run: python -m ipykernel install --sys-prefix"
    )
    return None if is_ours else fix


def _widgets() -> str | None:
    from jupyter_core.paths import jupyter_path

    folders = jupyter_path("labextensions", "@jupyter-widgets", "jupyterlab-manager")
    fix = _("Run: pip install --force-reinstall jupyterlab_widgets, then restart JupyterLab.")
    return None if any(Path(folder).is_dir() for folder in folders) else fix


def _embedding_model() -> None:
    embeddings(local=True).embed_query("ready")


def _folder() -> str | None:
    try:
        with tempfile.TemporaryFile(dir=work_file("")):
            return None
    except OSError:
        return _("This folder is read-only. Make your own copy with: course copy ~/my-lessons")


def _model_settings() -> str | None:
    on_openai = [name for name in ("COURSE_MODEL", "COURSE_EMBEDDINGS") if setting(name)]
    if setting("COURSE_PROVIDER") and not setting("COURSE_MODEL"):
        return _("COURSE_PROVIDER is set, but COURSE_MODEL is not. Set it to the model's name.")
    if other_provider():
        chat_model()  # sends nothing: providers have no common request that is free
        on_openai.remove("COURSE_MODEL")
    if on_openai:
        from helpers.models.openai import ping

        ping(*on_openai)
    return None


_CHECKS = {
    N_("Python"): _commands,
    N_("Package versions"): _versions,
    N_("Kernel"): _kernel,
    N_("Widgets"): _widgets,
    N_("Embedding model"): _embedding_model,
    N_("Writable folder"): _folder,
    N_("Model settings"): _model_settings,
}


def doctor() -> Feedback:
    """Check the set-up, and give the fix for each failure. Fetches the embedding model once."""
    fixes = {}
    for name, check in _CHECKS.items():
        try:
            fixes[_(name)] = check()
        except Exception as error:
            fixes[_(name)] = str(error)
    rows = [(name, fix or "ok") for name, fix in fixes.items()]
    if any(fixes.values()):
        return Feedback(_("Something needs attention."), "bad", rows=rows).show()
    return Feedback(_("All is ready."), "good", rows=rows).show()


def exit_code() -> int:
    return 0 if doctor().passed else 1
