"""Imports the student's modules in a shared host.

As in any host, a top-level statement that fails costs no points, and a missing name fails only the
tests that use it. Every other error is raised as usual, because a test may expect that exception.
"""

import os
import sys
from collections.abc import Iterator
from importlib.machinery import SourceFileLoader
from types import CodeType, ModuleType
from typing import Any

import pytest

from grader.host.loader import ForgivingLoader


class MissingName:
    """A placeholder for a name that the student has not defined, so that tests can be collected."""

    def __init__(self, name: str) -> None:
        self.__missing_name__ = name


class StudentImporter(ForgivingLoader):
    """Runs the student's files when a test in a shared host imports them.

    It tolerates the failure of the top-level statements that also failed when the judge first
    loaded the submission.
    """

    def __init__(self, order: dict[str, Any]) -> None:
        super().__init__(order, lambda message: None)
        self._forgiven = {(name, line) for name, line in order["forgiven"]}
        self._is_collecting = True
        self._hooked_modules: list[ModuleType] = []
        self._missing: dict[str, MissingName] = {}
        self._unbound: dict[tuple[str, str], str] = {}
        """The student's missing name, for each module and global variable that had imported it."""

    def install(self) -> None:
        """Make Python's `SourceFileLoader` run the student's files through this importer.

        That covers every way in which a test can import a file.
        """
        original_exec_module = SourceFileLoader.exec_module

        def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
            path = os.path.abspath(loader.path)
            if path not in self.files:
                return original_exec_module(loader, module)
            self.run_file(module, path)
            if self._is_collecting and "__getattr__" not in vars(module):
                vars(module)["__getattr__"] = self._placeholder
                self._hooked_modules.append(module)

        SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign,assignment]
        self.unload_shadowed_modules(self._order["shadowing"])
        self.add_folders_above()

    def forgives(self, name: str, line: int) -> bool:
        is_lenient = self._is_collecting or not self._order["is-script"]
        return is_lenient and (name, line) in self._forgiven

    def _placeholder(self, name: str) -> MissingName:
        """Return a placeholder for a name that a test module imports and the student lacks.

        This is the `__getattr__` of the student's modules while the tests are collected. Raise
        AttributeError for any other access, or if the exercise does not expect that name.
        """
        caller = sys._getframe(1)
        is_test_import = (
            caller.f_code.co_name == "<module>" and caller.f_code.co_filename not in self.files
        )
        if not (is_test_import and name in self._order["expected"]):
            raise AttributeError(f"the student's module has no attribute {name!r}", name=name)
        return self._missing.setdefault(name, MissingName(name))

    def end_collection(self) -> None:
        """Remove the placeholders that let tests import names which the student lacks.

        Call this once pytest has collected the tests. Using such a name then raises NameError.
        """
        self._is_collecting = False
        for module in self._hooked_modules:
            vars(module).pop("__getattr__", None)
        if not self._missing:
            return
        for module_name, module in list(sys.modules.items()):
            for name, value in list(getattr(module, "__dict__", {}).items()):
                if type(value) is MissingName:
                    self._unbound[module_name, name] = value.__missing_name__
                    delattr(module, name)

    def missing_name_used_by(self, item: pytest.Item) -> str:
        """Return a name that the test uses and the student has not defined, or "" if there is none.

        Such a test is not run, because it could pass by expecting an exception.
        """
        if not self._missing:
            return ""
        function = getattr(item, "function", None)
        while hasattr(function, "__wrapped__"):
            function = function.__wrapped__  # type: ignore[union-attr]
        module_name = getattr(function, "__module__", "")
        if code := getattr(function, "__code__", None):
            for name in _globals_read_by(code):
                if missing := self._unbound.get((module_name, name)):
                    return missing
        for argument in getattr(getattr(item, "callspec", None), "params", {}).values():
            if type(argument) is MissingName:
                return argument.__missing_name__
        return ""


def _globals_read_by(code: CodeType) -> Iterator[str]:
    """Yield the names of the global variables that a function and its inner functions read."""
    import dis

    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
    for inner in code.co_consts:
        if type(inner) is CodeType:
            yield from _globals_read_by(inner)
