"""Writes a table as CSV, with text that no spreadsheet takes for a formula."""

import csv
import io
from collections.abc import Iterable, Sequence

from grader.lms.tables import inert
from grader.reports.wording import safe

Cell = str | int | float | None


def as_csv(headings: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(
        [_inert(value) if isinstance(value, str) else value for value in each]
        for each in (headings, *rows)
    )
    return text.getvalue().encode()


def _inert(text: str) -> str:
    return inert(safe(text).replace("\n", "\\n").replace("\t", "\\t"))
