"""The classes that a host may name, and get the judge's own copy of.

A test may call whatever it is given back. So these are harmless to call, and few.
"""

import builtins
import sys
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from pathlib import Path
from types import ModuleType

_PLAIN = "bool int float complex str bytes bytearray list tuple dict set frozenset range slice"
_VALUES = {
    "builtins": _PLAIN.split(),
    "collections": ["deque", "Counter", "OrderedDict", "defaultdict"],
    "datetime": ["date", "time", "datetime", "timedelta", "timezone"],
    "decimal": ["Decimal"],
    "fractions": ["Fraction"],
}
_ABSTRACT = ("collections.abc", "numbers")
# Their exceptions skip a test, or end the run.
_STEERING = ("unittest", "bdb", "doctest", "_pytest", "pytest", "grader")


def library_class(home: str, name: str, packages: Sequence[str]) -> type | None:
    """Only from a module that is loaded. If it is not, no test can name the class either."""
    kind = getattr(sys.modules.get(home), "__dict__", {}).get(name)
    top = home.partition(".")[0]
    if not isinstance(kind, type) or top in _STEERING:
        return None
    if name in _VALUES.get(home, ()) or home in _ABSTRACT:
        return kind
    if issubclass(kind, getattr(builtins, "BaseExceptionGroup", ())):
        return None  # pytest looks inside one for skips.
    is_error = issubclass(kind, Exception) or kind in (BaseException, SystemExit)
    return kind if is_error and (top in sys.stdlib_module_names or top in packages) else None


class Provided:
    """Imports the judge's copies of the modules that an exercise gives to every submission."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self._paths = {name[:-3]: path for name, path in files.items() if name.endswith(".py")}
        self.names = frozenset(name for name in self._paths if name.isidentifier())

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return spec_from_file_location(name, self._paths[name]) if name in self.names else None

    def find_class(self, home: str, name: str) -> type | None:
        kind = vars(self.load(home)).get(name)
        return kind if isinstance(kind, type) and kind.__module__ == home else None

    def load(self, home: str) -> ModuleType:
        bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        sys.meta_path.insert(0, self)
        try:
            if getattr(sys.modules.get(home), "__file__", None) != str(self._paths[home]):
                sys.modules.pop(home, None)  # Another exercise's.
            return import_module(home)
        finally:
            sys.meta_path.remove(self)
            sys.dont_write_bytecode = bytecode
