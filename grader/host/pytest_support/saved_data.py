"""Lets a test run again on the data it was collected with, which a program may have changed."""

import contextlib
import marshal
from collections.abc import Iterator, Sequence
from typing import Any

import pytest

_MOST_BYTES = 100_000
_Saved = tuple[dict[str, Any], str, bytes]


class Pristine:
    """It keeps the plain lists, tuples, sets and dictionaries among globals and parameters."""

    def __init__(self, items: Sequence[pytest.Item]) -> None:
        self._saved: dict[int, list[_Saved]] = {}
        for space in (space for item in items for space in _spaces(item)):
            if id(space) not in self._saved:
                self._saved[id(space)] = list(_save(space))

    def restore(self, item: pytest.Item) -> None:
        for space in _spaces(item):
            for home, name, data in self._saved[id(space)]:
                home[name] = marshal.loads(data)


def _spaces(item: Any) -> list[dict[str, Any]]:
    module = [vars(item.module)] if hasattr(item, "module") else []
    return module + ([item.callspec.params] if hasattr(item, "callspec") else [])


def _save(space: dict[str, Any]) -> Iterator[_Saved]:
    for name, value in list(space.items()):
        if type(value) in (list, tuple, set, dict) and not name.startswith("__"):
            with contextlib.suppress(ValueError):  # It holds something that is not plain.
                if len(data := marshal.dumps(value)) <= _MOST_BYTES:
                    yield space, name, data
