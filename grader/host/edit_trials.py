"""Runs edited versions of the student's program in one host, for the search for a suspect line.

A program is a list of *chunks*, one for each top-level statement. A version replaces the text of
some chunks, so only those are compiled again. Each version starts from empty globals. Nothing that
is found here affects a score.
"""

import __future__

import builtins
import contextlib
import io
import math
import pickle
import random
import sys
from collections.abc import Callable, Collection, Mapping, Sequence
from types import CodeType, ModuleType
from typing import Any

from grader.games import GAMES
from grader.host import surroundings
from grader.host.doctest_output import OutputRecorder
from grader.host.loaded_modules import find_test_imports, modules_at
from grader.host.protocol import wire
from grader.host.protocol.references import text_of
from grader.host.step_counting import OutOfSteps, StepCounter

MESSAGES = ("chunks", "sift", "swap", "steps")
"""The tags of the messages that this module handles.

- "chunks" sends the program.
- "sift" runs each of several versions on a list of calls, and reports what each did.
- "swap" installs one version, for a test to use.
- "steps" asks how many steps have been taken since then.
"""
_MAX_LOADING_STEPS = 50_000
"""A top-level statement that takes more steps is assumed to be a demo, and is skipped."""
_LOADING_MARGIN = 4
"""An edited version may take this many times the original's steps to load."""
_MAX_OUTCOME_LENGTH = 100_000
_MAX_CACHED_CHUNKS = 400
_PROCESS_EVENTS = {"subprocess.Popen", "os.system", "os.fork", "os.posix_spawn"}
_LAZY_ANNOTATIONS = __future__.annotations.compiler_flag
_SEED = random.seed
ChunkEdits = Sequence[tuple[int, str]]
"""Pairs of a chunk's number and its new text."""


