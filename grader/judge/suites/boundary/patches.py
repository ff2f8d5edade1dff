"""Detects what a suite has mocked in libraries, and undoes that while Plygrade's own code runs.

A "patch" here is such a mock, as made by `unittest.mock.patch` or pytest's `monkeypatch`. A patch
in the judge has no effect on the host. So the host puts a "tripwire" on the same name: a wrapper
that reports when the student's code uses it. Only a submission that would have met the patch is
left without a score.
"""

import contextlib
import re
import sys
from collections.abc import Iterator
from importlib import import_module
from itertools import compress
from operator import is_not
from types import ModuleType
from typing import Any, NamedTuple

from grader.course.exercise import Exercise
from grader.sandbox.program.known_classes import ProvidedModules

_ABSENT = object()
_FORWARDED = {
    "sys": {"stdin", "stdout", "stderr", "argv", "path"},
    "builtins": {"input", "print"},
    "os": {"environ"},
    "tempfile": {"tempdir"},
}
"""The names that need no tripwire, because their effect is passed on to the host in other ways."""
_NOT_WATCHED = ("unittest", "pdb", "antigravity", "this", "test", "idlelib")
_IMMUTABLE_TYPE = 1 << 8
"""CPython's flag for a class whose attributes cannot be set."""


class PatchTarget(NamedTuple):
    """An attribute of a library's module or class that a suite might replace with a mock."""

    module: str
    class_name: str
    """The class that has the attribute, or "" if the attribute is directly in the module."""
    name: str

    @property
    def label(self) -> str:
        """Return the dotted name, such as "random.randint"."""
        return ".".join(filter(None, self))


class Patches:
    """Finds the library attributes that a suite has mocked, and can undo the mocks for a while.

    It finds them by comparing the attributes with their original values.
    """

    def __init__(self, exercise: Exercise) -> None:
        """Record the original value of each library attribute that the suite might mock.

        Call this before the suite is imported.
        """
        watched = list(_watched_targets(exercise)) if exercise.facts.may_patch else []
        self._targets = [target for target, _ in watched]
        self._owners = [owner for _, owner in watched]
        self._lookups = [(vars(owner).get, target.name) for target, owner in watched]
        self._originals = self._values()
        self._suspended: dict[int, Any] = {}

    def suspend(self) -> list[PatchTarget]:
        """Give each library attribute that the suite has mocked its original value, until `resume`.

        Return the attributes that were mocked.
        """
        if not self._targets:
            return []
        values = self._values()
        is_patched = _map(is_not, values, self._originals)
        self._suspended = _dict(compress(_enumerate(values), is_patched))
        for number in self._suspended:
            self._put(number, self._originals[number])
        return [self._targets[number] for number in self._suspended]

    def resume(self) -> None:
        """Put back the suite's mocks of library attributes, which `suspend` took off."""
        suspended, self._suspended = self._suspended, {}
        for number, value in suspended.items():
            self._put(number, value)

    def _values(self) -> list[Any]:
        return [get(name, _ABSENT) for get, name in self._lookups]

    def _put(self, number: int, value: Any) -> None:
        owner, name = self._owners[number], self._targets[number].name
        if value is _ABSENT:
            _delattr(owner, name)
        else:
            _setattr(owner, name, value)


# `Patches` uses these copies, because the suite may have patched the built-in functions too.
_dict, _enumerate, _map, _setattr, _delattr = dict, enumerate, map, setattr, delattr


def _watched_targets(exercise: Exercise) -> Iterator[tuple[PatchTarget, Any]]:
    """Yield each library attribute that the suite might mock, with the module or class that has it.

    These are the public functions of each library that the suite mentions, and any other attribute
    of that library whose name appears in the suite.
    """
    words = exercise.facts.words
    for module_name, module in _libraries(exercise).items():
        namespace = vars(module)
        names = {name for name, value in namespace.items() if callable(value) and name[0] != "_"}
        names |= {name for name in words if name in namespace or module_name == "builtins"}
        for name in sorted(names - _FORWARDED.get(module_name, set())):
            if name == "__import__" or not name.startswith("__"):
                yield PatchTarget(module_name, "", name), module
            kind = namespace.get(name)
            if name in words and isinstance(kind, type) and not kind.__flags__ & _IMMUTABLE_TYPE:
                for attribute in sorted(words.intersection(dir(kind))):
                    yield PatchTarget(module_name, name, attribute), kind


def _libraries(exercise: Exercise) -> dict[str, ModuleType]:
    """Import and return the libraries that the suite mentions and a submission could import too."""
    suite = exercise.facts.suite
    names = {"builtins", *suite.modules}
    for path in (text for text in suite.texts if re.fullmatch(r"\w+(\.\w+)+", text)):
        parts = path.split(".")
        names.update(".".join(parts[:end]) for end in range(1, len(parts)))
    shared = {
        *sys.stdlib_module_names,
        *exercise.spec.packages,
        *ProvidedModules(exercise.files).names,
    }
    found: dict[int, tuple[str, ModuleType]] = {}
    for name in (*sorted(names), *sorted(suite.dotted)):
        if name.partition(".")[0] in shared.difference(_NOT_WATCHED):
            with contextlib.suppress(Exception):  # If it matters, the suite gets this error too.
                module = import_module(name) if name in names else sys.modules[name]
                found.setdefault(id(module), (name, module))
    return dict(found.values())
