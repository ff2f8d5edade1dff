"""The cross-check: runs the hidden tests a second time, in a shared host, and compares verdicts.

With separate isolation, the tests and the submission run in two processes. Plain values, such as
numbers and lists, and callbacks behave exactly as they would in one process. Other objects might
not, so a grading that passed any of them between the two is cross-checked. A shared host runs the
tests and the submission in one process, as plain pytest would. If any check's verdict differs
there, the submission gets no score.

The shared host's verdict never earns a point, because the submission can forge it. None of its text
reaches a student.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from grader.causes import UNCALLABLE, Stopped, Uncrossable
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages import language_of
from grader.course.submissions.model import Submission
from grader.course.suite_files import may_leave_folder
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

_HELD_MESSAGE = (
    "The grader runs your program in two ways, and their results differ. That is not a zero: your "
    "teacher sees both, and gives the mark. It can happen to a program that uses a private _name "
    "of an object that it is given, pickles or subclasses one, or uses it very many times."
)
_MADE_FILES = "the tests made files that the submission could not reach"
_EXTRA_MEGABYTES = 512
"""The memory that a shared host gets for pytest and the tests, on top of the submission's limit."""
_MAX_MEGABYTES = 2**20
_TIME_FACTOR = 3


class CrossCheck:
    """Confirms the verdicts of separate isolation by running the tests again in a shared host.

    A worker has one of these, for all the submissions to its exercise.
    """

    def __init__(self, launcher: Launcher, reference: Reference) -> None:
        self._launcher = launcher
        self._reference = reference
        self._sandbox: Sandbox | None = None
        """The sandbox for shared hosts. It imports pytest, so it is opened only when it is
        needed.
        """

    def close(self) -> None:
        if self._sandbox:
            self._sandbox.close()

    def run(self, submission: Submission, scored: Scored) -> Result:
        """Return the result in `scored`, or one without a score if a shared host disagrees.

        The tests are run again only if something happened that might work differently in one
        process. Raise NoScore if a check failed after the judge refused something that the
        submission tried to do, and that check cannot be run in a shared host.
        """
        result = scored.result
        hidden = [check for check in result.checks if check.hidden]
        visible = [check for check in result.checks if check.test in scored.in_shared_host]
        differences: list[Difference] = []
        if reason := _reason_to_compare(visible):
            shared = [scored.in_shared_host[check.test] for check in visible]
            differences += _differences(visible, shared, reason).values()
        made_files = _MADE_FILES if scored.has_made_files and scored.has_lost_points else ""
        if reason := _reason_to_compare(hidden) or made_files:
            differences += self._hidden_differences(submission, scored, hidden, reason)
        if not differences:
            return result
        held = result.without_a_run("isolations-differ", _HELD_MESSAGE, result.file)
        return replace(held, differences=tuple(differences), score_apart=result.score)

    def _hidden_differences(
        self, submission: Submission, scored: Scored, hidden: Sequence[Check], reason: str
    ) -> list[Difference]:
        """Run the hidden tests in a shared host, and return the verdicts that differ from `hidden`.

        `hidden` has the checks as they came out with separate isolation. `reason` says why the two
        are being compared, and is stored with each difference.
        """
        shared = self._run_in_shared_host(submission, scored.settings, scored.result.checks)
        found = _differences(hidden, shared, reason)
        after_refusal = {
            number for number, check in enumerate(hidden) if _fails_after_refusal(check)
        }
        if not (found or after_refusal):
            return []
        comparable = self._comparable if shared else set()
        if unresolved := after_refusal - comparable:
            check = hidden[min(unresolved)]
            raise NoScore(_cannot_compare_message(check, self._launcher.sandbox.gaps))
        return [each for number, each in found.items() if number in comparable]

    @cached_property
    def _comparable(self) -> set[int]:
        """Return the indexes of the hidden checks that the reference passes in a shared host.

        Any other check needs something that a shared host lacks, such as the helper `reference()`,
        with which a test imports the reference.
        """
        observed = self._reference.observed
        checks = observed.result.checks
        shared = self._run_in_shared_host(self._reference.submission, observed.settings, checks)
        return {number for number, check in enumerate(shared) if check.outcome == "passed"}

    @cached_property
    def _bundle(self) -> "Bundle | None":
        """Return the hidden tests and their files for a shared host, and open the sandbox for it.

        Return None if it is unsafe or impossible to put them beside a student's code.
        """
        from grader.course.bundles import hidden_bundle

        exercise = self._launcher.exercise
        if self._launcher.sandbox.gaps:
            return None
        opened = self._reference.observed.opened_by_suite if may_leave_folder(exercise) else ()
        try:
            bundle = hidden_bundle(exercise, opened)
        except UsageError:  # A test holds the reference's code, or the files are too large.
            return None
        self._sandbox = open_sandbox(
            Course(exercise.root).private_folders, self._shared_exercise.needs
        )
        self._sandbox.on_waiting = self._launcher.heartbeat.note_waiting
        return None if self._sandbox.gaps else bundle

    @cached_property
    def _shared_exercise(self) -> Exercise:
        return self._launcher.exercise.with_spec(isolation="shared", java=())

    def _run_in_shared_host(
        self, submission: Submission, settings: LoadSettings, checks: Sequence[Check]
    ) -> list[Check]:
        """Return a shared host's verdicts on the hidden checks. `checks` has the judge's verdicts.

        The list is empty if the tests cannot run there, and is cut short if the program is too
        slow.
        """
        if not (language_of(submission.main).has_top_level and self._bundle and self._sandbox):
            return []
        if _hides_a_module(self._bundle, submission, self._shared_exercise):
            return []
        try:
            return self._launcher.run_with_suite(
                _run_hidden_tests,
                self._shared_exercise,
                self._sandbox,
                submission,
                replace(settings, compiled={}),
                checks,
                self._bundle,
            )
        except NoScore:
            self._sandbox.recover()
            raise


