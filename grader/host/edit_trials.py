"""Tries edited versions of the student's program in one host, each from a clean start.

A program is a list of chunks, one for each top-level statement. A version gives another text for
some of them, so only those are compiled again. Nothing that is found here goes into a score.
"""

import __future__

import builtins
import io
import math
import random
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from types import CodeType, ModuleType
from typing import Any

from grader.games import GAMES
from grader.host import surroundings
from grader.host.protocol import wire
from grader.host.protocol.handles import text_of
from grader.host.step_counting import OutOfSteps, StepCounter

MESSAGES = ("chunks", "sift", "swap", "steps")
_LOADING_STEPS = 50_000
"""A top-level statement that takes more is left out, as a demonstration of the program."""
_LONGEST_OUTCOME, _MOST_COMPILED = 100_000, 400
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
_SEED = random.seed
Changes = Sequence[tuple[int, str]]
"""Pairs of a chunk's number and its new text."""


class Trials:
    def __init__(
        self,
        files: Mapping[str, str],
        send: Callable[[list[Any]], None],
        take_output: Callable[[], str],
        tests: Collection[str] = (),
    ) -> None:
        """`files` has the name of each of the student's modules by its path. `tests` are paths."""
        self._tests = tests
        self._files, self._send, self._take_output = files, send, take_output
        self._compiled: dict[tuple[int, int, str], CodeType] = {}
        self._actions: dict[str, CodeType] = {}
        self._counter = StepCounter(files, 0)
        self._reads: list[list[Any]] = []
        self._loading_steps = 0
        self._has_processes = self._is_exact = False
        sys.addaudithook(self._notice)

    def obey(self, message: list[Any]) -> None:
        match message:
            case ["chunks", chunks]:
                self._take(chunks)
            case ["sift", actions, jobs, with_survey]:
                for changes, number, limit in jobs:
                    self._sift(changes, actions[number], limit, with_survey)
            case ["swap", changes, limit, with_survey]:
                self._swap(changes, limit, with_survey)
            case ["steps"]:
                self._send(["steps", "forks" * self._has_processes, *self._counter.stop()])

    def _notice(self, event: str, arguments: Any) -> None:
        if event in ("subprocess.Popen", "os.system", "os.fork", "os.posix_spawn"):
            self._has_processes = True

    def _take(self, chunks: list[list[Any]]) -> None:
        """Each chunk is a file's name, a first line, a text, and whether importing needs it."""
        paths = {name: path for path, name in self._files.items()}
        self._chunks = [(paths[name], line, text) for name, line, text, _ in chunks]
        self._main, self._written = self._chunks[0][0], self._texts({})
        self._needed = [is_needed for *_, is_needed in chunks]
        self._modules = _modules_at({path for path, _, _ in self._chunks})
        self._users = _importers(self._modules, self._tests)
        for path, module in self._modules.items():
            for number in self._numbers(path):
                (counter := StepCounter(self._files, _LOADING_STEPS)).start()
                try:
                    self._run_chunks([number] * self._needed[number], {}, vars(module))
                except OutOfSteps:
                    self._needed[number] = False
                self._loading_steps += counter.stop()[0] * self._needed[number]

    def _numbers(self, path: str) -> list[int]:
        return [number for number, chunk in enumerate(self._chunks) if chunk[0] == path]

    def _texts(self, changed: Mapping[int, str]) -> dict[str, str]:
        texts: dict[str, str] = {}
        for number, (path, _, text) in enumerate(self._chunks):
            texts[path] = texts.get(path, "") + changed.get(number, text)
        return texts

    def _start(self, limit: int, with_survey: bool) -> None:
        self._take_output()
        self._has_processes = False
        self._is_exact = with_survey
        self._counter = StepCounter(self._files, limit + 4 * self._loading_steps, with_survey)
        self._counter.start()

    def _swap(self, changes: Changes, limit: int, with_survey: bool) -> None:
        """Put a version in place for a test, which may also read the files or run them."""
        changed = dict(changes)
        for path, text in self._texts(changed).items():
            if self._written[path] != text:
                with open(path, "w", encoding="utf-8", newline="") as file:
                    file.write(text)
                self._written[path] = text
        self._start(limit, with_survey)
        try:
            self._load(changed)
        except (OutOfSteps, SyntaxError):
            for module in self._modules.values():
                _empty(vars(module))
        for space, name, module, own_name in self._users:
            space[name] = vars(module).get(own_name)

    def _load(self, changed: Mapping[int, str]) -> None:
        _SEED(0)
        for path, module in self._modules.items():
            _empty(vars(module))
            numbers = [n for n in self._numbers(path) if self._needed[n] or n in changed]
            self._run_chunks(numbers, changed, vars(module))

    def _run_chunks(
        self,
        numbers: Sequence[int],
        changed: Mapping[int, str],
        space: dict[str, Any],
        is_strict: bool = False,
    ) -> None:
        """A statement that raises is passed over, as it is in grading."""
        for number in numbers:
            code = self._code(number, changed)
            try:
                exec(code, space)
            except (Exception, SystemExit):
                if is_strict:
                    raise

    def _code(self, number: int, changed: Mapping[int, str]) -> CodeType:
        path, line, text = self._chunks[number]
        if changed and self._is_exact:  # A survey names lines, and an edit may have moved them.
            earlier = [n for n in changed if n < number and self._chunks[n][0] == path]
            line += sum(changed[n].count("\n") - self._chunks[n][2].count("\n") for n in earlier)
        if (key := (number, line, changed.get(number, text))) not in self._compiled:
            if len(self._compiled) > _MOST_COMPILED:
                self._compiled.clear()
            source = "\n" * (line - 1) + key[2]
            self._compiled[key] = compile(source, path, "exec", _LAZY_ANNOTATIONS, True)
        return self._compiled[key]

    def _sift(self, changes: Changes, actions: list[Any], limit: int, with_survey: bool) -> None:
        """Say what a version does for some calls. The judge knows what it should do."""
        changed, done, space = dict(changes), [], dict[str, Any]()
        lacks_memory = False
        self._start(limit, with_survey)
        try:
            self._load(changed)
            for module in self._modules.values():
                space |= vars(module)
            for kind, *details in actions:
                done.append(self._act(kind, details, changed, space))
                if self._counter.has_run_out:
                    break
        except (OutOfSteps, SyntaxError):
            pass
        except MemoryError:
            done, lacks_memory = [], True
        counts = self._counter.stop()
        self._send(["steps", "memory" if lacks_memory else _as_text(done), *counts])

    def _act(
        self, kind: str, details: list[Any], changed: Mapping[int, str], space: dict[str, Any]
    ) -> list[Any]:
        """Its value, its exception, its output, its arguments, and what it read of them."""
        value, said, arguments, self._reads = None, "", None, []
        try:
            if kind == "call":
                name, source, shows_arguments = details
                args, kwargs = eval(self._action(source, "eval"), self._makers())
                arguments = (args, kwargs) if shows_arguments else None
                value = space[name](*args, **kwargs)
            elif kind == "statement":
                exec(self._action(details[0], "single"), space)
            else:
                self._run_script(changed, *details)
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            words = text_of(error) if kind != "call" or isinstance(error, NameError) else ""
            said, arguments = f"{type(error).__name__}: {words}".removesuffix(": ") + "\n", None
        return [value, said, self._take_output(), arguments, self._reads[0] if self._reads else []]

    def _action(self, source: str, mode: str) -> CodeType:
        if source not in self._actions:
            self._actions[source] = compile(source, "<trial>", mode, dont_inherit=True)
        return self._actions[source]

    def _makers(self) -> dict[str, Any]:
        return {**GAMES, "inf": math.inf, "counted": self._counted, "given": _given}

    def _counted(self, values: dict[Any, Any]) -> Callable[[Any], Any]:
        self._reads.append(reads := [])

        def get(key: Any, /) -> Any:
            if key in values:
                reads.append(key)
            return values.get(key)

        return get

    def _run_script(self, changed: Mapping[int, str], typed: str | None, args: list[str]) -> None:
        before = sys.stdin, sys.argv, builtins.input
        sys.stdin, sys.argv = io.StringIO(typed or ""), [self._main, *args]
        builtins.input = surroundings.silent_input
        try:
            space = {"__name__": "__main__", "__file__": self._main}
            self._run_chunks(self._numbers(self._main), changed, space, typed is not None)
        finally:
            sys.stdin, sys.argv, builtins.input = before


