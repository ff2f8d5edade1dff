"""Runs tests in a shared host, which is one process that has both pytest and the submission.

This is the judge's side. It asks for one test at a time, and enforces each test's limits. The
submission can forge the outcome of a test, but it cannot add a check, change a weight, or exceed a
limit. The host's side is `host/pytest_support/shared_host.py`.
"""

import os
import posixpath
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from grader.causes import Cause, Stopped, Uncrossable
from grader.course.bundles import PYTEST_CONFIG_FILES, Bundle, visible_bundle
from grader.course.exercise import Exercise
from grader.course.rules import methods_named
from grader.errors import UsageError
from grader.host.listed_test import ListedTest
from grader.host.protocol.wire import WireError
from grader.judge.checks.failures import FailedTest, lost_check
from grader.judge.checks.shared_failures import advice_on_loading, parse_failure
from grader.results import Check
from grader.sandbox.base import Sandbox, no_space_error
from grader.sandbox.host_process import Host
from grader.sandbox.program.link import TRIPWIRE_REASONS
from grader.sandbox.program.loading import pack_skipped
from grader.sandbox.program.program import Program, load_author_program

_CONFIG_FILES = ("conftest.py", "sitecustomize.py", *PYTEST_CONFIG_FILES)
"""The names of files that change how tests run. A student's own copies of these are left out."""
_NO_REFERENCE = "cannot be used with `isolation: shared`, where a submission could read it"
_MAX_SHARE_LENGTH = 20


def list_tests(exercise: Exercise, bundle: Bundle, sandbox: Sandbox, seed: int) -> list[ListedTest]:
    """Have a shared host collect the test files in `bundle`, and return a description of each test.

    The tests are collected with the reference loaded, so no submission can affect the list.
    """
    if not bundle.tests:
        return []
    try:
        reference = load_author_program(exercise.reference, exercise, sandbox)
        return SharedTests(reference, bundle, seed).describe_tests()
    finally:
        sandbox.stop()


def list_visible_tests(exercise: Exercise, sandbox: Sandbox) -> list[ListedTest]:
    """Return a description of each of an exercise's visible tests. Raise UsageError if it has
    none.
    """
    if found := list_tests(exercise, visible_bundle(exercise), sandbox, seed=0):
        return found
    raise UsageError(f'{exercise.public}: the "visible_tests" hold no test. Add a function test_*.')


