"""Moodle.

A download has `NAME_NUMBER_assignsubmission_file`, as a folder or in front of a file's name. The
number is a participant's for this one assignment, or a team's. The default team, of all who are in
no other, has none. There is no time.

The gradebook is the assignment's grading worksheet. Its headings follow the teacher's language, so
a column whose heading we do not know is found by its place and its cells.
"""

import re
from collections.abc import Sequence
from datetime import datetime

from grader.lms.downloads import Delivery, Sender, Upload
from grader.lms.entries import Entry
from grader.lms.gradebooks import Column, Dates, Gradebook, Row
from grader.lms.names import is_same_name, readings, words
from grader.lms.row_index import Evidence, Match, RowIndex
from grader.lms.system import Situation, System
from grader.lms.tables import Line, Table, parse_number
from grader.times import time_or_none

_NAME = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")
_PARTICIPANT = re.compile(r"(?P<word>\D+?)\s*(?P<id>\d+)")
_TEAM = "Group Gruppe Grupo Groupe Gruppo Groep Grup Grupp Grupa Группы Группа"
_STATUS = "Status Estado Statut Stato Estat Durum Статус"
_DUE = (
    "Due date|Fälligkeitsdatum|Date limite|Fecha de entrega|Data de venciment|Termine consegne"
    "|Data limite para submeter trabalhos|Uiterste inleverdatum|Förfallodatum"
)
_DRAFT = re.compile(
    "(?i)draft|entwurf|borrador|brouillon|esborrany|bozza|concept|kladwerk|trabalho em curso"
    "|rascunho|utkast|черновик|taslak|wersja robocza"
)
_YES = {"yes", "ja", "sí", "oui", "sì", "sim", "да", "evet", "tak", "kyllä", "ano", "igen"}
_NO = {"no", "nein", "non", "nee", "não", "nej", "нет", "hayır", "nie", "ei", "ne", "nem", "nei"}
_LIKE_A_DATE = re.compile(r"(?=.*\d[:.h ]\d\d\b).*(?<!\d)\d{4}(?!\d).* ", re.DOTALL)
"""In any language, Moodle's dates have a year, a time of day and spaces."""
_BETWEEN_PARTS = re.compile(r"\s[-–—](?=\s|$)")
"""A status has several parts. The last may be the end of an extension."""
_STALE_ROWS_BOX = (
    '"Allow updating records that have been modified more recently in Moodle than in the '
    'spreadsheet"'
)


class Moodle(System):
    name = "Moodle"
    has_lasting_ids = False
    headings = ("Identifier", *_STATUS.split())
    feedback_zip = "moodle-feedback.zip"
    no_feedback_path = "Moodle takes no feedback file for students who are in no team."

    def read_download(self, entries: Sequence[Entry]) -> list[Upload]:
        uploads = []
        for entry in entries:
            if found := _NAME.fullmatch(entry.name):
                sender = Sender(found["id"] or found["name"], found["name"], self.name)
                uploads.append(Upload(entry, sender, found["file"] or ""))
        return uploads

    def read_gradebook(self, table: Table) -> Gradebook | None:
        found = {line: match for line in table.lines if (match := _PARTICIPANT.fullmatch(line[0]))}
        grade = _grade_column(table)
        first_words = {match["word"] for match in found.values()}
        has_participants = len(found) == len(table.lines) and len(first_words) == 1
        has_participants = has_participants and len(min(first_words)) > 2
        is_headed_so = table.column("Identifier") == 0 and (
            table.column(*_STATUS.split(), "Maximum grade")
        )
        if not (is_headed_so or (grade and has_participants)) or table.column("github_username"):
            return None
        if grade is None:
            rows = [Row(line, match["id"], "") for line, match in found.items()]
            return Gradebook(table, self.name, rows, [])
        layout = _Layout(table, grade)
        rows = [layout.row(line, match["id"], match["word"]) for line, match in found.items()]
        maximum = next(filter(parse_number, (row.line[grade + 1] for row in rows)), "")
        refusal = "" if maximum else "has no maximum. Grade the assignment in points"
        column = Column(grade, table.header[grade], parse_number(maximum), maximum, refusal)
        return Gradebook(table, self.name, rows, [column], is_for_one_assignment=True)

    def match(self, sender: Sender, index: RowIndex) -> Match:
        """A team's number may be some participant's too, so the name must agree."""
        rows = [
            row
            for row in index.with_id(sender.id)
            if _is_blind(sender, row) or is_same_name(row.name, sender.name)
        ]
        if rows:
            return Match(Evidence.ID, rows)
        names = readings(sender.name)
        return Match(Evidence.TEAM, index.in_team(names) or index.with_any_cell(names))

    def name_of(self, sender: Sender, row: Row) -> str:
        return sender.name if _is_blind(sender, row) else super().name_of(sender, row)

    def feedback_path(self, sender: Sender, deliveries: Sequence[Delivery]) -> str:
        """Moodle reads the number as a team's id in a team assignment, else as a participant's.
        Either way, it is the number that the download has.
        """
        return _feedback_path(sender.name, sender.id) if sender.id.isdecimal() else ""

    def feedback_path_of_row(self, row: Row) -> str:
        return _feedback_path(row.name, row.id)

    def advice(self, situation: Situation) -> list[str]:
        advice = [
            "Moodle skips a row that was graded since the export, and a feedback file counts as "
            "grading. So upload the worksheet first, filled from a fresh export, and then the zip."
        ]
        if situation.book and situation.book.table.column("Last modified (grade)") is None:
            advice.append(
                "Moodle reads a worksheet's dates only in English. In another language it skips "
                f"every row that has been graded before, unless you tick {_STALE_ROWS_BOX}. With "
                "that box ticked, an old export undoes newer marks and comments."
            )
        if situation.has_teams and situation.senders:
            advice.append(
                f"In a team assignment, upload {self.feedback_zip} only to Moodle 4.2.3 or later. "
                "An older one may take a team's number for a student's."
            )
        return advice


