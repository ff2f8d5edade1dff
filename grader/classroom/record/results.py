"""A `Result` as the store keeps it.

A check that simply passed is left out. Points, weights and hints are taken from the exercise when
a result is read, so changing them needs no grading.
"""

import hashlib
from dataclasses import replace

from grader.classroom.encoding import from_json, to_json
from grader.results import Attempt, Check, Result

_MOST_PRINTED = 2000
"""No report shows more."""


class ResultCodec:
    """Writes and reads the results of one exercise, whose result without verdicts is `blank`."""

    def __init__(self, blank: Result) -> None:
        self._blank = blank
        self._passed = [check.passed() for check in blank.checks]
        self._checks: dict[tuple[bytes, bool], tuple[Check, ...]] = {}
        """Many students have the same outcomes. Through this, they share one copy of them."""

    def write(self, result: Result, was_searched: bool) -> str:
        """`was_searched` says whether a suspect line was looked for."""
        others = {
            number: replace(check, attempt=check.attempt and _shortened(check.attempt))
            for number, (check, passed) in enumerate(zip(result.checks, self._passed, strict=True))
            if check != passed
        }
        found = result.counterexample
        found = found and replace(found, attempt=_shortened(found.attempt))
        rest = replace(result, checks=(), counterexample=found, strain=0.0)
        return f"{to_json([was_searched, rest])}\n{to_json(list(others.items()))}"

    def read(self, text: str, needs_line: bool = False) -> Result:
        """Raises ValueError if the text is damaged, or lacks a search that is needed."""
        first_line, _, checks = text.partition("\n")
        was_searched, stored = from_json(first_line, tuple[bool, Result])
        blank = self._blank
        result = replace(
            stored,
            title=blank.title,
            max_score=blank.max_score,
            gaps=blank.gaps,
            course=blank.course,
            checks=self._read_checks(checks, stored.status == "graded"),
        )
        if result.full_marks:  # Only checks that are now worth nothing can have failed.
            return replace(result, counterexample=None, practised="", diagnoses=(), suspect=None)
        if needs_line and result.status == "graded" and not was_searched:
            raise ValueError("no suspect line was looked for")
        return result

    def _read_checks(self, text: str, has_run: bool) -> tuple[Check, ...]:
        key = hashlib.sha256(text.encode()).digest(), has_run
        if key not in self._checks:
            stored = dict(from_json(text, list[tuple[int, Check]]))
            self._checks[key] = tuple(
                replace(stored[number], max_score=now.max_score, hint=now.hint if has_run else "")
                if number in stored
                else now
                for number, now in enumerate(self._passed)
            )
        return self._checks[key]


def _shortened(attempt: Attempt) -> Attempt:
    return replace(attempt, printed=attempt.printed[-_MOST_PRINTED:])
