"""From what each attempt has earned to a student's mark: which attempt counts, then the policy,
then what the gradebook says of the student.
"""

import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from grader.classroom.decisions.applying import Policy, PolicyContext
from grader.classroom.filling import is_excusal, is_protected
from grader.classroom.grading import Graded
from grader.classroom.groups import Grouping
from grader.classroom.marks import Mark
from grader.classroom.planning import BatchPlan
from grader.classroom.record.marks import MarkKey, PastMark
from grader.classroom.sorting import Work
from grader.lms.downloads import Student
from grader.lms.gradebooks import Column, Person
from grader.points import rounded
from grader.results import Result


@dataclass(frozen=True)
class Attempts:
    """What one student's work for one exercise has earned, before any decision."""

    owner: Student
    latest: Mark
    earlier: Sequence[Mark]
    past: PastMark | None
    why_kept: str
    """Empty if the last download has the work."""

    @property
    def key(self) -> MarkKey:
        return self.latest.student.id, self.latest.exercise


def attempts_in(
    graded: Sequence[Graded],
    blank: Result,
    suite: str,
    plan: BatchPlan,
    before: Mapping[MarkKey, PastMark],
) -> Iterator[Attempts]:
    """`before` are the marks that stand if their work is not at hand."""
    pasts = [before.get((work.owner.id, blank.exercise)) for work, _, _ in graded]
    grouping = Grouping([(each.latest, past) for each, past in zip(graded, pasts, strict=True)])
    present = set(plan.run.present)
    for (work, newest, older), past in zip(graded, pasts, strict=True):
        latest, *earlier = (grouping.placed(each, past) for each in (newest, *older))
        kept_from = work.delivery.kept_from if work.delivery else ""
        is_lost = kept_from and latest.held and latest.held.kind in ("no-access", "unread-file")
        if past and (latest.is_missing or is_lost or _is_older(latest, past)):
            latest, earlier = past.frozen(work.student, blank, suite), []
        is_absent = work.delivery and (work.owner.id, work.delivery.digest) not in present
        why = (
            _why_kept(work, plan, present) if (kept_from and is_absent) or latest.is_frozen else ""
        )
        yield Attempts(work.owner, latest, earlier, past, why)


def _why_kept(work: Work, plan: BatchPlan, present: Collection[tuple[str, str]]) -> str:
    where = os.path.basename(work.delivery.kept_from if work.delivery else "") or "an earlier run"
    if any((work.owner.id, e.digest) in present for e in plan.download.deliveries[work.owner]):
        return f"The work from {where} counts: this download has none for it that is later."
    return f"Not in this download. The mark is for the work from {where}."


def may_do_better(mark: Mark, policy: Policy) -> bool:
    """Whether an earlier attempt could have a higher score than this one."""
    mark = policy.lateness.apply(mark)
    return mark.score is not None and mark.score < mark.max_score


@dataclass(frozen=True)
class Settler:
    policy: Policy
    setting: PolicyContext
    columns: Mapping[str, Column]
    """The gradebook's, by the exercise."""

    @cached_property
    def _people(self) -> dict[Student, Person]:
        return self.setting.roster.persons

    def mark(self, attempts: Attempts) -> Mark | None:
        """The student's final mark. None if they skipped an exercise that was not assigned."""
        latest, past, owner, policy = attempts.latest, attempts.past, attempts.owner, self.policy
        if latest.is_missing and not (
            latest.exercise in self.setting.assigned or policy.names(latest)
        ):
            return None
        mark = self._counted([policy.lateness.apply(each) for each in (latest, *attempts.earlier)])
        if past and not past.work and _is_below(mark, past):
            mark = mark.with_concern(
                "below-earlier",
                f"This had {past.shown}, for work that was not kept. Is this download older?",
            )
        if person := self._people.get(latest.student):
            mark = self._with_worksheet(mark, latest, person)
        mark = policy.with_decisions(mark)
        if owner in self.setting.roster.groups:
            mark = mark.with_note(f"The work of {owner.name or owner.id}.")
        if attempts.why_kept:
            mark = mark.with_concern("earlier-download", attempts.why_kept)
        return self._with_cell(mark, person) if person else mark

    def _counted(self, attempts: Sequence[Mark]) -> Mark:
        """The latest, unless the policy wants the best. Sending work again costs nothing."""
        latest, wants_best = attempts[0], self.policy.rules.attempts == "best"
        sure = [each for each in attempts[1:] if each.score is not None and not each.held]
        same = [each for each in sure if each.work == latest.work]
        latest = max([latest, *same], key=lambda each: (each.score or 0, -each.deadline.steps_late))
        best = max([latest, *sure], key=lambda each: each.score or 0)
        if best is latest or (
            latest.held and not (wants_best and best.score == best.result.max_score)
        ):
            return latest
        if wants_best:
            return best.with_note("An earlier attempt counts, as the best.")
        now, before = (rounded(each.score or Fraction(0)) for each in (latest, best))
        return latest.with_concern(
            "below-earlier",
            f"The latest attempt counts, and gets {now}. An earlier one would get {before}. "
            'To count the best, write "attempts: best" in policy.yaml.',
        )

    def _with_worksheet(self, mark: Mark, latest: Mark, person: Person) -> Mark:
        if mark.is_missing:
            if person.time:
                message = "The worksheet has a submission that no download had. Download it again."
                return replace(mark, concerns=()).with_concern("changed-since", message)
            return mark
        if person.is_draft:
            mark = mark.with_concern("draft", "This is a draft, which was never submitted.")
        if person.time and latest.time and person.time > latest.time.replace(tzinfo=None):
            mark = mark.with_concern(
                "changed-since",
                f"The worksheet says that this was changed on {person.time:%Y-%m-%d %H:%M}, after "
                "it was first graded, and the files are the same. Download them again. If they "
                f"stay the same, add --forget {mark.student.id}, and that time counts.",
            )
        if person.time and not latest.time and self.policy.lateness.has_penalty(mark.exercise):
            mark = mark.with_concern(
                "time-in-doubt",
                "The worksheet's time was given for other files of this student's. Give a fresh "
                "worksheet with --gradebook, or drop the older download with --forget.",
            )
        return mark

    def _with_cell(self, mark: Mark, person: Person) -> Mark:
        column = self.columns.get(mark.exercise)
        cell = person.line[column.index] if column else ""
        if is_excusal(cell):
            return replace(mark, is_excused=True, concerns=())
        if mark.is_missing and is_protected(cell, self.policy.rules.awaiting):
            return replace(mark, concerns=())
        if person.is_locked:
            message = "Moodle will not let this grade be changed. Unlock it in the gradebook there."
            return mark.with_concern("locked", message)
        return mark


def _is_older(mark: Mark, past: PastMark) -> bool:
    """Whether work is from before that of a mark of which only the score and time are known."""
    if past.work or not (mark.time and past.time) or (mark.time.tzinfo and not past.time.tzinfo):
        return False
    time = mark.time if mark.time.tzinfo else mark.time.replace(tzinfo=past.time.tzinfo)
    return time < past.time.replace(second=0)


def _is_below(mark: Mark, past: PastMark) -> bool:
    now, before = mark.result.score, past.raw_score
    if now is None or before is None or mark.result.max_score != past.raw_max:
        return False
    return rounded(now, past.raw_max) < rounded(before, past.raw_max)
