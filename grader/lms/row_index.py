"""Looks up the rows of a gradebook by id, username, name or team."""

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

from grader.lms.downloads import Sender
from grader.lms.gradebooks import GradebookRow
from grader.lms.names import normalise_id, possible_decodings, spellings, squeeze


class IdentifiedBy(IntEnum):
    """How the gradebook row for some handed-in work was found. A lower value is more certain."""

    TEACHER = 0
    """The teacher said so in `matches.csv`."""
    ID = 1
    """The row has the same id, username, student number or email address."""
    NAME = 2
    """The row has the same name."""
    LIKENESS = 3
    """The row has a similar name or key, such as the same name without accents."""
    TEAM = 4
    """The row's student is in a team that has the sender's name."""


class FoundRows(NamedTuple):
    """The gradebook rows found for a student or team in a download, and how they were found."""

    evidence: IdentifiedBy
    rows: list[GradebookRow]
    """The rows that were found, if any.

    Several rows are the members of a team if the evidence is TEACHER or TEAM. Otherwise they are
    different students who all fit, and only one of them can be right.
    """


class _Lookup:
    """A table from keys to rows. `keys_of` returns the keys under which a row can be found."""

    def __init__(
        self, rows: Iterable[GradebookRow], keys_of: Callable[[GradebookRow], Iterable[str]]
    ) -> None:
        self._rows: dict[str, list[GradebookRow]] = {}
        for row in rows:
            for key in filter(None, keys_of(row)):
                self._rows.setdefault(key, []).append(row)

    def find(self, keys: Iterable[str]) -> list[GradebookRow]:
        """Return the rows that have any of these keys, in the order of the file."""
        found = {row for key in keys for row in self._rows.get(key, ())}
        return sorted(found, key=lambda row: row.line.number)


class RowIndex:
    """Finds the rows of one gradebook quickly. Each search returns every row that fits."""

    def __init__(self, rows: Sequence[GradebookRow]) -> None:
        self._rows = rows
        self._exact_ids = _Lookup(rows, lambda row: [row.id])
        self._ids = _Lookup(rows, lambda row: [normalise_id(row.id)])
        self._exact_keys = _Lookup(rows, lambda row: row.keys)
        self._keys = _Lookup(rows, lambda row: map(normalise_id, row.keys))
        self._teams = _Lookup(rows, lambda row: map(squeeze, row.teams))

    @cached_property
    def _names(self) -> _Lookup:
        return _Lookup(self._rows, lambda row: spellings(row.name, keep_accents=True))

    @cached_property
    def _unaccented_names(self) -> _Lookup:
        return _Lookup(self._rows, lambda row: spellings(row.name, keep_accents=False))

    @cached_property
    def _mailboxes(self) -> _Lookup:
        """The rows by the part of an email address that comes before the `@`."""
        return _Lookup(
            self._rows, lambda row: (normalise_id(k.partition("@")[0]) for k in row.keys)
        )

    @cached_property
    def _squeezed_keys(self) -> _Lookup:
        return _Lookup(self._rows, lambda row: () if row.teams else map(squeeze, row.keys))

    def with_id(self, id: str) -> list[GradebookRow]:
        """Return the rows with exactly this id, or else with the same id written another way.

        For example, `#004101` and `4101.0` are both ways to write `4101`.
        """
        return self._exact_ids.find([id]) or self._ids.find([normalise_id(id)])

    def with_name(self, name: str) -> list[GradebookRow]:
        """Return the rows with this name, ignoring case, punctuation and the order of words."""
        return self._names.find(spellings(name, keep_accents=True))

    def in_team(self, names: Iterable[str]) -> list[GradebookRow]:
        """Return the rows of the students whose team has one of these names."""
        return self._teams.find(map(squeeze, names))

    def with_team_among_keys(self, names: Iterable[str]) -> list[GradebookRow]:
        """Return the rows that have no known team, but have one of these team names in `keys`.

        A row's `keys` are meant to be usernames, student numbers and email addresses. But if a
        gradebook's team column was not recognised, its cells were read as such too.
        """
        return self._squeezed_keys.find(map(squeeze, names))

    def with_id_or_name(self, text: str) -> list[GradebookRow]:
        """Return the rows that fit a text that a teacher typed: an id, a username or a name."""
        return self.with_id(text) or self._keys.find([normalise_id(text)]) or self.with_name(text)

    def find_rows(self, sender: Sender) -> FoundRows:
        """Find the gradebook rows of a student or team that a download names.

        Try their usernames, student numbers and email addresses, then their name, then looser
        matches of those, and then team names. This does not use `sender.id`, so it works when that
        id is from another LMS.
        """
        keys = [normalise_id(key) for key in sender.keys]
        for key in sender.keys:
            if rows := self._exact_keys.find([key]) or self._keys.find([normalise_id(key)]):
                return FoundRows(IdentifiedBy.ID, rows)
        if rows := self.with_name(sender.name):
            narrowed = [row for row in rows if normalise_id(row.id) in keys]
            return FoundRows(IdentifiedBy.NAME, narrowed or rows)
        if rows := self._similar_to(sender.name, keys):
            return FoundRows(IdentifiedBy.LIKENESS, rows)
        return FoundRows(IdentifiedBy.TEAM, self.in_team(sender.keys))

    def _similar_to(self, name: str, keys: Sequence[str]) -> list[GradebookRow]:
        """Return the rows that loosely match a name, or a username or email address in `keys`.

        For example, accents or an address's domain may be ignored. The first comparison that finds
        any rows decides.
        """
        decoded_spellings = (
            spelling
            for decoded in possible_decodings(name)
            for spelling in spellings(decoded, keep_accents=True)
        )
        return (
            self._unaccented_names.find(spellings(name, keep_accents=False))
            or self._ids.find(keys)
            or self._mailboxes.find(keys)
            or self._keys.find(key.partition("@")[0] for key in keys)
            or self._names.find(decoded_spellings)
        )
