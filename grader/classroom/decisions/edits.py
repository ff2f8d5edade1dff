"""Records the edits that Plygrade makes to the teacher's CSV files, and detects lost ones.

`grade review` and `grade merge` make such edits. If a spreadsheet program opened a file before an
edit, it may later save its older copy over that edit. This looks just like a deliberate change, so
the teacher is asked. To detect it, each row that is added or removed is recorded, with how many
such rows the file had afterwards.
"""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from grader.classroom import stored_json
from grader.classroom.decisions.files import (
    EDITS,
    HEADINGS,
    MATCHES,
    RUBRIC,
    Cells,
    ListRow,
    RowChange,
    TeacherFiles,
    row_text,
)
from grader.classroom.decisions.rows import Decision, normalised_words
from grader.classroom.decisions.rubric import item_key
from grader.errors import UsageError
from grader.lms.names import normalise_id
from grader.lms.tables import parse_score, unescape_formula
from grader.times import time_or_none

FORMAT = 1

RowKey = tuple[object, ...]
"""A row's file name and normalised cells. Rows with the same meaning have the same key."""


@dataclass(frozen=True)
class ReviewEdit:
    """One row that the review or a merge added to a CSV file, or removed from it."""

    file: str
    cells: dict[str, str]
    is_removal: bool
    count: int
    """How many rows like this one the file had after the edit."""
    on_page: tuple[str, ...] | None = None
    """The hashes of the work and the notices on the review's page, or None if it sent none."""
    merge: int = 0
    """The number of the merge that made the edit, or 0 if the review made it."""
    rival: dict[str, str] | None = None
    """A row that this merged row contradicts. The teacher must remove or change one of the two."""

    def __post_init__(self) -> None:
        if set(self.cells) != set(HEADINGS.get(self.file, ["none"])):
            raise ValueError("the cells do not match the columns of the file")

    @cached_property
    def key(self) -> RowKey:
        return row_key(self.file, self.cells)


@dataclass(frozen=True)
class _Record:
    """The contents of review-edits.json."""

    format: int = FORMAT
    saves: int = 0
    """How often the record has been changed. An older copy of a folder has a lower number."""
    edits: Sequence[ReviewEdit] = ()


class NewEdit(NamedTuple):
    """A change to make to a CSV file, with the fields of `ReviewEdit` to record for it."""

    change: RowChange
    on_page: tuple[str, ...] | None = None
    rival: Cells | None = None


@dataclass(frozen=True)
class LostEdit:
    """An edit that was made to a teacher's CSV file, and that the file no longer has."""

    edit: ReviewEdit
    rival: ListRow | None
    """A row that contradicts the lost one, and that restoring the edit would replace."""

    @property
    def description(self) -> str:
        """Return a message that tells the teacher which edit is missing from their CSV file."""
        edit, row = self.edit, row_text(self.edit.cells)
        author = "A merge" if edit.merge else "The review"
        if edit.is_removal:
            return f"{author} removed the row `{row}`, and {edit.file} has it again."
        text = f"{author} saved the row `{row}`, and {edit.file} no longer has it."
        return f"{text} It would replace {self.rival.place}." if self.rival else text


def with_edit(
    files: TeacherFiles,
    name: str,
    old: Cells | None,
    new: Cells | None,
    on_page: tuple[str, ...] | None = None,
) -> TeacherFiles:
    """Return the teacher's files after an edit in the review: `new` replaces the CSV row `old`.

    `name` is the CSV file's name. If `old` is None, a row is added. If `new` is None, one is
    removed.
    """
    return with_edits(files, name, [NewEdit(RowChange(old, new), on_page)])