def _hides_a_module(bundle: "Bundle", submission: Submission, exercise: Exercise) -> bool:
    """Return whether one of the suite's helper files would replace a module of the student's."""
    names = (bundle.files.keys() & submission.modules.keys()) - exercise.files.keys()
    return any({name, submission.modules[name].name} & {*submission.used} for name in names)


def _run_hidden_tests(
    suite: "Suite",
    exercise: Exercise,
    sandbox: Sandbox,
    submission: Submission,
    settings: LoadSettings,
    checks: Sequence[Check],
    bundle: "Bundle",
) -> list[Check]:
    """Run the hidden tests in a shared host, and return their checks. This runs in a judge.

    In a shared host, the time and memory of the test itself count too. So the limits are raised,
    except for a limit that the program has already exceeded in the judge.
    """
    from grader.judge.checks.shared_tests import SharedTests

    limits = exercise.spec.limits
    hidden = [check for check in checks if check.hidden]
    wider = replace(
        limits.scaled(_TIME_FACTOR),
        cpu_seconds=limits.cpu_seconds,
        wait_seconds=limits.wait_seconds,
    )
    if all(check.outcome != "memory" for check in hidden):
        wider = replace(wider, memory_mb=min(limits.memory_mb + _EXTRA_MEGABYTES, _MAX_MEGABYTES))
    tests = []
    for test, check in zip(suite.hidden, hidden, strict=True):
        if check.outcome != "timeout":
            seconds = (test.seconds or limits.cpu_seconds) + limits.total_seconds
            test = replace(test, seconds=seconds)
        tests.append(test)
    examples = [] if tests[0].fresh_host else _example_statements(exercise, checks)
    blank = [check.unrun() for check in hidden]
    verdicts: list[Check] = []
    try:
        program = Program(submission, exercise, sandbox, settings, limits=wider)
        run = SharedTests(program, bundle, suite.seed, examples).run(tests, blank)
        for check in hidden:
            # The program ran out of time in the judge. If it is slow here too, that verdict stands.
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


