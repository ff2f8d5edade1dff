"""Converts a `Result` to the text that the marks folder's database keeps, and back.

Checks that simply passed are not stored. Points, weights and hints are taken from the exercise when
a result is read, so changing them does not require grading again.
"""

import hashlib
from dataclasses import replace

from grader.classroom.stored_json import from_json, to_json
from grader.results import Attempt, Check, Result, TimeUsed

_MAX_PRINTED_LENGTH = 2000
"""How many characters of a program's output are stored. No report shows more."""


class ResultCodec:
    """Converts the results of one exercise to text for storing, and back.

    It is given `blank`, a result with the exercise's title, points and checks, but no verdicts.
    """

    def __init__(self, blank: Result) -> None:
        self._blank = blank
        self._passed = [check.passed() for check in blank.checks]
        self._checks: dict[tuple[bytes, bool], tuple[Check, ...]] = {}
        """A cache of parsed checks, so that students with the same outcomes share one object."""

    def write(self, result: Result, was_searched: bool) -> str:
        """Return a result as two lines of JSON.

        The first has everything except the checks. The second has the checks that did not simply
        pass.

        `was_searched` says whether the search for a suspect line was turned on.
        """
        not_passed = []
        for index, (check, passed) in enumerate(zip(result.checks, self._passed, strict=True)):
            if check != passed:
                attempt = _shortened(check.attempt) if check.attempt else None
                not_passed.append((index, replace(check, attempt=attempt)))
        found = result.counterexample
        if found:
            found = replace(found, attempt=_shortened(found.attempt))
        rest = replace(result, checks=(), counterexample=found, strain=0.0, time_used=TimeUsed())
        return f"{to_json([was_searched, rest])}\n{to_json(not_passed)}"

    def read(self, text: str, needs_line: bool = False) -> Result:
        """Parse a stored result, and apply the exercise's current points and hints to it.

        Raise ValueError if the text is damaged. Also raise it if `needs_line` is true and the
        result has lost points, but no suspect line was searched for.
        """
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
        """Return all checks of a result, given the stored text of those that did not pass."""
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
    return replace(attempt, printed=attempt.printed[-_MAX_PRINTED_LENGTH:])
