"""Compares the marks of two runs, to make the rows of `changes.csv`."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from fractions import Fraction

from grader.classroom.marks import EXCUSED, Change, Mark, MarkKey


def find_changes(before: Mapping[MarkKey, Mark], after: Mapping[MarkKey, Mark]) -> Iterator[Change]:
    """Yield a change for each mark whose score differs between two runs.

    A first run has no changes. A zero for missing work that appears or disappears is not a change.
    """
    if not before:
        return
    now = datetime.now().astimezone().isoformat(" ", "seconds")
    for key in sorted(before.keys() | after.keys()):
        old, new = before.get(key), after.get(key)
        if old and new:
            if old.shown != new.shown:
                yield Change(now, *key, old.shown, new.shown, "; ".join(_causes(old, new)))
        elif new and _is_earned(new):
            cause = "marks by hand" if new.override is None else "override"
            yield Change(now, *key, "", new.shown, "new work" if new.has_work else cause)
        elif old and _is_earned(old):
            yield Change(now, *key, old.shown, "", "forgotten, or now under another id")


def _is_earned(mark: Mark) -> bool:
    """Return whether a mark has a score that comes from work, or from the teacher's points."""
    is_given = mark.override is not None or mark.hand.points != 0
    return mark.score is not None and (mark.has_work or is_given)


def _causes(old: Mark, new: Mark) -> list[str]:
    """Return the reasons why a score changed, as phrases for the `cause` column of changes.csv."""
    if old.is_excused != new.is_excused:
        return [EXCUSED if new.is_excused else "no longer excused"]
    if new.score is None:
        differ = new.result.obstacle == "isolations-differ"
        return ["the isolations differ" if differ else "the grader failed"]
    found = {
        "points changed": old.max_score != new.max_score,
        "override": new.override is not None,
        "override held or removed": old.override is not None and new.override is None,
    }
    if new.override is None:
        found |= {
            "other work": old.has_work != new.has_work or old.work not in ("", new.work),
            "suite or seed changed": new.has_work and old.suite not in ("", new.suite),
            "marks by hand": old.hand.points != new.hand.points,
            "lateness": _share_lost(old) != _share_lost(new),
        }
    return [cause for cause, holds in found.items() if holds] or ["graded again"]


def _share_lost(mark: Mark) -> Fraction:
    """Return the share of the score that the late penalty took, rounded to three decimals."""
    before = (mark.score or 0) + mark.penalty
    return round(mark.penalty / before, 3) if before else Fraction(0)
