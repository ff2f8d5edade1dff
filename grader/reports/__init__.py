"""Turns a `Result` into a report: text, JSON, HTML, JUnit XML, or Gradescope's `results.json`.

Start reading at `findings.py`. It builds everything that a report says, with the help of
`advice.py` (which failures to show) and `wording.py` (the sentences). A format only lays those
findings out. The JSON format is the exception: it exports the result's own fields.

To add a format, write one module here with a function `render(result) -> str`, and add one line to
`FORMATS`. It is then a choice for `--format`. Gradescope's format is not in that list, because it
needs more than one result and is written only by the autograder.

When you write a format:

- Get what to say from `findings.findings_of(result)`. Do not call `result.for_student()`: if the
  report is for a student, the command has already removed what only the teacher may see.
- Look at `Findings.not_graded` first. If it is set, the checks have no verdicts, as when the
  submission does not load, and a report for people shows its heading and message in their place.
- A score is a `Fraction`, which `str` prints as "19/2". `wording.points(score, max_score)` gives
  "9.5 / 10". `result.score` is None if the grader gave no score, so test for that first.
- Pass text through `wording.safe` before you print it. Text that comes from a submission can
  contain control characters, such as a terminal's escape codes.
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
