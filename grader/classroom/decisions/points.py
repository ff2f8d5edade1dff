"""Applies the teacher's points, comments and overrides to one mark."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from grader.classroom.by_hand import ByHand, CodePlace, Criterion, EarlierPoints, Remark
from grader.classroom.decisions.covered_work import Notes, group_keys
from grader.classroom.decisions.files import ADJUSTMENTS, POLICY_FILE, row_text
from grader.classroom.decisions.resolving import Decisions
from grader.classroom.decisions.rows import Decision
from grader.classroom.marks import OVERRIDE_PREFIX, Mark, Notice
from grader.classroom.needs_attention import NEEDS_A_TICK, Concern
from grader.points import rounded, rounded_signed, total

# How specific a row's target is. If several rows give points for a criterion, the lowest wins.
_FOR_STUDENT, _FOR_TEAM, _FOR_GROUP, _FOR_MISTAKE = range(4)


@dataclass(frozen=True)
class PointsApplier:
    """Applies the rows of adjustments.csv and overrides.csv to marks."""

    decisions: Decisions
    notes: Notes
    has_extra_credit: bool

    def decisions_for(self, mark: Mark) -> list[Decision]:
        """Return the decisions in adjustments.csv that apply to a mark, the most specific first.

        The order is: for the student, their team, all programs that fail alike, and a mistake.
        """
        own = self._own_rows(mark)
        shared = [each for each in self._for_its_groups(mark) if not each.is_only_for_seen_work]
        group_points = self.notes.group_points_for_sender(mark)
        covering = [each for each in group_points if self.notes.covers(each, mark)]
        return sorted([*own, *covering, *shared], key=_distance)

    def with_points_by_hand(self, mark: Mark, criteria: Sequence[Criterion]) -> Mark:
        """Return the mark with its points and comments from adjustments.csv.

        Its concerns, the reasons why the teacher should look at it, are updated too.
        """
        rows = self.decisions_for(mark)
        if not (rows or criteria):
            return mark
        general_first = sorted(rows, key=_distance, reverse=True)
        remarks = [each for each in general_first if each.kind != "criterion"]
        hand = ByHand(
            tuple(self._criterion(blank, mark, general_first) for blank in criteria),
            self._remarks(remarks, mark),
            self.has_extra_credit,
            has_own_points=any(each.points for each in rows if not each.is_for_group_or_mistake),
        )
        mark = replace(mark, hand=hand)
        doubts = (*self._doubts_about_new_work(mark, rows), *self._doubts(mark, rows))
        return replace(mark, concerns=(*mark.concerns, *doubts)) if doubts else mark

    def has_seen(self, notice: Notice, mark: Mark) -> bool:
        """Return whether the teacher was shown a notice when they gave this work a row of its own.

        If the notice is not about the code, only a "seen" row counts.
        """
        needs_tick = notice.topic in NEEDS_A_TICK
        return notice.only_asks_for_a_look and any(
            self.notes.covers(each, mark) and self.notes.has_seen(each, notice)
            for each in self._own_rows(mark)
            if each.kind == "seen" or not needs_tick
        )

    def is_marked(self, mark: Mark) -> bool:
        """Return whether somebody has read this work, and has marked every criterion."""
        if mark.override is not None or mark.is_excused:
            return True
        is_read = any(self.notes.covers(each, mark) for each in self.decisions_for(mark))
        return is_read and not mark.hand.unmarked

    def with_override(self, mark: Mark) -> Mark:
        """Return the mark with its score from overrides.csv, if it has one there.

        An override removes the late penalty and all earlier warnings about the mark, because the
        teacher has looked at the work. An override that is ambiguous, or was written for another
        maximum score, holds the mark back from the gradebook instead.
        """
        override = self.decisions.in_effect(mark, "override")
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
        mark = replace(mark, note=f"{OVERRIDE_PREFIX} {override.text}")
        if mark.is_frozen:
            mark = replace(mark, result=replace(mark.result, max_score=now - mark.hand.out_of))
        if self.notes.covers(override, mark) or not mark.has_work:
            return mark
        return mark.with_concern(
            "work-after-override",
            f"There is new work since the override at {override.place}, which still counts. "
            "Remove that row to count the work, or reword its reason to keep it.",
        )

    def _own_rows(self, mark: Mark) -> list[Decision]:
        """Return the rows of adjustments.csv for a mark's student or their team.

        The points and items that a criterion got on earlier work are left out once it has plain
        points for this work.
        """
        rows = [each for each in self.decisions.of_student(mark) if each.file == ADJUSTMENTS]
        giving = [each for each in rows if each.kind == "criterion" and each.gives_points]
        if len(giving) < 2:
            return rows
        earlier = [each for each in giving if not self.notes.covers(each, mark)]
        given = {(e.criterion, e.team) for e in giving if e.sets_criterion and e not in earlier}
        return [r for r in rows if not (r in earlier and (r.criterion, r.team) in given)]

    def _for_its_groups(self, mark: Mark) -> list[Decision]:
        """Return the decisions for all programs that fail like this one, or share a mistake with
        it.
        """
        return [each for who in group_keys(mark) for each in self.decisions.of(who, mark.exercise)]

    def _remarks(self, rows: Sequence[Decision], mark: Mark) -> tuple[Remark, ...]:
        """Return the remarks that these rows make on a mark.

        An item counts once, even if several rows give it. Its comment is shown at each row's line.
        """
        remarks: dict[object, Remark] = {}
        for number, each in enumerate(rows):
            points = None if each.sets_criterion else each.points
            if not (points or each.text or each.item):
                continue
            key = each.item or (number if points or each.kind != "criterion" else (each.text,))
            places = remarks[key].places if key in remarks else ()
            if (place := self.place_of(each, mark)) and place not in places:
                places += (place,)
            remarks[key] = Remark(points, each.text, places, each.item)
        return tuple(remarks.values())

    def place_of(self, decision: Decision, mark: Mark) -> CodePlace | None:
        """Return the line of a mark's code that a row's comment is about, or None."""
        if decision.line == "suspect":
            suspect = mark.result.suspect
            return CodePlace(suspect.file, suspect.line) if suspect else None
        if decision.line is None:
            return None
        return CodePlace(decision.code_file, decision.line, not self.notes.covers(decision, mark))

    def _criterion(self, blank: Criterion, mark: Mark, rows: Sequence[Decision]) -> Criterion:
        """Return the criterion `blank`, such as style, with this mark's points and comments.

        They come from `rows` of adjustments.csv. The criterion starts at its plain points, or at
        its maximum if it has only items, and its items are added. If no row gives it points, it
        lists the points that were given to earlier work, so that the review can suggest them.
        """
        own = [each for each in rows if each.criterion == blank.name]
        criterion = replace(blank, remarks=self._remarks(own, mark)) if own else blank
        items = [each.points or Fraction(0) for each in criterion.remarks if each.item]
        giving = giving_points(own, blank.name)
        if giving and not items:
            return replace(criterion, points=giving[0].points)
        if items:
            start = (giving[0].points or Fraction(0)) if giving else blank.out_of
            points = min(max(start + total(items), Fraction(0)), blank.out_of)
            return replace(criterion, points=points, start=start)
        sources = {
            "the student's earlier work": self.notes.group_points_for_sender(mark),
            "earlier work that goes wrong alike": self._for_its_groups(mark),
        }
        earlier = {}
        for source, decisions in sources.items():
            for each in decisions:
                if each.criterion == blank.name and each.gives_points:
                    points = each.points or Fraction(0)
                    earlier[each.place] = EarlierPoints(source, points, each.text, each.item)
        return replace(criterion, earlier=tuple(earlier.values()))

    def _doubts_about_new_work(self, mark: Mark, rows: Sequence[Decision]) -> Iterator[Concern]:
        """Yield warnings about rows of adjustments.csv that were written before this work came."""
        if not mark.has_work:
            return
        own = [each for each in rows if not each.is_for_group_or_mistake]
        earlier = [each for each in own if not self.notes.covers(each, mark)]
        # A marker's row may arrive after somebody else has marked the new work without seeing it.
        for each in earlier:
            if each.marker and each.kind != "seen":
                what = each.item or " ".join(filter(None, (each.criterion, each.row["points"])))
                yield Concern(
                    "work-after-marker",
                    f'There is new work since {each.marker} gave "{what or each.text[:40]}", which '
                    'still counts. Look at it again, and change the row or tick "Seen".',
                )
        if len(earlier) < len(own):  # Somebody has looked at exactly this work.
            return
        if any(each.kind != "seen" and not each.marker for each in own):
            yield Concern(
                "work-after-marking",
                f"There is new work since this student's rows in {ADJUSTMENTS}, which still "
                "count. Look at it again, and change or add a row.",
            )
        for each in rows:
            if (
                each.is_for_group_or_mistake
                and each.kind != "seen"
                and not self.notes.covers(each, mark)
            ):
                yield Concern(
                    "work-after-group",
                    f"{each.place} was written for {each.who} before this work came, and counts "
                    'for it too. Look at the work, and give the student a row, such as "seen".',
                )

    def _doubts(self, mark: Mark, rows: Sequence[Decision]) -> Iterator[Concern]:
        """Yield warnings about points by hand that are contradictory, out of range or missing."""
        for each in rows:
            if each.doubt:
                yield Concern("unclear-decision", f"{each.place}: {each.doubt}")
        own = (each for each in rows if each.marker and not each.is_for_group_or_mistake)
        markers = {e.marker for e in own if e.gives_points and self.notes.covers(e, mark)}
        if len(markers) > 1:
            names = " and ".join(sorted(markers))
            yield Concern("two-markers", f"{names} have both given points to this work. All count.")
        for criterion in mark.hand.criteria:
            yield from _doubts_about_points(criterion, giving_points(rows, criterion.name))
        yield from self._doubts_about_range(mark, rows)
        if (unmarked := mark.hand.unmarked) and not mark.is_missing:
            message = f"No points yet for {', '.join(unmarked)}."
            if any(each.earlier for each in mark.hand.criteria):
                message += " The points for its group or mistake were given before this work came."
            yield Concern("to-be-marked", message)

    def _doubts_about_range(self, mark: Mark, rows: Sequence[Decision]) -> Iterator[Concern]:
        """Yield a warning if a bonus or deduction is too large, or lifts the score too high.

        The limit for both is the exercise's maximum score.

        Otherwise limiting the score to its range would hide a typing error, such as 15 for 1.5.
        """
        added = {each.place: each.points for each in rows if each.kind == "remark" and each.points}
        maximum = rounded(mark.max_score)
        too_large = [place for place, points in added.items() if abs(points) > mark.max_score]
        if too_large:
            yield Concern(
                "unclear-decision",
                f"{too_large[0]}: {rounded_signed(added[too_large[0]])} points is more than the "
                f"whole exercise has, which is {maximum}. Is a decimal point missing? To set the "
                "score itself, give an override.",
            )
            return
        score = mark.result.score
        bonuses = [place for place, points in added.items() if points > 0]
        if not bonuses or score is None or self.has_extra_credit:
            return
        is_seen = any(each.kind == "seen" and self.notes.covers(each, mark) for each in rows)
        if score + mark.hand.points > mark.max_score and not is_seen:
            yield Concern(
                "above-maximum",
                f"With {bonuses[0]} the score is {rounded(score + mark.hand.points)}, and was cut "
                f'to {maximum}. If those points are right, give the student a "seen" row, or write '
                f'"extra_credit: true" in {POLICY_FILE}.',
            )


def _distance(decision: Decision) -> int:
    """Return a sort key that is lower for a decision that is more specific to one student.

    The order is: for the student, their team, all programs that fail alike, and a mistake.
    """
    if decision.is_for_group_or_mistake:
        return _FOR_GROUP if decision.who.startswith("group:") else _FOR_MISTAKE
    return _FOR_TEAM if decision.team else _FOR_STUDENT


def giving_points(rows: Sequence[Decision], criterion: str) -> list[Decision]:
    """Return the most specific of the rows that give points for a criterion, such as style.

    A row for the student wins over one for their team, which wins over one for all programs that
    fail alike, which wins over one for a mistake.
    """
    giving = [each for each in rows if each.criterion == criterion and each.sets_criterion]
    nearest = min(map(_distance, giving), default=0)
    return [each for each in giving if _distance(each) == nearest]


def _doubts_about_points(criterion: Criterion, giving: Sequence[Decision]) -> Iterator[Concern]:
    """Yield warnings about the rows of adjustments.csv that give points for one criterion.

    There is one if the rows disagree, and one if the criterion's maximum has changed since the
    points were given.
    """
    if len({each.points for each in giving}) > 1:
        rows = " and ".join(f"`{row_text(each.row.cells)}` ({each.place})" for each in giving)
        fix = "Give this student a row." if giving[0].is_for_group_or_mistake else "Keep only one."
        has_marker = any(each.marker for each in giving)
        yield Concern(
            "markers-differ" if has_marker else "unclear-decision",
            f"{rows} give different points for {criterion.name}. {fix}",
        )
    for each in giving[:1]:
        if each.points and each.out_of and each.out_of != criterion.out_of:
            given, then, now = map(rounded, (each.points, each.out_of, criterion.out_of))
            yield Concern(
                "outdated-points",
                f"{each.place}: this gives {given} of {then} for {criterion.name}, which now has "
                f'{now} points. Write what you mean, as "{given} of {now}".',
            )
