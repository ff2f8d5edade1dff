"""Groups of programs that go wrong in the same way, whether or not the mistake has a name."""

import base64
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from grader.classroom.digests import digest
from grader.classroom.marks import Mark
from grader.results import Attempt, Check, Result

_INCIDENTAL = re.compile(r"0x[0-9a-fA-F]+|(?s:\nPrinted:.*)")


class Grouping:
    """Work keeps its group for as long as it loses points, even if the suite or the seed changes.

    So a row for a group goes on meaning the students whom the teacher had in view.
    """

    def __init__(self, marks: Sequence[tuple[Mark, Mark | None]]) -> None:
        """Each of one exercise's marks comes with its student's from the last run."""
        known: dict[str, Counter[str]] = defaultdict(Counter)
        for mark, past in marks:
            if past and past.group and past.work in ("", mark.work):
                known[_behaviour(mark.result)][past.group] += 1
        self._ids = {key: min(ids, key=lambda id: (-ids[id], id)) for key, ids in known.items()}

    def placed(self, mark: Mark, past: Mark | None) -> Mark:
        if not (behaviour := _behaviour(mark.result)):
            return mark
        if past and past.group and past.work in ("", mark.work):
            return replace(mark, group=past.group)
        # It starts with a letter, so that no spreadsheet takes it for a number.
        new = "g" + base64.b32encode(bytes.fromhex(behaviour))[:6].decode().lower()
        return replace(mark, group=self._ids.get(behaviour, new))


def _behaviour(result: Result) -> str:
    """A digest of what goes wrong, without where. Empty where nothing is known to."""
    if result.status in ("load_error", "not_started"):
        return digest(result.exercise, result.obstacle)
    if result.status != "graded" or not any(each.max_score for each in result.failures):
        return ""
    found = result.counterexample
    smallest = found and (found.call, _answer(found.attempt))
    return digest(result.exercise, smallest, list(map(_failure, result.failures)))


def _failure(check: Check) -> tuple[object, ...]:
    kind = check.cause.kind if check.cause else ""
    if check.outcome != "failed":
        return check.name, kind, kind == "raised" and check.cause and check.cause.name
    if check.attempt:
        return check.name, kind, check.attempt.call, _answer(check.attempt)
    return check.name, kind, _INCIDENTAL.sub("", check.assertion)


def _answer(attempt: Attempt) -> str:
    """An exception's message may hold the student's own names."""
    is_raised = attempt.actual.startswith("raised ")
    return _INCIDENTAL.sub("", attempt.actual.partition(":")[0] if is_raised else attempt.actual)
