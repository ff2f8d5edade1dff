"""Runs the draft of an exercise in a temporary course, and adjusts it to what happens.

`grade new` calls the three public functions in the order in which they appear here. The runs decide
which files the tests need, whether the exercise needs `isolation: shared`, who may have each file,
how much of the solution the starter may keep, and the time limits.
"""

import math
import os
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

from grader.authoring.creating import watched_files
from grader.authoring.creating.draft import ExerciseDraft
from grader.authoring.creating.exercise_files import YAML, FileContents, write_exercise
from grader.authoring.own_programs import ProgramGrader, read_program
from grader.authoring.verifying import isolations
from grader.course import privacy
from grader.course.bundles import PYTEST_CONFIG_FILES
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.model import Limits
from grader.course.privacy import Audience
from grader.errors import NoScore, UsageError, first_few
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


def add_files_used_by_tests(id: str, draft: ExerciseDraft) -> ExerciseDraft:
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


def why_shared(id: str, draft: ExerciseDraft) -> str:
    """Return a sentence that says why the tests need `isolation: shared`, or "" if they do not."""
    reason = draft.why_layout_needs_shared()
    if reason or not draft.suite:
        return reason
    with _exercise_with_all_candidates(id, draft, "separate") as exercise:
        # The comparison also runs the hidden tests in a host, which then needs their packages.
        with_packages = exercise.with_spec(packages=(*draft.packages, *draft.suite_packages))
        reason = isolations.why_shared(_with_long_limits(with_packages), count_cores())
        return reason.replace(os.path.join(exercise.private, ""), "")


def finish_exercise(
    id: str, draft: ExerciseDraft, isolation: Isolation
) -> tuple[dict[str, bytes], list[str]]:
    """Return the final files of a new exercise, and the notes to show to the teacher.

    This decides which data files and helper modules students get, chooses the fullest of the
    draft's starters that earns no points, and raises the time limits if the solution is slow. If
    the exercise does not work, a note says so.
    """
    draft, audiences = _decide_audiences(id, draft, isolation)
    notes = list(_notes_on_files(draft, audiences))
    starters = _distinct(draft.starters)
    try:
        for starter in starters:
            files = draft.exercise_files(id, isolation, audiences, starter)
            with _temporary_exercise(id, files) as exercise, ProgramGrader(exercise) as grader:
                (starter_result,) = grader.grade_files([exercise.starter])
                if not starter_result.score or starter is starters[-1]:
                    result, limit_factor = _grade_reference(grader)
                    break
    except (NoScore, UsageError) as error:
        return files, [*notes, f"The exercise does not work yet. {error}"]

    passed = len(result.checks) - len(result.failures)
    notes.append(f"The solution passes {passed} of {len(result.checks)} checks.")
    if starter_result.score:
        notes.append("The starter earns points. `grade verify` fails until it earns none.")
    if result.failures:
        notes.append(
            f'The exercise is not ready: the solution fails "{result.failures[0].name}". '
            "Run `grade verify` to see why."
        )
    elif limit_factor > 1:
        limits = Limits().scaled(limit_factor)
        files[YAML] += _limits_as_yaml(limits).encode()
        notes.append(f"The solution is slow, so a check may take {limits.cpu_seconds:g} s of CPU.")
    return files, notes


def _grade_reference(grader: ProgramGrader) -> tuple[Result, int]:
    """Return the reference's result, and the factor by which the default limits must be raised.

    Most references pass well within the default limits, so `grader`, whose worker is already
    running, is tried first. Any other reference is graded again with long limits.
    """
    exercise = grader.exercise
    with suppress(Rejected):
        reference = read_program(exercise.reference, exercise)
        grading = Grade(reference, with_feedback=False, stop_at_failure=True)
        ((_, result),) = grader.run_all({"reference": grading})
        if isinstance(result, Result) and result.all_passed and result.strain * _TIME_MARGIN <= 1:
            return result, 1
    with ProgramGrader(_with_long_limits(exercise)) as slow_grader:
        (result,) = slow_grader.grade_files([exercise.reference])
    return result, math.ceil(result.strain * _LONG_LIMITS_FACTOR * _TIME_MARGIN)


def _limits_as_yaml(limits: Limits) -> str:
    return (
        f"\n# Raised, so that a program {_TIME_MARGIN} times slower than the reference "
        "still passes.\n"
        "limits:\n"
        f"  cpu_seconds: {limits.cpu_seconds:g}\n"
        f"  wait_seconds: {limits.wait_seconds:g}\n"
        f"  total_seconds: {limits.total_seconds:g}\n"
    )


def _notes_on_files(draft: ExerciseDraft, audiences: Mapping[str, Audience]) -> Iterator[str]:
    """Yield the notes that tell the teacher which packages are needed, and who gets which file."""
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
    return _temporary_exercise(id, draft.exercise_files(id, isolation, audiences, empty_starter))


@contextmanager
def _temporary_exercise(id: str, files: FileContents) -> Iterator[Exercise]:
    """Write the files into a temporary course, and yield the exercise that they make.

    The temporary folder is removed from the message of a UsageError, since the user never sees it.
    """
    with tempfile.TemporaryDirectory(prefix="plygrade-") as folder:
        root = Path(folder).resolve()
        write_exercise(root, id, files)
        try:
            yield Exercise.load(root, id)
        except UsageError as error:
            raise UsageError(str(error).replace(os.path.join(root, ""), "")) from None


def _with_long_limits(exercise: Exercise) -> Exercise:
    return exercise.with_spec(limits=Limits().scaled(_LONG_LIMITS_FACTOR))
