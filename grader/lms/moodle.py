"""Reads the downloads and gradebooks of Moodle, and names the files of its feedback zip.

In a download, `NAME_NUMBER_assignsubmission_file` is the name of a folder or the start of a file's
name. The number identifies a team, or a student in this one assignment (a "participant"). Students
who are in no team form a default team, which has no number. A download has no times.

The gradebook is the assignment's grading worksheet. Its headings are in the teacher's language. So
if a heading is not known, the column is found by its position and by what its cells contain.
"""

import re
from collections.abc import Sequence
from datetime import datetime

from grader.lms.downloads import Delivery, Sender, Upload
from grader.lms.entries import Entry
from grader.lms.gradebooks import Column, Dates, Gradebook, GradebookRow
from grader.lms.names import is_same_name, possible_decodings, squeeze
from grader.lms.row_index import FoundRows, IdentifiedBy, RowIndex
from grader.lms.system import AdviceContext, System
from grader.lms.tables import Line, Table, parse_number
from grader.times import time_or_none

_ENTRY_NAME = re.compile(
    r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?"
)
_PARTICIPANT = re.compile(r"(?P<word>\D+?)\s*(?P<id>\d+)")
_TEAM_HEADINGS = "Group Gruppe Grupo Groupe Gruppo Groep Grup Grupp Grupa Группы Группа"
_STATUS_HEADINGS = "Status Estado Statut Stato Estat Durum Статус"
_DUE_HEADINGS = (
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
"""A pattern for a Moodle date in any language: a year, a time of day and at least one space."""
_STATUS_SEPARATOR = re.compile(r"\s[-–—](?=\s|$)")
"""The dash between the parts of a status. The last part may say when an extension ends."""
_MAX_DATE_LENGTH = 200
_OVERWRITE_CHECKBOX = (
    '"Allow updating records that have been modified more recently in Moodle than in the '
    'spreadsheet"'
)


class Moodle(System):
    """The Moodle LMS. See `System` for what each attribute and method means."""

    name = "Moodle"
    has_lasting_ids = False
    headings = ("Identifier", *_STATUS_HEADINGS.split())
    feedback_zip = "moodle-feedback.zip"
    why_no_feedback_path = "Moodle takes no feedback file for students who are in no team."

    def read_download(self, entries: Sequence[Entry]) -> list[Upload]:
        uploads = []
        for entry in entries:
            if found := _ENTRY_NAME.fullmatch(entry.name):
                sender = Sender(found["id"] or found["name"], found["name"], self.name)
                uploads.append(Upload(entry, sender, found["file"] or ""))
        return uploads

    def read_gradebook(self, table: Table) -> Gradebook | None:
        participants = {
            line: found for line in table.lines if (found := _PARTICIPANT.fullmatch(line[0]))
        }
        grade = _find_grade_column(table)
        # Every row of a worksheet starts with the same word and a number, as in "Participant 12".
        first_words = {found["word"] for found in participants.values()}
        has_participants = (
            len(participants) == len(table.lines)
            and len(first_words) == 1
            and len(min(first_words)) > 2
        )
        has_known_headings = table.column("Identifier") == 0 and (
            table.column(*_STATUS_HEADINGS.split(), "Maximum grade")
        )
        is_worksheet = has_known_headings or (grade and has_participants)
        # The roster of GitHub Classroom also starts with a column "identifier".
        if not is_worksheet or table.column("github_username"):
            return None
        if grade is None:
            rows = [GradebookRow(line, found["id"], "") for line, found in participants.items()]
            return Gradebook(table, self.name, rows, [])
        layout = _Layout(table, grade)
        rows = [
            layout.read_row(line, found["id"], found["word"])
            for line, found in participants.items()
        ]
        maximum = next(filter(parse_number, (row.line[grade + 1] for row in rows)), "")
        refusal = "" if maximum else "has no maximum. Grade the assignment in points"
        column = Column(grade, table.header[grade], parse_number(maximum), maximum, refusal)
        return Gradebook(table, self.name, rows, [column], is_for_one_assignment=True)

    def find_rows(self, sender: Sender, index: RowIndex) -> FoundRows:
        """Find the gradebook row of the student who handed in some work, or the rows of the team.

        A student is found by their name and by the number in the download's file names. The number
        alone is not enough, because a team and a student can have the same number.
        """
        rows = [
            row
            for row in index.with_id(sender.id)
            if _is_blind(sender, row) or is_same_name(row.name, sender.name)
        ]
        if rows:
            return FoundRows(IdentifiedBy.ID, rows)
        names = possible_decodings(sender.name)
        return FoundRows(
            IdentifiedBy.TEAM, index.in_team(names) or index.with_team_among_keys(names)
        )

    def name_of(self, sender: Sender, row: GradebookRow) -> str:
        return sender.name if _is_blind(sender, row) else super().name_of(sender, row)

    def feedback_path(self, sender: Sender, deliveries: Sequence[Delivery]) -> str:
        """Return the path of a student's or team's report in the zip that Moodle imports.

        Moodle reads the number in the path as a team's id in a team assignment, and otherwise as
        the student's id in this assignment. In both cases it is the number that the download has.
        Return "" for the default team (the students who are in no team), which has no number.
        """
        return _make_feedback_path(sender.name, sender.id) if sender.id.isdecimal() else ""

    def feedback_path_of_row(self, row: GradebookRow) -> str:
        return _make_feedback_path(row.name, row.id)

    def advice(self, situation: AdviceContext) -> list[str]:
        advice = [
            "Moodle skips a row that was graded since the export, and a feedback file counts as "
            "grading. So upload the worksheet first, filled from a fresh export, and then the zip."
        ]
        if situation.book and situation.book.table.column("Last modified (grade)") is None:
            advice.append(
                "Moodle reads a worksheet's dates only in English. In another language it skips "
                f"every row that has been graded before, unless you tick {_OVERWRITE_CHECKBOX}. "
                "With that box ticked, an old export undoes newer marks and comments."
            )
        if situation.has_teams and situation.senders:
            advice.append(
                f"In a team assignment, upload {self.feedback_zip} only to Moodle 4.2.3 or later. "
                "An older one may take a team's number for a student's."
            )
        return advice


def _is_blind(sender: Sender, row: GradebookRow) -> bool:
    """Return whether a name in a download is only a word like "Participant" (blind marking).

    In a team assignment, older versions of Moodle put the team's name in front of that word.
    """
    placeholders = {squeeze(row.alias), "participant"}
    for name in possible_decodings(sender.name):
        without_team = name.rpartition("-")[2]
        if squeeze(name) in placeholders or squeeze(without_team) in placeholders:
            return True
    return False


def _make_feedback_path(name: str, id: str) -> str:
    name = re.sub(r'[_/\\:*?"<>|\x00-\x1f\x7f\ud800-\udfff]', " ", name).strip(". ")
    return f"{name or 'Participant'}_{id}_assignsubmission_file/feedback.html"


class _Layout:
    """The positions of the columns in a grading worksheet, which is Moodle's CSV file for marks."""

    def __init__(self, table: Table, grade: int) -> None:
        self._status = table.column(*_STATUS_HEADINGS.split())
        self._team = table.column(*_TEAM_HEADINGS.split())
        self._changeable = _find_changeable_column(table, grade)
        self._submitted = _find_submitted_column(table, grade, self._changeable)
        # Column 1 has the student's name, except in blind marking.
        self._is_blind = grade <= 2 or 1 in (self._status, self._team)
        self._dates = [index for index in range(2, grade) if _holds_only_dates(table, index)]
        named_due = table.column(*_DUE_HEADINGS.split("|"))
        self._due = named_due or _guess_due_column(table, self._dates)
        self._texts = [index for index in range(1, grade) if index not in self._dates]
        self._keys = [index for index in self._texts if index not in (1, self._team, self._status)]

    def read_row(self, line: Line, id: str, alias: str) -> GradebookRow:
        return GradebookRow(
            line,
            id,
            name="" if self._is_blind else line[1],
            keys=tuple(map(line.id, self._keys)),
            teams=(line[self._team],) if self._team else (),
            alias=alias,
            dates=self._read_dates(line),
            is_locked=line[self._changeable].casefold() in _NO,
            is_draft=bool(_DRAFT.match(line[self._status])),
        )

    def _read_dates(self, line: Line) -> Dates:
        unreadable = []

        def read(text: str) -> datetime | None:
            time = _parse_date_at_end(text)
            if time is None and re.search(r"\d", text):
                unreadable.append(text)
            return time

        # If the status column is not known, any column of text could be it.
        status_columns = [self._status] if self._status else self._texts
        extensions = []
        for index in status_columns:
            later_parts = _STATUS_SEPARATOR.split(line[index])[1:]
            extensions += [read(part) for part in later_parts if re.search(r"\d{4}", part)]
        submitted = read(line[self._submitted])
        due = read(line[self._due])
        if self._due is None:  # Any of the other dates may be the due date.
            unreadable += (line[index] for index in self._dates if line[index])
        extended_to = max(filter(None, extensions), default=None)
        return Dates(submitted, due, extended_to, unreadable[0] if unreadable else "")


def _parse_date_at_end(text: str) -> datetime | None:
    """Parse the date in a text like "Extension granted until: Monday, 9 March 2026, 11:59 PM"."""
    parts = text[-_MAX_DATE_LENGTH:].split()
    endings = (" ".join(parts[start:]) for start in range(len(parts)))
    return next(filter(None, map(time_or_none, endings)), None)


def _holds_only_dates(table: Table, index: int) -> bool:
    cells = [cell for line in table.lines if (cell := line[index])]
    return bool(cells) and all(
        not _STATUS_SEPARATOR.search(cell) and _LIKE_A_DATE.match(cell[:_MAX_DATE_LENGTH])
        for cell in cells
    )


def _guess_due_column(table: Table, dates: Sequence[int]) -> int | None:
    """Find the due date's column by its position. `dates` are the columns that hold only dates.

    If any student has dates that differ from the class's, three columns follow the "Status" column:
    when submissions open, when they are due, and when they close. Any of the three may be empty.
    Return None if it is not clear which is the middle one.
    """
    if not dates:
        return None
    first = dates[0]
    while first > 2 and _is_empty(table, first - 1):
        first -= 1
    second, third = first + 1, first + 2
    third_fits = third in dates or _is_empty(table, third)
    return second if second in dates and third_fits and dates[-1] <= third else None


def _is_empty(table: Table, index: int) -> bool:
    return not any(line[index] for line in table.lines)


def _find_grade_column(table: Table) -> int | None:
    """Return the index of the column for grades in Moodle's gradebook, or None if it has none.

    If the heading is not in English, look for the column with the maximum grade, which comes just
    after the one for grades. It is the last column with the same number in every row.
    """
    if grade := table.column("Grade"):
        return grade
    for index in range(len(table.header.raw) - 1, 1, -1):
        values = {parse_number(line[index]) for line in table.lines}
        if len(values) == 1 and all(values):
            before = [line[index - 1] for line in table.lines]
            if all(cell in ("", "-") or parse_number(cell) is not None for cell in before):
                return index - 1
    return None


def _find_changeable_column(table: Table, grade: int) -> int | None:
    """Return the index of the column "Grade can be changed", or None if it is not found.

    It comes after the column "Maximum Grade", and after Moodle's column for the state of the
    marking workflow if there is one. `grade` is the index of the column for grades.
    """
    if named := table.column("Grade can be changed"):
        return named
    for index in (grade + 2, grade + 3):
        if {line[index].casefold() for line in table.lines} <= _YES | _NO:
            return index
    return None


def _find_submitted_column(table: Table, grade: int, changeable: int | None) -> int | None:
    """Return the index of the column that says when work was handed in, or None if not found.

    It comes just after the column "Grade can be changed", whose index is `changeable`.
    """
    if named := table.column("Last modified (submission)"):
        return named
    if changeable:
        index = changeable + 1
    else:
        # The language's word for "yes" is not known, so take the first column with a date.
        places = (n for n in (grade + 3, grade + 4) if _has_a_date(table, n))
        index = next(places, 0)
    return index if index and "(grade)" not in table.header[index] else None


def _has_a_date(table: Table, index: int) -> bool:
    return any(_LIKE_A_DATE.match(line[index][:_MAX_DATE_LENGTH]) for line in table.lines)
