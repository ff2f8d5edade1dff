"""Runs a submission in a shared host too, if more than plain values and callbacks have crossed.

That run is what plain pytest would do. If a check's verdict differs, there is no score. The shared
host's verdict never earns a point, since it can be forged, and none of its text reaches a student.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING

from grader.causes import UNCALLABLE, Stopped, Uncrossable
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.submissions.model import Submission
from grader.course.suite_files import may_reach_out
from grader.errors import NoScore, UsageError
from grader.judge.reference_runs import Reference
from grader.judge.scoring import Scored
from grader.judge.workers.launcher import Launcher
from grader.results import Check, Difference, Result
from grader.sandbox.base import Sandbox
from grader.sandbox.choice import open_sandbox
from grader.sandbox.program.loading import LoadSettings
from grader.sandbox.program.program import Program

if TYPE_CHECKING:
    from grader.course.bundles import Bundle
    from grader.judge.checks.suite import Suite

HELD = (
    "The grader runs your program in two ways, and their results differ. That is not a zero: your "
    "teacher sees both, and gives the mark. It can happen to a program that uses a private _name "
    "of an object that it is given, pickles or subclasses one, or uses it very many times."
)
_MADE_FILES = "the tests made files that the submission could not reach"
_TESTS_OWN_MEGABYTES = 512


class CrossCheck:
    def __init__(self, launcher: Launcher, reference: Reference) -> None:
        self._launcher, self._reference = launcher, reference
        self._sandbox: Sandbox | None = None
        """Its template has imported pytest, so it is started only once it is needed."""

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()

    def run(self, submission: Submission, scored: Scored) -> Result:
        """Raises NoScore for a check that fails after a refusal of ours, and cannot be compared."""
        result = scored.result
        hidden = [check for check in result.checks if check.hidden]
        visible = [check for check in result.checks if check.test in scored.in_shared_host]
        differences: list[Difference] = []
        if why := _what_crossed(visible):
            shared = [scored.in_shared_host[check.test] for check in visible]
            differences += _differences(visible, shared, why).values()
        made_files = _MADE_FILES if scored.has_made_files and scored.has_lost_points else ""
        if why := _what_crossed(hidden) or made_files:
            differences += self._of_hidden(submission, scored, hidden, why)
        if not differences:
            return result
        held = result.without_a_run("isolations-differ", HELD, result.file)
        return replace(held, differences=tuple(differences), score_apart=result.score)

    def _of_hidden(
        self, submission: Submission, scored: Scored, hidden: Sequence[Check], why: str
    ) -> list[Difference]:
        shared = self._in_shared_host(submission, scored.settings, scored.result.checks)
        found = _differences(hidden, shared, why)
        doubtful = {n for n, check in enumerate(hidden) if _fails_after_refusal(check)}
        if not (found or doubtful):
            return []
        comparable = self._comparable if shared else set()
        for number in sorted(doubtful - comparable):
            raise NoScore(_cannot_compare(hidden[number], self._launcher.sandbox.gaps))
        return [each for number, each in found.items() if number in comparable]

    @cached_property
    def _comparable(self) -> set[int]:
        """The hidden checks that the reference passes in a shared host.

        Any other needs what such a host lacks, as a test that calls `reference()` does.
        """
        observed = self._reference.observed
        checks = observed.result.checks
        shared = self._in_shared_host(self._reference.submission, observed.settings, checks)
        return {number for number, check in enumerate(shared) if check.outcome == "passed"}

    @cached_property
    def _bundle(self) -> "Bundle | None":
        """None if the hidden tests may not, or cannot, be put beside a student's code."""
        from grader.course.bundles import hidden_bundle

        exercise = self._launcher.exercise
        if self._launcher.sandbox.gaps:
            return None
        opened = self._reference.observed.opened_by_suite if may_reach_out(exercise) else ()
        try:
            bundle = hidden_bundle(exercise, opened)
        except UsageError:  # A test holds the reference's code, or the files are too large.
            return None
        self._sandbox = open_sandbox(Course(exercise.root).private_folders, self._shared.needs)
        self._sandbox.on_waiting = self._launcher.pulse.note_waiting
        return None if self._sandbox.gaps else bundle

    @cached_property
    def _shared(self) -> Exercise:
        return self._launcher.exercise.with_spec(isolation="shared", java=())

    def _in_shared_host(
        self, submission: Submission, settings: LoadSettings, checks: Sequence[Check]
    ) -> list[Check]:
        """The verdicts of the hidden checks, as far as there are any. `checks` are the judge's."""
        if not (submission.main.language.has_top_level and self._bundle and self._sandbox):
            return []
        if _hides_a_module(self._bundle, submission, self._shared):
            return []
        seed = self._launcher.setup.seed
        work = submission, replace(settings, compiled={}), checks, self._bundle, seed
        task = partial(_run, self._shared, self._sandbox, *work)
        try:
            return self._launcher.in_judge_with_suite(task)
        except NoScore:
            self._sandbox.recover()
            raise


