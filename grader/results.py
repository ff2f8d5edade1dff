"""What grading finds. Reports only format these values."""

from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Literal

from grader.causes import Cause, Outcome
from grader.points import total

Status = Literal["graded", "not_started", "load_error", "missing", "unreadable", "grader_error"]
Obstacle = Literal[
    "missing", "not-started", "syntax", "stopped-loading", "past-limit-to-load", "wrong-format",
    "empty", "no-answer", "text-entry", "rival-files", "which-exercise", "unopened", "past-limit",
    "link", "no-access", "newer-language", "grader-failed", "isolations-differ",
]  # fmt: skip
"""Why no check was run."""
_STATUS_FOR: dict[Obstacle, Status] = {
    "missing": "missing",
    "not-started": "not_started",
    **dict.fromkeys(("syntax", "stopped-loading", "past-limit-to-load"), "load_error"),
    **dict.fromkeys(("no-access", "newer-language", "grader-failed"), "grader_error"),
    "isolations-differ": "grader_error",
}
Confinement = Literal["full", "limits-only"]
Isolation = Literal["separate", "shared"]
Certainty = Literal["proven", "several-places", "all-that-runs", "a-part"]
"""What an edit at a suspect line has been seen to mend. `reports/wording.py` has the words."""
Practised = Literal["", "right", "unsteady"]
"""How the practice inputs were answered, where they gave no counterexample."""

_NONE = Fraction(0)

EXAMPLES, SCRIPT = "examples", "run as a script"
"""The two groups of visible checks."""
RULE = "rule: "
"""How the name of a rule's check starts."""
UNNAMED = "unnamed check"
"""What a student sees of a test whose visibility is "hidden"."""
WAITING = "hidden checks"
"""In a handout, one check of this name stands for all that only the teacher can run."""


@dataclass(frozen=True)
class Frame:
    """A line of the student's own code: a step of a traceback, or a syntax error."""

    file: str
    place: str
    """Such as "line 7" or, in a notebook, "cell 2, line 3"."""
    source: str
    function: str = ""
    repeats: int = 0
    """How many further steps were left out after this one."""
    column: int | None = None
    """Where the caret goes, counted from 0."""


@dataclass(frozen=True)
class Attempt:
    """A call to the student's code, and what came of it."""

    call: str
    expected: str
    actual: str
    traceback: tuple[Frame, ...] = ()
    printed: str = ""
    imports: tuple[str, ...] = ()
    """The statements that must come first, for the call to run when it is pasted."""

    @property
    def function(self) -> str:
        return self.call.partition("(")[0]

    @property
    def pasted(self) -> str:
        return "; ".join([*self.imports, self.call])


@dataclass(frozen=True)
class Match:
    """The games against one of our own players."""

    opponent: str
    won: int
    drawn: int
    lost: int
    lead: int
    """How many more wins than losses earn all the points."""
    game: str
    """Such as `ConnectFour()`."""
    lost_as: int = 0
    lost_moves: tuple[int, ...] = ()
    """These two are of the shortest game that was lost, if any was."""


@dataclass(frozen=True)
class Crossing:
    """How a test and a submission met, if not by plain values and callbacks alone.

    Only the teacher may see these words. Each is empty if there was no such thing.
    """

    inexact: str = ""
    """Something else that crossed, such as "the test's Node"."""
    refusal: str = ""
    """What the judge refused or withheld."""
    guard: str = ""
    """A documented guard against cheating that was applied."""


