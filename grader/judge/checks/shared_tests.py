"""The judge's end of a shared host. It asks for one test at a time, and holds each one's limits.

Such a host can forge its own outcomes. It cannot add a check, change a weight, or outlast a limit.
"""

import os
import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from grader.causes import Cause, Stopped, Uncrossable
from grader.course.bundles import SETTINGS, Bundle, visible_bundle
from grader.course.exercise import Exercise
from grader.course.rules import methods_named
from grader.errors import UsageError
from grader.host.listed_test import ListedTest
from grader.host.protocol.wire import WireError
from grader.judge.checks import shared_failures
from grader.judge.checks.shared_failures import Failure
from grader.results import Check
from grader.sandbox.base import Sandbox, no_room
from grader.sandbox.host_process import Host
from grader.sandbox.program.link import TRIPPED
from grader.sandbox.program.loading import to_skip
from grader.sandbox.program.program import Program, load_own

_STEERING = ("conftest.py", "sitecustomize.py", *SETTINGS)
"""A student's own files of these names would change how the tests are run."""
_NO_REFERENCE = "cannot be used with `isolation: shared`, where a submission could read it"


def list_tests(exercise: Exercise, bundle: Bundle, sandbox: Sandbox, seed: int) -> list[ListedTest]:
    """They are collected beside the reference, so no submission has a say in what they are."""
    if not bundle.tests:
        return []
    try:
        return SharedTests(load_own(exercise.reference, exercise, sandbox), bundle, seed).listing()
    finally:
        sandbox.stop()


def list_visible(exercise: Exercise, sandbox: Sandbox) -> list[ListedTest]:
    if found := list_tests(exercise, visible_bundle(exercise), sandbox, seed=0):
        return found
    raise UsageError(f'{exercise.public}: the "visible_tests" hold no test. Add a function test_*.')