def with_edits(
    files: TeacherFiles, name: str, edits: Sequence[NewEdit], merge: int = 0
) -> TeacherFiles:
    """Return the teacher's files with some rows of the CSV file `name` changed.

    The edits are also recorded in review-edits.json, to detect if a spreadsheet later overwrites
    them. `merge` is the number of the merge that makes them, if any.
    """
    changed = files.with_changes(name, [each.change for each in edits])
    counts = _count_rows(changed, [name])
    made = {}
    for (old, new), on_page, rival in edits:
        for cells, is_removal in ((old, True), (new, False)):
            if cells:
                full = {heading: cells.get(heading, "") for heading in HEADINGS[name]}
                key, other = row_key(name, full), dict(rival) if rival else None
                made[key] = ReviewEdit(name, full, is_removal, counts[key], on_page, merge, other)
    added = [each.cells for each in made.values() if not each.is_removal]

    def is_outdated(edit: ReviewEdit) -> bool:
        if edit.key in made:
            return True
        # A lost row no longer matters if a new row decides the same thing.
        is_gone = edit.file == name and not edit.is_removal and not counts[edit.key]
        return is_gone and any(are_rivals(name, edit.cells, new) for new in added)

    kept = [edit for edit in _read_record(files).edits if not is_outdated(edit)]
    return _with_record(changed, [*kept, *made.values()])


def count_saves(files: TeacherFiles) -> int:
    """Return how many changes have been recorded for these files. The number only grows."""
    return _read_record(files).saves


def edited_rows(files: TeacherFiles) -> set[RowKey]:
    """Return the keys of the rows that are recorded as having been added or removed."""
    return {edit.key for edit in _read_record(files).edits}


def work_on_page(files: TeacherFiles) -> Callable[[Decision], tuple[str, ...] | None]:
    """Return a function that looks up what the review showed when a decision was saved.

    That function returns the hashes of that work and its notices, or None if the review did not
    save the decision.
    """
    added = (edit for edit in _read_record(files).edits if not edit.is_removal)
    tokens = {edit.key: edit.on_page for edit in added}

    def look_up(decision: Decision) -> tuple[str, ...] | None:
        return tokens.get(row_key(decision.file, decision.row.cells)) if tokens else None

    return look_up


def open_conflicts(files: TeacherFiles) -> Iterator[tuple[Cells, Cells]]:
    """Yield each merged row that contradicts another, and that other, while both are there."""
    edits = [edit for edit in _read_record(files).edits if edit.rival and not edit.is_removal]
    counts = _count_rows(files, {edit.file for edit in edits})
    for edit in edits:
        if edit.rival and counts[edit.key] and counts[row_key(edit.file, edit.rival)]:
            yield edit.cells, edit.rival


def lost_edits(files: TeacherFiles) -> list[LostEdit]:
    """Return the recorded edits that the CSV files no longer have.

    Changes that are surely deliberate are left out. A merge is saved all at once, so a stale copy
    lacks all of its edits, and not just some. The teacher is asked to remove a row that is in
    conflict. And an item of the rubric is meant to be changed, so only its absence is a loss.
    """
    edits = _read_record(files).edits
    counts = _count_rows(files, {edit.file for edit in edits})
    missing = [edit for edit in edits if _rows_to_redo(edit, counts)]
    if not missing:
        return []
    removed = {edit.key for edit in missing if edit.is_removal}
    in_conflict = {edit.key for edit in edits if edit.rival}
    in_conflict |= {row_key(edit.file, edit.rival) for edit in edits if edit.rival}
    kept_merges = {(e.merge, e.file) for e in edits if e.merge and not _rows_to_redo(e, counts)}
    rows_by_subject: dict[tuple[str, object], list[ListRow]] = {}
    for name in {edit.file for edit in missing}:
        for row in files.rows(name):
            if (key := row_key(name, row.cells)) not in removed:
                rows_by_subject.setdefault((name, key[1]), []).append(row)
    found = []
    for edit in missing:
        rows = () if edit.is_removal else rows_by_subject.get((edit.file, edit.key[1]), ())
        rival = next((row for row in rows if are_rivals(edit.file, edit.cells, row.cells)), None)
        is_rewritten = rival is not None and (
            edit.file == RUBRIC or (bool(edit.merge) and rival["marker"] == edit.cells["marker"])
        )
        is_settled = edit.key in in_conflict and (bool(rows) or edit.is_removal)
        if not (is_rewritten or is_settled or (edit.merge, edit.file) in kept_merges):
            found.append(LostEdit(edit, rival))
    return found


