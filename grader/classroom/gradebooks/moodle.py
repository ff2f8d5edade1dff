"""Moodle's grading worksheet. Headings follow the teacher's language, so shape decides."""

import re

from grader.lms.gradebooks import Column, Gradebook, Person
from grader.lms.moodle import SYSTEM
from grader.lms.tables import Table, parse_number
from grader.times import time_or_none

_PARTICIPANT = re.compile(r"(\D+?)\s*(\d+)")
_GROUP = "Group Gruppe Grupo Groupe Gruppo Groep Grup Grupp Grupa Группы Группа"
_STATUS = "Status Estado Statut Stato Estat Durum Статус"
_DRAFT = re.compile(
    "(?i)draft|entwurf|borrador|brouillon|esborrany|bozza|concept|kladwerk|trabalho em curso"
    "|rascunho|utkast|черновик|taslak|wersja robocza"
)
_YES = {"yes", "ja", "sí", "oui", "sì", "sim", "да", "evet", "tak"}
_NO = {"no", "nein", "non", "nee", "não", "nej", "нет", "hayır", "nie"}


def read(table: Table) -> Gradebook | None:
    found = [(line, match) for line in table.lines if (match := _PARTICIPANT.fullmatch(line[0]))]
    grade, status = _grade_column(table), table.column(*_STATUS.split())
    words = {match[1] for _, match in found}
    has_participants = len(found) == len(table.lines) and len(words) == 1 and len(min(words)) > 2
    is_headed_so = table.column("Identifier") == 0 and (status or table.column("Maximum grade"))
    if not (is_headed_so or (grade and has_participants)) or table.column("github_username"):
        return None
    if grade is None:
        return Gradebook(table, SYSTEM, [Person(line, m[2], "") for line, m in found], [])
    group, changeable = table.column(*_GROUP.split()), _changeable_column(table, grade)
    time = table.column("Last modified (submission)") or (changeable and changeable + 1)
    if "(grade)" in table.header[time]:
        time = None
    # In blind marking there are no names, and the status comes second.
    is_blind = grade <= 2 or 1 in (status, group)
    details = [n for n in range(2, grade) if n not in (group, status)]
    people = [
        Person(
            line,
            match[2],
            "" if is_blind else line[1],
            tuple(line[column] for column in details),
            tuple(line[column] for column in ([group] if group else details)),
            match[1],
            time=time_or_none(line[time]),
            is_locked=line[changeable].casefold() in _NO,
            is_draft=bool(_DRAFT.match(line[status])),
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


def _changeable_column(table: Table, grade: int) -> int | None:
    """It comes after the maximum, and after the state of any marking workflow."""
    return table.column("Grade can be changed") or next(
        (
            index
            for index in (grade + 2, grade + 3)
            if {line[index].casefold() for line in table.lines} <= _YES | _NO
        ),
        None,
    )
