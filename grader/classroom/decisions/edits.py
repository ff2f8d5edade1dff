"""Records the edits that `grade review` makes to the teacher's CSV files, and detects lost ones.

If a spreadsheet program opened a file before an edit, it may later save its older copy over that
edit. This looks just like a deliberate change, so the teacher is asked. To detect it, the review
records each row that it adds or removes, and how many such rows the file had afterwards.
"""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from grader.classroom import stored_json
from grader.classroom.decisions.files import EDITS, HEADINGS, MATCHES, Cells, ListRow, TeacherFiles
from grader.classroom.decisions.rows import Decision, normalised_words
from grader.errors import UsageError
from grader.lms.names import normalise_id
from grader.lms.tables import parse_score, unescape_formula
from grader.times import time_or_none

FORMAT = 1

_RowKey = tuple[object, ...]
"""A row's file name and normalised cells. Rows with the same meaning have the same key."""


@dataclass(frozen=True)
class ReviewEdit:
    """One row that the review added to a CSV file, or removed from it."""

    file: str
    cells: dict[str, str]
    is_removal: bool
    count: int
    """How many rows like this one the file had after the edit."""
    on_page: tuple[str, ...] | None = None
    """The hashes (`work_token`) of the work on the review's page, or None if the page sent none."""

    def __post_init__(self) -> None:
        if set(self.cells) != set(HEADINGS.get(self.file, ["none"])):
            raise ValueError("the cells do not match the columns of the file")


@dataclass(frozen=True)
class LostEdit:
    """An edit that the review made to a teacher's CSV file, and that the file no longer has."""

    edit: ReviewEdit
    rival: ListRow | None
    """A row that contradicts the lost one, and that restoring the edit would replace."""

    @property
    def description(self) -> str:
        """Return a message that tells the teacher which edit is missing from their CSV file."""
        edit = self.edit
        line = io.StringIO()
        csv.writer(line).writerow(edit.cells[heading] for heading in HEADINGS[edit.file])
        row = line.getvalue().strip()
        if edit.is_removal:
            return f"The review removed the row `{row}`, and {edit.file} has it again."
        text = f"The review saved the row `{row}`, and {edit.file} no longer has it."
        return f"{text} It would replace {self.rival.place}." if self.rival else text


def with_edit(
    files: TeacherFiles,
    name: str,
    old: Cells | None,
    new: Cells | None,
    on_page: tuple[str, ...] | None = None,
) -> TeacherFiles:
    """Return the teacher's files with the CSV row `old` replaced by `new`.

    The edit is also recorded in review-edits.json, to detect if a spreadsheet later overwrites it.

    `name` is the CSV file's name. If `old` is None, a row is added. If `new` is None, one is
    removed.
    """
    changed = files.with_change(name, old, new)
    counts = _count_rows(changed, [name])
    made = {}
    for cells, is_removal in ((old, True), (new, False)):
        if cells:
            key = _row_key(name, cells)
            made[key] = ReviewEdit(name, dict(cells), is_removal, counts[key], on_page)

    def is_outdated(edit: ReviewEdit) -> bool:
        if _row_key(edit.file, edit.cells) in made:
            return True
        # A lost row no longer matters if the new row decides the same thing.
        is_rival = new and edit.file == name and _are_rivals(name, edit.cells, new)
        return bool(is_rival and not edit.is_removal and not counts[_row_key(name, edit.cells)])

    kept = [edit for edit in _recorded_edits(files) if not is_outdated(edit)]
    return _with_record(changed, [*kept, *made.values()])


def work_on_page(files: TeacherFiles) -> Callable[[Decision], tuple[str, ...] | None]:
    """Return a function that looks up which work the review showed when a decision was saved.

    That function returns the hashes (`work_token`) of that work, or None if the review did not save
    the decision.
    """
    added = (edit for edit in _recorded_edits(files) if not edit.is_removal)
    tokens = {_row_key(edit.file, edit.cells): edit.on_page for edit in added}

    def look_up(decision: Decision) -> tuple[str, ...] | None:
        return tokens.get(_row_key(decision.file, decision.row.cells)) if tokens else None

    return look_up


def lost_edits(files: TeacherFiles) -> list[LostEdit]:
    """Return the review's recorded edits that the CSV files no longer have."""
    edits = _recorded_edits(files)
    counts = _count_rows(files, {edit.file for edit in edits})
    lost = [edit for edit in edits if _rows_to_redo(edit, counts)]
    removed = {_row_key(edit.file, edit.cells) for edit in lost if edit.is_removal}
    found = []
    for edit in lost:
        rows = () if edit.is_removal else files.rows(edit.file)
        others = (row for row in rows if _row_key(edit.file, row.cells) not in removed)
        rivals = (row for row in others if _are_rivals(edit.file, edit.cells, row.cells))
        found.append(LostEdit(edit, next(rivals, None)))
    return found


