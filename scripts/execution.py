"""Running notebooks the same way for saved outputs, tests and benchmarks."""

import os
import subprocess
import tempfile
from pathlib import Path

from nbclient import NotebookClient
from nbformat import NotebookNode

from helpers.shipped import NOTEBOOKS

# Only while a cell runs: the kernel's own start and shutdown raise deprecations too.
_STRICT_WARNINGS = """
def _be_strict_in_cells():
    import warnings

    def act(action):
        for category in (DeprecationWarning, PendingDeprecationWarning, FutureWarning):
            warnings.filterwarnings(action, category=category)
        # The faiss that Macs get warns on import, about NumPy and about its own types.
        warnings.filterwarnings("ignore", module="faiss")
        warnings.filterwarnings("ignore", "builtin type (?i:swig)")
        # On Python 3.14, LangGraph's store calls this itself.
        warnings.filterwarnings("ignore", "'asyncio.iscoroutinefunction'", module="langgraph")

    get_ipython().events.register("pre_run_cell", lambda info: act("error"))
    get_ipython().events.register("post_run_cell", lambda result: act("ignore"))

_be_strict_in_cells()
"""


def isolated(home: Path) -> dict[str, str]:
    """Settings under which a lesson spends nothing, leaves nothing, and fails on a deprecation."""
    startup = home / "ipython" / "profile_default" / "startup"
    startup.mkdir(parents=True, exist_ok=True)
    (startup / "strict.py").write_text(_STRICT_WARNINGS)
    # An empty value in the environment also hides the one in .env.
    unset = (
        "COURSE_PROVIDER COURSE_MODEL COURSE_EMBEDDINGS COURSE_LANGUAGE COURSE_DESK "
        "OPENAI_API_KEY OPENAI_BASE_URL"
    )
    return dict.fromkeys(unset.split(), "") | {
        "COURSE_HOME": str(home),
        "IPYTHONDIR": str(home / "ipython"),
        "PYTEST_ADDOPTS": "",  # lesson 16 runs pytest itself
        "LANGSMITH_TRACING": "false",
        "LANGCHAIN_TRACING_V2": "false",
    }


def execute(notebook: NotebookNode, folder: Path = NOTEBOOKS, **settings: str) -> NotebookNode:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        client = NotebookClient(
            notebook,
            timeout=600,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
        )
        return client.execute(
            cwd=folder,
            stderr=subprocess.DEVNULL,
            env={**os.environ, **isolated(Path(home)), **settings},
        )
