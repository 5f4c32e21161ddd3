"""Puts the styles, the scripts and the data into one HTML document."""

import base64
import gzip
import hashlib
from importlib.util import find_spec
from pathlib import Path
from string import Template

from warehouse.errors import WarehouseError

_WEB = Path(__file__).with_name("web")
# They share one scope, and each may use those before it.
_SCRIPTS = (
    "format",
    "data",
    "elements",
    "timeline",
    "charts",
    "pages/mobility",
    "pages/air",
    "pages/weather",
    "pages/correlation",
    "pages/economy",
    "pages/quality",
    "main",
)


def document(data_json: str) -> bytes:
    """The data travels as base64, so no text in it can be taken for markup."""
    library = _plotly_js()
    own = "\n".join(_read(_WEB / f"{name}.js") for name in _SCRIPTS)
    script = f'"use strict";\n(() => {{\n{own}}})();'
    page = Template(_read(_WEB / "page.html")).substitute(
        script_hashes=" ".join(f"'sha256-{_base64(hashlib.sha256(js.encode()).digest())}'" for js in (library, script)),
        style=_read(_WEB / "style.css"),
        data=_base64(gzip.compress(data_json.encode(), compresslevel=4, mtime=0)),
        library=library,
        script=script,
    )
    return page.encode()


def _plotly_js() -> str:
    """Found without importing the package, whose Python is not needed."""
    spec = find_spec("plotly")
    path = Path(spec.origin).with_name("package_data") / "plotly.min.js" if spec and spec.origin else None
    if path is None or not path.exists():
        raise WarehouseError("The report needs the plotly package. Install the warehouse again to get it.")
    return _read(path)


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()
