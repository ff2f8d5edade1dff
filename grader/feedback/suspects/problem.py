"""Describes a submission that lost points, and decides whether to search for its suspect line."""

import ast
from dataclasses import dataclass
from functools import cached_property, lru_cache

from grader.causes import UNCALLABLE
from grader.course.exercise import Exercise
from grader.course.languages import language_of
from grader.course.languages.python.parsing import parse_or_empty
from grader.course.languages.source import Source
from grader.course.practice import Practice
from grader.course.submissions.model import Submission
from grader.feedback.suspects.editable_file import EditableFile
from grader.feedback.suspects.nodes import FunctionNode, names_in
from grader.results import SCRIPT, Check, Result
from grader.sandbox.program.loading import LoadSettings

_MAX_CHARACTERS = 60_000
"""A submission whose files are longer than this in total is not searched."""
_UNFIXABLE_CAUSES = (
    *UNCALLABLE,
    "rule-broken",
    "check-faulty",
    "check-skipped",
    "waits-for-teacher",
)
_NONE_CAUSES = ("returned-none", "printed-instead", "used-none")


@dataclass(frozen=True)
class RepairProblem:
    """A submission that has lost points, with all that is needed to search for its suspect line."""

    submission: Submission
    exercise: Exercise
    settings: LoadSettings
    result: Result
    practice: Practice

    @cached_property
    def sources(self) -> dict[str, Source]:
        """The student's files that may be edited to find a fix, by their names in a host."""
        submission, exercise = self.submission, self.exercise
        used = {*exercise.parts[1:], *submission.used}
        modules = {
            name: source
            for name, source in sorted(submission.modules.items())
            if (name in used or source.name in used) and name not in exercise.files
        }
        return {exercise.file: submission.main, **modules}

    @cached_property
    def unfixable_checks(self) -> frozenset[int]:
        """The indexes of the failed checks that no small edit can fix.

        An example is a check of a rule that the exercise sets for the code. An edited program need
        not pass these to count as fixed. The report already tells the student why they failed.
        """
        checks = enumerate(self.result.checks)
        return frozenset(number for number, check in checks if self._is_unfixable(check))

    def _is_unfixable(self, check: Check) -> bool:
        if check.cause is None:
            return False
        lacks_script = check.group == SCRIPT and not self._has_script
        return lacks_script or check.cause.kind in _UNFIXABLE_CAUSES

    @cached_property
    def _has_script(self) -> bool:
        """Whether the main file's top-level code uses `print` or one of its own definitions."""
        names: set[str] = set()
        for statement in parse_or_empty(self.submission.main.text).body:
            if not isinstance(statement, (FunctionNode, ast.ClassDef)):
                names |= names_in(statement)
        return not names.isdisjoint({"print", *self.submission.definitions})

    @property
    def stuck_functions(self) -> set[str]:
        """The student's functions that timed out in grading. Empty if any call gave an answer."""
        checks = self.result.checks[len(self.exercise.spec.rules) :]
        if any(check.outcome in ("passed", "failed") for check in checks if check.group != SCRIPT):
            return set()
        attempts = (check.attempt for check in checks if check.outcome == "timeout")
        return {each.function for each in attempts if each} & self.submission.definitions.keys()

    @property
    def program_loops(self) -> bool:
        """Whether the program ran out of time or memory when it was graded."""
        return any(check.outcome in ("timeout", "memory") for check in self.result.checks)

    @property
    def checks_lost_to_none(self) -> list[Check]:
        """The checks that failed because a call returned None, or an operation was given None."""
        return [
            check
            for check in self.result.failures
            if (check.cause and check.cause.kind in _NONE_CAUSES)
            or "NoneType" in (check.attempt.actual if check.attempt else check.assertion)
        ]

    @property
    def may_have_a_line(self) -> bool:
        """Whether the submission has lost points, and may be shown a suspect line."""
        result = self.result
        return (
            self.exercise.spec.suspect_lines
            and language_of(self.submission.main).has_top_level
            and result.status == "graded"
            and not result.is_done
            and sum(len(each.text) for each in self.sources.values()) <= _MAX_CHARACTERS
        )

    @property
    def is_worth_searching(self) -> bool:
        """Whether a search for edits that fix the program may well succeed in its time."""
        causes = {check.cause.kind for check in self.result.checks if check.cause}
        return (
            bool(self.fixable_failures(self.result))
            and len(self.stuck_functions) < 2
            and "rules-not-kept" not in causes
        )

    def code_of(self, file: str) -> EditableFile:
        """Return one of the `sources`, parsed."""
        return _parsed(self.sources[file].text)

    def location_of(self, place: str) -> tuple[str, int] | None:
        """Return the file and the line that a `Cause.place` describes, or None if it is empty."""
        for file, source in self.sources.items():
            suffix = "" if source is self.submission.main else f" of {source.name}"
            for line in range(1, len(source.lines) + 1):
                if source.place(line) + suffix == place:
                    return file, line
        return None

    def fixable_failures(self, result: Result) -> set[int]:
        """Return the indexes of the failed checks in `result` that a small edit might fix."""
        failed = {number for number, check in enumerate(result.checks) if check.cause}
        return failed - self.unfixable_checks


@lru_cache(maxsize=8)
def _parsed(text: str) -> EditableFile:
    return EditableFile(text, kinds={})
