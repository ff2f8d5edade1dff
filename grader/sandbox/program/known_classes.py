"""Finds the judge's own copy of a class whose module and name a host has sent.

A test may call whatever the student's code returns to it. So only a few classes qualify, and all of
them are harmless to call.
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
# Exceptions from these modules could skip a test or end the run.
_TEST_CONTROL_MODULES = ("unittest", "bdb", "doctest", "_pytest", "pytest", "grader")


def library_class(module_name: str, name: str, packages: Sequence[str]) -> type | None:
    """Return the judge's copy of a library class whose name a host has sent, or None.

    Only harmless classes are returned: plain value types, abstract base classes, and exceptions
    from the standard library or from `packages`. Only modules that are already imported are
    searched, since no test can refer to a class in any other.
    """
    kind = getattr(sys.modules.get(module_name), "__dict__", {}).get(name)
    top = module_name.partition(".")[0]
    if not isinstance(kind, type) or top in _TEST_CONTROL_MODULES:
        return None
    if name in _VALUES.get(module_name, ()) or module_name in _ABSTRACT:
        return kind
    if issubclass(kind, getattr(builtins, "BaseExceptionGroup", ())):
        return None  # pytest looks inside one for skips.
    is_error = issubclass(kind, Exception) or kind in (BaseException, SystemExit)
    return kind if is_error and (top in sys.stdlib_module_names or top in packages) else None


class ProvidedModules:
    """Imports the judge's copies of the modules that an exercise gives to every submission."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        self._paths = {name[:-3]: path for name, path in files.items() if name.endswith(".py")}
        self.names = frozenset(name for name in self._paths if name.isidentifier())

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        return spec_from_file_location(name, self._paths[name]) if name in self.names else None

    def find_class(self, module_name: str, name: str) -> type | None:
        """Return the class `name` from a module that the exercise provides, or None."""
        kind = vars(self.load(module_name)).get(name)
        return kind if isinstance(kind, type) and kind.__module__ == module_name else None

    def load(self, module_name: str) -> ModuleType:
        """Import one of the modules that the exercise provides, and return it."""
        bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        sys.meta_path.insert(0, self)
        try:
            if getattr(sys.modules.get(module_name), "__file__", None) != str(
                self._paths[module_name]
            ):
                sys.modules.pop(
                    module_name, None
                )  # It may be another exercise's module of the same name.
            return import_module(module_name)
        finally:
            sys.meta_path.remove(self)
            sys.dont_write_bytecode = bytecode
