"""The site's search index, built by Pagefind."""

import subprocess
import sys
import tempfile
from base64 import b64encode
from mimetypes import MimeTypes
from pathlib import Path

_NEEDED = ("pagefind.js", "pagefind-ui.*", "pagefind-entry.json", "*.pf_*", "wasm.*")
_KINDS = MimeTypes().types_map[True]  # Python's own table: Windows' may call a script plain text


def search_files(pages: dict[str, str]) -> dict[str, str]:
    """Pagefind's search box and index for `pages`, each file as a `data:` URL.

    A page that is opened from disk may not fetch other files, so the search page holds them all.
    """
    with tempfile.TemporaryDirectory() as folder:
        for name, page in pages.items():
            Path(folder, name).parent.mkdir(parents=True, exist_ok=True)
            Path(folder, name).write_text(page, encoding="utf-8")
        command = [sys.executable, "-m", "pagefind", "--site", folder, "--root-selector", "main"]
        subprocess.run(command, check=True, capture_output=True)
        found = (path for pattern in _NEEDED for path in Path(folder, "pagefind").rglob(pattern))
        return {path.name: data_url(path) for path in found}


def data_url(file: Path) -> str:
    kind = _KINDS.get(file.suffix, "")
    return f"data:{kind};base64,{b64encode(file.read_bytes()).decode()}"
