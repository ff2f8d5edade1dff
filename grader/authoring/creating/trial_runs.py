"""Runs the draft of an exercise in a temporary course, and adjusts it to what happens.

The runs decide which files the tests need, whether the exercise needs `isolation: shared`, who may
have each file, how much of the solution the starter may keep, and the time limits. Start reading at
`finish_exercise`.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from grader.authoring.creating import watched_files
from grader.authoring.creating.draft import ExerciseDraft
from grader.authoring.creating.exercise_files import (
    YAML,
    temporary_exercise,
    without_temporary_folder,
)
from grader.authoring.creating.final_check import NOTHING_WRITTEN, NotVerified, require_verified
from grader.authoring.creating.starters import STARTERS_WITH_ALL_STUBS
from grader.authoring.own_programs import ProgramGrader, read_program
from grader.authoring.verifying import isolations
from grader.authoring.verifying.findings import describe_lost_check
from grader.course import privacy
from grader.course.bundles import PYTEST_CONFIG_FILES
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.model import Limits
from grader.course.privacy import Audience
from grader.errors import GraderError, NoScore, UsageError, first_few
from grader.feedback.grading import Grade
from grader.judge.entry import count_cores
from grader.results import Isolation, Result

_LONG_LIMITS_FACTOR = 15
"""How many times the default time limits the teacher's solution gets in a trial run."""
_TIME_MARGIN = 5
"""How many times slower than the teacher's solution a student's program may be."""
_NOTES_BY_AUDIENCE: dict[Audience, str] = {
    "students": "The solution opens {}, so students get that too.",
    "hosts": "The tests make the solution open {}. That is not handed out, but a submission can "
    "read it while it is graded.",
    "judge": "The solution never opened {}, so that stays private. To hand a file out, move it to "
    "exercises/, and list it under `files`.",
}


class NewExercise(NamedTuple):
    """An exercise that is ready to be written."""

    files: dict[str, bytes]
    notes: list[str]
    """The sentences that tell the teacher what was decided, and what to check."""
    isolation: Isolation


class _SolutionFails(UsageError):
    """Raised if the teacher's solution does not pass all the tests in a trial run."""

    def __init__(self, reason: str, is_for_lack_of_reference: bool = False) -> None:
        super().__init__(
            f"{reason}\n{NOTHING_WRITTEN} Correct the tests or the solution, and run this again."
        )
        self.reason = reason
        self.is_for_lack_of_reference = is_for_lack_of_reference
        """Whether a test asked for `reference()`, which a shared host never has."""


def finish_exercise(
    id: str,
    draft: ExerciseDraft,
    isolation: Isolation,
    agree_to_share: Callable[[str], None],
    on_step: Callable[[str], None],
) -> NewExercise:
    """Return an exercise that `grade verify` passes, or raise UsageError with the cause and fix.

    If `isolation` is "separate" and the tests need "shared", `agree_to_share` is called with the
    reason. It raises UsageError unless the teacher agrees. `on_step` gets a description of each
    slow step as it starts.
    """
    on_step("Running the tests on the solution")
    draft = _add_files_used_by_tests(id, draft)
    reason, failure = "", None
    if isolation == "separate":
        reason = _why_code_needs_shared(id, draft)
        if not reason:
            try:
                made = _try_out(id, draft, "separate")
                require_verified(id, made.files, on_step)
                return made
            except _SolutionFails as error:
                reason, failure = error.reason, error
            except NotVerified as error:
                if not (reason := error.reason_to_share):
                    raise
            on_step("Running the tests with shared isolation")

    # A failure here is plain pytest's own, so it is the one to report, and sharing is not offered.
    try:
        made = _try_out(id, draft, "shared")
    except _SolutionFails as error:
        raise (failure if failure and error.is_for_lack_of_reference else error) from None
    if reason:
        agree_to_share(reason)
    require_verified(id, made.files, on_step)
    return made


def _add_files_used_by_tests(id: str, draft: ExerciseDraft) -> ExerciseDraft:
    """Run a new exercise's tests, and return its draft with any further files that they need.

    These are files in the teacher's folders that the tests use although their code does not name
    them, for example by listing a folder.
    """
    known = {*draft.reference, *draft.candidates, *draft.outputs}
    nearby = watched_files.read_nearby_files(draft.roots)
    others = {name: data for name, data in nearby.items() if name not in known}
    try:
        with _exercise_with_all_candidates(id, draft, "shared") as exercise:
            hidden, visible = watched_files.used_by_tests(_with_long_limits(exercise), others)
    except UsageError:  # A later step meets the same error, and explains it.
        return draft
    return draft.with_test_files(
        {name: others[name] for name in sorted(hidden)},
        {name: others[name] for name in sorted(visible)},
    )


