"""Sets up one search: the host, the probes, and what is known of the failure."""

import ast
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from grader.causes import UNCALLABLE, Stopped, Uncrossable
from grader.course.bundles import Bundle, visible_bundle
from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.languages.python.parsing import parse_or_empty
from grader.course.languages.source import Source
from grader.course.practice import Practice
from grader.course.submissions.model import Submission
from grader.feedback import wrong_calls
from grader.feedback.suspects import cases as probes
from grader.feedback.suspects.cases import Probe
from grader.feedback.suspects.editable_file import Function
from grader.feedback.suspects.evaluation import Examiner
from grader.feedback.suspects.patches import SearchState
from grader.feedback.suspects.runners import (
    MOST_WORK,
    Bench,
    SeparateBench,
    SharedBench,
)
from grader.feedback.suspects.search import Search
from grader.feedback.suspects.variants import Version
from grader.host.listed_test import ListedTest
from grader.judge.checks.shared_tests import SharedTests
from grader.judge.checks.suite import Suite
from grader.judge.suites.separate import SeparateSuite
from grader.judge.suites.shared import SharedSuite
from grader.results import SCRIPT, Result
from grader.sandbox.base import Sandbox
from grader.sandbox.program.loading import LoadSettings
from grader.sandbox.program.program import Program

_SECONDS, _MEGABYTES = 0.4, 96
"""For each try. An edit that takes more is far likelier to be a runaway than a repair."""
_ENOUGH_CASES = 15
"""With this many practice inputs, a hidden test is tried only once it has refuted a repair."""
_MOST_CHARACTERS = 60_000


