"""How the student's modules are imported in a shared host.

As in any host, a stray statement costs nothing, and a missing name costs only the tests that use
it. Anything else is as Python has it, since a test may be waiting for that very exception.
"""

import os
import sys
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

import pytest

from grader.host.loader import ForgivingLoader


class Missing:
    """Stands for a name that the student has not defined, while the tests are collected."""

    def __init__(self, name: str) -> None:
        self.__missing_name__ = name


class Imports(ForgivingLoader):
    def __init__(self, order: dict[str, Any]) -> None:
        super().__init__(order, lambda message: None)
        self._forgiven = {(name, line) for name, line in order["forgiven"]}
        self._is_collecting = True
        self._lacking: list[ModuleType] = []
        self._missing: dict[str, Missing] = {}
        self._unbound: dict[tuple[str, str], str] = {}
        """By a test module and its global: the name that was missing there."""

    def install(self) -> None:
        """In the class, so that it holds however a test gets at the file."""
        plainly = SourceFileLoader.exec_module

        def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
            path = os.path.abspath(loader.path)
            if path not in self.files:
                return plainly(loader, module)
            self.run_file(module, path)
            if self._is_collecting and "__getattr__" not in vars(module):
                vars(module)["__getattr__"] = self._stand_in
                self._lacking.append(module)

        SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign,assignment]
        self.clear_way(self._order["shadowing"])
        self.add_folders_above()

    def forgives(self, name: str, line: int) -> bool:
        is_lenient = self._is_collecting or not self._order["is-script"]
        return is_lenient and (name, line) in self._forgiven

    def _stand_in(self, name: str) -> Missing:
        asker = sys._getframe(1)
        is_suites = (
            asker.f_code.co_name == "<module>" and asker.f_code.co_filename not in self.files
        )
        if not (is_suites and name in self._order["expected"]):
            raise AttributeError(f"the student's module has no attribute {name!r}", name=name)
        return self._missing.setdefault(name, Missing(name))

    def end_collection(self) -> None:
        """From now on, to use a missing name is a NameError."""
        self._is_collecting = False
        for module in self._lacking:
            vars(module).pop("__getattr__", None)
        for title, module in list(sys.modules.items()) if self._missing else ():
            for name, value in list(getattr(module, "__dict__", {}).items()):
                if type(value) is Missing:
                    self._unbound[title, name] = value.__missing_name__
                    delattr(module, name)

    def lacked_by(self, item: pytest.Item) -> str:
        """A missing name that the test uses. It must not pass by expecting an exception."""
        if not self._missing:
            return ""
        function = getattr(item, "function", None)
        while hasattr(function, "__wrapped__"):
            function = function.__wrapped__  # type: ignore[union-attr]
        home, code = getattr(function, "__module__", ""), getattr(function, "__code__", None)
        found = [self._unbound.get((home, name)) for name in (_names_in(code) if code else ())]
        cases = getattr(getattr(item, "callspec", None), "params", {}).values()
        found += (each.__missing_name__ for each in cases if type(each) is Missing)
        return next(filter(None, found), "")


def _names_in(code: CodeType) -> Iterator[str]:
    import dis

    yield from (e.argval for e in dis.get_instructions(code) if e.opname == "LOAD_GLOBAL")
    for inner in code.co_consts:
        if type(inner) is CodeType:
            yield from _names_in(inner)