def _why_code_needs_shared(id: str, draft: ExerciseDraft) -> str:
    """Return a sentence if the files show that the tests need `isolation: shared`, or else ""."""
    reason = draft.why_layout_needs_shared()
    if reason or not draft.suite:
        return reason
    with _exercise_with_all_candidates(id, draft, "separate") as exercise:
        return isolations.describe_process_state_used(exercise)


def _try_out(id: str, draft: ExerciseDraft, isolation: Isolation) -> NewExercise:
    """Return the exercise with this isolation. Raise _SolutionFails if the solution loses points.

    This decides which data files and helper modules students get, chooses the fullest of the
    draft's starters that earns no points, and raises the time limits if the solution is slow.
    """
    draft, audiences = _decide_audiences(id, draft, isolation)
    if draft.converted:
        draft = _with_starter_for_other_tool(id, draft, audiences)
    starters = _distinct(draft.starters)
    for starter in starters:
        files = draft.exercise_files(id, isolation, audiences, starter)
        with temporary_exercise(id, files) as exercise:
            try:
                result = _grade_solution(exercise, is_starter_final=starter is starters[-1])
            except (NoScore, UsageError, Rejected) as error:
                reason = without_temporary_folder(str(error), exercise.root, id)
                break
        if result and result.all_passed:
            limits_yaml, limits_note = _choose_limits(result.strain * _LONG_LIMITS_FACTOR, draft)
            files[YAML] += limits_yaml.encode()
            count = len(result.checks)
            passes = f"The solution passes {count} of {count} checks."
            notes = [*_notes_on_files(draft, audiences), passes, limits_note]
            return NewExercise(files, notes, isolation)
        if result:
            raise _explain_failure(result)
    raise _SolutionFails(reason)


def _with_starter_for_other_tool(
    id: str, draft: ExerciseDraft, audiences: Mapping[str, Audience]
) -> ExerciseDraft:
    """Return the draft with only the starter that earns least, of those that have all the stubs.

    Another tool may give points to any file, as for one that can be imported. So even an empty
    starter may earn some.
    """

    def score(starter: dict[str, bytes]) -> Fraction:
        files = draft.exercise_files(id, "shared", audiences, starter)
        with (
            suppress(NoScore, UsageError),  # The solution's own run explains such an error.
            temporary_exercise(id, files) as exercise,
            ProgramGrader(_with_long_limits(exercise)) as grader,
        ):
            return grader.grade_files([exercise.starter])[0].score or Fraction(0)
        return Fraction(0)

    starters = _distinct(draft.starters[:STARTERS_WITH_ALL_STUBS])
    return replace(draft, starters=[min(starters, key=score)] if starters[1:] else starters)


def _grade_solution(exercise: Exercise, is_starter_final: bool) -> Result | None:
    """Grade the solution with long limits, up to its first failure.

    Return None instead if the starter earns points, unless `is_starter_final`.
    """
    with ProgramGrader(_with_long_limits(exercise), jobs=count_cores()) as grader:
        if not is_starter_final and grader.grade_files([exercise.starter])[0].score:
            return None
        solution = read_program(exercise.reference, exercise)
        grading = Grade(solution, with_feedback=False, stop_at_failure=True)
        ((_, result),) = grader.run_all({"solution": grading})
    if isinstance(result, GraderError):
        raise result
    return result


def _explain_failure(result: Result) -> _SolutionFails:
    if result.status != "graded":
        return _SolutionFails(f"The solution does not run. {result.message}")
    check = next((each for each in result.failures if each.cause), result.failures[0])
    reason = "\n    ".join([f"The solution fails {describe_lost_check(check)}", *result.warnings])
    return _SolutionFails(reason, bool(check.cause and check.cause.kind == "needs-reference"))


