"""Chooses which of a student's attempts counts for an exercise, and which files in it."""

from collections.abc import Sequence
from dataclasses import replace

from grader.classroom.intake.model import BatchScope, ExerciseWork, RoutedAttempt
from grader.course.exercise import Exercise
from grader.course.submissions.routing import Route


def choose_work(
    exercise: Exercise, attempts: Sequence[RoutedAttempt], scope: BatchScope
) -> ExerciseWork:
    """Return a student's or team's work for an exercise, given their attempts, latest first.

    The latest attempt counts, with two exceptions. An attempt that is only for other exercises is
    skipped. An attempt that only adds files is joined to the attempt before it.
    """
    id = exercise.id
    is_only_exercise = len(scope.ids) == 1
    fallback = None
    for attempt, earlier in zip(attempts, [*attempts[1:], None], strict=True):
        work = ExerciseWork(exercise, attempt.delivery)
        routes = [route for route in attempt.routes if id in route.exercises]
        answers = [route for route in routes if not route.is_helper]
        is_expected = id in (attempt.titled or scope.assigned)
        is_unrecognised = attempt.routing.has_unread or not attempt.routes
        if answers or (routes and is_expected and is_only_exercise):
            return _with_paths(work, answers or routes, scope)
        if routes and id in scope.assigned:
            # A helper function counts as the answer to its own exercise if nothing else does.
            fallback = fallback or _with_paths(work, routes, scope)
        elif earlier and is_expected and _only_adds_files(attempt, earlier):
            uploads = earlier.delivery.uploads + attempt.delivery.uploads
            digests = (earlier.delivery.digest, *attempt.delivery.joined)
            delivery = replace(attempt.delivery, uploads=uploads, joined=digests)
            joined = replace(earlier, delivery=delivery)
            rest = attempts[attempts.index(earlier) + 1 :]
            work = choose_work(exercise, [joined, *rest], scope)
            doubt = f"The latest upload, {min(attempt.code_paths)}, was added to the one before it."
            return replace(work, doubts=(*work.doubts, doubt)) if work.delivery else work
        elif id in attempt.titled or (is_expected and is_unrecognised):
            return fallback or work
    if fallback:
        return fallback
    # If there is only one exercise, anything that was handed in is graded as an answer to it.
    possible = [each.delivery for each in attempts if each.delivery.exercise in ("", id)]
    return ExerciseWork(exercise, possible[0] if is_only_exercise and possible else None)


def _only_adds_files(later: RoutedAttempt, earlier: RoutedAttempt) -> bool:
    """Return whether a student's later attempt only adds files to their earlier answer.

    That is so if its source files all have new paths, and answer no exercise by themselves.
    """
    has_only_new_files = later.code_paths and not later.code_paths & earlier.code_paths
    return bool(has_only_new_files and earlier.routes and not later.routes)


def _with_paths(work: ExerciseWork, routes: Sequence[Route], scope: BatchScope) -> ExerciseWork:
    """Return the work with the paths of the files that answer its exercise.

    Each of `routes` has a file, and the exercises that it may answer. If the only answer could be
    for several of the exercises being graded, the work gets a message in `why_ambiguous`.
    """
    id, graded = work.exercise.id, set(scope.ids)
    certain = [route for route in routes if len(route.exercises & graded) == 1]
    if not any(route.is_started for route in certain):
        unsure = [route for route in routes if route not in certain and route.is_started]
        if unsure or not certain:
            route = (unsure or routes)[0]
            candidates = sorted(route.exercises & graded)
            message = (
                f"{route.path} could be for {' or '.join(candidates)}, so it was not graded. "
                f"Put it in a folder named after its exercise, such as {candidates[0]}."
            )
            return replace(work, paths=(route.path,), why_ambiguous=message)
    doubts = [route.doubt for route in certain if route.doubt]
    if not scope.is_named:
        doubts += (
            f"{route.path} could also be for {' or '.join(sorted(route.exercises - {id}))}. "
            f"It was graded as {id}, like the rest of the class."
            for route in certain
            if len(route.exercises) > 1
        )
    return replace(work, paths=tuple(route.path for route in certain), doubts=tuple(doubts))
