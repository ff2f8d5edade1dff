"""Why a check did not pass: a kind and some fields. The words for it are made last.

A cause may be shown for a hidden check. So no field ever holds a value, an exception's text or
anything that the submission printed. Those go into an `Attempt`.
"""

from dataclasses import dataclass
from typing import ClassVar, Literal

Outcome = Literal["passed", "failed", "error", "timeout", "memory", "skipped"]
Kind = Literal[
    "wrong-answer", "returned-none", "printed-instead", "unusable-answer", "too-many-leaves",
    "too-many-reads", "remembers", "no-such-line", "rule-broken", "raised", "used-none",
    "undefined", "nested", "not-made", "unwritten", "parameters", "declaration",
    "cpu", "waiting", "slow-load", "memory", "threads", "disk", "answer-too-large",
    "answer-too-deep", "callbacks-too-deep", "ended", "crashed", "garbled", "restarted",
    "check-too-slow", "check-too-large", "check-faulty", "check-skipped", "too-many-steps",
    "not-run", "out-of-time", "rules-not-kept", "nothing-passes", "waits-for-teacher", "withheld",
    "partly-right", "never-shown", "processes", "over-budget", "illegal-move",
    "no-number", "no-lead", "not-plain", "cannot-cross", "patch-target",
]  # fmt: skip

# Words that start in lower case complete the sentence "Your code ...".
_WORDS: dict[Kind, tuple[Outcome, str]] = {
    "wrong-answer": ("failed", "gave a wrong answer"),
    "returned-none": (
        "failed",
        "returned {name}. Check that every path ends in `return` with a value",
    ),
    "printed-instead": (
        "failed",
        "prints its answer and returns {name}. Use `return`, not `print`",
    ),
    "unusable-answer": ("failed", "gave an answer that the check could not use ({name})"),
    "not-plain": (
        "failed",
        "gave an object of its own where the check needs a plain value, such as a number or a list",
    ),
    "patch-target": (
        "error",
        "does not have {name}, which this check replaces with a fake one",
    ),
    "cannot-cross": ("skipped", "This check cannot run apart from your code"),
    "too-many-leaves": ("failed", "The answer is right, but you read {amount} leaves; {enough}"),
    "too-many-reads": (
        "failed",
        "The answer is right, but you asked for {amount} values; {enough}",
    ),
    "over-budget": ("failed", "asked for {amount} values, but its budget is {limit}"),
    "illegal-move": ("failed", "gave a move that is not legal"),
    "no-number": ("failed", "gave something that is no number"),
    "no-lead": ("failed", "Against {name}, your lead is {amount} games. Full marks need {limit}"),
    "remembers": (
        "failed",
        "On its own, the last call is answered rightly. So something lasts from one call to the "
        "next: look for a global, a cache or a default argument",
    ),
    "no-such-line": ("failed", "Run as a script, your file must print {name}"),
    "rule-broken": ("failed", "{name}, which breaks a rule"),
    "raised": ("error", "raised {name}{at}"),
    "used-none": ("error", "raised {name}{at}"),
    "undefined": ("error", "does not define {name}"),
    "nested": ("error", "defines {name} inside something else,{at}. Unindent it"),
    "not-made": ("error", "could not define {name}{at}. The warning says why"),
    "unwritten": ("error", "has no body yet for {name},{at}"),
    "parameters": ("error", "defines {name}{at}, but it is called with {arguments}"),
    "declaration": ("error", "defines {name}{at}, which cannot be called as the task needs"),
    "cpu": ("timeout", "was still running after {limit} s of CPU time"),
    "waiting": ("timeout", "was still waiting or asleep after {limit} s"),
    "slow-load": ("timeout", "takes too long to load"),
    "memory": ("memory", "needed more than {limit} MB of memory"),
    "threads": ("error", "started more than {limit} threads"),
    "processes": ("error", "started more than {limit} processes"),
    "disk": ("error", "wrote more than {limit} MB or {amount} files"),
    "answer-too-large": ("error", "gave back more than {limit} MB of data"),
    "answer-too-deep": ("error", "gave back a value that is nested too deeply"),
    "callbacks-too-deep": ("error", "nested its callbacks too deeply"),
    "ended": ("error", "ended the {name} process without giving an answer"),
    "crashed": ("error", "crashed {name} itself, which endless recursion can do"),
    "garbled": ("error", "sent the grader something that it cannot read"),
    "restarted": ("error", "was restarted, so the objects that it made are gone"),
    "check-too-slow": (
        "timeout",
        "This check was still working on your answer after {limit} s. Is that endless, or vast?",
    ),
    "check-too-large": (
        "memory",
        "This check needed more than {limit} MB for your answer. Is that endless, or vast?",
    ),
    "check-faulty": (
        "error",
        "This check itself failed ({name}), before it ran your code. Tell your teacher",
    ),
    "check-skipped": ("skipped", "This check skipped itself, so it earns nothing"),
    "too-many-steps": ("skipped", "was stopped after {limit} steps, the most that are shown"),
    "not-run": ("skipped", "Not run"),
    "out-of-time": (
        "skipped",
        "Not run: earlier checks used up the {limit} s that a submission has in all",
    ),
    "rules-not-kept": ("skipped", "The checks are run only when the rules are kept"),
    "nothing-passes": ("skipped", "Keeping a rule earns its points once some check passes"),
    "waits-for-teacher": ("skipped", "These wait for your teacher's run"),
    "partly-right": ("failed", "earned only a part of this check's points"),
    "never-shown": ("failed", "A check that your teacher keeps hidden did not pass"),
    "withheld": ("failed", "What your code did is not shown, since it used a private file"),
}
UNCALLABLE: tuple[Kind, ...] = (
    *("undefined", "nested", "not-made", "unwritten", "parameters", "declaration"),
)
"""The function is missing, unwritten or has the wrong parameters, whatever the input."""


