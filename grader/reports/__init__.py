"""Turns a `Result` into a report: text, JSON, HTML, JUnit XML, or Gradescope's `results.json`.

Start reading at `findings.py`. It builds everything that a report says, with the help of
`advice.py` (which failures to show) and `wording.py` (the sentences). A format only lays those
findings out. The JSON format is the exception: it exports the result's own fields.

To add a format, write one module here with a function `render(result) -> str`, and add one line to
`FORMATS`. It is then a choice for `--format`. Gradescope's format is not in that list, because it
needs more than one result and is written only by the autograder.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # The command line reads `FORMATS` at start-up, so this must load quickly.
    from grader.results import Result

FORMATS = {
    "text": "text",
    "json": "as_json",
    "html": "page",
    "junit": "junit",
}
"""The name of each format's module, by the name of the format."""


def render(result: "Result", format: str) -> str:
    """Return the report on a result, in one of the `FORMATS`."""
    report: str = import_module(f"{__name__}.{FORMATS[format]}").render(result)
    return report
