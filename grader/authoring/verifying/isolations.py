"""Finds out whether a suite is exact in `separate`, by running programs in `shared` too.

A suite can pass the reference there, and still misjudge a wrong program.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import takewhile
from time import monotonic

from grader.authoring.mutants import mutants_of
from grader.authoring.own_programs import grade_files
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.submissions.intake import from_path
from grader.course.submissions.model import Submission
from grader.errors import GraderError, NoScore, UsageError
from grader.feedback.grading import Grade
from grader.judge.cross_check import is_lost_by_rule
from grader.judge.entry import Judge
from grader.results import Check, Result

_MOST_MUTANTS, _MUTANT_SECONDS = 24, 4
_MARGIN, _LEAST_SECONDS = 4, 0.1
"""A program gets this many times what the reference needs. A check that runs out is left out."""
_FURTHER_SEEDS = 5
"""Chance differs between the two ways, so a difference counts only if it shows for these too."""
_NO_VERDICT = ("timeout", "memory", "skipped")


def why_shared(exercise: Exercise, jobs: int) -> str:
    """Why a teacher's suite needs `shared`. Empty if it does not, or that would be no help."""
    shared = _reference(as_shared(exercise))
    if isinstance(shared, str) or len(shared.failures) == len(shared.checks):
        return ""
    separate = _reference(exercise)
    if isinstance(separate, str):
        return separate
    if difference := _difference(separate, shared):
        return f"The solution {difference}."
    return _blind_spot(exercise) or next(_on_others(exercise, separate, shared, 0, jobs), "")


def differences(exercise: Exercise, seed: int, jobs: int) -> list[str] | None:
    """For `grade verify`. None if the reference does not pass both ways."""
    exercise = without_matches(exercise)
    shared, separate = _reference(as_shared(exercise), seed), _reference(exercise, seed)
    if isinstance(shared, Result) and isinstance(separate, Result) and shared.all_passed:
        return list(_on_others(exercise, separate, shared, seed, jobs))
    return None


def without_matches(exercise: Exercise) -> Exercise:
    """The exercise without its ladder, whose matches are slow and no part of the suite."""
    return exercise.with_spec(ladder=()) if exercise.spec.ladder else exercise


def as_shared(exercise: Exercise) -> Exercise:
    return exercise.with_spec(isolation="shared", java=())


def _reference(exercise: Exercise, seed: int = 0) -> Result | str:
    try:
        return grade_files(exercise, [exercise.reference], seed)[0]
    except (NoScore, UsageError) as error:
        return str(error)


def _blind_spot(exercise: Exercise) -> str:
    """What the suite looks out for, which no mutant does, and some student's program will."""
    terms = exercise.terms
    observed = [name for name in terms.observed if name not in ("environment", "files")]
    watched = {
        "warnings": terms.listens_for_warnings,
        "log records": terms.listens_for_logs,
        "sys.modules": terms.watched_imports,
        f"the process's {' and '.join(observed)}": observed,
        "the interpreter's own state": terms.looks_at_interpreter,
    }
    found = (f"The tests look at {what}." for what, is_used in watched.items() if is_used)
    return next(found, "")


def _on_others(
    exercise: Exercise, separate: Result, shared: Result, seed: int, jobs: int
) -> Iterator[str]:
    limits = exercise.spec.limits
    needed = _MARGIN * max(separate.strain, shared.strain)
    factor = min(max(needed, _LEAST_SECONDS / limits.cpu_seconds), 1)
    quick = exercise.with_spec(limits=limits.scaled(factor))
    own, changed = _own_programs(exercise), _mutants(exercise)
    found = _compare(quick, seed, jobs, own, changed)
    for further in range(seed + 1, seed + 1 + _FURTHER_SEEDS):
        suspects = {name: (own | changed)[name] for name in list(found)[:3]}
        again = _compare(quick, further, jobs, suspects, {}) if found else {}
        found = {name: words for name, words in found.items() if again.get(name) == words}
    return (f"{name} {words}." for name, words in found.items())


def _own_programs(exercise: Exercise) -> dict[str, Submission]:
    programs = {}
    for folder in ("right", "wrong"):
        for path in sorted(exercise.private.glob(f"{folder}/[!._]*.py")):
            with suppress(Rejected):
                programs[f"{folder}/{path.name}"] = from_path(path, exercise, Course(exercise.root))
    return programs


def _mutants(exercise: Exercise) -> dict[str, Submission]:
    reference = from_path(exercise.reference, exercise, Course(exercise.root))
    return {
        f"The solution with `{each.after}` for `{each.before}` at {part}:{each.line}": program
        for part, each, program in mutants_of(reference, exercise.parts, _MOST_MUTANTS)
    }


def _compare(
    exercise: Exercise,
    seed: int,
    jobs: int,
    programs: Mapping[str, Submission],
    if_time: Mapping[str, Submission],
) -> dict[str, str]:
    def in_turn() -> Iterator[tuple[str, Submission]]:
        yield from programs.items()
        deadline = monotonic() + _MUTANT_SECONDS
        yield from takewhile(lambda _: monotonic() < deadline, if_time.items())

    shared = _results(as_shared(exercise), seed, jobs, in_turn())
    both = {**programs, **if_time}
    separate = _results(exercise, seed, jobs, (each for each in both.items() if each[0] in shared))
    found = ((name, _difference(separate[name], shared[name])) for name in both if name in separate)
    return {name: words for name, words in found if words}


def _results(
    exercise: Exercise, seed: int, jobs: int, programs: Iterable[tuple[str, Submission]]
) -> dict[str, Result]:
    with Judge(exercise, seed, jobs, for_author=True) as judge:
        results = judge.run_all((name, Grade(each, with_feedback=False)) for name, each in programs)
        return {name: each for name, each in results if not isinstance(each, GraderError)}


def _difference(separate: Result, shared: Result) -> str:
    if separate.status != "graded" or shared.status != "graded":
        return ""
    if len(separate.checks) != len(shared.checks):
        return (
            f"has {len(shared.checks)} checks under plain pytest, and {len(separate.checks)} apart"
        )
    for apart, together in zip(separate.checks, shared.checks, strict=True):
        is_passed, is_told = apart.outcome == "passed", together.outcome not in _NO_VERDICT
        if is_told and _is_a_verdict(apart) and is_passed != (together.outcome == "passed"):
            verbs = ("fails", "passes") if is_passed else ("passes", "fails")
            return f'{verbs[0]} "{apart.name}" under plain pytest, and {verbs[1]} it when apart'
    return ""


def _is_a_verdict(check: Check) -> bool:
    """Whether a check's outcome can be compared with plain pytest's.

    One that comes from a limit or a guard of ours cannot.
    """
    kind = check.cause.kind if check.cause else ""
    is_limit = check.outcome in _NO_VERDICT and kind != "check-skipped"
    is_ours = kind in ("restarted", "answer-too-large", "answer-too-deep")
    return not (is_limit or is_ours or (check.cause and is_lost_by_rule(check)))
