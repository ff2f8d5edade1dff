"""What `grade verify` has to say about an exercise."""

from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Finding:
    kind: str
    file: Path | None
    message: str
    line: int | None = None
    is_fault: bool = True
    """False for a note, which does not fail the exercise."""


@dataclass
class Verification:
    exercise: str
    findings: list[Finding] = field(default_factory=list)
    right: int = 0
    wrong: int = 0
    mutants: int = 0

    @property
    def passed(self) -> bool:
        return not any(finding.is_fault for finding in self.findings)
