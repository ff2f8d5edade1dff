"""Brightspace: a column is `TITLE Points Grade <Numeric MaxPoints:10>`, and ids start with `#`."""

import re

from grader.lms.brightspace import SYSTEM
from grader.lms.gradebooks import Column, Gradebook, Person
from grader.lms.tables import Table, parse_number

_COLUMN = re.compile(r"(?P<title>.*?) Points Grade(?: ?<(?P<about>.*)>)?", re.DOTALL)


def read(table: Table) -> Gradebook | None:
    found = {n: m for n, text in enumerate(table.header.cells) if (m := _COLUMN.fullmatch(text))}
    if not found and table.column("End-of-Line Indicator") is None:
        return None
    ids = [table.column(name) for name in ("Username", "OrgDefinedId", "Email")]
    first, last = table.column("First Name"), table.column("Last Name")
    people = []
    for line in table.lines:
        if keys := tuple(filter(None, (line[column].lstrip("#") for column in ids))):
            people.append(Person(line, keys[0], f"{line[first]} {line[last]}".strip(), keys))
    columns = []
    for index, match in found.items():
        maximum = re.search(r"MaxPoints: ?([\d.,]+)", match["about"] or "")
        text = maximum[1] if maximum else ""
        columns.append(Column(index, match["title"], parse_number(text), text))
    return Gradebook(table, SYSTEM, people, columns)