def _example_statements(exercise: Exercise, checks: Sequence[Check]) -> list[list[str]]:
    """Return the code of the visible examples that ran in the same host before the hidden tests.

    There is one list of statements for each example. A shared host runs them first, so that the
    program starts the hidden tests in the same state.
    """
    found: list[list[str]] = []
    first = len(exercise.spec.rules)
    for example, check in zip(exercise.spec.examples, checks[first:], strict=False):
        kind = check.cause.kind if check.cause else ""
        if example.prints or kind in UNCALLABLE:
            continue
        if check.outcome in ("timeout", "memory", "skipped") or kind in ("ended", "crashed"):
            found.clear()  # The host was replaced, so the earlier examples left no state.
        elif example.call:
            found.append([*example.call.imports, example.call.text])
        else:
            found.append([each.source for each in example.statements])
    return found


def _is_out_of_time(check: Check) -> bool:
    return bool(check.cause and check.cause.kind == "out-of-time")


def _reason_to_compare(checks: Sequence[Check]) -> str:
    """Return why these checks must be run again in a shared host, or "" if they need not be.

    They must if a test and the submission exchanged an object that cannot be passed exactly between
    two processes, or if the judge refused something that the submission tried to do.
    """
    for check in checks:
        crossing = check.crossing
        if crossing and crossing.inexact:
            return f"{crossing.inexact} crossed between the two processes"
        if crossing and crossing.refusal:
            return f"the judge refused {crossing.refusal}"
    return ""


def _differences(
    separate: Sequence[Check], shared: Sequence[Check], reason: str
) -> dict[int, Difference]:
    """Return the checks whose scores differ between the two isolations, by their indexes.

    Scores are compared, so a check that is worth no points never differs. `reason` says why the two
    were compared, and is stored with each difference.
    """
    found = {}
    for number, (ours, theirs) in enumerate(zip(separate, shared, strict=False)):
        if ours.score == theirs.score or (ours.score < theirs.score and is_lost_by_rule(ours)):
            continue
        if ours.crossing and ours.crossing.refusal:
            cause = f"the judge refused {ours.crossing.refusal}"
        else:
            cause = _reason_to_compare([ours]) or reason
        found[number] = Difference(ours, theirs, cause)
    return found


def is_lost_by_rule(check: Check) -> bool:
    """Return whether a check failed for a documented reason that plain pytest does not have.

    For example, Plygrade fails a call to a function whose body is only `pass`, and has guards
    against cheating.
    """
    if check.cause and check.cause.kind in UNCALLABLE:
        return True
    return bool(check.crossing and check.crossing.guard and not check.crossing.refusal)


def _fails_after_refusal(check: Check) -> bool:
    """Return whether a check lost points after the judge refused something that the program tried.

    An example is reading a private attribute of an object that the test passed in.
    """
    return bool(check.crossing and check.crossing.refusal) and check.score < check.max_score


def _cannot_compare_message(check: Check, gaps: Sequence[str]) -> str:
    """Return the message for a failed check whose verdict cannot be confirmed in a shared host.

    The check failed after the judge refused something that the program tried. A student may read
    the message, so it does not say what that was. `gaps` are the reasons why the sandbox cannot
    fully confine a program on this machine.
    """
    name = "a hidden check" if check.visibility == "hidden" else f'the check "{check.name}"'
    reason = "needs full confinement" if gaps else "does not work for this test"
    fix = "Grade it on Linux" if gaps else "Mark it by hand, or use `isolation: shared`"
    return (
        f"In {name}, the grader refused something that plain Python allows, and the check failed. "
        f"Running it again in one process with the tests {reason}, so there is no score. {fix}."
    )
