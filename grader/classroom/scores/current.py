"""Works out a class's marks and notices from its graded work and the teacher's files.

A batch does this once. The review does it again after each edit, without grading anything.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple

from grader.classroom.by_hand import ItemUse, MarkerProgress
from grader.classroom.decisions.covered_work import SeenWork, group_keys
from grader.classroom.decisions.policy import Policy
from grader.classroom.marks import ClassMarks, Mark, MarkKey, Notice
from grader.classroom.record.packs import PackRecord
from grader.classroom.scores.final_mark import MarkFinalizer
from grader.classroom.scores.graded_attempts import StudentAttempts
from grader.lms.gradebooks import Column
from grader.points import total


@dataclass(frozen=True)
class GradedClass:
    """All that a class's marks depend on, except for the teacher's files."""

    attempts: Mapping[MarkKey, StudentAttempts]
    seen: SeenWork
    columns: Mapping[str, Column] = field(default_factory=dict)
    """The gradebook column for each exercise, by the exercise's id."""
    packs: Sequence[PackRecord] = ()

    @cached_property
    def members(self) -> dict[tuple[str, str], list[Mark]]:
        """The latest attempts in each group or with each mistake, by its key and the exercise."""
        found = defaultdict(list)
        for mark in (each.latest for each in self.attempts.values()):
            for who in group_keys(mark):
                found[who, mark.exercise].append(mark)
        return dict(found)


class SortedNotices(NamedTuple):
    """Notices for the teacher, divided into those that need attention and those already seen."""

    open: list[Notice]
    seen: list[Notice]


class CurrentMarks:
    """The marks that follow from a graded class and one version of the teacher's files.

    Each mark is calculated only when it is asked for.
    """

    def __init__(self, graded: GradedClass, policy: Policy) -> None:
        self.graded = graded
        self.policy = policy
        self.applier = policy.points_applier(graded.seen)
        self._finalizer = MarkFinalizer(policy, self.applier, graded.columns)

    def mark(self, key: MarkKey) -> Mark | None:
        """Calculate the mark for one student and exercise. Return None if there is none."""
        attempts = self.graded.attempts.get(key)
        return self._finalizer.mark(attempts) if attempts else None

    @cached_property
    def marks(self) -> list[Mark]:
        """The marks of the whole class, sorted by student id and then by exercise."""
        return list(filter(None, map(self.mark, sorted(self.graded.attempts))))

    @cached_property
    def notices(self) -> list[Notice]:
        """The notices about the marks, and all others that depend on the teacher's files."""
        latest = (each.latest for each in self.graded.attempts.values())
        unused_times = self.policy.submitted.notices_on_unused(latest)
        return [*self.policy.notices_on(self.marks, self.applier), *unused_times]

    def sort_notices(self, notices: Iterable[Notice], marks: Iterable[Mark]) -> SortedNotices:
        """Divide notices by whether the teacher has seen them, going by the rows for `marks`."""
        by_student = defaultdict(list)
        for mark in marks:
            by_student[mark.student].append(mark)
        found = SortedNotices([], [])
        for notice in notices:
            own = by_student.get(notice.student, []) if notice.student else []
            about = (mark for mark in own if notice.exercise in ("", mark.exercise))
            is_seen = any(self.applier.has_seen(notice, mark) for mark in about)
            (found.seen if is_seen else found.open).append(notice)
        return found

    def outcome(self, base: ClassMarks, other_notices: Iterable[Notice]) -> ClassMarks:
        """Return `base` with the marks, and with all else that depends on the teacher's files.

        `other_notices` are those that only a whole run can find, such as those on the gradebook.
        """
        notices = self.sort_notices([*self.notices, *other_notices], self.marks)
        return replace(
            base,
            marks=self.marks,
            notices=notices.open,
            seen=notices.seen,
            criteria=self.policy.criteria,
            revealed=self.policy.revealed,
            due=self.policy.lateness.due,
            markers=self._progress(),
            packed=self._packed,
            rubric=self._rubric(),
        )

    @cached_property
    def item_uses(self) -> dict[str, Counter[str]]:
        """How many marks each marker has given each item of the rubric to, by the item's name.

        This is counted from the rows, which is much quicker than working out every mark.
        """
        markers: dict[tuple[str, MarkKey], str] = {}
        for each in self.policy.decisions:
            if not each.item:
                continue
            keys = [(each.student_id, each.exercise)]
            if each.is_for_group_or_mistake:
                members = self.graded.members.get((each.who, each.exercise), ())
                is_reached = partial(self.applier.notes.covers, each)
                keys = [m.key for m in members if not each.is_only_for_seen_work or is_reached(m)]
            for key in keys:
                markers.setdefault((each.item, key), each.marker)
        counts: dict[str, Counter[str]] = defaultdict(Counter)
        for (item, _), marker in markers.items():
            counts[item][marker] += 1
        return counts

    def _rubric(self) -> list[ItemUse]:
        return [
            ItemUse(e.row.cells, e.name, e.criterion, e.points, e.comment, self.item_uses[e.name])
            for e in self.policy.decisions.rubric
        ]

    @cached_property
    def _packed(self) -> dict[MarkKey, tuple[str, str]]:
        """The marker who was last given each mark's work, and the student's id in that pack."""
        given = {
            (each.student_id, each.exercise, each.work): (pack.marker, each.alias)
            for pack in self.graded.packs
            for each in pack.works
        }
        keys = ((*mark.key, mark.work_id) for mark in self.marks if given)
        return {key[:2]: given[key] for key in keys if key in given}

    def _progress(self) -> list[MarkerProgress]:
        """Return how much of each marker's share of the current work has been marked."""
        given: Counter[str] = Counter()
        points: dict[str, list[Fraction]] = defaultdict(list)
        for mark in (each for each in self.marks if each.key in self._packed):
            marker, _ = self._packed[mark.key]
            given[marker] += 1
            if self.applier.is_marked(mark):
                points[marker].append(mark.hand.points)
        merged: dict[str, str] = {}
        for pack in self.graded.packs:
            merged[pack.marker] = max(merged.get(pack.marker, ""), pack.merged)
        progress = []
        for name, time in merged.items():
            done = len(points[name])
            mean = total(points[name]) / done if done else None
            progress.append(MarkerProgress(name, given[name], done, mean, time))
        return progress
