"""Moodle's grading worksheet. Headings follow the teacher's language, so shape decides."""

import re

from grader.batch.gradebooks.model import Column, Gradebook, Person
from grader.batch.tables import Table, parse_number
from grader.submissions.downloads.moodle import SYSTEM

_PARTICIPANT = re.compile(r"(\D+?)\s*(\d+)")
_GROUP = ("Group", "Gruppe", "Grupo", "Groupe", "Gruppo", "Groep")
_STATUS = ("Status", "Estado", "Statut", "Stato")


def read(table: Table) -> Gradebook | None:
    found = [(line, match) for line in table.lines if (match := _PARTICIPANT.fullmatch(line[0]))]
    grade = _grade_column(table)
    words = {match[1] for _, match in found}
    is_worksheet = table.column("Identifier") == 0 or (
        grade and len(found) == len(table.lines) and len(words) == 1 and len(min(words)) > 2
    )
    if not is_worksheet:
        return None
    if grade is None:
        return Gradebook(table, SYSTEM, [Person(line, m[2], "") for line, m in found], [])
    # In blind marking there are no names, and the status comes second.
    is_blind = grade <= 2 or 1 in (table.column(*_STATUS), table.column(*_GROUP))
    group = table.column(*_GROUP)
    details = [n for n in range(2, grade) if n not in (group, table.column(*_STATUS))]
    people = [
        Person(
            line,
            match[2],
            "" if is_blind else line[1],
            tuple(line[column] for column in details),
            line[group],
            match[1],
        )
        for line, match in found
    ]
    maximum = found[0][0][grade + 1] if found else ""
    refusal = "" if parse_number(maximum) else "has no maximum. Grade the assignment in points"
    column = Column(grade, table.header[grade], parse_number(maximum), maximum, refusal)
    return Gradebook(table, SYSTEM, people, [column])


def _grade_column(table: Table) -> int | None:
    """The maximum comes after the grade, and is the last column with one number throughout."""
    if grade := table.column("Grade"):
        return grade
    for index in range(len(table.header.raw) - 1, 1, -1):
        values = {parse_number(line[index]) for line in table.lines}
        if len(values) == 1 and all(values):
            before = [line[index - 1] for line in table.lines]
            if all(cell in ("", "-") or parse_number(cell) is not None for cell in before):
                return index - 1
    return None
