"""Passes on to the host what a test has set up around a call, or else stops grading.

Input, output, arguments, the environment, seeds and files are passed on. For a patch there is a
tripwire. Threads that race, and measurements of this process, are refused.
"""

import builtins
import contextlib
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from typing import Any

import pytest

from grader.causes import Stopped, Uncrossable
from grader.course.languages.python.parsing import parse_or_empty
from grader.course.syntax import Syntax
from grader.host.capture import GAP
from grader.host.pytest_support.randomness import Randomness
from grader.host.surroundings import module_state
from grader.judge.suites.boundary.files import SharedFiles
from grader.judge.suites.boundary.patches import Patches, Place
from grader.judge.suites.boundary.standin import CONSOLE, State
from grader.judge.suites.suite_copy import Stage
from grader.sandbox.program.known_classes import Provided
from grader.sandbox.program.link import Link
from grader.sandbox.program.loading import Arrangements
from grader.sandbox.program.sessions import HiddenSession

_ORIGINAL = {name: getattr(builtins, name) for name in CONSOLE}
_CAPTURING = {"capsys", "capfd", "capsysbinary", "capfdbinary", "capteesys"}
_OF_SETTINGS = "setrecursionlimit argv environ setenv getcontext localcontext errstate seterr"
_INSTEAD = "Pass the value or function as an argument, or use `files` or `rules`"
_WARNINGS, _LOGS = Place("warnings", "", "_showwarnmsg"), Place("logging", "Logger", "isEnabledFor")
_HEARD = {_WARNINGS: "warnings", _LOGS: "log records"}


