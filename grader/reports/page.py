"""The report as one HTML page that needs no other file and runs no script."""

from functools import cache
from pathlib import Path
from typing import Any

import jinja2

from grader.reports import advice, pictures, wording
from grader.results import Result


@cache
def environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        finalize=_as_text,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )


def _as_text(value: Any) -> Any:
    return wording.safe(value) if type(value) is str else value


def render(result: Result) -> str:
    template = environment().get_template("report.html")
    page = template.render(result=result, wording=wording, advice=advice, pictures=pictures)
    # Pure ASCII survives any console and any shell's `>`.
    return page.encode("ascii", "xmlcharrefreplace").decode() + "\n"
