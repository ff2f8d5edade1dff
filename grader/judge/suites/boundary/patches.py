"""Notices what a suite has patched in a library, and takes it out of the grader's own way.

A patch cannot cross. The host puts a tripwire in its place, so that there is no score only for
a submission that would have met the patch.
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
from grader.sandbox.program.known_classes import Provided

_ABSENT = object()
_CARRIED = {
    "sys": {"stdin", "stdout", "stderr", "argv", "path"},
    "builtins": {"input", "print"},
    "os": {"environ"},
    "tempfile": {"tempdir"},
}
_NOT_WATCHED = ("unittest", "pdb", "antigravity", "this", "test", "idlelib")
_IMMUTABLE_TYPE = 1 << 8


class Place(NamedTuple):
    module: str
    kind: str
    """A class in that module, or ""."""
    name: str

    @property
    def label(self) -> str:
        return ".".join(filter(None, self))


class Patches:
    def __init__(self, exercise: Exercise) -> None:
        """It notes the libraries as they are, so it must be made before the suite is imported."""
        watched = list(_watched(exercise)) if exercise.terms.may_patch else []
        self._places = [place for place, _ in watched]
        self._owners = [owner for _, owner in watched]
        self._lookups = [(vars(owner).get, place.name) for place, owner in watched]
        self._originals = self._values()
        self._lifted: dict[int, Any] = {}

    def lift(self) -> list[Place]:
        """Put the originals back, until `restore`. Gives what was patched."""
        if not self._places:
            return []
        values = self._values()
        self._lifted = _dict(compress(_enumerate(values), _map(is_not, values, self._originals)))
        for number in self._lifted:
            self._put(number, self._originals[number])
        return [self._places[number] for number in self._lifted]

    def restore(self) -> None:
        lifted, self._lifted = self._lifted, {}
        for number, value in lifted.items():
            self._put(number, value)

    def _values(self) -> list[Any]:
        return [get(name, _ABSENT) for get, name in self._lookups]

    def _put(self, number: int, value: Any) -> None:
        owner, name = self._owners[number], self._places[number].name
        _delattr(owner, name) if value is _ABSENT else _setattr(owner, name, value)


# The built-in names may be among the patches.
_dict, _enumerate, _map, _setattr, _delattr = dict, enumerate, map, setattr, delattr


def _watched(exercise: Exercise) -> Iterator[tuple[Place, Any]]:
    """The functions of each library that the suite names, and all else in it that it names."""
    words = exercise.terms.words
    for home, module in _libraries(exercise).items():
        space = vars(module)
        names = {name for name, value in space.items() if callable(value) and name[0] != "_"}
        names |= {name for name in words if name in space or home == "builtins"}
        for name in sorted(names - _CARRIED.get(home, set())):
            if name == "__import__" or not name.startswith("__"):
                yield Place(home, "", name), module
            kind = space.get(name)
            if name in words and isinstance(kind, type) and not kind.__flags__ & _IMMUTABLE_TYPE:
                yield from (
                    (Place(home, name, each), kind)
                    for each in sorted(words.intersection(dir(kind)))
                )


def _libraries(exercise: Exercise) -> dict[str, ModuleType]:
    """Those that a submission could import too."""
    suite = exercise.terms.suite
    names = {"builtins", *suite.modules}
    for path in (text for text in suite.texts if re.fullmatch(r"\w+(\.\w+)+", text)):
        parts = path.split(".")
        names.update(".".join(parts[:end]) for end in range(1, len(parts)))
    shared = {*sys.stdlib_module_names, *exercise.spec.packages, *Provided(exercise.files).names}
    found: dict[int, tuple[str, ModuleType]] = {}
    for name in (*sorted(names), *sorted(suite.dotted)):
        if name.partition(".")[0] in shared.difference(_NOT_WATCHED):
            with contextlib.suppress(Exception):  # The suite will meet that itself, if it matters.
                module = import_module(name) if name in names else sys.modules[name]
                found.setdefault(id(module), (name, module))
    return dict(found.values())
