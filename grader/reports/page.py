"""The report as one HTML page that needs no other file and runs no script."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from grader.reports import advice, pictures, wording
from grader.results import Result


@cache
def environment(*folders: Path) -> jinja2.Environment:
    """`folders` hold further templates, which may build on the report's."""
    made = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, Path(__file__).with_name("templates")]),
        autoescape=True,
        finalize=_as_text,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    made.globals.update(wording=wording, advice=advice, pictures=pictures)
    made.filters["note"] = pictures.note
    return made


def _as_text(value: Any) -> Any:
    return wording.safe(value) if type(value) is str else value


def render(result: Result) -> str:
    page = environment().get_template("report.html").render(result=result)
    # Pure ASCII survives any console and any shell's `>`.
    return page.encode("ascii", "xmlcharrefreplace").decode() + "\n"
