"""The results of `grade verify`: the faults and notes that it found in an exercise."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from grader.reports.wording import attempt_lines
from grader.results import Check

_MAX_ASSERTION_LINES = 6
_MAX_LINE_LENGTH = 300
_CAUSES_IN_ASSERTION = ("wrong-answer", "unusable-answer", "check-faulty")
"""The causes that say less than the test's own error, and that may wrongly blame the program."""


@dataclass(frozen=True)
class Finding:
    """One problem that `grade verify` found, with the file that the author should look at.

    It is either a fault, which fails the exercise, or only a note.
    """

    kind: str
    """The check that found it, such as "starter" or "mutant". "invalid" gives exit status 2."""
    file: Path | None
    """The file that it is about, or None if the message itself says where to look."""
    message: str
    line: int | None = None
    is_fault: bool = True
    """Whether it fails the exercise. A finding that does not is shown as a note."""
    reason_to_share: str = ""
    """If `isolation: shared` may remove the fault: a sentence that says what goes wrong now."""

    def describe(self, show_path: Callable[[Path], object] = str) -> str:
        """Return the finding as `file:line: message`, without a file or line that is not known."""
        if self.file is None:
            return self.message
        line = f":{self.line}" if self.line else ""
        return f"{show_path(self.file)}{line}: {self.message}"


@dataclass
class Verification:
    """Everything that `grade verify` found out about one exercise."""

    exercise: str
    """The exercise's id."""
    findings: list[Finding] = field(default_factory=list)
    right: int = 0
    """The number of right programs, including the reference."""
    wrong: int = 0
    """The number of programs in `wrong/`."""
    mutants: int = 0
    """The number of mutants of the reference that were graded."""

    @property
    def passed(self) -> bool:
        return not any(finding.is_fault for finding in self.findings)


def describe_lost_check(check: Check) -> str:
    """Return the name of a check that one of the author's programs fails, and why it does."""
    details = [line for line in check.assertion.split("\n") if line][:_MAX_ASSERTION_LINES]
    if details and check.cause and check.cause.kind in _CAUSES_IN_ASSERTION:
        text = f'"{check.name}".'
    else:
        text = f'"{check.name}": {check.cause}'
    if details and check.cause and check.cause.kind == "wrong-answer" and check.cause.advice:
        text += f" {check.cause.advice}"
    if check.attempt and check.attempt.has_several_lines:
        details = [*attempt_lines(check.attempt), *details]
    elif check.attempt:
        text += f" Last call: {check.attempt.call}, result: {check.attempt.actual}."
    return "\n    ".join([text, *(line[:_MAX_LINE_LENGTH] for line in details)])
