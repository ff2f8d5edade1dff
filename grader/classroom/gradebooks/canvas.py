"""Canvas: a column is `TITLE (NUMBER)`, and a row above the students holds the maximums."""

import re

from grader.lms.canvas import SYSTEM
from grader.lms.gradebooks import Column, Gradebook, Person
from grader.lms.tables import Table, parse_number

_COLUMN = re.compile(r"(.*) \(\d+\)", re.DOTALL)


def read(table: Table) -> Gradebook | None:
    id = table.column("ID")
    titles = {
        n: m[1] for n, text in enumerate(table.header.cells) if (m := _COLUMN.fullmatch(text))
    }
    if id is None or not (titles or table.column("SIS User ID", "SIS Login ID")):
        return None
    keys = [table.column(name) for name in ("SIS User ID", "SIS Login ID", "Integration ID")]
    name = table.column("Student")
    names = range(id) if name is None else [name]  # It may come as a last and a first name.
    people = [
        Person(line, line[id], ", ".join(line[n] for n in names), tuple(line[key] for key in keys))
        for line in table.lines
        if line[id]
    ]
    notes = [line for line in table.lines if not line[id]]
    columns = []
    for index, title in titles.items():
        maximum = next((line[index] for line in notes if parse_number(line[index]) is not None), "")
        if not any(line[index] == "(read only)" for line in notes):
            columns.append(Column(index, title, parse_number(maximum), maximum))
    return Gradebook(table, SYSTEM, people, columns)
