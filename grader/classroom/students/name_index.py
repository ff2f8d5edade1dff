"""Finds the students or teams that a teacher may mean by an id or name that they have typed."""

from collections.abc import Iterable
from typing import Generic, TypeVar

from grader.lms.names import normalise_id, words

T = TypeVar("T")


class NameIndex(Generic[T]):
    """A lookup table from ids and names to items, which allows for different spellings."""

    def __init__(self) -> None:
        self._found: dict[tuple[str, str], dict[T, None]] = {}

    def add(self, item: T, id: str, name: str, other_ids: Iterable[str] = ()) -> None:
        keys = [("id", id), ("plain id", normalise_id(id)), ("name", _sorted_words(name))]
        for key in (*keys, *(("other id", normalise_id(each)) for each in other_ids)):
            if key[1]:
                self._found.setdefault(key, {})[item] = None

    def find(self, text: str) -> list[T]:
        """Return the items, such as students, whose id or name best matches the text.

        These are tried in order, until one has a match: the exact id, the id in another spelling,
        the name, and any other id of the item.
        """
        found = (
            self._found.get(("id", text))
            or self._found.get(("plain id", normalise_id(text)))
            or self._found.get(("name", _sorted_words(text)))
            or self._found.get(("other id", normalise_id(text)))
        )
        return list(found or ())


def _sorted_words(name: str) -> str:
    return " ".join(sorted(words(name)))
