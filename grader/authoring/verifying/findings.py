"""The results of `grade verify`: the faults and notes that it found in an exercise."""

from dataclasses import dataclass, field
from pathlib import Path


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
