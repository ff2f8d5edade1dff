"""The review's edits to the teacher's lists, and which of them a list has lost.

A spreadsheet that was opened before an edit saves its older copy over it. That cannot be told
from a change on purpose, so the teacher is asked. The review records each row that it adds or
removes, with how many such rows the list had then.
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

from grader.classroom import encoding
from grader.classroom.decisions.files import EDITS, HEADINGS, MATCHES, Cells, ListRow, TeacherFiles
from grader.classroom.decisions.rows import Decision, plain_words
from grader.errors import UsageError
from grader.lms.names import plain_id
from grader.lms.tables import as_written, parse_score
from grader.times import time_or_none

FORMAT = 1

_Gist = tuple[object, ...]


@dataclass(frozen=True)
class Edit:
    file: str
    cells: dict[str, str]
    is_removal: bool
    count: int
    """How many such rows the list had after the edit."""
    on_page: tuple[str, ...] | None = None
    """The tokens of the work that the page showed, if it said."""

    def __post_init__(self) -> None:
        if set(self.cells) != set(HEADINGS.get(self.file, ["none"])):
            raise ValueError("it is no row of a list")


@dataclass(frozen=True)
class LostEdit:
    edit: Edit
    rival: ListRow | None
    """The row that putting it back would replace, since both cannot count."""

    @property
    def description(self) -> str:
        edit = self.edit
        csv.writer(line := io.StringIO()).writerow(map(edit.cells.get, HEADINGS[edit.file]))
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
    """The files with a row added, changed or removed, and with that edit recorded."""
    changed = files.with_change(name, old, new)
    counts = _counts(changed, [name])
    made = {}
    for cells, is_removal in ((old, True), (new, False)):
        if cells:
            gist = _gist(name, cells)
            made[gist] = Edit(name, dict(cells), is_removal, counts[gist], on_page)

    def is_outdated(edit: Edit) -> bool:
        if _gist(edit.file, edit.cells) in made:
            return True
        # A lost row has been decided anew.
        is_rival = new and edit.file == name and _are_rivals(name, edit.cells, new)
        return bool(is_rival and not edit.is_removal and not counts[_gist(name, edit.cells)])

    kept = [edit for edit in _recorded(files) if not is_outdated(edit)]
    return _with_record(changed, [*kept, *made.values()])


def work_on_page(files: TeacherFiles) -> Callable[[Decision], tuple[str, ...] | None]:
    """A function that gives a decision's `Edit.on_page`. None if the review did not save it."""
    added = (edit for edit in _recorded(files) if not edit.is_removal)
    found = {_gist(edit.file, edit.cells): edit.on_page for edit in added}
    return lambda decision: found.get(_gist(decision.file, decision.row.cells)) if found else None


def lost_edits(files: TeacherFiles) -> list[LostEdit]:
    edits = _recorded(files)
    counts = _counts(files, {edit.file for edit in edits})
    lost = [edit for edit in edits if _surplus(edit, counts)]
    removed = {_gist(edit.file, edit.cells) for edit in lost if edit.is_removal}
    found = []
    for edit in lost:
        rows = () if edit.is_removal else files.rows(edit.file)
        others = (row for row in rows if _gist(edit.file, row.cells) not in removed)
        rivals = (row for row in others if _are_rivals(edit.file, edit.cells, row.cells))
        found.append(LostEdit(edit, next(rivals, None)))
    return found


def restored(files: TeacherFiles) -> TeacherFiles:
    """The files with each lost edit made again. Whatever else they have gained stays."""
    lost = sorted(lost_edits(files), key=lambda each: not each.edit.is_removal)
    for edit, rival in ((each.edit, each.rival) for each in lost):
        if rival and any(row.cells == rival.cells for row in files.rows(edit.file)):
            files = with_edit(files, edit.file, rival.cells, edit.cells, edit.on_page)
        gist = _gist(edit.file, edit.cells)
        for _ in range(_surplus(edit, _counts(files, [edit.file]))):
            if edit.is_removal:
                rows = (row.cells for row in files.rows(edit.file))
                old = next(cells for cells in rows if _gist(edit.file, cells) == gist)
                files = files.with_change(edit.file, old, None)
            else:
                files = files.with_change(edit.file, None, edit.cells)
    return files


def dropped(files: TeacherFiles) -> TeacherFiles:
    """The files as they are, with the lost edits forgotten."""
    lost = [each.edit for each in lost_edits(files)]
    if not lost:
        return files
    return _with_record(files, [edit for edit in _recorded(files) if edit not in lost])


def _surplus(edit: Edit, counts: Counter[_Gist]) -> int:
    """How many rows must be added or removed to make the edit again."""
    difference = counts[_gist(edit.file, edit.cells)] - edit.count
    return max(difference if edit.is_removal else -difference, 0)


def _counts(files: TeacherFiles, names: Iterable[str]) -> Counter[_Gist]:
    return Counter(_gist(name, row.cells) for name in names for row in files.rows(name))


def _gist(file: str, cells: Cells) -> _Gist:
    return file, *(_meaning(heading, cells[heading]) for heading in HEADINGS[file])


@lru_cache(maxsize=2**16)
def _meaning(heading: str, cell: str) -> object:
    """What stays of a cell when a spreadsheet respells a number or a date, or drops a quote."""
    text = as_written(cell)
    if heading in ("comment", "reason"):
        return " ".join(text.split())
    if heading in ("points", "score") and parse_score(text)[0] is not None:
        return str(parse_score(text))
    if heading == "until" and (time := time_or_none(text)):
        return time
    return plain_id(plain_words(text))


def _are_rivals(file: str, one: Cells, other: Cells) -> bool:
    """Whether two different rows decide the same thing for the same student."""
    if file == MATCHES or _gist(file, one) == _gist(file, other):
        return False
    if "criterion" in one and not (one["criterion"] and one["points"] and other["points"]):
        return False
    exercises = {
        re.sub(r"^\D*0*(?=\d+$)", "", each["exercise"].casefold()) for each in (one, other)
    }
    return len(exercises - {""}) <= 1 and all(
        _meaning(heading, one.get(heading, "")) == _meaning(heading, other.get(heading, ""))
        for heading in ("student_id", "criterion")
    )


def _recorded(files: TeacherFiles) -> list[Edit]:
    data = files.contents[EDITS]
    return [] if data == b"" else _parsed(files.folder / EDITS, data)


@lru_cache(maxsize=2)
def _parsed(path: Path, data: bytes | None) -> list[Edit]:
    try:
        record = json.loads(data or b"")
        if record["format"] > FORMAT:
            raise UsageError(f"{path} was written by a newer Plygrade. Upgrade this one.")
        return encoding.convert(record["edits"], list[Edit])
    except (ValueError, LookupError, TypeError, RecursionError):
        raise UsageError(
            f"{path} is damaged, or cannot be read. It records the review's edits. Check that your "
            "lists have all of those, and then delete it."
        ) from None


def _with_record(files: TeacherFiles, edits: list[Edit]) -> TeacherFiles:
    return files.with_file(EDITS, encoding.to_json({"format": FORMAT, "edits": edits}).encode())