def with_lost_edits_restored(files: TeacherFiles) -> TeacherFiles:
    """Return the teacher's files after redoing each recorded edit that they no longer have.

    Any other changes to the files stay.
    """
    lost = lost_edits(files)
    for name in dict.fromkeys(each.edit.file for each in lost):
        own = [each for each in lost if each.edit.file == name]
        counts = _count_rows(files, [name])
        present = {row_key(name, row.cells): row.cells for row in files.rows(name)}
        # A merged row goes back beside its rival, as the merge would have put it.
        rivals = {e.rival.place: e.rival.cells for e in own if e.rival and not e.edit.merge}
        changes = []
        for edit in (each.edit for each in own):
            redo = (present[edit.key], None) if edit.is_removal else (None, edit.cells)
            changes += [RowChange(*redo)] * _rows_to_redo(edit, counts)
        files = files.with_changes(name, changes)
        if rivals:
            files = with_edits(files, name, [NewEdit(RowChange(r, None)) for r in rivals.values()])
    return files


def with_lost_edits_dropped(files: TeacherFiles) -> TeacherFiles:
    """Return the teacher's files after giving up the recorded edits that they no longer have.

    Those edits are removed from review-edits.json. No CSV file changes.
    """
    lost = {each.edit.key for each in lost_edits(files)}
    if not lost:
        return files
    return _with_record(files, [edit for edit in _read_record(files).edits if edit.key not in lost])


def row_key(file: str, cells: Cells) -> RowKey:
    """Return a value that is equal for two rows of a CSV file if they mean the same."""
    return _row_key(file, tuple(map(cells.get, HEADINGS[file])))


@lru_cache(maxsize=2**16)
def _row_key(file: str, texts: tuple[str | None, ...]) -> RowKey:
    cells = zip(HEADINGS[file], texts, strict=True)
    return file, *(_normalised_cell(heading, text or "") for heading, text in cells)


def _rows_to_redo(edit: ReviewEdit, counts: Counter[RowKey]) -> int:
    """Return how many CSV rows must be added or removed to redo a recorded edit.

    That is 0 if the file still has the edit. `counts` says how often each row is in the file now.
    """
    difference = counts[edit.key] - edit.count
    return max(difference if edit.is_removal else -difference, 0)


def _count_rows(files: TeacherFiles, names: Iterable[str]) -> Counter[RowKey]:
    return Counter(row_key(name, row.cells) for name in names for row in files.rows(name))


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
    if heading in ("until", "time") and (time := time_or_none(text)):
        return time
    return normalise_id(normalised_words(text))


def are_rivals(file: str, one: Cells, other: Cells) -> bool:
    """Return whether two different rows of a teacher's CSV file compete with each other.

    They do if they set the same thing, such as the score, for the same student and exercise, or
    if they define the same item of the rubric.
    """
    if file == MATCHES or row_key(file, one) == row_key(file, other):
        return False
    if file == RUBRIC:
        return item_key(one["item"]) == item_key(other["item"])
    if "criterion" in one and not (one["criterion"] and one["points"] and other["points"]):
        return False
    return may_be_same_exercise(one, other) and all(
        _normalised_cell(heading, one.get(heading, ""))
        == _normalised_cell(heading, other.get(heading, ""))
        for heading in ("student_id", "criterion")
    )


def may_be_same_exercise(one: Cells, other: Cells) -> bool:
    """Return whether two rows could be for the same exercise.

    "exercise-03" and "3" mean the same. An empty cell may mean any.
    """
    names = {re.sub(r"^\D*0*(?=\d+$)", "", each["exercise"].casefold()) for each in (one, other)}
    return len(names - {""}) <= 1


def _read_record(files: TeacherFiles) -> _Record:
    data = files.contents[EDITS]
    return _Record() if data == b"" else _parse_record(files.folder / EDITS, data)


@lru_cache(maxsize=2)
def _parse_record(path: Path, data: bytes | None) -> _Record:
    """Parse review-edits.json. Raise UsageError if it is damaged, or is in a newer format."""
    try:
        record = json.loads(data or b"")
        if record["format"] > FORMAT:
            raise UsageError(f"{path} was written by a newer Plygrade. Upgrade this one.")
        return stored_json.convert(record, _Record)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise UsageError(
            f"{path} is damaged, or cannot be read. It records the review's edits. Check that your "
            "lists have all of those, and then delete it."
        ) from None


def _with_record(files: TeacherFiles, edits: list[ReviewEdit]) -> TeacherFiles:
    """Return the teacher's files with these edits as the contents of review-edits.json."""
    record = _Record(FORMAT, count_saves(files) + 1, edits)
    return files.with_file(EDITS, stored_json.to_json(record).encode())