class EditRunner:
    """Handles the judge's requests to run edited versions of the student's program."""

    def __init__(
        self,
        files: Mapping[str, str],
        send: Callable[[list[Any]], None],
        take_output: Callable[[], str],
        tests: Collection[str] = (),
    ) -> None:
        """Get ready to run edited versions of the student's program, when the judge asks.

        `files` maps the path of each of the student's modules to its name. `tests` are the paths of
        the test files that run in this process, if any.
        """
        self._files = files
        self._send = send
        self._take_output = take_output
        self._tests = tests
        self._compiled: dict[tuple[int, int, str], CodeType] = {}
        self._actions: dict[str, CodeType] = {}
        self._counter = StepCounter(files, 0)
        self._reads: list[list[Any]] = []
        helpers = {"inf": math.inf, "counted": self._counted, "given": _collect_arguments}
        self._argument_globals = {**GAMES, **helpers}
        """The names that the source text of a call's arguments may use."""
        self._loading_steps = 0
        self._has_processes = False
        self._needs_exact_lines = False

    def watch_for_processes(self) -> None:
        """From now on, tell the judge if a version starts a process, as only a shared host can.

        This is not the default, because an audit hook doubles the cost of counting a call.
        """

        def audit(event: str, arguments: Any) -> None:
            if event in _PROCESS_EVENTS:
                self._has_processes = True

        sys.addaudithook(audit)

    def handle_message(self, message: list[Any]) -> None:
        """Handle one of the judge's messages about edited versions of the student's program.

        `MESSAGES` lists them. Any replies are sent before this returns.
        """
        match message:
            case ["chunks", chunks]:
                self._set_chunks(chunks)
            case ["sift", actions, jobs, with_coverage]:
                for changes, number, limit in jobs:
                    self._run_actions(changes, actions[number], limit, with_coverage)
            case ["swap", changes, limit, with_coverage]:
                self._install_version(changes, limit, with_coverage)
            case ["steps"]:
                outcome = "forks" if self._has_processes else ""
                self._send(["steps", outcome, *self._counter.stop()])

    def _set_chunks(self, chunks: list[list[Any]]) -> None:
        """Store the program's top-level statements, and count the steps that loading takes.

        Each of `chunks` is one statement: a file name, a first line number, a text, and whether
        importing needs it. A step is roughly one line that is run.
        """
        paths = {name: path for path, name in self._files.items()}
        self._chunks = [(paths[name], line, text) for name, line, text, _ in chunks]
        self._chunks_in: dict[str, list[int]] = {}
        for number, (path, _, _) in enumerate(self._chunks):
            self._chunks_in.setdefault(path, []).append(number)
        self._main = self._chunks[0][0]
        self._written = self._texts({})
        self._needed = [is_needed for *_, is_needed in chunks]
        self._modules = modules_at(set(self._chunks_in))
        self._test_imports = find_test_imports(self._modules, self._tests)
        for path, module in self._modules.items():
            for number in self._chunks_in[path]:
                if self._needed[number]:
                    self._measure_loading(number, module)

    def _measure_loading(self, number: int, module: ModuleType) -> None:
        """Run the top-level statement with this number, and count its steps (lines run).

        If it takes too many, it is skipped whenever an edited version is loaded.
        """
        counter = StepCounter(self._files, _MAX_LOADING_STEPS)
        counter.start()
        try:
            self._run_chunks([number], {}, vars(module))
        except OutOfSteps:
            self._needed[number] = False
        steps = counter.stop()[0]
        if self._needed[number]:
            self._loading_steps += steps

    def _texts(self, changed: Mapping[int, str]) -> dict[str, str]:
        """Return the whole text of each of the student's files, by path, with edits applied.

        `changed` maps the number of each edited top-level statement to its new text.
        """
        texts: dict[str, str] = {}
        for number, (path, _, text) in enumerate(self._chunks):
            texts[path] = texts.get(path, "") + changed.get(number, text)
        return texts

    def _start_counting(self, limit: int, with_coverage: bool) -> None:
        self._take_output()
        self._has_processes = False
        self._needs_exact_lines = with_coverage
        limit += _LOADING_MARGIN * self._loading_steps
        self._counter = StepCounter(self._files, limit, with_coverage)
        self._counter.start()

    def _install_version(self, changes: ChunkEdits, limit: int, with_coverage: bool) -> None:
        """Load an edited version of the program for a test, and start counting the lines run.

        The files on disk are rewritten too, because the test may read them or run them.
        """
        changed = dict(changes)
        for path, text in self._texts(changed).items():
            if self._written[path] != text:
                with open(path, "w", encoding="utf-8", newline="") as file:
                    file.write(text)
                self._written[path] = text
        self._start_counting(limit, with_coverage)
        try:
            self._load(changed)
        except (OutOfSteps, SyntaxError):
            for module in self._modules.values():
                clear_globals(vars(module))
        for namespace, name, module, own_name in self._test_imports:
            namespace[name] = vars(module).get(own_name)

    def _load(self, changed: Mapping[int, str]) -> None:
        """Empty the student's modules, and run their top-level statements again with edits.

        `changed` maps the number of each edited statement to its new text.
        """
        _SEED(0)
        for path, module in self._modules.items():
            clear_globals(vars(module))
            numbers = [n for n in self._chunks_in[path] if self._needed[n] or n in changed]
            self._run_chunks(numbers, changed, vars(module))

    def _run_chunks(
        self,
        numbers: Sequence[int],
        changed: Mapping[int, str],
        namespace: dict[str, Any],
        is_strict: bool = False,
    ) -> None:
        """Run the top-level statements with these numbers, using any new text in `changed`.

        As in grading, a statement that raises is skipped, unless `is_strict`.
        """
        for number in numbers:
            code = self._compile_chunk(number, changed)
            try:
                exec(code, namespace)
            except (Exception, SystemExit):
                if is_strict:
                    raise

    def _compile_chunk(self, number: int, changed: Mapping[int, str]) -> CodeType:
        path, line, text = self._chunks[number]
        # Coverage names lines, which an edit may have moved.
        if changed and self._needs_exact_lines:
            earlier = [n for n in changed if n < number and self._chunks[n][0] == path]
            line += sum(changed[n].count("\n") - self._chunks[n][2].count("\n") for n in earlier)
        if (key := (number, line, changed.get(number, text))) not in self._compiled:
            if len(self._compiled) > _MAX_CACHED_CHUNKS:
                self._compiled.clear()
            source = "\n" * (line - 1) + key[2]
            self._compiled[key] = compile(source, path, "exec", _LAZY_ANNOTATIONS, True)
        return self._compiled[key]

    def _run_actions(
        self, changes: ChunkEdits, actions: list[Any], limit: int, with_coverage: bool
    ) -> None:
        """Load an edited version of the program, run `actions`, and send the judge the outcomes.

        An action is a call, a doctest statement or a run as a script. Only the judge knows what the
        right outcomes are.
        """
        changed = dict(changes)
        outcomes = []
        namespace: dict[str, Any] = {}
        lacks_memory = False
        self._start_counting(limit, with_coverage)
        try:
            self._load(changed)
            for module in self._modules.values():
                namespace |= vars(module)
            for kind, *details in actions:
                outcomes.append(self._run_action(kind, details, changed, namespace))
                if self._counter.has_run_out:
                    break
        except (OutOfSteps, SyntaxError):
            pass
        except MemoryError:
            outcomes, lacks_memory = [], True
        counts = self._counter.stop()
        self._send(["steps", "memory" if lacks_memory else _as_text(outcomes), *counts])

    def _run_action(
        self, kind: str, details: list[Any], changed: Mapping[int, str], namespace: dict[str, Any]
    ) -> list[Any]:
        """Run a call, doctest statement or script on the edited program. Return what happened.

        The list has the value, the exception's text, the output, the arguments after the call if
        they were asked for, and the keys that were looked up through a counting callback. The
        value of a doctest's statement is a list with the fields of `Shown`.
        """
        value = arguments = None
        error_text = ""
        self._reads = []
        try:
            if kind == "call":
                name, source, shows_arguments = details
                args, kwargs = eval(self._compile_action(source, "eval"), self._argument_globals)
                arguments = (args, kwargs) if shows_arguments else None
                value = namespace[name](*args, **kwargs)
            elif kind == "statement":
                with OutputRecorder(sys.stdout, self._files) as recorder:
                    exec(self._compile_action(details[0], "single"), namespace)
                value = list(recorder.take())
            else:
                self._run_script(changed, *details)
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            message = text_of(error) if kind != "call" or isinstance(error, NameError) else ""
            error_text = f"{type(error).__name__}: {message}".removesuffix(": ") + "\n"
            arguments = None
        return [
            value,
            error_text,
            self._take_output(),
            arguments,
            self._reads[0] if self._reads else [],
        ]

    def _compile_action(self, source: str, mode: str) -> CodeType:
        if source not in self._actions:
            self._actions[source] = compile(source, "<doctest or call>", mode, dont_inherit=True)
        return self._actions[source]

    def _counted(self, values: dict[Any, Any]) -> Callable[[Any], Any]:
        """Return a callback that looks keys up in `values`, and records which ones were read."""
        reads: list[Any] = []
        self._reads.append(reads)

        def get(key: Any, /) -> Any:
            if key in values:
                reads.append(key)
            return values.get(key)

        return get

    def _run_script(self, changed: Mapping[int, str], typed: str | None, args: list[str]) -> None:
        before = sys.stdin, sys.argv, builtins.input
        data = (typed or "").encode(errors="replace")
        sys.stdin = surroundings.ScriptStdin(io.BytesIO(data), "utf-8")
        sys.argv = [self._main, *args]
        builtins.input = surroundings.silent_input
        try:
            namespace = {"__name__": "__main__", "__file__": self._main}
            self._run_chunks(self._chunks_in[self._main], changed, namespace, typed is not None)
        finally:
            sys.stdin, sys.argv, builtins.input = before