@dataclass(frozen=True)
class Check:
    name: str
    group: str
    """Shared by the cases of one parametrized test, and by the visible examples."""
    hidden: bool
    max_score: Fraction
    outcome: Outcome = "skipped"
    cause: Cause | None = None
    """Why it did not pass."""
    hint: str = ""
    attempt: Attempt | None = None
    """For a hidden check, only the teacher may see this."""
    assertion: str = ""
    """Where a test failed, and its message. For a hidden one, only the teacher may see this."""
    share: Fraction | None = None
    """The part of its points that the test itself has given, whatever its outcome."""
    number: str = ""
    visibility: str = ""
    """These two are as gradescope-utils has them, and empty if the test does not say."""
    match: Match | None = None
    test: str = ""
    """For a visible test: its file, function and case."""
    rests_on_shared_host: bool = False
    """For a visible test of a `separate` exercise: whether the judge cannot run it."""
    crossing: Crossing | None = field(default=None, compare=False)

    @property
    def score(self) -> Fraction:
        if self.share is not None:
            return self.max_score * self.share
        return self.max_score if self.outcome == "passed" else _NONE

    @property
    def message(self) -> str:
        return "" if self.outcome == "passed" else f"{self.cause or ''} {self.hint}".strip()

    def unrun(self) -> "Check":
        """The check as it was planned, without a verdict."""
        planned = Check(self.name, self.group, self.hidden, self.max_score, hint=self.hint)
        return replace(planned, number=self.number, visibility=self.visibility, test=self.test)

    def passed(self) -> "Check":
        return replace(self, outcome="passed")

    def with_share(self, share: Fraction | None) -> "Check":
        if share is None or (share == 1 and self.outcome == "passed"):
            return self
        lost = self.lost(Cause("partly-right")) if self.outcome == "passed" else self
        return replace(lost, share=share)

    def lost(self, cause: Cause, attempt: Attempt | None = None, assertion: str = "") -> "Check":
        return replace(
            self, outcome=cause.outcome, cause=cause, attempt=attempt, assertion=assertion
        )


@dataclass(frozen=True)
class Difference:
    """A check whose verdict in a shared host is not the judge's. Only the teacher may see it."""

    separate: Check
    shared: Check
    cause: str


@dataclass(frozen=True)
class TimeOut:
    """The first time-out of a grading. A student may see all of it."""

    subject: str
    """A public call, the name of a check, or a line of the student's file."""
    cause: Cause


@dataclass(frozen=True)
class TreeNode:
    """A node of a drawn game tree."""

    player: str
    label: str
    """A leaf's score, or the right answer for an inner node."""
    children: "tuple[TreeNode, ...]" = ()
    mistake: tuple[str, str] | None = None
    """Expected and actual, on the deepest node that the submission gets wrong."""
    note: str = ""
    """For a node that is marked for another reason."""


class Picture:
    """A drawing of a failing input: a tree, a board or a pile of sticks."""


@dataclass(frozen=True)
class Tree(Picture):
    root: TreeNode
    caption: str = ""


@dataclass(frozen=True)
class Board(Picture):
    """A drawn board. A square is a row and a column, from the top left."""

    cells: tuple[tuple[str, ...], ...]
    caption: str
    right: tuple[tuple[int, int], ...] = ()
    played: tuple[int, int] | None = None


@dataclass(frozen=True)
class Sticks(Picture):
    """A drawn pile of sticks."""

    count: int
    winning_take: int | None


@dataclass(frozen=True)
class Counterexample:
    attempt: Attempt
    cause: Cause
    before: tuple[str, ...] = ()
    """Calls that must come first, where the fault is in what the submission remembers."""
    drawing: Picture | None = None
    needed_by: tuple[str, ...] = ()
    """The task's functions that call the failing one, in this submission."""

    @property
    def call(self) -> str:
        return "; ".join([*self.attempt.imports, *self.before, self.attempt.call])


@dataclass(frozen=True)
class Diagnosis:
    mistake: str
    hint: str


@dataclass(frozen=True)
class Suspect:
    """The line that is most likely at fault."""

    file: str
    line: int
    place: str
    certainty: Certainty
    question: str
    context: tuple[tuple[int, str], ...]
    """The lines around it, with their numbers."""
    fixed_source: str = ""
    diff: str = ""
    """Only the teacher may see these two."""


@dataclass(frozen=True)
class Reply:
    """A student's answer to a lesson's question. It is unmarked where there is no key."""

    id: str
    outcome: Literal["right", "wrong", "unanswered", "unmarked"]
    answer: tuple[str, ...]
    max_score: Fraction

    @property
    def score(self) -> Fraction:
        return self.max_score if self.outcome == "right" else _NONE


