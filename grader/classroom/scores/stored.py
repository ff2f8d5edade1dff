"""Turns a class's graded work into a stored record, and that record back into graded work.

Reading the record runs no code, and needs no course.
"""

from collections.abc import Mapping
from dataclasses import replace

from grader.classroom import digests
from grader.classroom.compare_code import given_sources
from grader.classroom.marks import Mark, Student
from grader.classroom.planning import BatchPlan, with_reported_time
from grader.classroom.record.gradings import (
    GradedAttempt,
    GradedExercise,
    GradedSender,
    GradingFacts,
    LastGrading,
    digest_of_exercise,
    this_machine,
)
from grader.classroom.record.history import History
from grader.classroom.record.results import ResultCodec
from grader.classroom.record.store import Store
from grader.classroom.scores.grading import ExerciseResults, GradedWork
from grader.classroom.scores.reading import with_result
from grader.course import trust
from grader.errors import UsageError
from grader.lms.downloads import Sender


def record_of(results: Mapping[str, ExerciseResults], plan: BatchPlan, seed: int) -> LastGrading:
    """Return the record to store for a run that has graded the class."""
    senders = {
        sender.id: GradedSender(sender.id, tuple(each.digest for each in deliveries))
        for sender, deliveries in plan.download.deliveries.items()
        if sender.id in plan.roster.students_of
    }
    exercises = {}
    for id, (blank, suite, works) in results.items():
        exercise = plan.works[id][0].work.exercise
        starters = tuple((each.name, each.text) for each in given_sources(exercise))
        exercises[id] = GradedExercise(blank, suite, digest_of_exercise(exercise), starters)
        for delivery, latest, earlier, ungraded in works:
            if delivery and latest.sender:
                attempts = (GradedAttempt.of(each, blank) for each in (latest, *earlier, *ungraded))
                senders[latest.sender.id].attempts[id] = tuple(attempts)
    course = plan.course
    name, notices = trust.name_of(course), tuple(plan.sorting_notices)
    facts = GradingFacts(this_machine(), seed, name, tuple(course.ids), exercises, notices)
    return LastGrading(facts, senders)


def read_results(
    grading: LastGrading, plan: BatchPlan, history: History, store: Store
) -> dict[str, ExerciseResults]:
    """Return the results of every student in the roster, as the last grading left them."""
    results = {}
    for id in plan.assignment.ids:
        exercise = grading.facts.exercises[id]
        reader = _ResultReader(exercise, store)
        works = [
            _graded_work(student, grading, reader, plan, history)
            for student in plan.roster.students.values()
        ]
        results[id] = ExerciseResults(exercise.blank, exercise.suite, works)
    return results


class _ResultReader:
    """Rebuilds the marks of one exercise from its recorded attempts and its stored results."""

    def __init__(self, exercise: GradedExercise, store: Store) -> None:
        self.exercise = exercise
        self._store = store
        self._codec = ResultCodec(exercise.blank)

    def missing(self, student: Student, sender: Sender | None) -> Mark:
        """Return the mark of a student who has handed in nothing for this exercise."""
        blank = self.exercise.blank
        mark = Mark(student, blank, sender, self.exercise.suite, work=digests.digest())
        message = f"Nothing was handed in for {blank.exercise}."
        return with_result(mark, blank.without_a_run("missing", message))

    def mark(self, attempt: GradedAttempt, student: Student, sender: Sender) -> tuple[Mark, bool]:
        """Return an attempt's mark, and whether the attempt was graded."""
        blank, suite = self.exercise.blank, self.exercise.suite
        result, is_graded = attempt.result, True
        if result is None:
            try:
                result = self._codec.read(self._store.result(suite, attempt.submission) or "")
            except ValueError:
                result, is_graded = blank, False
            # The search for the suspect line may have added a warning since the grading.
            added = [each for each in result.warnings if each not in attempt.warnings]
            result = replace(
                result,
                warnings=(*attempt.warnings, *added),
                questions=attempt.questions or blank.questions,
            )
        mark = Mark(
            student,
            result,
            sender,
            suite,
            attempt.code,
            attempt.work,
            attempt.time,
            attempt.late,
            concerns=attempt.concerns,
            submission=attempt.submission,
            deliveries=attempt.deliveries,
        )
        return mark, is_graded


def _graded_work(
    student: Student, grading: LastGrading, reader: _ResultReader, plan: BatchPlan, history: History
) -> GradedWork:
    """Return one student's stored attempts at one exercise."""
    sender = plan.roster.senders.get(student.id)
    graded = grading.senders.get(sender.id) if sender else None
    attempts = graded.attempts.get(reader.exercise.blank.exercise) if graded else None
    if not (sender and attempts):
        return GradedWork(None, reader.missing(student, sender))
    (latest, is_graded), *others = (reader.mark(each, student, sender) for each in attempts)
    if not is_graded:
        raise UsageError(
            f"The stored result for {student.id} is damaged. Nothing was changed. Run `grade "
            "batch` with --regrade on a machine that has the course."
        )
    deliveries = plan.download.deliveries[sender]
    delivery = next(each for each in deliveries if each.digest == latest.deliveries[-1])
    if not delivery.uploads[0].time:  # A fresh gradebook may have a time for it.
        delivery = with_reported_time(delivery, student, plan.roster, history)
        latest = replace(latest, time=delivery.time)
    earlier = [mark for mark, is_graded in others if is_graded]
    ungraded = [mark for mark, is_graded in others if not is_graded]
    return GradedWork(delivery, latest, earlier, ungraded)