def _collect_arguments(*args: Any, **kwargs: Any) -> tuple[Any, ...]:
    """Return a call's arguments, with texts that are not the same objects as equal literals.

    Python interns the literals in the call's source. A program that compares texts with `is` would
    then pass here, and fail on a text that a test has computed.
    """
    with contextlib.suppress(Exception):  # A callback cannot be pickled.
        args = pickle.loads(pickle.dumps(args))
    return args, kwargs


def clear_globals(namespace: dict[str, Any]) -> None:
    """Delete all of a module's globals except those that start with two underscores."""
    for name in [name for name in namespace if str(name)[:2] != "__"]:
        del namespace[name]


class _TypeNamesOnly(wire.ValueHandler):
    """Packs any value that is not plain data as just the name of its type."""

    def refer(self, value: Any) -> tuple[str, Any]:
        return "object", type(value).__name__


def _as_text(outcomes: list[Any]) -> str:
    """Return what an edited program's calls did as JSON text, or "" if that fails or is too long.

    Versions of the program that behave alike produce the same text, so the judge needs to evaluate
    it only once.
    """
    try:
        text = wire.encode(["done", wire.Packer(_TypeNamesOnly()).pack(outcomes)]).decode()
    except Exception:
        return ""
    return text if len(text) <= _MAX_OUTCOME_LENGTH else ""