@dataclass(frozen=True)
class Result:
    exercise: str
    title: str
    status: Status
    max_score: Fraction
    gaps: tuple[str, ...]
    """Why confinement was less than full."""
    file: str = ""
    other_files: tuple[str, ...] = ()
    """The submission's files that the main one leads to."""
    course: str = ""
    """Which course it was graded by. Empty for the built-in one."""
    message: str = ""
    """For any status but "graded": what happened, and what to do next."""
    obstacle: Obstacle | None = None
    location: Frame | None = None
    checks: tuple[Check, ...] = ()
    questions: tuple[Reply, ...] = ()
    warnings: tuple[str, ...] = ()
    counterexample: Counterexample | None = None
    practised: Practised = ""
    diagnoses: tuple[Diagnosis, ...] = ()
    suspect: Suspect | None = None
    pending: Fraction | None = None
    """In a handout: the points that wait for the teacher's run."""
    isolation: Isolation = "separate"
    reaches: tuple[str, ...] = ()
    """How the submission goes after the tests in a shared host. Only the teacher may see this."""
    differences: tuple[Difference, ...] = ()
    """Why the cross-check gave no score."""
    score_apart: Fraction | None = None
    """With `differences`: what the judge's own verdicts add up to."""
    strain: float = field(default=0.0, compare=False)
    """The largest share of a time limit that the submission used."""

    @classmethod
    def of_failure(cls, exercise: str, title: str, max_score: Fraction, message: str) -> "Result":
        unrun = cls(exercise, title, "graded", max_score, ("it is unknown",))
        return unrun.without_a_run("grader-failed", message)

    def without_a_run(
        self, obstacle: Obstacle, message: str, file: str = "", location: Frame | None = None
    ) -> "Result":
        """This result without any verdict, for work that could not be run."""
        not_run = Cause("not-run")
        checks = tuple(replace(check.unrun(), cause=not_run, hint="") for check in self.checks)
        told = replace(self, status=status_for(obstacle), obstacle=obstacle, message=message)
        return replace(told, file=file, location=location, checks=checks)

    @cached_property
    def score(self) -> Fraction | None:
        if self.status == "grader_error":
            return None
        return total([*(each.score for each in self.checks), *(r.score for r in self.questions)])

    @property
    def mistakes(self) -> str:
        """Their ids, as a table shows them."""
        return " ".join(each.mistake for each in self.diagnoses)

    @property
    def confinement(self) -> Confinement:
        return "limits-only" if self.gaps else "full"

    @property
    def full_marks(self) -> bool:
        return self.status == "graded" and self.score == self.max_score

    @property
    def failures(self) -> list[Check]:
        """The checks that did not pass. In a handout, the last one only waits."""
        checks = self.checks if self.pending is None else self.checks[:-1]
        return [check for check in checks if check.outcome != "passed"]

    @property
    def all_passed(self) -> bool:
        """Unlike full marks, this does not depend on the weights."""
        return not self.failures

    @property
    def is_done(self) -> bool:
        """Full marks, or in a handout, all that can be checked there."""
        if self.pending is None:
            return self.full_marks
        return self.status == "graded" and self.all_passed

    def for_student(self, reveals: bool = False) -> "Result":
        """The same result, without an edit, and unless it `reveals` them, without hidden inputs."""
        checks = tuple(_for_student(c, reveals) if c.hidden else c for c in self.checks)
        suspect = self.suspect and replace(self.suspect, fixed_source="", diff="")
        return replace(
            self, checks=checks, reaches=(), differences=(), score_apart=None, suspect=suspect
        )


Progress = TimeOut | Result
"""What is told before a grading ends. A result has its final score, and no feedback yet."""


def _for_student(check: Check, reveals: bool) -> Check:
    if reveals and check.visibility != "hidden":
        return check
    check = replace(check, attempt=None, assertion="")
    if check.visibility != "hidden":
        return check
    cause = check.cause and Cause("never-shown")
    return replace(check, name=UNNAMED, group=UNNAMED, number="", hint="", cause=cause)


def status_for(obstacle: Obstacle) -> Status:
    return _STATUS_FOR.get(obstacle, "unreadable")