def _hides_a_module(bundle: "Bundle", submission: Submission, exercise: Exercise) -> bool:
    """Whether a helper of the suite's has the name of one that the submission imports."""
    names = (bundle.files.keys() & submission.modules.keys()) - exercise.files.keys()
    return any({name, submission.modules[name].name} & {*submission.used} for name in names)


def _run(
    exercise: Exercise,
    sandbox: Sandbox,
    submission: Submission,
    settings: LoadSettings,
    checks: Sequence[Check],
    bundle: "Bundle",
    seed: int,
    suite: "Suite",
) -> list[Check]:
    """This runs in a judge. A test's own time and memory count there, so the limits are wider."""
    from grader.judge.checks.shared_tests import SharedTests

    limits, hidden = exercise.spec.limits, [check for check in checks if check.hidden]
    wider = replace(limits.scaled(3), cpu_seconds=limits.cpu_seconds)
    wider = replace(wider, wait_seconds=limits.wait_seconds)
    if all(check.outcome != "memory" for check in hidden):
        wider = replace(wider, memory_mb=min(limits.memory_mb + _TESTS_OWN_MEGABYTES, 2**20))
    tests = [
        test
        if check.outcome == "timeout"
        else replace(test, seconds=(test.seconds or limits.cpu_seconds) + limits.total_seconds)
        for test, check in zip(suite.hidden, hidden, strict=True)
    ]
    examples = [] if tests[0].fresh_host else _examples(exercise, checks)
    blank = [check.unrun() for check in hidden]
    verdicts: list[Check] = []
    try:
        program = Program(submission, exercise, sandbox, settings, limits=wider)
        run = SharedTests(program, bundle, seed, examples).run(tests, blank)
        for check in hidden:
            # Its time ran out in the judge. That is its own doing, if it is slow here too.
            if _is_out_of_time(check) and program.spent > limits.total_seconds / 2:
                break
            verdicts.append(next(run))
    except Stopped as stopped:
        return [check.lost(stopped.cause) for check in blank]
    except Uncrossable as refusal:
        raise NoScore(f"{submission.main.name}: grading it {refusal}.") from None
    finally:
        sandbox.stop()
    return verdicts


def _examples(exercise: Exercise, checks: Sequence[Check]) -> list[list[str]]:
    """The statements of each example that ran in the host that the hidden tests took over."""
    found: list[list[str]] = []
    examples, first = exercise.spec.examples, len(exercise.spec.rules)
    for example, check in zip(examples, checks[first:], strict=False):
        kind = check.cause.kind if check.cause else ""
        if example.prints or kind in UNCALLABLE:
            continue
        if check.outcome in ("timeout", "memory", "skipped") or kind in ("ended", "crashed"):
            found.clear()
        elif example.call:
            found.append([*example.call.imports, example.call.text])
        else:
            found.append([each.source for each in example.statements])
    return found


def _is_out_of_time(check: Check) -> bool:
    return bool(check.cause and check.cause.kind == "out-of-time")


def _what_crossed(checks: Sequence[Check]) -> str:
    """Empty if only plain values and callbacks did."""
    for crossing in (check.crossing for check in checks if check.crossing):
        if crossing.inexact:
            return f"{crossing.inexact} crossed between the two processes"
        if crossing.refusal:
            return f"the judge refused {crossing.refusal}"
    return ""


def _differences(
    separate: Sequence[Check], shared: Sequence[Check], why: str
) -> dict[int, Difference]:
    """By their numbers. A check that is worth nothing cannot change the score."""
    found = {}
    for number, (ours, theirs) in enumerate(zip(separate, shared, strict=False)):
        if ours.score == theirs.score or (ours.score < theirs.score and is_lost_by_rule(ours)):
            continue
        refusal = ours.crossing.refusal if ours.crossing else ""
        found[number] = Difference(ours, theirs, f"the judge refused {refusal}" if refusal else why)
    return found


def is_lost_by_rule(check: Check) -> bool:
    """Whether it failed by a documented rule or guard, which plain pytest does not have."""
    if check.cause and check.cause.kind in UNCALLABLE:
        return True
    return bool(check.crossing and check.crossing.guard and not check.crossing.refusal)


def _fails_after_refusal(check: Check) -> bool:
    return bool(check.crossing and check.crossing.refusal) and check.score < check.max_score


def _cannot_compare(check: Check, gaps: Sequence[str]) -> str:
    """A student may read this, so it names nothing that the program asked for."""
    name = "a hidden check" if check.visibility == "hidden" else f'the check "{check.name}"'
    why = "needs full confinement" if gaps else "does not work for this test"
    fix = "Grade it on Linux" if gaps else "Mark it by hand, or use `isolation: shared`"
    return (
        f"In {name}, the grader refused something that plain Python allows, and the check failed. "
        f"Running it again in one process with the tests {why}, so there is no score. {fix}."
    )