def with_lost_edits_restored(files: TeacherFiles) -> TeacherFiles:
    """Return the teacher's files after redoing each edit of the review that they no longer have.

    Any other changes to the files stay.
    """
    removals_first = sorted(lost_edits(files), key=lambda each: not each.edit.is_removal)
    for lost in removals_first:
        edit, rival = lost.edit, lost.rival
        if rival and any(row.cells == rival.cells for row in files.rows(edit.file)):
            files = with_edit(files, edit.file, rival.cells, edit.cells, edit.on_page)
        key = _row_key(edit.file, edit.cells)
        for _ in range(_rows_to_redo(edit, _count_rows(files, [edit.file]))):
            if edit.is_removal:
                rows = (row.cells for row in files.rows(edit.file))
                old = next(cells for cells in rows if _row_key(edit.file, cells) == key)
                files = files.with_change(edit.file, old, None)
            else:
                files = files.with_change(edit.file, None, edit.cells)
    return files


def with_lost_edits_dropped(files: TeacherFiles) -> TeacherFiles:
    """Return the teacher's files after giving up the review's edits that they no longer have.

    Those edits are removed from review-edits.json. No CSV file changes.
    """
    lost = [each.edit for each in lost_edits(files)]
    if not lost:
        return files
    return _with_record(files, [edit for edit in _recorded_edits(files) if edit not in lost])


def _rows_to_redo(edit: ReviewEdit, counts: Counter[_RowKey]) -> int:
    """Return how many CSV rows must be added or removed to redo an edit that the review made.

    That is 0 if the file still has the edit. `counts` says how often each row is in the file now.
    """
    difference = counts[_row_key(edit.file, edit.cells)] - edit.count
    return max(difference if edit.is_removal else -difference, 0)


def _count_rows(files: TeacherFiles, names: Iterable[str]) -> Counter[_RowKey]:
    return Counter(_row_key(name, row.cells) for name in names for row in files.rows(name))


def _row_key(file: str, cells: Cells) -> _RowKey:
    return file, *(_normalised_cell(heading, cells[heading]) for heading in HEADINGS[file])


@lru_cache(maxsize=2**16)
def _normalised_cell(heading: str, cell: str) -> object:
    """Return a cell's value in a form that stays equal when a spreadsheet saves the file.

    A spreadsheet may reformat a number or a date, or drop a leading quote.
    """
    text = unescape_formula(cell)
    if heading in ("comment", "reason"):
        return " ".join(text.split())
    if heading in ("points", "score") and parse_score(text)[0] is not None:
        return str(parse_score(text))
    if heading == "until" and (time := time_or_none(text)):
        return time
    return normalise_id(normalised_words(text))


def _are_rivals(file: str, one: Cells, other: Cells) -> bool:
    """Return whether two different rows of a teacher's CSV file compete with each other.

    They do if they set the same thing, such as the score, for the same student and exercise.
    """
    if file == MATCHES or _row_key(file, one) == _row_key(file, other):
        return False
    if "criterion" in one and not (one["criterion"] and one["points"] and other["points"]):
        return False
    # "exercise-03" and "3" mean the same exercise. An empty cell may mean any.
    exercises = {
        re.sub(r"^\D*0*(?=\d+$)", "", each["exercise"].casefold()) for each in (one, other)
    }
    return len(exercises - {""}) <= 1 and all(
        _normalised_cell(heading, one.get(heading, ""))
        == _normalised_cell(heading, other.get(heading, ""))
        for heading in ("student_id", "criterion")
    )


def _recorded_edits(files: TeacherFiles) -> list[ReviewEdit]:
    data = files.contents[EDITS]
    return [] if data == b"" else _parse_edits(files.folder / EDITS, data)


@lru_cache(maxsize=2)
def _parse_edits(path: Path, data: bytes | None) -> list[ReviewEdit]:
    """Parse review-edits.json. Raise UsageError if it is damaged, or is in a newer format."""
    try:
        record = json.loads(data or b"")
        if record["format"] > FORMAT:
            raise UsageError(f"{path} was written by a newer Plygrade. Upgrade this one.")
        return stored_json.convert(record["edits"], list[ReviewEdit])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise UsageError(
            f"{path} is damaged, or cannot be read. It records the review's edits. Check that your "
            "lists have all of those, and then delete it."
        ) from None


def _with_record(files: TeacherFiles, edits: list[ReviewEdit]) -> TeacherFiles:
    """Return the teacher's files with these edits as the contents of review-edits.json."""
    return files.with_file(EDITS, stored_json.to_json({"format": FORMAT, "edits": edits}).encode())
