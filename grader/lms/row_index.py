"""Looks up the rows of a gradebook by id, username, name or team."""

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from grader.lms.downloads import Sender
from grader.lms.gradebooks import Row
from grader.lms.names import plain_id, readings, spellings, words


class Evidence(IntEnum):
    """Why work is taken to belong to a row, the surest first."""

    TEACHER = 0
    ID = 1
    NAME = 2
    LIKENESS = 3
    TEAM = 4


class Match(NamedTuple):
    evidence: Evidence
    rows: list[Row]
    """Several are a team's members if the evidence is TEACHER or TEAM, and else rivals."""


class _Lookup:
    def __init__(self, rows: Iterable[Row], keys_of: Callable[[Row], Iterable[str]]) -> None:
        self._rows: dict[str, list[Row]] = {}
        for row in rows:
            for key in filter(None, keys_of(row)):
                self._rows.setdefault(key, []).append(row)

    def find(self, keys: Iterable[str]) -> list[Row]:
        found = {row for key in keys for row in self._rows.get(key, ())}
        return sorted(found, key=lambda row: row.line.number)


class RowIndex:
    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows
        self._exact_ids = _Lookup(rows, lambda row: [row.id])
        self._ids = _Lookup(rows, lambda row: [plain_id(row.id)])
        self._exact_keys = _Lookup(rows, lambda row: row.keys)
        self._keys = _Lookup(rows, lambda row: map(plain_id, row.keys))
        self._teams = _Lookup(rows, lambda row: map(_squeezed, row.teams))

    @cached_property
    def _names(self) -> _Lookup:
        return _Lookup(self._rows, lambda row: spellings(row.name, keep_accents=True))

    @cached_property
    def _unaccented_names(self) -> _Lookup:
        return _Lookup(self._rows, lambda row: spellings(row.name, keep_accents=False))

    @cached_property
    def _mailboxes(self) -> _Lookup:
        return _Lookup(self._rows, lambda row: (plain_id(k.partition("@")[0]) for k in row.keys))

    @cached_property
    def _squeezed_keys(self) -> _Lookup:
        return _Lookup(self._rows, lambda row: () if row.teams else map(_squeezed, row.keys))

    def with_id(self, id: str) -> list[Row]:
        return self._exact_ids.find([id]) or self._ids.find([plain_id(id)])

    def with_name(self, name: str) -> list[Row]:
        return self._names.find(spellings(name, keep_accents=True))

    def in_team(self, names: Iterable[str]) -> list[Row]:
        return self._teams.find(map(_squeezed, names))

    def with_any_cell(self, names: Iterable[str]) -> list[Row]:
        """For a gradebook in which the column of teams could not be told from the others."""
        return self._squeezed_keys.find(map(_squeezed, names))

    def meant_by(self, text: str) -> list[Row]:
        """The rows that a teacher may mean by an id, a username or a name."""
        return self.with_id(text) or self._keys.find([plain_id(text)]) or self.with_name(text)

    def match(self, sender: Sender) -> Match:
        """Find a sender whose id means nothing in this gradebook."""
        keys = [plain_id(key) for key in sender.keys]
        for key in sender.keys:
            if rows := self._exact_keys.find([key]) or self._keys.find([plain_id(key)]):
                return Match(Evidence.ID, rows)
        if rows := self.with_name(sender.name):
            narrowed = [row for row in rows if plain_id(row.id) in keys]
            return Match(Evidence.NAME, narrowed or rows)
        alike = (
            self._unaccented_names.find(spellings(sender.name, keep_accents=False))
            or self._ids.find(keys)
            or self._mailboxes.find(keys)
            or self._keys.find(key.partition("@")[0] for key in keys)
            or self._names.find(s for name in readings(sender.name) for s in spellings(name, True))
        )
        if alike:
            return Match(Evidence.LIKENESS, alike)
        return Match(Evidence.TEAM, self.in_team(sender.keys))


def _squeezed(name: str) -> str:
    return "".join(words(name))