def _given(*args: Any, **kwargs: Any) -> tuple[Any, ...]:
    return args, kwargs


def _empty(space: dict[str, Any]) -> None:
    for name in [name for name in space if str(name)[:2] != "__"]:
        del space[name]


def _modules_at(paths: set[str]) -> dict[str, ModuleType]:
    """In the order in which their imports ended, so each comes after those that it needs."""
    loaded = [each for each in list(sys.modules.values()) if type(each) is ModuleType]
    last = {str(vars(each).get("__file__")): n for n, each in enumerate(loaded)}
    found = sorted((path for path in paths if path in last), key=last.__getitem__)
    main = [path for path in found if loaded[last[path]] is sys.modules.get("__main__")]
    return {path: loaded[last[path]] for path in sorted(found, key=main.__contains__)}


def _importers(
    modules: Mapping[str, ModuleType], tests: Collection[str]
) -> list[tuple[dict[str, Any], str, ModuleType, str]]:
    """The globals of the tests that `from solution import ...` has bound."""
    homes = {id(v): (m, n) for m in modules.values() for n, v in vars(m).items() if n[:2] != "__"}
    return [
        (vars(user), name, *homes[id(value)])
        for user in list(sys.modules.values())
        if type(user) is ModuleType and vars(user).get("__file__") in tests
        for name, value in vars(user).items()
        if id(value) in homes and _is_import(name, value, *homes[id(value)])
    ]


def _is_import(name: str, value: Any, module: ModuleType, own_name: str) -> bool:
    if callable(value) or type(value) is ModuleType:
        return getattr(value, "__module__", None) == module.__name__
    return name == own_name


class _Unplain(wire.Side):
    def refer(self, value: Any) -> tuple[str, Any]:
        return "object", type(value).__name__


def _as_text(done: list[Any]) -> str:
    """Versions that do the same give the same text, so the judge decides on it only once."""
    try:
        text = wire.encode(["done", wire.Packer(_Unplain()).pack(done)]).decode()
    except Exception:
        return ""
    return text if len(text) <= _LONGEST_OUTCOME else ""