class Surroundings:
    def __init__(self, stage: Stage, state: State, seed: int, is_strict: bool) -> None:
        """It notes how things are, so it must be made before the suite is imported."""
        exercise = stage.exercise
        self._terms, self._is_strict = exercise.terms, is_strict
        self._console = state.console
        uses_numpy = "numpy" in {*exercise.spec.packages, *self._terms.suite.tops}
        self.randomness = Randomness(seed, uses_numpy and bool(find_spec("numpy")))
        self._threads = _Threads()
        self._patches = Patches(exercise)  # Last, or it would take our own for the suite's.
        self._files = SharedFiles(stage) if self._terms.uses_files else None
        for name in {path.partition(".")[0] for path in self._terms.provided_state}:
            Provided(exercise.files).load(name)
        self._provided = module_state(self._terms.provided_state)
        listens = {_WARNINGS: self._terms.listens_for_warnings, _LOGS: self._terms.listens_for_logs}
        self._heard = [place for place in listens if listens[place]]
        self._argv, self._depth = list(sys.argv), sys.getrecursionlimit()
        self._environment, self._tracers = dict(os.environ), (sys.gettrace(), sys.getprofile())
        self._streams: dict[str, Any] = {}
        self._is_captured = False
        self._unseen_imports: list[str] = []
        self._link: Link | None = None
        self._told: dict[str, Any] = {}
        self._has_settings = not self._terms.words.isdisjoint(_OF_SETTINGS.split())
        self._arranged_for: tuple[Any, ...] = ()
        """The console as the host last heard of it, if nothing else was patched then."""

    def after_import(self) -> Arrangements:
        """What the suite has set up by now was there before the student's file is loaded."""
        self.randomness.after_import()
        self._environment["PYTEST_VERSION"] = pytest.__version__
        patched = self._patches.lift()
        self._at_import = {k: v for k, v in self._plain_settings(patched).items() if v is not None}
        return Arrangements(self._at_import, self._reasons(patched))

    def serve(self, session: HiddenSession) -> None:
        self._session, session.on_print = session, self._echo
        self._is_python = session.program.exercise.language.has_top_level
        self.randomness.resume()
        if self._is_python and self._terms.watched_imports:
            sources = session.program.sources
            imports = Syntax.of(parse_or_empty(each.text) for each in sources.values()).tops
            own = {name.removesuffix(".py") for name in sources}
            self._unseen_imports = sorted(imports & self._terms.watched_imports - own)

    @contextlib.contextmanager
    def around(self, item: pytest.Item) -> Iterator[None]:
        """One check. The suite's patches are in force only here."""
        link = self._session.link
        if link is not self._link:
            self._link, self._told = link, dict(self._at_import)
        link.surroundings, self._arranged_for = self, ()
        self.randomness.begin(item.nodeid)
        self._threads.begin()
        if self._terms.looks_at_interpreter:
            link.note_inexact("a look at the interpreter's own state")
        self._is_captured = not _CAPTURING.isdisjoint(getattr(item, "fixturenames", ()))
        self._streams = {"out": sys.stdout, "err": sys.stderr, "in": sys.stdin}
        with contextlib.ExitStack() as stack:
            if self._files:
                stack.enter_context(
                    self._files.during_check(link, self._session.program.folder, item)
                )
            stack.callback(self._end_check, link)
            self._patches.restore()
            yield

    def _end_check(self, link: Link) -> None:
        self._patches.lift()
        self._streams, link.surroundings = {}, None
        with contextlib.suppress(Stopped):
            if (
                self._provided
                and self._is_python
                and link.host.alive
                and link.ask("provided-changes")
            ):
                raise self._separate_state()

    def request(self, link: Link, operation: str, operands: Sequence[Any]) -> Any:
        patched = self._patches.lift()
        try:
            self._threads.note_call(link)
            self._refuse_what_is_not_seen(link, patched)
            if self._is_python:
                self._arrange(link, patched)
                if self._files:
                    return self._files.request(link, operation, operands)
            return link.request(operation, operands)
        finally:
            self._patches.restore()

    def call_back(self, callback: Callable[[], Any]) -> Any:
        self._patches.restore()
        try:
            return callback()
        finally:
            self._patches.lift()

    def _refuse_what_is_not_seen(self, link: Link, patched: Sequence[Place]) -> None:
        is_traced = (sys.gettrace(), sys.getprofile()) != self._tracers
        if is_traced or self._terms.measures_process:
            raise link.refusal("traces a call, or measures its CPU time or memory")
        if self._unseen_imports:
            raise link.refusal(f"uses `sys.modules` to watch or fake {self._unseen_imports[0]}")
        if self._provided and module_state(self._provided) != self._provided:
            raise self._separate_state()
        for place in patched if self._is_strict or not self._is_python else ():
            if place.name in self._terms.words:
                raise Uncrossable(self._reasons([place])[place.label])

    def _separate_state(self) -> Uncrossable:
        return Uncrossable(
            f"uses {', '.join(self._provided)}, which changes. Test and submission each have their "
            "own copy of a module in `files`, so that cannot cross. Count with a callback"
        )

    def _arrange(self, link: Link, patched: Sequence[Place]) -> None:
        console = sys.stdin, sys.stdout, sys.stderr, builtins.input, builtins.print
        if patched or self._console or self._has_settings or console != self._arranged_for:
            self._arranged_for = () if patched or self._console else console
            for what, value in self._changes(patched).items():
                self._told[what] = value
                link.tripwires.update(self._reasons(patched))
                link.request("arrange", (what, value))
        self.randomness.hand_over(link)

    def _changes(self, patched: Sequence[Place]) -> dict[str, Any]:
        """What the host has yet to be told."""
        settings, told = self._plain_settings(patched), self._told.get
        settings["listening"] = self._hears("out") or self._hears("err") or None
        objects = {"stdin": sys.stdin if self._is_replaced("in", sys.stdin) else None}
        for name, original in _ORIGINAL.items():
            function = self._console.get(name) or getattr(builtins, name)
            objects[name] = None if function is original else function
        changes = {what: value for what, value in settings.items() if value != told(what)}
        return changes | {what: each for what, each in objects.items() if each is not told(what)}

    def _plain_settings(self, patched: Sequence[Place]) -> dict[str, Any]:
        """None means as in a new host."""
        settings: dict[str, Any] = {"tripwires": [*map(tuple, (*self._heard, *patched))] or None}
        if (depth := sys.getrecursionlimit()) != self._depth or "depth" in self._told:
            settings["depth"] = depth
        settings["observed"] = self._terms.observed or None
        if {"getcontext", "localcontext"} & self._terms.words and "decimal" in sys.modules:
            context = sys.modules["decimal"].getcontext()
            settings["decimal"] = context.prec, context.rounding
        if {"errstate", "seterr"} & self._terms.words and "numpy" in sys.modules:
            settings["numpy.errors"] = sys.modules["numpy"].geterr()
        if "argv" in self._terms.words and (sys.argv != self._argv or "argv" in self._told):
            own = len(self._argv)  # These would tell the marking seed.
            settings["argv"] = (
                ["", *sys.argv[own:]] if sys.argv[:own] == self._argv else [*sys.argv]
            )
        if {"environ", "setenv"} & self._terms.words:
            new = dict(os.environ.items() - self._environment.items())
            new.pop("PYTEST_CURRENT_TEST", None)
            settings["environment"] = new or None
        return settings

    def _reasons(self, patched: Sequence[Place]) -> dict[str, str]:
        """For each tripwire: why there is no score if it trips."""
        cannot = "The student's code runs in another process, so that cannot cross"
        reasons = {
            each.label: f"patches {each.label} around a call. {cannot}. {_INSTEAD}"
            for each in patched
        }
        for place in self._heard:
            reasons[place.label] = (
                f"listens for {_HEARD[place]}. {cannot}. Test what it returns or prints"
            )
        for name in self._terms.observed:
            reasons[f"process: {name}"] = (
                f"may look at its process's {name}, which the student's code changes. {cannot}. "
                "Test what it returns or prints"
            )
        return reasons

    def _echo(self, stream: str, text: str) -> None:
        """Repeat what the student's code printed, if the test is listening."""
        if self._streams and self._hears(stream):
            if GAP in text and not self._told.get("listening"):
                raise Uncrossable(
                    "reads more output than is kept. Raise `output_kb` under `limits`"
                )
            self.call_back(lambda: (sys.stdout if stream == "out" else sys.stderr).write(text))

    def _hears(self, stream: str) -> bool:
        file = sys.stdout if stream == "out" else sys.stderr
        return self._is_captured or self._is_replaced(stream, file)

    def _is_replaced(self, stream: str, file: Any) -> bool:
        return file is not self._streams.get(stream) and type(file).__module__ != "_pytest.capture"


class _Threads:
    """A host takes one call at a time, so a race between the test's threads would not show.

    A thread that is joined before the next one calls, as in a time-out helper, is no race.
    """

    def __init__(self) -> None:
        self._unjoined: set[threading.Thread] = set()
        self._main = threading.get_ident()
        join = threading.Thread.join

        def noticed_join(thread: threading.Thread, timeout: float | None = None) -> None:
            join(thread, timeout)
            if not thread.is_alive():
                self._unjoined.discard(thread)

        threading.Thread.join = noticed_join  # type: ignore[method-assign,assignment]

    def begin(self) -> None:
        self._unjoined.clear()
        self._main = threading.get_ident()

    def note_call(self, link: Link) -> None:
        if threading.get_ident() != self._main:
            self._unjoined.add(threading.current_thread())
            if len(self._unjoined) > 1:
                raise link.refusal("uses the student's code from two threads at once")