class SharedTests:
    def __init__(
        self, program: Program, bundle: Bundle, seed: int, examples: Sequence[Sequence[str]] = ()
    ) -> None:
        """The first host runs the statements of each of the `examples` before any test."""
        self._program, self._bundle, self._seed, self._examples = program, bundle, seed, examples
        self._host: Host | None = None
        self._lost: dict[str, Cause] = {}
        """The files whose collection has cost a host its life. "" stands for all."""
        self._unloadable: list[tuple[str, Failure]] = []
        self._collecting = ""

    def listing(self) -> list[ListedTest]:
        """Raises UsageError if the tests do not load."""
        bundle = self._bundle
        try:
            rows, fault = self._collect(lists=True)
        except Stopped as stopped:
            raise UsageError(
                f"{bundle.home / self._collecting}: the suite does not load, since it "
                f"{stopped.cause.phrase}. Make it lighter, or raise `limits` in exercise.yaml."
            ) from None
        if fault:
            raise UsageError(fault.replace(self._folder, str(bundle.home)))
        for name, failure in self._unloadable:
            raise UsageError(
                f"{bundle.home / name}: the suite does not load.\n{failure.words}"
                + shared_failures.advice_on_loading(failure, bundle)
            )
        return [ListedTest(**row) for row in rows]

    def run(self, tests: Sequence[ListedTest], checks: Sequence[Check]) -> Iterator[Check]:
        for test, following, check in zip(tests, [*tests[1:], None], checks, strict=False):
            if skipped := self._program.out_of_time(check):
                yield skipped
                continue
            try:
                yield self._run(test, following, check)
            except Stopped as stopped:
                yield check.lost(stopped.cause)

    def _run(self, test: ListedTest, following: ListedTest | None, check: Check) -> Check:
        program, limits = self._program, self._program.limits
        spent, is_free = program.spent, False
        if test.fresh_host and self._host:
            is_free = self._host.alive  # The submission is not what makes a new host necessary.
            self._host.stop()
        host = self.host_for(test)
        if is_free:
            program.spent = spent
        host.allow(test.seconds or limits.cpu_seconds, test.seconds or limits.wait_seconds)
        try:
            host.send(["test", *([e.test, e.case] if e else [] for e in (test, following))])
            reply = self._receive(host)
        finally:
            program.charge(*host.usage())
        match reply:
            case ["absent"]:
                near = (each for name, each in self._unloadable if test.test.startswith(name))
                return shared_failures.conclude(check, program, next(near, None))
            case ["tested", None | dict() as data, None | str() as text, bool(is_spoilt)]:
                failure, share = self._failure(host, data), _share(text)
                if is_spoilt:
                    host.stop()
                done = shared_failures.conclude(check, program, failure) if failure else None
                return (done or check.passed()).with_share(share)
        host.garbled()

    def passes(self, test: ListedTest, seconds: float) -> bool:
        """For an edit that is being tried in the present host. Raises Stopped."""
        check = Check(test.title, test.title, True, Fraction(1))
        return self._run(replace(test, seconds=seconds, fresh_host=False), None, check).score == 1

    def host_for(self, test: ListedTest) -> Host:
        """Raises Stopped if the test's file cannot be collected."""
        while not (cause := self._lost.get("") or self._lost.get(test.file)):
            if self._host and self._host.alive:
                return self._host
            try:
                self._collect(lists=False)
            except Stopped as stopped:
                is_new = self._collecting in set(self._bundle.tests) - set(self._lost)
                self._lost[self._collecting if is_new else ""] = stopped.cause
        raise Stopped(cause)

    @cached_property
    def _top(self) -> str:
        """Beside the temporary folder, which a test that lists its own must not see."""
        return os.path.join(self._program.sandbox.scratch, *["work"] * (1 + self._bundle.depth))

    @property
    def _folder(self) -> str:
        return os.path.normpath(os.path.join(self._top, self._program.submission.folder))

    def _collect(self, lists: bool) -> tuple[list[Any], str]:
        """In a new host. Gives the tests if it `lists` them, and any fault in their marks."""
        program, limits = self._program, self._program.limits
        self._host = host = program.sandbox.start(limits, is_shared=True)
        temporary = os.path.join(host.folder, "temporary")
        try:
            os.mkdir(temporary)
            host.give(self._folder, self._files())
            for name in program.exercise.parts:  # So that a shell can start them.
                os.chmod(os.path.join(self._folder, name), 0o755)
        except OSError as error:
            raise no_room(error.strerror) from error
        self._collecting, patience = "", limits.total_seconds
        host.allow(
            patience if lists else max(limits.cpu_seconds, patience / 4), limits.wait_seconds
        )
        try:
            host.send(["load", self._order() | {"lists": lists, "temporary": temporary}])
            self._examples = ()
            while True:
                match self._receive(host):
                    case ["collecting", str(name)]:
                        self._collecting = name
                    case ["collected", list(rows), list(failed), str(fault)]:
                        self._unloadable = [self._unloaded(host, each) for each in failed]
                        return rows, fault
                    case _:
                        host.garbled()
        finally:
            program.charge(*host.usage())

    def _files(self) -> dict[str, bytes]:
        """The student's `__init__.py` beside the tests would change their place on the path."""
        exercise, given = self._program.exercise, self._bundle.files
        packages = {posixpath.dirname(name) for name in exercise.parts} - {""}
        folders = {"", *map(posixpath.dirname, self._bundle.tests)} - packages
        markers = {posixpath.join(folder, "__init__.py") for folder in folders}
        own = {
            name: data
            for name, data in self._program.files.items()
            if name in exercise.parts
            or not (posixpath.basename(name) in _STEERING or name in markers)
        }
        return {**own, **given}

    def _order(self) -> dict[str, Any]:
        program, bundle = self._program, self._bundle
        exercise, submission = program.exercise, program.submission
        sources = [name for name in program.sources if name not in bundle.files]
        code = [
            name for name in bundle.files if name.endswith(".py") and name not in exercise.files
        ]
        opened = exercise.files if program.settings.notes_opened else ()
        return {
            "folder": self._folder,
            "top": self._top,
            "sources": sources,
            "modules": exercise.modules,
            "examples": self._examples,
            "shadowing": [*exercise.parts, *submission.used],
            "common": [],
            "skip": to_skip(program.settings.skipped),
            "forgiven": [[each.file, each.line] for each in program.problems],
            "is-script": exercise.is_script,
            "notebook": any(each.cells for each in program.sources.values()),
            "expected": sorted({*exercise.wanted, *exercise.terms.names}),
            "left-out": submission.left_out,
            "suite": code,
            "watched": [*opened, *([] if bundle.is_visible else code)],
            "traced": bundle.traced,
            "methods": methods_named(exercise.spec.rules),
            "tests": [name for name in bundle.tests if name not in self._lost],
            "visible": bundle.is_visible,
            "settings": bundle.settings,
            "options": bundle.options,
            "plugins": program.sandbox.plugins,
            "seed": 0 if bundle.is_visible else self._seed,
            "seeds-each-test": bundle.seeds_each_test,
            "refusal": _NO_REFERENCE,
            "output": program.limits.output_bytes,
        }

    def _receive(self, host: Host) -> list[Any]:
        program = self._program
        while True:
            match message := host.receive():
                case ["signal", int(process), int(number)]:
                    host.signal(process, number)
                case ["opened", str(name), bool(is_replaced)]:
                    if program.settings.notes_opened and name in (
                        *program.exercise.files,
                        *self._bundle.traced,
                    ):
                        program.opened.setdefault(name, is_replaced)
                    elif name in self._bundle.files:
                        program.reaches.add(f"opens {name}")
                case ["method", str(file), int(line), str(name)]:
                    program.seen_methods.add((file, line, name))
                case ["tripped", "files"]:
                    raise Uncrossable(TRIPPED["files"])
                case _:
                    return message

    def _failure(self, host: Host, data: Any) -> Failure | None:
        try:
            return None if data is None else Failure.from_wire(data, self._program.sources)
        except WireError:
            host.garbled()

    def _unloaded(self, host: Host, row: Any) -> tuple[str, Failure]:
        match row:
            case [str(name), dict(data)] if failure := self._failure(host, data):
                return name, failure
        host.garbled()


def _share(text: str | None) -> Fraction | None:
    above, _, below = (text or "")[:20].partition("/")
    if not (above.isascii() and above.isdecimal() and (below or "1").isdecimal()):
        return None
    return min(Fraction(int(above), int(below or 1) or 1), Fraction(1))