@dataclass(frozen=True)
class Inquiry:
    """A submission that has lost points."""

    submission: Submission
    exercise: Exercise
    settings: LoadSettings
    result: Result
    practice: Practice

    @cached_property
    def sources(self) -> dict[str, Source]:
        """The files that may be edited, by their names in a host."""
        submission, exercise = self.submission, self.exercise
        wanted = {*exercise.parts[1:], *submission.used}
        own = {
            name: source
            for name, source in sorted(submission.modules.items())
            if {name, source.name} & wanted and name not in exercise.files
        }
        return {exercise.file: submission.main, **own}

    @cached_property
    def hopeless(self) -> frozenset[int]:
        """The checks lost for a reason that no small edit mends, and that is told anyway."""
        kinds = (*UNCALLABLE, "rule-broken", "check-faulty", "check-skipped", "waits-for-teacher")
        return frozenset(
            number
            for number, check in enumerate(self.result.checks)
            if check.cause
            if check.cause.kind in kinds or (check.group == SCRIPT and not self._has_script)
        )

    @cached_property
    def _has_script(self) -> bool:
        body = parse_or_empty(self.submission.main.text).body
        tops = [each for each in body if not isinstance(each, (Function, ast.ClassDef))]
        names = {getattr(node, "id", "") for each in tops for node in ast.walk(each)}
        return not names.isdisjoint({"print", *self.submission.definitions})

    @property
    def _stuck(self) -> set[str]:
        """The functions that run out of time, if no check gets an answer."""
        checks = self.result.checks[len(self.exercise.spec.rules) :]
        if any(check.outcome in ("passed", "failed") for check in checks if check.group != SCRIPT):
            return set()
        timed_out = (check.attempt for check in checks if check.outcome == "timeout")
        return {each.function for each in timed_out if each} & self.submission.definitions.keys()

    @property
    def is_worthwhile(self) -> bool:
        result, exercise = self.result, self.exercise
        lost = {number for number, check in enumerate(result.checks) if check.cause}
        return (
            exercise.spec.suspect_lines
            and self.submission.main.language.has_top_level
            and result.status == "graded"
            and not result.is_done
            and bool(lost - self.hopeless)
            and len(self._stuck) < 2
            and not any(c.cause and c.cause.kind == "rules-not-kept" for c in result.checks)
            and sum(len(each.text) for each in self.sources.values()) <= _MOST_CHARACTERS
        )

    def search(
        self, progress: SearchState, sandbox: Sandbox, suite: Suite, on_work: Callable[[], None]
    ) -> SearchState:
        """This runs in a judge. What it gives has a repair that is yet to be proven, or none."""
        limits = self.exercise.spec.limits
        memory = limits.memory_mb if self.exercise.spec.packages else _MEGABYTES
        tight = replace(limits, cpu_seconds=_SECONDS, memory_mb=min(memory, limits.memory_mb))
        version = Version.of({name: source.text for name, source in self.sources.items()})
        loops = any(check.outcome in ("timeout", "memory") for check in self.result.checks)
        settings = replace(self.settings, may_rest=False)
        if self._stuck:  # Each try of such a program runs to its limit, so it gets fewer.
            progress = replace(progress, work=max(progress.work, MOST_WORK * 3 // 4))
            tight = replace(tight, cpu_seconds=_SECONDS / 4)
        try:
            work = self.submission, self.exercise, sandbox, settings, suite.arrangements
            program = Program(*work, limits=tight)
            wrong_call = self._lines_of_wrong_call(program)
            bench, tried = self._bench(program, version, suite, on_work, progress)
            return Search(Examiner(bench, tried, progress, loops)).run(version, wrong_call)
        except (Stopped, Uncrossable):
            Uncrossable.so_far.clear()
            return replace(progress, repair=None)
        finally:
            sandbox.stop()

    def _lines_of_wrong_call(self, program: Program) -> set[tuple[str, int]]:
        found = self.result.counterexample
        if not found or found.before or found.cause.outcome != "failed":
            return set()
        return wrong_calls.lines_of(program, Call.named(found.attempt.call), self.practice)

    def _bench(
        self,
        program: Program,
        version: Version,
        suite: Suite,
        on_work: Callable[[], None],
        progress: SearchState,
    ) -> tuple[Bench, list[Probe]]:
        """Choose the bench and its probes.

        The host is shared if the known failures are in tests that run there, and else separate.
        """
        spec, practice = self.exercise.spec, self.practice
        first = len(spec.rules) + len(spec.examples) + len(spec.ladder)
        visible = self._of_tests(suite.visible, first)
        hidden = self._of_tests(suite.hidden, first + len(suite.visible))
        cases = [case for case in practice.cases if case.call.function in program.names]
        cases = [case for case in cases if not self._is_unwritten(case.call.function)]
        own = [*probes.of_cases(cases, practice.extra, self.result)]
        is_enough = len(own) >= _ENOUGH_CASES and own[0].has_failed
        own += (e for e in probes.of_examples(self.exercise, self.result) if self._counts(e))
        if isinstance(suite, SeparateSuite):
            own += (
                each for each in hidden if not is_enough or each.check in progress.refuting_checks
            )
        work = program, version.chunks, on_work
        if isinstance(suite, SharedSuite) and _has_failure(hidden):
            return _shared_bench(
                SharedBench(*work), program, suite.hidden, suite.bundle, suite.seed
            ), hidden
        if _has_failure(visible) and not _has_failure(own):
            bundle = visible_bundle(self.exercise)
            return _shared_bench(SharedBench(*work), program, suite.visible, bundle, 0), visible
        bench = SeparateBench(*work)
        bench.run_test = suite.passes if isinstance(suite, SeparateSuite) else None
        return bench, own

    def _is_unwritten(self, name: str) -> bool:
        return bool((definition := self.submission.definitions.get(name)) and definition.stub)

    def _of_tests(self, tests: Sequence[ListedTest], first: int) -> list[Probe]:
        checks = self.result.checks[first : first + len(tests)]
        found = (
            Probe(test=number, check=first + number, has_failed=check.outcome not in _UNFAILED)
            for number, check in enumerate(checks)
        )
        return list(filter(self._counts, found))

    def _counts(self, probe: Probe) -> bool:
        if probe.check is None:
            return True
        is_worth_points = self.result.checks[probe.check].max_score or self.exercise.is_handed_out
        return probe.check not in self.hopeless and bool(is_worth_points)


_UNFAILED = ("passed", "skipped")


def _has_failure(tried: Sequence[Probe]) -> bool:
    return any(probe.has_failed for probe in tried)


def _shared_bench(
    bench: SharedBench, program: Program, tests: Sequence[ListedTest], bundle: Bundle, seed: int
) -> SharedBench:
    bench.shared, bench.tests = SharedTests(program, bundle, seed), tests
    return bench