class SharedTests:
    """Runs a set of test files on one program, and starts a new shared host whenever necessary."""

    def __init__(
        self, program: Program, bundle: Bundle, seed: int, examples: Sequence[Sequence[str]] = ()
    ) -> None:
        """Prepare to run the test files in `bundle` on the program.

        `examples` has the statements of visible examples. The first host runs them before the
        tests, so that the program has the state that they leave.
        """
        self._program = program
        self._bundle = bundle
        self._seed = seed
        self._examples = examples
        self._host: Host | None = None
        self._fatal_files: dict[str, Cause] = {}
        """The test files that killed a host while it collected them, and why. "" means all
        files.
        """
        self._collection_errors: list[tuple[str, FailedTest]] = []
        """The id and the error of each test file that raised an exception in the current host."""
        self._collecting = ""
        """The test file that the host began to collect most recently."""
        self._on_event: Callable[[list[Any]], None] | None = None
        """The function that gets the host's messages about a test that is being watched."""

    def describe_tests(self) -> list[ListedTest]:
        """Return a description of each test. Raise UsageError if the tests do not load."""
        bundle = self._bundle
        try:
            rows, marker_error = self._collect(should_list=True)
        except Stopped as stopped:
            raise UsageError(
                f"{bundle.home / self._collecting}: the suite does not load, since it "
                f"{stopped.cause.phrase}. Make it do less when it is imported, or raise "
                "`limits` in exercise.yaml."
            ) from None
        if marker_error:
            raise UsageError(marker_error.replace(self._folder, str(bundle.home)))
        if self._collection_errors:
            name, failure = self._collection_errors[0]
            raise UsageError(
                f"{bundle.home / name}: the suite does not load.\n{failure.details}"
                + advice_on_loading(failure, bundle)
            )
        return [ListedTest(**row) for row in rows]

    def run(self, tests: Sequence[ListedTest], checks: Sequence[Check]) -> Iterator[Check]:
        """Run the tests in order, and yield each test's check with its outcome."""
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
        spent_before = program.spent
        is_free = False
        if test.fresh_host and self._host:
            is_free = self._host.alive  # Only the suite needs the new host, so it is not charged.
            self._host.stop()
        host = self.host_for(test)
        if is_free:
            program.spent = spent_before
        host.set_time_limits(
            test.seconds or limits.cpu_seconds, test.seconds or limits.wait_seconds
        )
        following_key = [following.test, following.case] if following else []
        try:
            host.send(["test", [test.test, test.case], following_key])
            reply = self._receive(host)
        finally:
            program.charge(host.usage())
        match reply:
            case ["absent"]:
                for name, failure in self._collection_errors:
                    if test.test.startswith(name):
                        return lost_check(check, failure, program)
                # The test is gone, as when its cases come from a call to the student's code.
                return check.lost(Cause("check-skipped"))
            case ["tested", None | dict() as data, None | str() as share, bool(needs_new_host)]:
                if data is None:
                    check = check.passed()
                else:
                    check = lost_check(check, self._parse_failure(host, data), program)
                if needs_new_host:
                    host.stop()
                return check.with_share(parse_share(share))
        host.fail_as_garbled()

    def passes(self, test: ListedTest, seconds: float) -> bool:
        """Run one test again in the current host, and return whether the program there passes it.

        Feedback uses this to try out small edits to a submission. Raise Stopped if the program
        exceeds a limit or crashes.
        """
        check = Check(test.title, test.title, True, Fraction(1))
        return self._run(replace(test, seconds=seconds, fresh_host=False), None, check).score == 1

    def watch(
        self,
        test: ListedTest,
        detail: Literal["steps", "calls"],
        on_event: Callable[[list[Any]], None],
    ) -> Check:
        """Run one visible test, tell `on_event` what the program does, and return the outcome.

        With the `detail` "steps", it gets the host's message about each call, line, return and
        print. With "calls", it hears only of the calls that the test itself makes. It may raise
        Stopped to end the run.
        """
        assert self._bundle.is_visible
        check = Check(test.title, test.title, False, Fraction(1))
        self._on_event = on_event
        try:
            self.host_for(test).send(["watch", detail])
            return self._run(replace(test, fresh_host=False), None, check)
        except Stopped as stopped:
            if self._host:
                self._host.stop()
            return check.lost(stopped.cause)
        finally:
            self._on_event = None

    def host_for(self, test: ListedTest) -> Host:
        """Return a live host that has collected the tests, and start one if necessary.

        Raise Stopped if collecting this test's file kills the host.
        """
        while not (cause := self._fatal_files.get("") or self._fatal_files.get(test.file)):
            if self._host and self._host.alive:
                return self._host
            try:
                self._collect(should_list=False)
            except Stopped as stopped:
                is_new = self._collecting in set(self._bundle.tests) - set(self._fatal_files)
                self._fatal_files[self._collecting if is_new else ""] = stopped.cause
        raise Stopped(cause)

    @cached_property
    def _top(self) -> str:
        """Return the folder in which the submitted files are laid out for the host.

        The host's folder for temporary files is outside it, so a test that lists its own folder
        does not see that one.
        """
        return os.path.join(self._program.sandbox.scratch, *["work"] * (1 + self._bundle.depth))

    @property
    def _folder(self) -> str:
        """Return the folder that has the student's main file and the tests."""
        return os.path.normpath(os.path.join(self._top, self._program.submission.folder))

    def _collect(self, should_list: bool) -> tuple[list[Any], str]:
        """Start a new host, and have it collect the tests.

        Return the descriptions of the tests, and the message for any invalid marker. The list of
        descriptions is empty unless `should_list` is true.
        """
        program, limits = self._program, self._program.limits
        self._host = host = program.sandbox.start(limits, is_shared=True)
        temporary = os.path.join(host.folder, "temporary")
        try:
            os.mkdir(temporary)
            host.give(self._folder, self._files())
            for name in program.exercise.parts:  # A test may run the student's files from a shell.
                os.chmod(os.path.join(self._folder, name), 0o755)
        except OSError as error:
            raise no_space_error(error.strerror) from error
        self._collecting = ""
        if should_list:
            host.set_time_limits(limits.total_seconds, limits.wait_seconds)
        else:
            host.set_time_limits(
                max(limits.cpu_seconds, limits.total_seconds / 4), limits.wait_seconds
            )
        try:
            host.send(["load", self._order() | {"lists": should_list, "temporary": temporary}])
            self._examples = ()
            while True:
                match self._receive(host):
                    case ["collecting", str(name)]:
                        self._collecting = name
                    case ["collected", list(rows), list(failed), str(marker_error)]:
                        self._collection_errors = [
                            self._parse_collection_error(host, each) for each in failed
                        ]
                        return rows, marker_error
                    case _:
                        host.fail_as_garbled()
        finally:
            program.charge(host.usage())

    def _files(self) -> dict[str, bytes]:
        """Return the files for the host: the student's, overwritten by the tests and their helpers.

        A student's `__init__.py` beside the tests is left out, because it would change how pytest
        imports them.
        """
        exercise, given = self._program.exercise, self._bundle.files
        packages = {posixpath.dirname(name) for name in exercise.parts} - {""}
        folders = {"", *map(posixpath.dirname, self._bundle.tests)} - packages
        init_files = {posixpath.join(folder, "__init__.py") for folder in folders}
        own = {
            name: data
            for name, data in self._program.files.items()
            if name in exercise.parts
            or not (posixpath.basename(name) in _CONFIG_FILES or name in init_files)
        }
        return {**own, **given}

    def _order(self) -> dict[str, Any]:
        """Return the settings that a new host needs to load the program and collect the tests."""
        program, bundle = self._program, self._bundle
        exercise, submission = program.exercise, program.submission
        sources = [name for name in program.sources if name not in bundle.files]
        suite_code = [
            name for name in bundle.files if name.endswith(".py") and name not in exercise.files
        ]
        watched = list(exercise.files) if program.settings.records_opened_files else []
        if not bundle.is_visible:
            watched += suite_code
        return {
            "folder": self._folder,
            "top": self._top,
            "sources": sources,
            "modules": exercise.modules,
            "examples": self._examples,
            "shadowing": [*exercise.parts, *submission.used],
            "common": [],
            "skip": pack_skipped(program.settings.skipped),
            "forgiven": [[each.file, each.line] for each in program.problems],
            "is-script": exercise.is_script,
            "notebook": any(each.cells for each in program.sources.values()),
            "expected": sorted({*exercise.wanted, *exercise.facts.names}),
            "left-out": submission.left_out,
            "suite": suite_code,
            "watched": watched,
            "traced": bundle.traced,
            "methods": methods_named(exercise.spec.rules),
            "tests": [name for name in bundle.tests if name not in self._fatal_files],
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
        """Return the host's next reply, after handling any notifications that come before it."""
        program = self._program
        while True:
            match message := host.receive():
                case ["signal", int(process), int(number)]:
                    host.signal(process, number)
                case ["opened", str(name), bool(is_replaced)]:
                    is_provided = name in program.exercise.files or name in self._bundle.traced
                    if program.settings.records_opened_files and is_provided:
                        program.opened.setdefault(name, is_replaced)
                    elif name in self._bundle.files:
                        program.reaches.add(f"opens {name}")
                case ["method", str(file), int(line), str(name)]:
                    program.seen_methods.add((file, line, name))
                case ["step" | "printed" | "called" | "ended", *_] if self._on_event:
                    self._on_event(message)
                case ["tripped", "files"]:
                    raise Uncrossable(TRIPWIRE_REASONS["files"])
                case _:
                    return message

    def _parse_failure(self, host: Host, data: Any) -> FailedTest:
        try:
            return parse_failure(data, self._program)
        except WireError:
            host.fail_as_garbled()

    def _parse_collection_error(self, host: Host, row: Any) -> tuple[str, FailedTest]:
        match row:
            case [str(name), dict(data)]:
                return name, self._parse_failure(host, data)
        host.fail_as_garbled()


def parse_share(text: str | None) -> Fraction | None:
    """Parse a share of a check's points, such as "1/4", and cap it at 1. Return None if invalid."""
    numerator, _, denominator = (text or "")[:_MAX_SHARE_LENGTH].partition("/")
    denominator = denominator or "1"
    if not (numerator.isascii() and numerator.isdecimal() and denominator.isdecimal()):
        return None
    return min(Fraction(int(numerator), max(int(denominator), 1)), Fraction(1))
