"""The Python host: loads one submission, then does what the judge asks."""

import builtins
import os
import random
import site
import sys
from types import ModuleType
from typing import Any, NoReturn

from grader.hosts import surroundings, tracebacks
from grader.hosts.capture import Capture
from grader.hosts.loader import Loader
from grader.hosts.objects import OPERATIONS, HostSide
from grader.hosts.tracer import Tracer
from grader.remote import peer, wire
from grader.remote.proxies import IMMUTABLE

OUT_OF_MEMORY = 86
"""The exit status after a MemoryError, when there may be no room to compose a message."""
_DIRECT_OUTPUT = ".stdout"
_FRAMES_OF_A_CALL = 6


class PythonHost(HostSide):
    def __init__(self, reads: int, writes: int) -> None:
        super().__init__()
        self._reader = open(reads, "rb", closefd=False)  # noqa: SIM115
        self._writes = writes
        self._captures: dict[str, Capture] = {}
        self._streams: tuple[Any, ...] = ()
        self._files: dict[str, str] = {}
        self._module = ModuleType("unloaded")
        self._source = ""
        self._constants: dict[str, Any] = {}

    def serve(self) -> NoReturn:
        sys.breakpointhook = lambda *args, **kwargs: None
        sys.dont_write_bytecode = True
        sys.path.insert(0, os.getcwd())
        if not hasattr(builtins, "exit"):
            site.setquit()
        # The student's code may recurse as deeply as when it is run by itself.
        sys.setrecursionlimit(sys.getrecursionlimit() + _depth() + _FRAMES_OF_A_CALL)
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
        except wire.TooDeep:
            self.send(["too-deep"])

    def _try(self, name: str, packed: Any) -> list[Any]:
        """One of many calls: its value, its exception, and the end of what it printed."""
        args, kwargs = wire.Unpacker(self).unpack(packed)
        value = error = None
        try:
            value = getattr(self._module, name)(*args, **kwargs)
        except BaseException as raised:
            error = self.describe(raised)
        self._flush()
        return [wire.Packer(self).pack(value), error, self._captures["out"].take()[-2000:]]

    def _load(self, order: dict[str, Any]) -> None:
        self._captures = {"out": Capture(1, order["output"]), "err": Capture(2, order["output"])}
        self._streams = self._captures["out"].text, self._captures["err"].text
        sys.stdout, sys.stderr = self._streams
        sys.__stdout__, sys.__stderr__ = sys.stdout, sys.stderr  # type: ignore[misc,assignment]
        for what in ("stdin", "input", "print"):
            surroundings.arrange(what, None)
        self.attributes = frozenset(order["attributes"])
        self.named, self.common = frozenset(order["named"]), frozenset(order["common"])
        random.seed(0)

        loader = Loader(order, self._write)
        self._source = order["sources"][order["main"]]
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
        self.send(["loaded", self._names()])

    def send(self, message: list[Any]) -> None:
        self._flush()
        for stream, capture in self._captures.items():
            if text := capture.take():
                self._write(["printed", stream, text])
        self._write(message)

    def _flush(self) -> None:
        current = sys.stdout, sys.stderr
        for stream in current if current == self._streams else (*current, *self._streams):
            try:  # noqa: SIM105  (`suppress` is slow, and this runs for every call)
                stream.flush()
            except Exception:  # The student may have replaced or detached it.
                pass

    def _write(self, message: list[Any]) -> None:
        data = wire.encode(message)
        while data:
            data = data[os.write(self._writes, data) :]

    def receive(self) -> list[Any]:
        line = self._reader.readline()
        if not line:
            os._exit(0)
        return wire.decode(line)

    def perform(self, operation: str, operands: list[Any]) -> Any:
        try:
            if operation == "call-global":
                return peer.call(getattr(self._module, operands[0]), *operands[1:])
            if operation == "global":
                return self._global(*operands)
            if operation == "run":
                return self._run(*operands)
            if operation == "arrange":
                return surroundings.arrange(*operands)
            return OPERATIONS[operation](*operands)
        finally:
            if self._borrowed:
                self.give_back(at_end=True)

    def _global(self, name: str) -> Any:
        value = self._constants[name] = getattr(self._module, name)
        # A constant such as a member of an IntEnum must be itself again when it is handed back.
        if isinstance(value, IMMUTABLE) and type(value).__module__ in self._modules():
            self.claims[type(value)] = True
        return value

    def _modules(self) -> list[str]:
        return [name.removesuffix(".py").replace("/", ".") for name in self._files.values()]

    def _run(self, as_script: bool) -> list[str]:
        """The file again, as Python itself would run it, for a test that reloads it."""
        path = str(self._module.__file__)
        space = {"__name__": "__main__", "__file__": path} if as_script else vars(self._module)
        exec(compile(self._source, path, "exec", dont_inherit=True), space)
        return self._names()

    def _names(self) -> list[str]:
        return [name for name in vars(self._module) if type(name) is str]

    def resolve(self, tag: str, body: Any) -> Any:
        if tag == "constant-named":
            return self._constants[body]
        if tag not in ("global", "derived"):
            return super().resolve(tag, body)
        name, *steps = [body] if tag == "global" else body
        value = getattr(self._module, name)
        for step in steps:
            value = getattr(value, step) if type(step) is str else value(*step[0], **step[1])
        return value

    def describe(self, error: BaseException) -> dict[str, Any]:
        if isinstance(error, MemoryError):
            os._exit(OUT_OF_MEMORY)
        return tracebacks.describe(error, self._files)


def _depth() -> int:
    frame, depth = sys._getframe(1), 1
    while frame.f_back:
        frame, depth = frame.f_back, depth + 1
    return depth


def serve(reads: int, writes: int) -> NoReturn:
    """Be a host on the given descriptors, until the judge hangs up."""
    leave = os._exit
    try:
        PythonHost(reads, writes).serve()
    except MemoryError:
        leave(OUT_OF_MEMORY)
    finally:
        leave(1)
