"""The forgiving loader: runs a file one top-level statement at a time.

A statement that raises is reported and passed over, so a stray `input()` costs nothing.
Each that could hang is announced first. If one never ends, the judge replaces the host and
tells the new one to skip it. After an `exit()`, what is defined stands, and later statements
only add the names that are missing.
"""

import marshal
import os
import sys
from binascii import a2b_base64
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from itertools import takewhile
from types import ModuleType
from typing import Any

from grader.host import tracebacks
from grader.host.statements import Statement, compile_statements
from grader.host.surroundings import module_state


class ForgivingLoader:
    """Loads the submission. It is also the importer of the student's other modules."""

    def __init__(self, order: dict[str, Any], send: Callable[[list[Any]], None]) -> None:
        self._order = order
        self._send = send
        self._skipped = {(name, index): is_exit for name, index, is_exit in order["skip"]}
        self._running: list[list[Any]] = []
        self.files = {self._path(name): name for name in order["sources"]}
        """The name of each of the student's modules, by its path."""
        self._provided = {self._path(f"{name}.py") for name in order["common"]}
        self.provided_state: dict[str, str] = {}
        """What the suite can read in the exercise's own modules, as they were imported."""

    def _path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self._order["folder"], name))

    def load(self) -> dict[str, ModuleType]:
        """The exercise's files, by their modules' names. Of a script, only the first is run."""
        if not (self._order["script"] or self._order["imports"]):
            return {"": ModuleType("unloaded")}
        self.clear_way(self._order["sources"])
        self.add_folders_above()
        sys.meta_path.insert(sys.meta_path.index(PathFinder), self)
        main = (parts := self._order["parts"])[0]
        names = [part.removesuffix(".py").replace("/", ".") for part in parts]
        # The tests may have put a folder such as src/ on the path.
        sys.path += dict.fromkeys(os.path.dirname(self._path(p)) for p in parts if "/" in p)
        module = ModuleType("__main__" if self._order["script"] else names[0])
        module.__file__, module.__package__ = self._path(main), names[0].rpartition(".")[0]
        sys.modules["__main__"], sys.argv = module, [main, *(self._order["given"] or ("", ()))[1]]
        if module.__package__ and not self._order["script"]:
            return dict(zip(names, map(self._import, names, parts), strict=True))
        sys.modules[names[0]] = module
        self._run(module, main, *marshal.loads(a2b_base64(self._order["code"])))  # The judge's own.
        rest = [] if self._order["script"] else zip(names[1:], parts[1:], strict=True)
        return {names[0]: module} | {name: self._import(name, part) for name, part in rest}

    def _import(self, name: str, part: str) -> ModuleType:
        """Its own statements are forgiven, but its package's `__init__.py` may fail."""
        try:
            return import_module(name)
        except MemoryError:
            raise
        except Exception as error:
            self._send(["raised", part, 0, tracebacks.describe(error, self.files)])
            return sys.modules.get(name) or ModuleType(name)

    def clear_way(self, names: Iterable[str]) -> None:
        """As in a real run, the student's `queue.py` comes before the library's."""
        for name in names:
            top = name.removesuffix(".py").removesuffix("/__init__")
            if top not in (*sys.builtin_module_names, "__main__"):
                sys.modules.pop(top, None)

    def add_folders_above(self) -> None:
        """So that src/solution.py can say `from src.tools import`, as it can from the top."""
        folder, top = self._order["folder"], self._order["top"]
        while len(folder) > len(top):
            folder = os.path.dirname(folder)
            sys.path.append(folder)

    def _package_of(self, path: str) -> str:
        """What `from .tools import` starts from, in a file that is imported by its bare name."""
        steps = os.path.relpath(os.path.dirname(path), self._order["top"]).split(os.sep)
        names = list(takewhile(str.isidentifier, reversed(steps)))
        return ".".join(reversed(names))

    def forgives(self, name: str, line: int) -> bool:
        """Whether loading goes on after this statement fails."""
        return True

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        """Python's own search, so that `sys.path` means what it always does."""
        spec = PathFinder.find_spec(name, path, target)
        if spec and spec.origin:
            origin = os.path.abspath(spec.origin)
            if origin in self.files or origin in self._provided:
                spec.origin, spec.loader = origin, self  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = str(module.__file__)
        if path in self._provided:
            SourceFileLoader(module.__name__, path).exec_module(module)
            self.provided_state |= module_state(self._order["watched"], module.__name__)
            return
        self.run_file(module, path)
        if self._running:
            self._send(self._running[-1])  # The importing statement goes on from here.

    def run_file(self, module: ModuleType, path: str) -> None:
        compiled = compile_statements(read_text(path), path, self._order["methods"])
        self._run(module, self.files[path], *compiled)

    def _run(self, module: ModuleType, name: str, doc: str | None, rows: list[Statement]) -> None:
        module.__doc__, space = doc, vars(module)
        if not module.__package__ and self._order["folder"] != self._order["top"]:
            module.__package__ = self._package_of(self._path(name))
        is_script = module.__name__ == "__main__"
        at_exit: dict[str, Any] = {}
        for index, (line, for_script, may_hang, changes, code) in enumerate(rows):
            is_kept = (
                each in at_exit and type(at_exit[each]) is not ModuleType for each in changes
            )
            if for_script not in (None, is_script) or any(is_kept):
                continue
            is_forgiven = self.forgives(name, line)
            if (has_exited := self._skipped.get((name, index)) if is_forgiven else None) is None:
                self._running.append(["at", name, index, line])
                if may_hang:
                    self._send(self._running[-1])
                try:
                    exec(code, space)
                except MemoryError:
                    raise
                except BaseException as error:
                    is_strict = self._order.get("given")
                    if not is_forgiven or (is_strict and not is_script):
                        raise
                    has_exited = isinstance(error, SystemExit)
                    self._send(["raised", name, line, tracebacks.describe(error, self.files)])
                    if is_strict:
                        return
                finally:
                    self._running.pop()
            space.update(at_exit)
            if has_exited and not at_exit:
                at_exit = dict(space)


def read_text(path: str) -> str:
    """One of the student's modules, which the judge has written as UTF-8."""
    with open(path, encoding="utf-8") as file:
        return file.read()
