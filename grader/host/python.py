"""The main loop of a Python host: it loads one submission, and then does what the judge asks."""

import builtins
import io
import os
import site
import sys
from _thread import RLock  # type: ignore[attr-defined,unused-ignore]
from functools import cached_property
from types import ModuleType
from typing import Any, NoReturn

from grader.host import edit_trials, statements, surroundings, tracebacks
from grader.host.capture import Capture
from grader.host.doctest_output import OutputRecorder
from grader.host.loader import ForgivingLoader, read_text
from grader.host.methods import report_methods
from grader.host.objects import OPERATIONS, HostSide
from grader.host.protocol import peer, wire
from grader.host.protocol.proxies import IMMUTABLE, is_proxy
from grader.host.protocol.references import text_of
from grader.host.tracer import Tracer
from grader.host.tripwires import Tripwires, report_opened_files

_DIRECT_OUTPUT = ".stdout"
"""The file that catches what a script writes straight to file descriptor 1."""
_FRAMES_OF_A_CALL = 7
"""How many of the host's own frames lie between `serve` and a student's function."""
_MAX_PRINT_LENGTH = 2**18
"""The most characters of output in one message."""
_MAX_BULK_OUTPUT = 2000
"""How many characters of output are kept from each call, when many are made at once."""
_exit = os._exit


