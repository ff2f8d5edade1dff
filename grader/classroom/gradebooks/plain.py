"""A teacher's own list: a name or an id for each student, and other columns for marks.

GitHub Classroom's roster is one too. Where there is no column for marks, one is added.
"""

import re

from grader.lms.gradebooks import Column, Gradebook, Person
from grader.lms.tables import Table

SYSTEM = "list"
_KEY = re.compile(
    r"(?i)(student[ _]?)?(s?id( number)?|number)|identifier|(github[ _])?user ?name|login"
    r"|e-?mail( address)?"
)


def read(table: Table) -> Gradebook | None:
    keys = [index for index, text in enumerate(table.header.cells) if _KEY.fullmatch(text)]
    whole = table.column("Name", "Full name", "Student", "Student name")
    parts = [table.column("First name"), table.column("Last name", "Surname")]
    names = [whole] if whole is not None else [part for part in parts if part is not None]
    if not keys and not names:
        return None
    people, group = [], table.column("group_name")
    for line in table.lines:
        name = " ".join(line[index] for index in names).strip()
        own = tuple(line[index] for index in keys if line[index])
        if own or name:
            people.append(Person(line, own[0] if own else name, name, own, (line[group],)))
    columns = [
        Column(index, text, None)
        for index, text in enumerate(table.header.cells)
        if text and index not in (*keys, *names, *parts, group, table.column("github_id"))
    ]
    return Gradebook(table, SYSTEM, people, columns)
