"""The report as one HTML page that needs no other file and runs no script."""

import base64
import contextlib
import hashlib
import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from jinja2.bccache import Bucket
from markupsafe import Markup

from grader import __version__
from grader.cache import home_cache_folder
from grader.reports import advice, boards, pictures, wording
from grader.results import Result

_TEMPLATES = Path(__file__).with_name("templates")
BOARDS, WIDGETS = _TEMPLATES / "boards.js", _TEMPLATES / "widgets.js"


class _Compiled(jinja2.FileSystemBytecodeCache):
    """Compiling a batch's templates takes longer than grading five submissions."""

    @classmethod
    def in_cache(cls) -> "_Compiled | None":
        try:
            (folder := home_cache_folder() / "templates").mkdir(exist_ok=True)
        except OSError:
            return None
        return cls(str(folder), f"%s-{__version__}-{jinja2.__version__}")

    def load_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(Exception):  # A damaged file is compiled again.
            super().load_bytecode(bucket)

    def dump_bytecode(self, bucket: Bucket) -> None:
        with contextlib.suppress(OSError):
            super().dump_bytecode(bucket)


@cache
def environment(*folders: Path) -> jinja2.Environment:
    """`folders` hold further templates, which may build on the report's."""
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, _TEMPLATES]),
        autoescape=True,
        finalize=_as_text,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
        bytecode_cache=_Compiled.in_cache(),
    )
    made.globals.update(wording=wording, advice=advice, pictures=pictures, boards=boards)
    made.filters["note"] = pictures.note
    return made


def _as_text(value: Any) -> Any:
    return wording.safe(value) if type(value) is str else value


def render(result: Result) -> str:
    return in_ascii(environment().get_template("report.html").render(result=result))


def script(*paths: Path) -> dict[str, str]:
    """The one script that a page may run, and the digest that allows it."""
    files = (_TEMPLATES / "dom.js", *paths)
    text = "\n".join(path.read_text(encoding="utf-8") for path in files)
    text = re.sub(r"[^\0-\x7f]", lambda found: f"\\u{ord(found[0]):04x}", text)
    digest = base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
    return {"text": Markup(text), "digest": digest}


def in_ascii(page: str) -> str:
    """Pure ASCII survives any console and any shell's `>`."""
    return page.encode("ascii", "xmlcharrefreplace").decode() + "\n"
