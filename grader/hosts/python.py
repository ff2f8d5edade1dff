"""The Python host: loads one submission, then does what the judge asks."""

import builtins
import io
import os
import random
import site
import sys
from types import ModuleType
from typing import Any, NoReturn

from grader.games import GAMES
from grader.hosts import tracebacks, wire
from grader.hosts.capture import Capture
from grader.hosts.loader import Loader
from grader.hosts.peer import OPERATIONS, Peer, builtin_exception
from grader.hosts.tracer import Tracer

OUT_OF_MEMORY = 86
"""The exit status after a MemoryError, when there may be no room to compose a message."""
_DIRECT_OUTPUT = ".stdout"


class PythonHost(Peer):
    def __init__(self, reads: int, writes: int) -> None:
        super().__init__()
        self._reader = open(reads, "rb", closefd=False)  # noqa: SIM115
        self._writes = writes
        self._captures: dict[str, Capture] = {}
        self._streams: tuple[Any, ...] = ()
        self._files: dict[str, str] = {}
        self._module = ModuleType("unloaded")

    def serve(self) -> NoReturn:
        sys.breakpointhook = lambda *args, **kwargs: None
        sys.dont_write_bytecode = True
        sys.path.insert(0, os.getcwd())
        if not hasattr(builtins, "exit"):
            site.setquit()
        # Our own frames do not count against the student's recursion.
        sys.setrecursionlimit(sys.getrecursionlimit() + 30)
        self.send(["ready"])
        while True:
            self._obey(self.receive())

    def _obey(self, message: list[Any]) -> None:
        try:
            if message[0] == "load":
                self._load(message[1])
            elif message[0] == "watch":
                sys.settrace(Tracer(self._files, self.send))
            elif message[0] == "each":
                self.send(["answers", [self._try(*call) for call in message[1]]])
            else:
                self.answer(message)
        except wire.CannotCross:
            self.send(["too-deep"])

    def _try(self, name: str, packed: Any) -> list[Any]:
        """One of many calls: its value, its exception, and the end of what it printed."""
        args, kwargs = wire.Unpacker(self.resolve).unpack(packed)
        value = error = None
        try:
            value = getattr(self._module, name)(*args, **kwargs)
        except BaseException as raised:
            error = self.describe(raised)
        self._flush()
        return [wire.Packer(self.refer).pack(value), error, self._captures["out"].take()[-2000:]]

    def _load(self, order: dict[str, Any]) -> None:
        self._captures = {"out": Capture(1, order["output"]), "err": Capture(2, order["output"])}
        self._streams = self._captures["out"].text, self._captures["err"].text
        sys.stdout, sys.stderr = self._streams
        sys.__stdout__, sys.__stderr__ = sys.stdout, sys.stderr  # type: ignore[misc,assignment]
        sys.stdin = io.TextIOWrapper(io.BytesIO())
        random.seed(0)

        loader = Loader(order, self._write)
        is_first, self._files = not self._files, loader.files
        try:
            if is_first:
                loader.write_files()
            direct = open(_DIRECT_OUTPUT, "w+b") if order["script"] else None  # noqa: SIM115
        except OSError as error:
            self._write(["no-room", error.strerror])
            raise
        self._write(["unpacked"])
        if direct:
            # What a script writes straight to descriptor 1 is its output too.
            with direct:
                os.dup2(direct.fileno(), 1)
                self._module = loader.load()
                self._flush()
                direct.seek(0)
                self._captures["out"].write(direct.read())
        else:
            self._module = loader.load()
        self.send(["loaded", [name for name in vars(self._module) if type(name) is str]])

    def send(self, message: list[Any]) -> None:
        self._flush()
        for stream, capture in self._captures.items():
            if text := capture.take():
                self._write(["printed", stream, text])
        self._write(message)

    def _flush(self) -> None:
        for stream in (sys.stdout, sys.stderr, *self._streams):
            try:  # noqa: SIM105  (`suppress` is slow, and this runs for every call)
                stream.flush()
            except Exception:  # The student may have replaced or detached it.
                pass

    def _write(self, message: list[Any]) -> None:
        data = memoryview(wire.encode(message))
        while data:
            data = data[os.write(self._writes, data) :]

    def receive(self) -> list[Any]:
        line = self._reader.readline()
        if not line:
            os._exit(0)
        return wire.decode(line)

    def perform(self, operation: str, operands: list[Any]) -> Any:
        if operation == "global":
            return getattr(self._module, operands[0])
        if operation == "call-global":
            return OPERATIONS["call"](getattr(self._module, operands[0]), *operands[1:])
        return OPERATIONS[operation](*operands)

    def resolve(self, tag: str, number: Any) -> Any:
        if tag == "game":
            name, *arguments = wire.Unpacker(self.resolve).unpack(number)
            return GAMES[name](*arguments)
        return getattr(self._module, number) if tag == "global" else super().resolve(tag, number)

    def describe(self, error: BaseException) -> dict[str, Any]:
        if isinstance(error, MemoryError):
            os._exit(OUT_OF_MEMORY)
        return tracebacks.describe(error, self._files)

    def rebuild(self, description: Any, args: tuple[Any, ...]) -> BaseException:
        kind = builtin_exception(description["base"])
        error = kind.__new__(kind)
        error.args = args
        return error


def serve(reads: int, writes: int) -> NoReturn:
    """Be a host on the given descriptors, until the judge hangs up."""
    leave = os._exit
    try:
        PythonHost(reads, writes).serve()
    except MemoryError:
        leave(OUT_OF_MEMORY)
    finally:
        leave(1)
