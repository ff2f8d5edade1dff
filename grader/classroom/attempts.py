"""What each student's attempts at one exercise have earned, before any decision."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from grader.classroom.grading import Graded
from grader.classroom.groups import Grouping
from grader.classroom.marks import Mark, MarkKey
from grader.classroom.planning import BatchPlan
from grader.points import rounded
from grader.results import Result

_AS_FOUND = "It is as an earlier run found it."
_NO_TIME = timedelta(0)


@dataclass(frozen=True)
class Attempts:
    latest: Mark
    earlier: Sequence[Mark]
    why_kept: str
    """Empty if the last download has the work."""

    @property
    def key(self) -> MarkKey:
        return self.latest.key

    @property
    def marks(self) -> list[Mark]:
        return [self.latest, *self.earlier]


def attempts_in(
    graded: Sequence[Graded], blank: Result, plan: BatchPlan, before: Mapping[MarkKey, Mark]
) -> Iterator[Attempts]:
    """`before` are the marks that stand if their work is not at hand, by the sender's id."""
    pasts = [_past_of(each.latest, before) for each in graded]
    grouping = Grouping([(each.latest, past) for each, past in zip(graded, pasts, strict=True)])
    present = set(plan.run.present)
    present_senders = {sender_id for sender_id, _ in present}
    for (work, newest, older), past in zip(graded, pasts, strict=True):
        latest, *earlier = (grouping.placed(each, past) for each in (newest, *older))
        sender_id = latest.sender.id if latest.sender else ""
        kept_from = work.delivery.kept_from if work.delivery else ""
        is_lost = kept_from and latest.held and latest.held.kind in ("no-access", "unread-file")
        if past and (latest.is_missing or is_lost or _is_older(latest, past)):
            latest, earlier = _frozen(past, latest, blank), []
        elif past and (doubt := _may_be_older(latest, past)):
            latest, earlier = _frozen(past, latest, blank).with_concern("which-work", doubt), []
        elif past and _is_another_attempt(latest, past):
            earlier.append(_frozen(past, latest, blank))
        is_absent = work.delivery and (sender_id, work.delivery.digest) not in present
        why_kept = ""
        if (kept_from and is_absent) or (latest.is_frozen and not latest.held):
            why_kept = _why_kept(kept_from, sender_id in present_senders)
        yield Attempts(latest, earlier, why_kept)


def _past_of(mark: Mark, before: Mapping[MarkKey, Mark]) -> Mark | None:
    keys = ((id, mark.exercise) for id in (mark.sender.ids if mark.sender else ()))
    return next((before[key] for key in keys if key in before), None)


def _why_kept(kept_from: str, has_other_work: bool) -> str:
    where = os.path.basename(kept_from) or "an earlier run"
    if has_other_work:
        return f"The work from {where} counts: this download has none for it that is later."
    return f"Not in this download. The mark is for the work from {where}."


def _frozen(past: Mark, now: Mark, blank: Result) -> Mark:
    """What the checks gave in an earlier run, for work that is not at hand."""
    old = past.result
    message = _AS_FOUND if old.obstacle else ""
    result = replace(old, title=blank.title, gaps=blank.gaps, course=blank.course, message=message)
    mark = Mark(
        now.student,
        result,
        now.sender,
        past.suite or now.suite,
        past.code,
        past.work,
        past.time,
        past.late,
        is_frozen=True,
        group=past.group,
    )
    if old.obstacle and old.obstacle != "not-started":
        mark = mark.with_concern(old.obstacle, _AS_FOUND)
    elif past.held and past.held.kind == "unread-file":
        mark = mark.with_concern(past.held.kind, past.held.message)
    if old.max_score != blank.max_score or mark.suite != now.suite:
        return mark.with_concern(
            "outdated-mark",
            "The exercise has changed since this was graded, and only its score was kept. "
            "Grade the download that has it again.",
        )
    return mark


def _is_only_a_score(past: Mark) -> bool:
    """Whether the folder lacks this mark's work, and so cannot put other work in order with it."""
    return past.is_frozen or not past.suite


def _time_since(past: Mark, mark: Mark) -> timedelta | None:
    """How much later some work is than an earlier mark's, to the minute. None if unknown."""
    if not (mark.time and past.time) or (mark.time.tzinfo and not past.time.tzinfo):
        return None
    time = mark.time if mark.time.tzinfo else mark.time.replace(tzinfo=past.time.tzinfo)
    return time.replace(second=0) - past.time.replace(second=0)


def _is_older(mark: Mark, past: Mark) -> bool:
    return _is_only_a_score(past) and (_time_since(past, mark) or _NO_TIME) < _NO_TIME


def _is_another_attempt(mark: Mark, past: Mark) -> bool:
    """Whether such a mark may still count: as the best attempt, or as the first with this code."""
    is_later = bool(_time_since(past, mark)) or bool(mark.late and not past.late)
    return _is_only_a_score(past) and bool(past.work) and (past.work != mark.work or is_later)


def _may_be_older(mark: Mark, past: Mark) -> str:
    """Why work that is not known to be later should not lower such a mark. Empty if it may."""
    now, before, out_of = mark.result.score, past.result.score, past.result.max_score
    since = _time_since(past, mark)
    is_same = past.work == mark.work or (not past.work and since == _NO_TIME)
    if not _is_only_a_score(past) or is_same or since:
        return ""
    if now is None or before is None or mark.result.max_score != out_of:
        return ""
    if rounded(now, out_of) >= rounded(before, out_of):
        return ""
    return (
        f"The checks gave {rounded(before, out_of)} for work that was not kept, and give "
        f"{rounded(now, out_of)} for this download's, which may be older. Grade the latest "
        f'download. If this is it, add --forget "{mark.student.team or mark.student.id}".'
    )