def _is_blind(sender: Sender, row: Row) -> bool:
    """In blind marking, a download has a word such as "Participant" in place of each name.

    An older download of a team assignment puts the team's name in front of that word.
    """
    words_for_it = {"".join(words(row.alias)), "participant"}
    names = (part for name in readings(sender.name) for part in (name, name.rpartition("-")[2]))
    return any("".join(words(name)) in words_for_it for name in names)


def _feedback_path(name: str, id: str) -> str:
    name = re.sub(r'[_/\\:*?"<>|\x00-\x1f\x7f\ud800-\udfff]', " ", name).strip(". ")
    return f"{name or 'Participant'}_{id}_assignsubmission_file/feedback.html"


class _Layout:
    """Where a worksheet has each of its columns."""

    def __init__(self, table: Table, grade: int) -> None:
        self._status, self._team = table.column(*_STATUS.split()), table.column(*_TEAM.split())
        self._changeable = _changeable_column(table, grade)
        self._submitted = _submitted_column(table, grade, self._changeable)
        self._is_blind = grade <= 2 or 1 in (self._status, self._team)
        self._dates = [index for index in range(2, grade) if _holds_only_dates(table, index)]
        self._due = table.column(*_DUE.split("|")) or _due_column(table, self._dates)
        self._texts = [index for index in range(1, grade) if index not in self._dates]
        self._keys = [n for n in self._texts if n not in (1, self._team, self._status)]

    def row(self, line: Line, id: str, alias: str) -> Row:
        return Row(
            line,
            id,
            "" if self._is_blind else line[1],
            tuple(map(line.id, self._keys)),
            (line[self._team],) if self._team else (),
            alias,
            self._dates_in(line),
            is_locked=line[self._changeable].casefold() in _NO,
            is_draft=bool(_DRAFT.match(line[self._status])),
        )

    def _dates_in(self, line: Line) -> Dates:
        unreadable = []

        def read(text: str) -> datetime | None:
            time = _date_at_end(text)
            if time is None and re.search(r"\d", text):
                unreadable.append(text)
            return time

        statuses = [self._status] if self._status else self._texts
        parts = [part for index in statuses for part in _BETWEEN_PARTS.split(line[index])[1:]]
        extensions = [read(part) for part in parts if re.search(r"\d{4}", part)]
        submitted, due = read(line[self._submitted]), read(line[self._due])
        if self._due is None:  # Any of the other dates may be the due date.
            unreadable += (line[index] for index in self._dates if line[index])
        extended_to = max(filter(None, extensions), default=None)
        return Dates(submitted, due, extended_to, unreadable[0] if unreadable else "")


def _date_at_end(text: str) -> datetime | None:
    """The date in a text such as "Extension granted until: Monday, 9 March 2026, 11:59 PM"."""
    parts = text[-200:].split()
    endings = (" ".join(parts[start:]) for start in range(len(parts)))
    return next(filter(None, map(time_or_none, endings)), None)


def _holds_only_dates(table: Table, index: int) -> bool:
    cells = [cell for line in table.lines if (cell := line[index])]
    return bool(cells) and all(
        not _BETWEEN_PARTS.search(cell) and _LIKE_A_DATE.match(cell[:200]) for cell in cells
    )


def _due_column(table: Table, dates: Sequence[int]) -> int | None:
    """If any student has dates of their own, three columns follow the status: when submissions
    open, when they are due, and when they close. Any of the three may be empty.
    """
    if not dates:
        return None
    first = dates[0]
    while first > 2 and not any(line[first - 1] for line in table.lines):
        first -= 1
    third_is_date = first + 2 in dates or not any(line[first + 2] for line in table.lines)
    return first + 1 if third_is_date and dates[-1] <= first + 2 and first + 1 in dates else None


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
    if named := table.column("Grade can be changed"):
        return named
    for index in (grade + 2, grade + 3):
        if {line[index].casefold() for line in table.lines} <= _YES | _NO:
            return index
    return None


def _submitted_column(table: Table, grade: int, changeable: int | None) -> int | None:
    """It follows the column that says whether the grade can be changed."""
    if named := table.column("Last modified (submission)"):
        return named
    if changeable:
        index = changeable + 1
    else:  # In a language whose "yes" we do not know, it is the first column of dates.
        places = (n for n in (grade + 3, grade + 4) if _has_a_date(table, n))
        index = next(places, 0)
    return index if index and "(grade)" not in table.header[index] else None


def _has_a_date(table: Table, index: int) -> bool:
    return any(_LIKE_A_DATE.match(line[index][:200]) for line in table.lines)
