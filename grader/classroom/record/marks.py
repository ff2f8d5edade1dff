"""The marks as the last run left them, and how a run has changed them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from fractions import Fraction

from grader.classroom.by_hand import Criterion
from grader.classroom.concerns import Concern
from grader.classroom.marks import EXCUSED, Change, Mark
from grader.lms.downloads import Student
from grader.points import rounded
from grader.results import Check, Diagnosis, Obstacle, Result

MarkKey = tuple[str, str]
"""A student's id, and an exercise."""
_EARLIER = "All checks, as graded earlier"


@dataclass(frozen=True)
class PastMark:
    student: Student
    owner: Student
    """Under whom the download has the work. For a member of a group, that is the group."""
    exercise: str
    max_score: Fraction
    score: Fraction | None
    raw_score: Fraction | None
    obstacle: Obstacle | None
    penalty: Fraction = Fraction(0)
    is_overridden: bool = False
    is_excused: bool = False
    held: Concern | None = None
    time: datetime | None = None
    late: bool | None = None
    file: str = ""
    mistake: str = ""
    work: str = ""
    suite: str = ""
    """A digest of all that the checks depended on. Both digests are empty if they are unknown."""
    aliases: tuple[str, ...] = ()
    """What else the gradebook calls the student, which lasts from one assignment to the next."""
    group: str = ""
    hand_points: Fraction = Fraction(0)
    hand_max: Fraction = Fraction(0)
    criteria: tuple[Criterion, ...] = ()
    own_rows: str = ""
    marked_work: str = ""
    """These three are as in `ByHand`."""

    @classmethod
    def of(cls, mark: Mark, owner: Student, suite: str, aliases: tuple[str, ...]) -> "PastMark":
        result = mark.result
        return cls(
            mark.student,
            owner,
            mark.exercise,
            mark.max_score,
            mark.score,
            result.score,
            result.obstacle,
            penalty=mark.penalty,
            is_overridden=mark.override is not None,
            is_excused=mark.is_excused,
            held=mark.held,
            time=mark.time,
            late=mark.late,
            file=result.file,
            mistake=result.mistakes,
            work=mark.work,
            suite=suite,
            aliases=aliases,
            group=mark.group,
            hand_points=mark.hand.points,
            hand_max=mark.hand.out_of,
            criteria=tuple(replace(each, comments=()) for each in mark.hand.criteria),
            own_rows=mark.hand.own_rows,
            marked_work=mark.hand.marked_work,
        )

    @property
    def key(self) -> MarkKey:
        return self.student.id, self.exercise

    @property
    def raw_max(self) -> Fraction:
        """What the checks could give."""
        return self.max_score - self.hand_max

    @property
    def has_work(self) -> bool:
        return self.obstacle != "missing"

    @property
    def shown(self) -> str:
        """The score as `grades.csv` has it."""
        return "" if self.score is None else str(rounded(self.score, self.max_score))

    def frozen(self, student: Student, blank: Result, suite: str) -> Mark:
        """The same mark again, for work that is not at hand."""
        result = replace(blank, max_score=self.raw_max, questions=(), file=self.file, checks=())
        message = "It is as an earlier run found it."
        if self.obstacle:
            result = result.without_a_run(self.obstacle, message, self.file)
        whole = Check(_EARLIER, _EARLIER, True, self.raw_score or Fraction(0), "passed")
        diagnoses = tuple(Diagnosis(id, "") for id in self.mistake.split())
        result = replace(result, checks=(whole,), diagnoses=diagnoses)
        mark = Mark(student, result, work=self.work, time=self.time, late=self.late, is_frozen=True)
        mark = replace(mark, group=self.group)
        if self.obstacle and self.obstacle != "not-started":
            mark = mark.with_concern(self.obstacle, message)
        elif self.held and self.held.kind == "unread-file":
            mark = mark.with_concern(self.held.kind, self.held.message)
        if self.raw_max != blank.max_score or self.suite not in ("", suite):
            message = (
                "The exercise has changed since this was graded, and only its score was kept. "
                "Grade the download that has it again."
            )
            return mark.with_concern("outdated-mark", message)
        return mark


def changes(
    before: Mapping[MarkKey, PastMark], after: Mapping[MarkKey, PastMark]
) -> Iterator[Change]:
    """The rows for changes.csv. A mark for missing work that appears or vanishes gives none."""
    now = datetime.now().astimezone().isoformat(" ", "seconds")
    for key in sorted(before.keys() | after.keys()) if before else ():
        old, new = before.get(key), after.get(key)
        if old and new:
            if old.shown != new.shown or (old.score and old.max_score != new.max_score):
                yield Change(now, *key, old.shown, new.shown, "; ".join(_causes(old, new)))
        elif new and new.shown and (new.has_work or new.is_overridden or new.hand_points):
            cause = "override" if new.is_overridden else "marks by hand"
            yield Change(now, *key, "", new.shown, "new work" if new.has_work else cause)
        elif old and old.shown and (old.has_work or old.is_overridden or old.hand_points):
            yield Change(now, *key, old.shown, "", "forgotten, or now under another id")


def _causes(old: PastMark, new: PastMark) -> list[str]:
    if old.is_excused != new.is_excused:
        return [EXCUSED if new.is_excused else "no longer excused"]
    if new.score is None:
        return [
            "the isolations differ" if new.obstacle == "isolations-differ" else "the grader failed"
        ]
    found = {
        "points changed": old.max_score != new.max_score,
        "override": new.is_overridden,
        "override held or removed": old.is_overridden and not new.is_overridden,
    }
    if not new.is_overridden:
        found |= {
            "other work": old.has_work != new.has_work or old.work not in ("", new.work),
            "suite or seed changed": new.has_work and old.suite not in ("", new.suite),
            "marks by hand": old.hand_points != new.hand_points,
            "lateness": _share_lost(old) != _share_lost(new),
        }
    return [cause for cause, holds in found.items() if holds] or ["graded again"]


def _share_lost(mark: PastMark) -> Fraction:
    before = (mark.score or 0) + mark.penalty
    return round(mark.penalty / before, 3) if before else Fraction(0)