@dataclass(frozen=True)
class Cause:
    kind: Kind
    name: str = ""
    """What it is about: a function, the class of an exception, a language."""
    place: str = ""
    """Where in the student's code, such as "line 7 of helper.py"."""
    amount: int = 0
    """How much the program did or was given."""
    limit: float = 0
    """How much it was allowed."""
    advice: str = ""
    """Further sentences, which say what to do."""
    subject: str = "Your code"
    """Who did it. A rule may be about one function."""

    @property
    def outcome(self) -> Outcome:
        return _WORDS[self.kind][0]

    @property
    def phrase(self) -> str:
        """The words without a subject or advice, as in "was still running after 2 s"."""
        limit = f"{self.limit:.10g}"
        return _WORDS[self.kind][1].format(
            name=self.name,
            at=f" at {self.place}" if self.place else "",
            amount=self.amount,
            limit=limit,
            enough=f"{limit} {'is' if self.limit == 1 else 'are'} enough",
            arguments=f"{self.amount} argument{'s' * (self.amount != 1)}",
        )

    def __str__(self) -> str:
        phrase = self.phrase
        sentence = f"{self.subject} {phrase}" if phrase[0].islower() else phrase
        return f"{sentence}{'.' * (sentence[-1] != '?')} {self.advice}".rstrip()


class Stopped(BaseException):
    """The submission gave no answer. It is no Exception, so `pytest.raises(Exception)` fails."""

    def __init__(self, cause: Cause) -> None:
        super().__init__(cause)
        self.cause = cause


class Uncrossable(BaseException):
    """A test did what the boundary cannot carry exactly, so there will be no score.

    Its text completes the sentence "This test ...", and ends in the fix. It is no Exception, so
    that the test does not take it for the student's.
    """

    so_far: ClassVar[list["Uncrossable"]] = []
    """All those of this process. A test that catches one has still met the boundary."""

    def __init__(self, what: str) -> None:
        super().__init__(what)
        self.so_far.append(self)
