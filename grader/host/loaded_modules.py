"""Finds the student's modules among those that a host has imported, and the tests' uses of them."""

import sys
from collections.abc import Collection, Mapping
from types import ModuleType
from typing import Any


def modules_at(paths: set[str]) -> dict[str, ModuleType]:
    """Return the imported modules that have these paths, each after the modules that it imports."""
    loaded = [each for each in list(sys.modules.values()) if type(each) is ModuleType]
    last = {str(vars(each).get("__file__")): n for n, each in enumerate(loaded)}
    found = sorted((path for path in paths if path in last), key=last.__getitem__)
    main = [path for path in found if loaded[last[path]] is sys.modules.get("__main__")]
    return {path: loaded[last[path]] for path in sorted(found, key=main.__contains__)}


def find_test_imports(
    modules: Mapping[str, ModuleType], tests: Collection[str]
) -> list[tuple[dict[str, Any], str, ModuleType, str]]:
    """Find the globals that the tests got with `from solution import ...`.

    Each item returned has the test module's globals, the name there, the student's module, and the
    name in that module.
    """
    origins = {}
    for module in modules.values():
        for name, value in vars(module).items():
            if name[:2] != "__":
                origins[id(value)] = module, name
    found = []
    for test in list(sys.modules.values()):
        if type(test) is ModuleType and vars(test).get("__file__") in tests:
            for name, value in vars(test).items():
                if id(value) in origins and _is_import(name, value, *origins[id(value)]):
                    found.append((vars(test), name, *origins[id(value)]))
    return found


def _is_import(name: str, value: Any, module: ModuleType, own_name: str) -> bool:
    """Return whether a test's global `name` was imported from the student's `module`.

    The module's global `own_name` is the same object, but that may be chance, as with small
    integers.
    """
    if callable(value) or type(value) is ModuleType:
        return getattr(value, "__module__", None) == module.__name__
    return name == own_name
