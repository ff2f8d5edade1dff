"""Saves and restores the data of tests, so that a test can run again after a program changed it.

The search for a suspect line needs this, because it runs each test many times in one process.
"""

import contextlib
import marshal
from collections.abc import Iterator, Sequence
from typing import Any

import pytest

_MAX_SAVED_BYTES = 100_000


class SavedData:
    """A copy of the plain lists, tuples, sets and dicts among the tests' globals and parameters."""

    def __init__(self, items: Sequence[pytest.Item]) -> None:
        self._saved: dict[int, dict[str, bytes]] = {}
        """The marshalled values of each namespace, by the `id` of the namespace."""
        for item in items:
            for namespace in _namespaces(item):
                if id(namespace) not in self._saved:
                    self._saved[id(namespace)] = _save(namespace)

    def restore(self, item: pytest.Item) -> None:
        """Give a test's globals and parameters new copies of their saved values."""
        for namespace in _namespaces(item):
            for name, data in self._saved[id(namespace)].items():
                namespace[name] = marshal.loads(data)


def _namespaces(item: Any) -> Iterator[dict[str, Any]]:
    """Yield the globals of a test's module, and the parameters of the test if it has any."""
    if hasattr(item, "module"):
        yield vars(item.module)
    if hasattr(item, "callspec"):
        yield item.callspec.params


def _save(namespace: dict[str, Any]) -> dict[str, bytes]:
    saved = {}
    for name, value in list(namespace.items()):
        if type(value) in (list, tuple, set, dict) and not name.startswith("__"):
            with contextlib.suppress(ValueError):  # The value contains more than plain data.
                if len(data := marshal.dumps(value)) <= _MAX_SAVED_BYTES:
                    saved[name] = data
    return saved
