"""Applies the teacher's points and comments to one mark."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from grader.classroom.by_hand import ByHand, Criterion, EarlierPoints, Remark
from grader.classroom.concerns import Concern
from grader.classroom.decisions.files import ADJUSTMENTS, RULES
from grader.classroom.decisions.notes import Notes, groups_of
from grader.classroom.decisions.resolving import Decisions
from grader.classroom.decisions.rows import Decision
from grader.classroom.marks import Mark
from grader.points import rounded, signed


@dataclass(frozen=True)
class Marker:
    decisions: Decisions
    notes: Notes
    has_extra_credit: bool

    def reaching(self, mark: Mark) -> list[Decision]:
        """The rows of adjustments.csv that count for a mark, the most nearly its own first."""
        own = [e for e in self.decisions.of_student(mark) if e.kind != "override"]
        shared = [each for each in self._of_its_groups(mark) if not each.stays_with_its_work]
        staying = [e for e in self.notes.staying_with(mark) if self.notes.covers(e, mark)]
        return sorted([*own, *staying, *shared], key=_distance)

    def with_points_by_hand(self, mark: Mark, criteria: Sequence[Criterion]) -> Mark:
        if not ((rows := self.reaching(mark)) or criteria):
            return mark
        far_to_near = sorted(rows, key=_distance, reverse=True)
        remarks = [each for each in far_to_near if each.kind in ("remark", "seen")]
        hand = ByHand(
            tuple(self._criterion(blank, mark, far_to_near) for blank in criteria),
            tuple(Remark(each.points, each.text) for each in remarks if each.points or each.text),
            self.has_extra_credit,
            has_own_points=any(each.points for each in rows if not each.is_for_many),
        )
        mark = replace(mark, hand=hand)
        concerns = mark.concerns
        if any(self.notes.covers(each, mark) for each in rows if not each.is_for_many):
            # The teacher has looked at this very work.
            concerns = tuple(each for each in concerns if not each.asks_only_for_a_look)
        else:
            concerns += tuple(self._unseen(mark, rows))
        return replace(mark, concerns=(*concerns, *self._doubts(mark, rows)))

    def with_override(self, mark: Mark) -> Mark:
        """An override settles every doubt about the work: the teacher has looked at it."""
        override = self.decisions.deciding(mark, "override")
        if override is None or override.points is None:
            return mark
        if override.doubt:
            return mark.with_concern("unclear-decision", f"{override.place}: {override.doubt}")
        now = self.decisions.maximum(mark.exercise)
        if override.points and override.out_of and rounded(override.out_of) != rounded(now):
            score, new = rounded(override.points), rounded(now)
            return mark.with_concern(
                "outdated-override",
                f"{override.place}: this gives {score} of {rounded(override.out_of)}, and "
                f"{mark.exercise} now has {new} points. Write the score that you mean, as "
                f'"{score} of {new}" or "{rounded(override.points * now / override.out_of)} of '
                f'{new}".',
            )
        mark = replace(mark, override=override.points, penalty=Fraction(0), concerns=())
        mark = replace(mark, note=f"Override: {override.text}")
        if mark.is_frozen:
            mark = replace(mark, result=replace(mark.result, max_score=now - mark.hand.out_of))
        if self.notes.covers(override, mark) or not mark.has_work:
            return mark
        return mark.with_concern(
            "work-after-override",
            f"There is new work since the override at {override.place}, which still counts. "
            "Remove that row to count the work, or reword its reason to keep it.",
        )

    def _of_its_groups(self, mark: Mark) -> list[Decision]:
        return [each for who in groups_of(mark) for each in self.decisions.of(who, mark.exercise)]

    def _criterion(self, blank: Criterion, mark: Mark, rows: Sequence[Decision]) -> Criterion:
        comments = (each.text for each in rows if each.criterion == blank.name and each.text)
        criterion = replace(blank, comments=tuple(dict.fromkeys(comments)))
        if giving := _giving_points(rows, blank.name):
            return replace(criterion, points=giving[0].points)
        earlier = {
            each.place: EarlierPoints(source, each.points, each.text)
            for source, others in (
                ("the student's earlier work", self.notes.staying_with(mark)),
                ("earlier work that goes wrong alike", self._of_its_groups(mark)),
            )
            for each in others
            if each.criterion == blank.name and each.points is not None
        }
        return replace(criterion, earlier=tuple(earlier.values()))

    def _unseen(self, mark: Mark, rows: Sequence[Decision]) -> Iterator[Concern]:
        """What to list about a mark whose work has no row of its own."""
        if not mark.has_work:
            return
        if any(each.kind != "seen" for each in rows if not each.is_for_many):
            yield Concern(
                "work-after-marking",
                f"There is new work since this student's rows in {ADJUSTMENTS}, which still "
                "count. Look at it again, and change or add a row.",
            )
        for each in rows:
            if each.is_for_many and each.kind != "seen" and not self.notes.covers(each, mark):
                yield Concern(
                    "work-after-group",
                    f"{each.place} was written for {each.who} before this work came, and counts "
                    'for it too. Look at the work, and give the student a row, such as "seen".',
                )

    def _doubts(self, mark: Mark, rows: Sequence[Decision]) -> Iterator[Concern]:
        for criterion in mark.hand.criteria:
            yield from _doubts_about_points(criterion, _giving_points(rows, criterion.name))
        yield from self._doubts_about_range(mark, rows)
        if (unmarked := mark.hand.unmarked) and not mark.is_missing:
            message = f"No points yet for {', '.join(unmarked)}."
            if any(each.earlier for each in mark.hand.criteria):
                message += " The points for its group or mistake were given before this work came."
            yield Concern("to-be-marked", message)

    def _doubts_about_range(self, mark: Mark, rows: Sequence[Decision]) -> Iterator[Concern]:
        """The range would hide a slip, such as 15 for 1.5."""
        further = {
            each.place: each.points for each in rows if each.kind == "remark" and each.points
        }
        most = rounded(mark.max_score)
        if too_large := [
            place for place, points in further.items() if abs(points) > mark.max_score
        ]:
            yield Concern(
                "unclear-decision",
                f"{too_large[0]}: {signed(further[too_large[0]])} points is more than the whole "
                f"exercise has, which is {most}. Is a decimal point missing? To set the score "
                "itself, give an override.",
            )
            return
        score, bonuses = mark.result.score, [place for place in further if further[place] > 0]
        if not bonuses or score is None or self.has_extra_credit:
            return
        is_seen = any(each.kind == "seen" and self.notes.covers(each, mark) for each in rows)
        if score + mark.hand.points > mark.max_score and not is_seen:
            yield Concern(
                "above-maximum",
                f"With {bonuses[0]} the score is {rounded(score + mark.hand.points)}, and was cut "
                f'to {most}. If those points are right, give the student a "seen" row, or write '
                f'"extra_credit: true" in {RULES}.',
            )


def _distance(decision: Decision) -> int:
    """A student's own row wins over their team's, then their group's, then a mistake's."""
    if decision.is_for_many:
        return 2 if decision.who.startswith("group:") else 3
    return 1 if decision.team else 0


def _giving_points(rows: Sequence[Decision], criterion: str) -> list[Decision]:
    """The rows that give points for a criterion, and that no nearer row wins over."""
    giving = [each for each in rows if each.criterion == criterion and each.points is not None]
    nearest = min(map(_distance, giving), default=0)
    return [each for each in giving if _distance(each) == nearest]


def _doubts_about_points(criterion: Criterion, giving: Sequence[Decision]) -> Iterator[Concern]:
    if len({each.points for each in giving}) > 1:
        places = " and ".join(each.place for each in giving)
        doubt = f"{places} give different points for {criterion.name}. Give this student a row."
        yield Concern("unclear-decision", doubt)
    for each in giving[:1]:
        if each.points and each.out_of and each.out_of != criterion.out_of:
            given, then, now = map(rounded, (each.points, each.out_of, criterion.out_of))
            yield Concern(
                "outdated-points",
                f"{each.place}: this gives {given} of {then} for {criterion.name}, which now has "
                f'{now} points. Write what you mean, as "{given} of {now}".',
            )
