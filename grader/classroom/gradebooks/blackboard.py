"""Blackboard: a column is `TITLE [Total Pts: 10 Score] |NUMBER`, and rows go by username."""

import re

from grader.lms.blackboard import SYSTEM
from grader.lms.gradebooks import Column, Gradebook, Person
from grader.lms.tables import Table, parse_number

_COLUMN = re.compile(r"(?P<title>.*?) ?(?:\[(?P<about>[^\[\]]*)\] ?)?\|\d+", re.DOTALL)


def read(table: Table) -> Gradebook | None:
    found = {n: m for n, text in enumerate(table.header.cells) if (m := _COLUMN.fullmatch(text))}
    if not found:
        return None
    # In another language, the first three columns are still in this order.
    last, first = table.column("Last Name") or 0, table.column("First Name")
    username = table.column("Username")
    first, username = 1 if first is None else first, 2 if username is None else username
    number = table.column("Student ID")
    people = [
        Person(line, line[username], f"{line[first]} {line[last]}", (line[username], line[number]))
        for line in table.lines
        if line[username]
    ]
    columns = [
        _column(index, match["title"], match["about"] or "")
        for index, match in found.items()
        if "up to" not in (match["about"] or "")  # Totals, which Blackboard works out.
    ]
    return Gradebook(table, SYSTEM, people, columns)


def _column(index: int, title: str, about: str) -> Column:
    found = re.search(r"\d(?:[\d.,]*\d)?", about)
    maximum = re.sub(r"[.,](?=000\b)", "", found[0]) if found else ""
    shown = re.search(r"Percentage|Letter|Complete/Incomplete|Text", about)
    refusal = f"is shown as {shown[0]}. Set its primary display to Score" if shown else ""
    return Column(index, title, parse_number(maximum), maximum, refusal)
