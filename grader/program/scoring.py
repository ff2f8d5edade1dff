"""From a submission to its result, before any feedback."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from grader.causes import Cause, Stopped, Uncrossable
from grader.course.exercise import Exercise
from grader.errors import NoScore
from grader.languages.source import Rejected
from grader.program.explaining import load_warnings
from grader.program.loading import Arrangements, Recipe
from grader.program.program import Program
from grader.program.raised import Raised
from grader.program.stuck import Stuck
from grader.program.upkeep import ChangedAtRest
from grader.results import Check, Result
from grader.sandbox.base import Sandbox
from grader.submissions.model import Submission
from grader.submissions.readiness import not_started

_OF_A_MISSING_NAME = ("ImportError", "ModuleNotFoundError", "AttributeError")


class _NeedsFullUpkeep(NoScore):
    """There may yet be a score, if no container is put to rest."""


@dataclass(frozen=True)
class Scored:
    result: Result
    recipe: Recipe
    load_failure: Cause | None = None
    has_feedback: bool = False

    @property
    def awaits_feedback(self) -> bool:
        return self.has_lost_points and not (self.load_failure or self.has_feedback)

    @property
    def has_lost_points(self) -> bool:
        """Whether running the submission cost it points. A syntax error is no matter of that."""
        result = self.result
        return bool(self.load_failure) or (result.status == "graded" and not result.is_done)


def blank_result(exercise: Exercise, checks: list[Check], sandbox: Sandbox) -> Result:
    """Every check with its name, weight and hint, and none of them run."""
    spec = exercise.spec
    sandbox.provide(exercise.needs)
    gaps = tuple(sandbox.gaps)
    blank = Result(exercise.id, spec.title, "graded", spec.points, gaps, checks=tuple(checks))
    return replace(blank, isolation=spec.isolation)


def score(
    blank: Result,
    submission: Submission,
    exercise: Exercise,
    sandbox: Sandbox,
    run_checks: Callable[[Program], tuple[Check, ...]],
    recipe: Recipe,
    arrangements: Arrangements | None = None,
) -> Scored:
    """Load the submission and run its checks. Raises GraderError where there is no score."""
    name = submission.main.name
    try:
        try:
            program = Program(submission, exercise, sandbox, recipe, arrangements)
        except Stopped as stopped:
            fix = 'Move whatever is outside your functions under `if __name__ == "__main__":`.'
            message = f"While loading, {name} {stopped.cause.phrase}. {fix}"
            return Scored(
                blank.without_a_run("stopped-loading", message, name), recipe, stopped.cause
            )
        checks = run_checks(program)
    except Rejected as rejected:
        return Scored(rejected.result(blank), recipe)
    except (Uncrossable, NoScore) as refusal:
        is_avoidable = ChangedAtRest in map(type, Uncrossable.so_far)
        Uncrossable.so_far.clear()
        text = str(refusal) if isinstance(refusal, NoScore) else f"{name}: grading it {refusal}."
        raise (_NeedsFullUpkeep if is_avoidable else NoScore)(text) from None
    finally:
        sandbox.stop()
    warnings = (*submission.warnings, *load_warnings(program))
    result = replace(blank, file=name, checks=checks, warnings=warnings, strain=program.strain)
    result = replace(
        result, other_files=tuple(n for n in submission.used if n not in exercise.files)
    )
    if exercise.spec.isolation == "shared" or exercise.spec.visible_tests:
        from grader.program.reaching import reaches

        result = replace(result, reaches=reaches(program))
    if not result.is_done:
        sandbox.check_room()
        _require_new_enough(program, checks)
        recipe.is_hopeless = recipe.was_hurried and _is_hopeless(program)
        # Full marks mean that the course's own starter was filled in, and this is a copy of that.
        if submission.copy_of_starter:
            result = not_started(submission, exercise).result(blank)
    return Scored(result, recipe)


def with_patience(score_by: Callable[[Recipe], Scored]) -> Scored:
    """Score a submission. If a slow top-level statement may have cost it points, try once more.

    Most such statements are endless loops that the functions do not need, so the first try is
    short with them. But one may fill a table that the functions look their answers up in.
    """

    def quickly(recipe: Recipe) -> Scored:
        scored = score_by(replace(recipe, stuck=Stuck()))
        if scored.recipe.stuck and scored.recipe.stuck.was_mistaken:
            return score_by(replace(scored.recipe, stuck=None))
        return scored

    try:
        first = quickly(Recipe())
    except _NeedsFullUpkeep:
        first = quickly(Recipe(may_rest=False))
    if not (first.has_lost_points and first.recipe.was_hurried):
        return first
    second = quickly(replace(first.recipe, is_patient=True, skipped={}))
    return second if (second.result.score or 0) > (first.result.score or 0) else first


def _is_hopeless(program: Program) -> bool:
    stuck, exercise = program.recipe.stuck, program.exercise
    if not (stuck and stuck.has_never_answered and len(program.sources) == 1):
        return False
    from grader.languages.python.state import is_stateless

    return is_stateless(program.submission.main.text, {*exercise.wanted, *exercise.terms.names})


def _require_new_enough(program: Program, checks: tuple[Check, ...]) -> None:
    """Raises NoScore if the program may have failed for want of a newer library."""
    raised = [each.cause.base for each in program.problems if isinstance(each.cause, Raised)]
    raised += [check.cause.name for check in checks if check.cause]
    if any(name in _OF_A_MISSING_NAME for name in raised):
        for source in program.sources.values():
            if message := source.language.needs_newer(source):
                raise NoScore(message)
