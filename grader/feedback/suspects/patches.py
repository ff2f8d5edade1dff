"""What a search finds, and how far it has got."""

from dataclasses import dataclass, field
from typing import NamedTuple

from grader.feedback.suspects.editable_file import Splice
from grader.feedback.suspects.questions import Topic
from grader.feedback.suspects.variants import Changes, Version


class Mend(NamedTuple):
    """One edit, or one with its twins, in the text as the mends before it have left it."""

    file: str
    line: int
    topic: Topic
    splices: tuple[Splice, ...]
    places: int
    cost: float

    @property
    def place(self) -> tuple[str, int]:
        return self.file, self.line


class Repair(NamedTuple):
    version: Version
    mends: tuple[Mend, ...]
    mended: int = 0
    unmended: int = 0
    """These count the probes that the student's own program fails."""


@dataclass
class SearchState:
    """The state of a search. It lets the search go on in a new judge after a repair is refuted."""

    work: int = 0
    seconds: float = 0.0
    refuted: set[Changes] = field(default_factory=set)
    dropped: set[tuple[Changes, bool]] = field(default_factory=set)
    """Those that have failed a probe, each with `Start.is_aside`."""
    refuting_checks: set[int] = field(default_factory=set)
    """The checks that have refuted one."""
    repair: Repair | None = None
    parts: list[Repair] = field(default_factory=list)
    """Single mends that help, and break nothing."""