class PythonHost(HostSide):
    """Serves the judge's requests about one Python submission, over two file descriptors."""

    def __init__(self, reads: int, writes: int) -> None:
        super().__init__()
        self._reader = open(reads, "rb", closefd=False)  # noqa: SIM115
        self._writes = writes
        self._write_lock = RLock()
        self._captures: dict[str, Capture] = {}
        self._streams: tuple[Any, ...] = ()
        self._tripwires = Tripwires(self._trip)
        self._parts: dict[str, ModuleType] = {}
        """The module of each file that the exercise asks for, by module name."""
        self._doctest_globals: dict[str, Any] = {}
        """The globals of the doctest that is being run."""
        self._imported: dict[str, Any] = {}
        """The student's globals right after loading, as `from solution import ...` would find them.
        """
        self._constants: dict[str, Any] = {}
        """The immutable globals that the judge has read, which it may refer to by name."""
        self._active_requests = 0
        self._reported_inexact: set[str] = set()
        """The reasons that have been sent in "inexact" messages during the current request."""

    def serve(self) -> NoReturn:
        act_as_python()
        # The student's code may recurse as deeply as when it is run by itself.
        sys.setrecursionlimit(sys.getrecursionlimit() + _stack_depth() + _FRAMES_OF_A_CALL)
        self.send(["ready"])
        self._load(self.receive()[1])
        while True:
            self._handle_message(self.receive())

    def _handle_message(self, message: list[Any]) -> None:
        self._reported_inexact.clear()
        try:
            if message[0] in peer.REQUESTS:
                self.answer(message)
            elif message[0] == "watch":
                sys.settrace(Tracer(self._loader.files, self.send))
            elif message[0] == "each":
                self.send(["answers", [self._call_in_bulk(*call) for call in message[1]]])
            else:
                self._trials.handle_message(message)
                self._imported = self._globals()
        except wire.TooDeep:
            self.send(["too-deep"])

    def _call_in_bulk(self, name: str, packed: Any) -> list[Any]:
        """Call the student's function `name`, as one of a batch of calls in a single message.

        `packed` has the arguments as JSON data. Return the value, the exception and the end of what
        was printed, also as JSON data.
        """
        args, kwargs = wire.Unpacker(self).unpack(packed)
        value = error = None
        try:
            value = self._find(name)(*args, **kwargs)
        except BaseException as raised:
            error = self.describe(raised)
        return [wire.Packer(self).pack(value), error, self._take_output()]

    def _take_output(self) -> str:
        self._flush()
        return self._captures["out"].take()[-_MAX_BULK_OUTPUT:]

    @cached_property
    def _trials(self) -> edit_trials.EditRunner:
        return edit_trials.EditRunner(self._loader.files, self.notify, self._take_output)

    def _load(self, order: dict[str, Any]) -> None:
        """Load the submission, and send the judge its global names.

        `order` has the settings from the judge's "load" message.
        """
        self._loader = ForgivingLoader(order, self.notify)
        self._prepare(order)
        if order["watch"]:
            self._handle_message(["watch"])
        if order["given"]:
            surroundings.type_in(order["given"][0])
        elif order["script"]:
            sys.stdin = surroundings.ScriptStdin(io.BytesIO(), "utf-8")
        if order["script"]:
            # What a script writes straight to descriptor 1 is its output too.
            with open(_DIRECT_OUTPUT, "w+b") as direct:
                os.dup2(direct.fileno(), 1)
                self._parts = self._loader.load()
                self._flush()
                direct.seek(0)
                self._captures["out"].write(direct.read())
        else:
            self._parts = self._loader.load()
        self._imported = self._globals()
        self.send(["loaded", self._names()])

    def _prepare(self, order: dict[str, Any]) -> None:
        """Set up this process before any of the student's code runs.

        This sets the current folder, the standard streams, extra builtins and audit hooks,
        according to `order`, the settings from the judge's "load" message.
        """
        os.chdir(order["folder"])
        sys.path.insert(0, order["folder"])
        self.attributes = frozenset(order["attributes"])
        self.named = frozenset(order["named"])
        self.provided_modules = frozenset(order["common"])
        self._captures = {"out": Capture(1, order["output"]), "err": Capture(2, order["output"])}
        self._streams = self._captures["out"].text, self._captures["err"].text
        sys.stdout, sys.stderr = self._streams
        sys.__stdout__, sys.__stderr__ = sys.stdout, sys.stderr  # type: ignore[misc,assignment]
        vars(builtins)["__annotation__"] = statements.annotation
        if order["notebook"]:
            vars(builtins)["display"] = lambda *values, **options: None
        if order["script"]:
            builtins.input = surroundings.silent_input
            self._captures["out"].before_write = self._send_output
        self._tripwires.files = self._loader.files
        if order["left-out"]:
            self._tripwires.watch_missing_files(set(map(os.path.abspath, order["left-out"])))
        if order["methods"]:
            report_methods(self._loader.files, order["top"], self.notify)
        if order["noted"]:
            report_opened_files(order["noted"], self.notify)
        defaults = [("stdin", None), ("random", 0), ("numpy.random", 0)]
        for what, value in (*defaults, *order["arranged"]):
            self._apply_setting(what, value)

    def _apply_setting(self, what: str, value: Any) -> None:
        """Apply one piece of a test's setup, such as its standard input or a random seed."""
        if what == "tripwires":
            self._tripwires.install(value or ())
        elif what == "observed":
            self._tripwires.observed = value
        elif what == "listening":  # The test gets all output, in the order of printing.
            for capture, stream in zip(self._captures.values(), self._streams, strict=True):
                capture.before_write = self._send_output if value else None
                try:  # noqa: SIM105
                    stream.reconfigure(write_through=bool(value))
                except ValueError:  # The student has closed or detached it.
                    pass
        else:
            surroundings.arrange(what, value)

    def _trip(self, label: str) -> None:
        """Tell the judge that the submission cannot be scored fairly in this host, and exit.

        `label` says what the student's code used, such as a name that is mocked only in the test's
        process.
        """
        self.notify(["tripped", label])
        _exit(1)

    def report_inexact(self, why: str) -> None:
        if why not in self._reported_inexact:
            self._reported_inexact.add(why)
            self.notify(["inexact", why])

    def send(self, message: list[Any]) -> None:
        """Send any captured output to the judge, and then the message."""
        self._flush()
        if self._captures and (self._captures["out"].has_text or self._captures["err"].has_text):
            self._send_output()
        self.notify(message)

    def _send_output(self, still_writing: Capture | None = None) -> None:
        """Send the judge what the student's code has printed to stdout and stderr.

        The stream `still_writing` is sent only if its buffer is full.
        """
        if still_writing:  # A file of the test's could change the arguments.
            self.share_pickled_operands()
        for stream, capture in self._captures.items():
            if capture is not still_writing or capture.is_full:
                text = capture.take()
                for start in range(0, len(text), _MAX_PRINT_LENGTH):
                    self.notify(["printed", stream, text[start : start + _MAX_PRINT_LENGTH]])

    def _flush(self) -> None:
        streams = self._streams
        if streams and not (sys.stdout is streams[0] and sys.stderr is streams[1]):
            # Flushing a file of the test's would send a message.
            streams = (*(each for each in (sys.stdout, sys.stderr) if not is_proxy(each)), *streams)
        for stream in streams:
            try:  # noqa: SIM105
                stream.flush()
            except Exception:  # The student may have replaced or detached it.
                pass

    def notify(self, message: list[Any]) -> None:
        """Send one message to the judge, without sending captured output first."""
        data = wire.encode(message)
        with self._write_lock:
            while data:
                data = data[os.write(self._writes, data) :]

    def receive(self) -> list[Any]:
        line = self._reader.readline()
        if not line:
            _exit(0)
        return wire.decode(line)

    def ask(self, operation: str, *operands: Any) -> Any:
        if not (self._active_requests or self._nesting or self._is_main_thread()):
            self._trip("thread")
        return super().ask(operation, *operands)

    def _is_main_thread(self) -> bool:
        threading = sys.modules.get("threading")
        return not threading or threading.current_thread() is threading.main_thread()

    def perform(self, operation: str, operands: list[Any]) -> Any:
        if self._tripwires.observed and operation != "arrange":
            return self._tripwires.watch(lambda: self._perform(operation, operands))
        return self._perform(operation, operands)

    def _perform(self, operation: str, operands: list[Any]) -> Any:
        self._active_requests += 1
        try:
            match operation:
                case "call-global":
                    return peer.call(self._find(operands[0]), *operands[1:])
                case "map-global":
                    function = self._find(operands[0])
                    return (*[function(each) for each in operands[1]],)
                case "global":
                    return self._read_global(*operands)
                case "deepcopy":
                    return self.deep_copy(*operands)
                case "names":
                    return self._names()
                case "run":
                    return self._run_file_again(*operands)
                case "statement":
                    return self._run_statement(*operands)
                case "arrange":
                    return self._apply_setting(*operands)
                case "random-state":
                    return surroundings.random_state(*operands)
                case "wake":
                    return self.shared.resume()
                case "provided-changes":
                    before = self._loader.provided_state
                    now = surroundings.module_state(before)
                    return [path for path, _ in before.items() - now.items()]
            return OPERATIONS[operation](*operands)
        finally:
            self._active_requests -= 1

    def _read_global(self, name: str, as_imported: bool) -> Any:
        """Return one of the student's globals, as it is now or as it was right after loading."""
        is_known = as_imported and name in self._imported
        value = self._imported[name] if is_known else self._find(name)
        # A constant such as an IntEnum member must be the same object when the test passes it back.
        if isinstance(value, IMMUTABLE):
            self._constants[name] = value
            if type(value).__module__ in self._module_names():
                self._by_reference[type(value)] = True
        return value

    def _module_names(self) -> list[str]:
        return [name.removesuffix(".py").replace("/", ".") for name in self._loader.files.values()]

    def _run_file_again(self, as_script: bool, name: str) -> None:
        """Run a student's file as plain Python would, for a test that reloads or runs it."""
        module = self._parts[name]
        path = str(module.__file__)
        namespace = {"__name__": "__main__", "__file__": path} if as_script else vars(module)
        exec(compile(read_text(path), path, "exec", dont_inherit=True), namespace)

    def _run_statement(self, source: str, is_first: bool) -> list[Any]:
        """Run one statement of a doctest, and return "shown" or "raised" with the details.

        Those are the fields of `Shown`, or else the exception's last line as Python prints it and
        its description as data.
        """
        if is_first:
            self._doctest_globals = self._globals()
        try:
            code = compile(source, "<doctest>", "single", dont_inherit=True)
            with OutputRecorder(sys.stdout, self._loader.files) as recorder:
                exec(code, self._doctest_globals)
        except BaseException as error:
            last_line = f"{type(error).__name__}: {text_of(error)}".removesuffix(": ") + "\n"
            return ["raised", last_line, self.describe(error)]
        return ["shown", *recorder.take()]

    def _find(self, key: str) -> Any:
        """Return a student's global, given as `module.name` or as a bare name.

        A bare name is taken from the first of the student's files that has it.
        """
        module_name, _, name = key.rpartition(".")
        modules = [self._parts[module_name]] if module_name else self._parts.values()
        for module in modules:
            if name in module.__dict__:
                return getattr(module, name)
        return getattr(next(iter(modules)), name)

    def _globals(self) -> dict[str, Any]:
        """Return the student's globals by name, and by `module.name` if there are several files."""
        found: dict[str, Any] = {}
        for module_name, module in reversed(self._parts.items()):
            own = {name: value for name, value in vars(module).items() if type(name) is str}
            found |= own
            if len(self._parts) > 1:
                found |= {f"{module_name}.{name}": value for name, value in own.items()}
        return found

    def _names(self) -> list[str]:
        return list(self._globals())

    def resolve(self, tag: str, body: Any) -> Any:
        if tag == "constant-named":
            return self._constants[body]
        if tag != "global":
            return super().resolve(tag, body)
        name, as_imported, *steps = body
        value = self._read_global(name, as_imported)
        for step in steps:
            value = getattr(value, step) if type(step) is str else value(*step[0], **step[1])
        return value

    def describe(self, error: BaseException) -> dict[str, Any]:
        if isinstance(error, MemoryError):
            _exit(wire.OUT_OF_MEMORY)
        return tracebacks.describe(error, self._loader.files)


def act_as_python() -> None:
    """Make this interpreter behave like a normal one that runs without a user.

    `exit()` exists, `breakpoint()` does nothing, and no bytecode files are written.
    """
    sys.breakpointhook = lambda *args, **kwargs: None
    sys.dont_write_bytecode = True
    if not hasattr(builtins, "exit"):
        site.setquit()


def _stack_depth() -> int:
    frame, depth = sys._getframe(1), 1
    while frame.f_back:
        frame, depth = frame.f_back, depth + 1
    return depth


def serve(reads: int, writes: int) -> NoReturn:
    """Run a Python host on the given file descriptors, until the judge closes the connection."""
    try:
        PythonHost(reads, writes).serve()
    except MemoryError:
        _exit(wire.OUT_OF_MEMORY)
    finally:
        _exit(1)
