"""The rows that were saved from the page. A spreadsheet that saves an older copy loses them."""

from typing import NamedTuple

from grader.classroom.decisions.lists import Cells, Lists
from grader.lms.tables import as_written, parse_number

_Gist = tuple[object, ...]


class Lost(NamedTuple):
    file: str
    old: Cells | None
    """The row that it had replaced, if that is there again."""
    new: Cells


class _Saved(NamedTuple):
    file: str
    cells: Cells
    replaced: frozenset[_Gist]
    known: frozenset[_Gist]
    """The rows on the same subject that were there before it."""


class SavedRows:
    def __init__(self) -> None:
        self._rows: list[_Saved] = []

    def __bool__(self) -> bool:
        return bool(self._rows)

    def note(self, before: Lists, file: str, old: Cells | None, new: Cells | None) -> None:
        gone = [each for each in self._rows if each.file == file and each.cells in (old, new)]
        self._rows = [each for each in self._rows if each not in gone]
        if new:
            subject = _subject(new)
            known = (_gist(e.cells) for e in before.rows(file) if _subject(e.cells) == subject)
            replaced = frozenset([_gist(old)] if old else ()).union(*(e.replaced for e in gone))
            self._rows.append(_Saved(file, new, replaced, replaced.union(known)))

    def lost(self, now: Lists) -> list[Lost]:
        """A row that has given way to a new one on its subject was edited, and is not lost."""
        there: dict[object, dict[_Gist, Cells]] = {}
        for file in {each.file for each in self._rows}:
            for row in now.rows(file):
                there.setdefault((file, _subject(row.cells)), {})[_gist(row.cells)] = row.cells
        ours, lost = {_gist(each.cells) for each in self._rows}, []
        for each in self._rows:
            rows = there.get((each.file, _subject(each.cells)), {})
            if _gist(each.cells) not in rows and not rows.keys() - each.known - ours:
                old = next((rows[gist] for gist in rows if gist in each.replaced), None)
                lost.append(Lost(each.file, old, each.cells))
        return lost

    def forget(self, lost: list[Lost]) -> None:
        gone = [(each.file, each.new) for each in lost]
        self._rows = [each for each in self._rows if (each.file, each.cells) not in gone]


def _subject(cells: Cells) -> tuple[str, ...]:
    return tuple(as_written(cells.get(e, "")) for e in ("student_id", "exercise", "criterion"))


def _gist(cells: Cells) -> _Gist:
    """A spreadsheet may respell a number, or drop an apostrophe."""
    return tuple(
        parse_number(each) if parse_number(each) is not None else as_written(each)
        for each in cells.values()
    )
