"""The forgiving loader: runs a file one top-level statement at a time.

A statement that raises is reported and passed over, so a stray `input()` costs nothing.
Each statement is announced first. If one never ends, the judge replaces the host and
tells the new one to skip it.
"""

import __future__

import ast
import copy
import errno
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from grader.hosts import tracebacks


class Loader:
    """Loads the submission. It is also the importer of the student's helper modules."""

    def __init__(self, order: dict[str, Any], send: Callable[[list[Any]], None]) -> None:
        self._order = order
        self._send = send
        self._sources: dict[str, str] = order["sources"]
        self._skip = {(name, index) for name, index in order["skip"]}
        self._running: list[list[Any]] = []
        self.files = {os.path.abspath(name): name for name in self._sources}

    def load(self) -> ModuleType:
        for name in self._sources:
            # As in a real run, the student's `queue.py` comes before the library's.
            top = name.partition("/")[0].removesuffix(".py")
            if top not in sys.builtin_module_names:
                sys.modules.pop(top, None)
                sys.modules.pop(name.removesuffix(".py").replace("/", "."), None)
                sys.modules.pop(name.rpartition("/")[0].replace("/", "."), None)
        sys.meta_path.insert(0, self)
        main = self._order["main"]
        name = main.removesuffix(".py")
        module = ModuleType("__main__" if self._order["script"] else name)
        module.__file__ = os.path.abspath(main)
        sys.modules[name] = sys.modules["__main__"] = module
        sys.argv = [main]
        self._run(module, main)
        return module

    def write_files(self) -> None:
        """Raises OSError if the disk is full."""
        files = {name: text.encode("utf-8", "replace") for name, text in self._sources.items()}
        files.update((name, bytes.fromhex(data)) for name, data in self._order["data"].items())
        for name, data in files.items():
            try:
                if "/" in name:
                    os.makedirs(os.path.dirname(name), exist_ok=True)
                with open(name, "wb") as file:
                    file.write(data)
            except (OSError, ValueError) as error:
                # A name that this system cannot hold matters only to code that opens it.
                if getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                    raise

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        stem = name.replace(".", "/")
        for file in (f"{stem}/__init__.py", f"{stem}.py"):
            if file in self._sources:
                spec = ModuleSpec(name, self, origin=os.path.abspath(file))  # type: ignore[arg-type]
                spec.has_location = True
                if file.endswith("/__init__.py"):
                    spec.submodule_search_locations = [os.path.abspath(stem)]
                return spec
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._run(module, self.files[str(module.__file__)])
        if self._running:
            self._send(self._running[-1])  # The importing statement goes on from here.

    def _run(self, module: ModuleType, name: str) -> None:
        path = os.path.abspath(name)
        tree = ast.parse(self._sources[name], path)
        module.__doc__ = ast.get_docstring(tree, clean=False)
        flags = __future__.annotations.compiler_flag if _postpones_annotations(tree) else 0
        as_script = module.__name__ == "__main__"
        for index, (statement, guarded) in enumerate(_statements(tree.body)):
            if (guarded is not None and guarded != as_script) or (name, index) in self._skip:
                continue
            self._running.append(["at", name, index, statement.lineno])
            self._send(self._running[-1])
            try:
                code = compile(ast.Module([statement], []), path, "exec", flags, dont_inherit=True)
                exec(code, vars(module))
            except MemoryError:
                raise
            except BaseException as error:
                self._send(
                    ["raised", name, statement.lineno, tracebacks.describe(error, self.files)]
                )
            finally:
                self._running.pop()


def _statements(
    body: list[ast.stmt], guarded: bool | None = None
) -> Iterator[tuple[ast.stmt, bool | None]]:
    """Each statement, and whether it runs in a script only, on import only, or always (None)."""
    for statement in body:
        if isinstance(statement, ast.If) and _is_main_guard(statement.test):
            yield from _statements(statement.body, True)
            yield from _statements(statement.orelse, False)
        elif isinstance(statement, (ast.Import, ast.ImportFrom)):
            for alias in statement.names:  # `import numpy, math` still brings math.
                single = copy.copy(statement)
                single.names = [alias]
                yield single, guarded
        elif not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)):
            yield statement, guarded


def _is_main_guard(test: ast.expr) -> bool:
    if not (isinstance(test, ast.Compare) and [type(op) for op in test.ops] == [ast.Eq]):
        return False
    sides = (test.left, *test.comparators)
    return any(isinstance(side, ast.Name) and side.id == "__name__" for side in sides) and any(
        isinstance(side, ast.Constant) and side.value == "__main__" for side in sides
    )


def _postpones_annotations(tree: ast.Module) -> bool:
    return any(
        isinstance(statement, ast.ImportFrom)
        and statement.module == "__future__"
        and any(alias.name == "annotations" for alias in statement.names)
        for statement in tree.body
    )