def _choose_limits(strain: float, draft: ExerciseDraft) -> tuple[str, str]:
    """Return the lines of exercise.yaml that state the time limits, and a note to the teacher.

    `strain` is the largest share of a default time limit that the solution used. If the defaults
    are enough, the lines are comments.
    """
    factor = max(math.ceil(strain * _TIME_MARGIN), 1)
    if draft.converted:
        factor = max(factor, math.ceil(draft.converted.cpu_seconds / Limits().cpu_seconds))
    limits = Limits().scaled(factor)
    lines = [
        "limits:",
        f"  cpu_seconds: {limits.cpu_seconds:g}",
        f"  wait_seconds: {limits.wait_seconds:g}",
        f"  total_seconds: {limits.total_seconds:g}",
    ]
    if draft.converted and draft.converted.memory_mb:
        lines.append(f"  memory_mb: {draft.converted.memory_mb}")
    if factor > 1:
        heading = f"# Raised, so that a program {_TIME_MARGIN} times slower still passes."
    else:
        heading = "# Give slower programs more time than these defaults:"
        lines = [f"# {line}" for line in lines]
    note = (
        f"The time limit is {limits.cpu_seconds:g} s of CPU for each check, and "
        f"{limits.total_seconds:g} s for all of them. The solution uses up to "
        f"{math.ceil(100 * strain / factor)}% of that. A right program that needs longer loses "
        "points, so if students may use a slower method, raise `limits` in exercise.yaml."
    )
    return "".join(f"{line}\n" for line in ("", heading, *lines)), note


def _notes_on_files(draft: ExerciseDraft, audiences: Mapping[str, Audience]) -> Iterator[str]:
    """Yield the notes that tell the teacher which packages are needed, and who gets which file."""
    if draft.converted:
        yield f"{draft.converted.test.path.name} runs the tests from {draft.converted.tool}."
        yield from draft.converted.notes
    if packages := draft.packages + draft.suite_packages:
        yield f"It needs {', '.join(packages)} to be installed wherever it is graded."
    for audience, note in _NOTES_BY_AUDIENCE.items():
        if names := [name for name in draft.candidates if audiences[name] == audience]:
            yield note.format(first_few(names))
    for name, data in draft.visible.items():
        if data and data == draft.suite.get(name) and name not in PYTEST_CONFIG_FILES:
            yield f"Students get {name} for the visible tests. The hidden tests use it too."


def _distinct(starters: list[dict[str, bytes]]) -> list[dict[str, bytes]]:
    return [each for number, each in enumerate(starters) if each not in starters[:number]]


def _decide_audiences(
    id: str, draft: ExerciseDraft, isolation: Isolation
) -> tuple[ExerciseDraft, dict[str, Audience]]:
    """Run the solution, and decide from the files that it opens who may have each file.

    This covers the draft's `candidates`, the files that the solution might open. Each goes to the
    students, only to the hosts during grading, or only to the judge. Return the draft without the
    files that the solution writes, and that decision for each file that is left. A file that the
    solution writes is an answer left over from an earlier run.

    If the solution cannot be watched, it is assumed to open exactly the files that it names.
    """
    draft = draft.without(draft.outputs)
    named = draft.named_by_solution
    opened = named
    if draft.candidates:
        with (
            suppress(NoScore, UsageError, Rejected),
            _exercise_with_all_candidates(id, draft, isolation) as exercise,
        ):
            is_written = watched_files.opened_by_reference(_with_long_limits(exercise))
            if isolation == "shared" and exercise.facts.runs_script:
                opened = {*is_written, *named}  # The script's own process is not watched.
            else:
                opened = {*is_written, *(name for name in named if name.endswith("__init__.py"))}
            draft = draft.without({name for name in is_written if is_written[name]})
    audiences = {
        name: privacy.audience_of(name, opened, named, draft.suite) for name in draft.candidates
    }
    return draft, audiences


def _exercise_with_all_candidates(
    id: str, draft: ExerciseDraft, isolation: Isolation
) -> AbstractContextManager[Exercise]:
    """Return a context manager for a temporary exercise made from the draft, with an empty starter.

    Its programs are given every file that the solution might open, so that a run can show which of
    them it does open.
    """
    audiences: dict[str, Audience] = dict.fromkeys(draft.candidates, "students")
    empty_starter = dict.fromkeys(draft.reference, b"")
    return temporary_exercise(id, draft.exercise_files(id, isolation, audiences, empty_starter))


def _with_long_limits(exercise: Exercise) -> Exercise:
    return exercise.with_spec(limits=Limits().scaled(_LONG_LIMITS_FACTOR))
