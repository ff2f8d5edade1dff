"""Computes a student's final mark from their graded attempts.

It chooses the attempt that counts, applies the teacher's decisions, and then applies what the
gradebook says about the student, such as an excusal.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from grader.classroom.decisions.points import PointsApplier
from grader.classroom.decisions.policy import Policy
from grader.classroom.gradebook.cells import is_excusal, is_protected
from grader.classroom.marks import Mark
from grader.classroom.needs_attention import Concern
from grader.classroom.scores.graded_attempts import StudentAttempts
from grader.lms.gradebooks import Column, Gradebook, GradebookRow
from grader.points import rounded


def may_do_better(mark: Mark, policy: Policy) -> bool:
    """Return whether a student's earlier attempt could beat this mark's score, or be less late."""
    mark = policy.lateness.apply(policy.submitted.apply([mark])[0])
    return mark.score is not None and (mark.score < mark.max_score or bool(mark.late))


@dataclass(frozen=True)
class MarkFinalizer:
    """Computes final marks from graded attempts, the teacher's decisions and the gradebook."""

    policy: Policy
    applier: PointsApplier
    columns: Mapping[str, Column]
    """The gradebook column for each exercise, by the exercise's id."""

    def mark(self, attempts: StudentAttempts) -> Mark | None:
        """Return a student's final mark for one exercise.

        Return None if the exercise is not one that everyone must do, and the student has neither
        work nor points from the teacher for it.
        """
        latest, student = attempts.latest, attempts.latest.student
        policy, roster = self.policy, self.policy.context.roster
        is_assigned = latest.exercise in policy.context.assigned
        if latest.is_missing and not (is_assigned or policy.gives_points_to(latest)):
            return None
        timed = policy.submitted.apply(attempts.marks)
        mark = self._choose_attempt([policy.lateness.apply(each) for each in timed])
        if self._needs_ungraded(attempts):
            message = "An earlier attempt could now count, and is not graded. Run `grade batch`."
            mark = mark.with_concern("ungraded-attempt", message)
        book, row = roster.book, roster.rows.get(student.id)
        if book and (row_of_work := roster.row_of_work(student.id)):
            mark = self._with_gradebook_time(mark, latest, book, row_of_work)
        mark = policy.with_decisions(mark, self.applier)

        # Only the student's own override removes a doubt about which work is theirs.
        override = policy.decisions.in_effect(mark, "override")
        if (doubt := roster.doubts.get(student.id)) and (override is None or override.team):
            others = (each for each in mark.concerns if each.topic != "missing")
            mark = replace(mark, concerns=(Concern("which-work", doubt), *others))
        if student.team:
            mark = mark.with_note(f"The work of {student.team}.")
        if attempts.why_kept:
            mark = mark.with_concern("earlier-download", attempts.why_kept)
        return self._with_cell(mark, book, row) if book and row else mark

    def _needs_ungraded(self, attempts: StudentAttempts) -> bool:
        """Return whether the mark depends on an earlier attempt that has no stored result.

        That happens if the teacher makes the latest attempt late after the class was graded.
        """
        latest, wants_best = attempts.latest, self.policy.rules.attempts == "best"
        could_count = any(wants_best or each.work == latest.work for each in attempts.ungraded)
        return could_count and may_do_better(latest, self.policy)

    def _choose_attempt(self, attempts: Sequence[Mark]) -> Mark:
        """Return the attempt that counts: the latest, or the best if policy.yaml says so.

        `attempts` has the latest first. If the same work was handed in several times, the least
        late one is used, so sending work again costs nothing.
        """
        latest = attempts[0]
        wants_best = self.policy.rules.attempts == "best"
        earlier = [each for each in attempts[1:] if each.score is not None and not each.held]
        same = [each for each in earlier if each.work == latest.work]
        latest = max([latest, *same], key=lambda each: (each.score or 0, -each.deadline.steps_late))
        best = max([latest, *earlier], key=lambda each: each.score or 0)
        # An attempt that is held back might turn out to be the best, unless another has full marks.
        is_surely_best = wants_best and best.score == best.result.max_score
        if best is latest or (latest.held and not is_surely_best):
            return latest
        if wants_best:
            return best.with_note("An earlier attempt counts, as the best.")
        now, before = (rounded(each.score or Fraction(0)) for each in (latest, best))
        return latest.with_concern(
            "below-earlier",
            f"The latest attempt counts, and gets {now}. An earlier one would get {before}. "
            'To count the best, write "attempts: best" in policy.yaml.',
        )

    def _with_gradebook_time(
        self, mark: Mark, latest: Mark, book: Gradebook, row: GradebookRow
    ) -> Mark:
        """Return the mark with a warning if the gradebook's submission time does not fit the work.

        Work that the gradebook calls a draft gets a warning too. `latest` is the student's latest
        attempt, which may not be the one that counts.
        """
        submitted = row.dates.submitted
        if mark.is_missing:
            if submitted:
                message = "The worksheet has a submission that no download had. Download it again."
                return replace(mark, concerns=()).with_concern("changed-since", message)
            return mark
        if row.is_draft:
            mark = mark.with_concern("draft", "This is a draft, which was never submitted.")
        if submitted and latest.time and submitted > latest.time.replace(tzinfo=None):
            mark = mark.with_concern(
                "changed-since",
                f"The worksheet says that this was changed on {submitted:%Y-%m-%d %H:%M}, after "
                "it was first graded, and the files are the same. Download them again. If they "
                f'stay the same, add --forget "{mark.student.team or mark.student.id}", and that '
                "time counts.",
            )
        if (
            latest.time
            or mark.time
            or row.dates.unreadable
            or not self.policy.lateness.has_penalty(mark.exercise)
        ):
            return mark
        if submitted:
            return mark.with_concern(
                "time-in-doubt",
                "The worksheet's time was given for other files of this student's. Give a fresh "
                "worksheet with --gradebook, or drop the older download with --forget.",
            )
        if book.has_times and latest.sender and latest.sender.system == book.system:
            return mark.with_concern(
                "time-in-doubt",
                "The worksheet has no time for this work, so it is older than the download. "
                "Give a fresh one with --gradebook.",
            )
        return mark

    def _with_cell(self, mark: Mark, book: Gradebook, row: GradebookRow) -> Mark:
        """Return the mark adjusted for what is already in its gradebook cell.

        The cell may excuse the student, hold other text that must be kept, or be locked by the LMS.
        """
        column = self.columns.get(mark.exercise)
        cell = row.line[column.index] if column else ""
        if is_excusal(cell):
            return replace(mark, is_excused=True, concerns=())
        if mark.is_missing and is_protected(cell, self.policy.rules.awaiting):
            return replace(mark, concerns=tuple(c for c in mark.concerns if c.topic == "decision"))
        if row.is_locked:
            locked = f"{book.system} will not let this grade be changed."
            return mark.with_concern("locked", f"{locked} Unlock it in the gradebook there.")
        return mark
