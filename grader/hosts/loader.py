"""The forgiving loader: runs a file one top-level statement at a time.

A statement that raises is reported and passed over, so a stray `input()` costs nothing.
Each that could hang is announced first. If one never ends, the judge replaces the host and
tells the new one to skip it.
"""

import errno
import marshal
import os
import sys
from binascii import a2b_base64
from collections.abc import Callable, Sequence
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
        self.files = {self._path(name): name for name in self._sources}

    def _path(self, name: str) -> str:
        return f"{self._order['folder']}{os.sep}{name.replace('/', os.sep)}"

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
        module.__file__ = self._path(main)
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
                with open(name, "wb", buffering=0) as file:
                    while data:
                        data = data[file.write(data) :]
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
                spec = ModuleSpec(name, self, origin=self._path(file))  # type: ignore[arg-type]
                spec.has_location = True
                if file.endswith("/__init__.py"):
                    spec.submodule_search_locations = [self._path(stem)]
                return spec
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        self._run(module, self.files[str(module.__file__)])
        if self._running:
            self._send(self._running[-1])  # The importing statement goes on from here.

    def _run(self, module: ModuleType, name: str) -> None:
        if (code := self._order["code"][name]) is None:
            exec(compile(self._sources[name], self._path(name), "exec"), vars(module))
            return
        module.__doc__, *statements = marshal.loads(a2b_base64(code))  # The judge's own.
        as_script = module.__name__ == "__main__"
        for index, (line, guarded, may_hang, code) in enumerate(statements):
            if (guarded is not None and guarded != as_script) or (name, index) in self._skip:
                continue
            self._running.append(["at", name, index, line])
            if may_hang:
                self._send(self._running[-1])
            try:
                exec(code, vars(module))
            except MemoryError:
                raise
            except BaseException as error:
                self._send(["raised", name, line, tracebacks.describe(error, self.files)])
            finally:
                self._running.pop()
