"""Records what a program did in one call or check, and compares that with what was expected."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol

from grader.causes import Cause, Stopped
from grader.games.counting import Counted, Work, first_counted
from grader.host.protocol.values import is_numpy_scalar
from grader.results import Crossing
from grader.sandbox.program.raised import Raised


@dataclass
class LastCall:
    """The most recent call of one of the student's functions, and how it ended."""

    function: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    value: Any = None
    returned: bool = False
    printed: bool = False


@dataclass
class Trial:
    """A record of what the student's program did during one check."""

    last: LastCall | None = None
    is_used: bool = False
    """Whether the check used the student's code at all."""
    cause: Cause | None = None
    """Why the program gave no answer: a limit, a crash, or a function that cannot be called."""
    printed: str = ""
    crossing: Crossing | None = None
    """Notes on why this check's verdict may differ from what plain pytest would give, if any."""


class Goal(Protocol):
    """What is expected of a call: the right answers, and a limit on the work.

    An exercise's examples and its practice inputs implement this. The work is how many values the
    call reads through a callback that counts its uses.
    """

    @property
    def answers(self) -> Sequence[Any]: ...

    @property
    def at_most(self) -> Work: ...


@dataclass(frozen=True)
class Answer:
    """The outcome of one call of a student's function: a value, an exception or no answer."""

    trial: Trial
    raised: Raised | None

    @property
    def returned(self) -> bool:
        return not (self.raised or self.trial.cause)

    @property
    def value(self) -> Any:
        return self.trial.last.value if self.trial.last else None

    def is_among(self, answers: Sequence[Any]) -> bool:
        """Return whether the call returned a value that equals one of `answers`."""
        return self.returned and any(same(self.value, answer) for answer in answers)

    @property
    def counted(self) -> Counted | None:
        """Return the call's first `Counted` argument, a callback that counts its uses, or None."""
        last = self.trial.last
        return first_counted([*last.args, *last.kwargs.values()]) if last else None

    def meets(self, goal: Goal) -> bool:
        """Return whether the call returned one of `goal.answers` without too much work.

        `goal.at_most` limits how many values the call may read through a callback that counts its
        uses.
        """
        return self.is_among(goal.answers) and not goal.at_most.excess(self.counted)


class PublicAnswer(Answer):
    """A call's outcome from a host that has seen no hidden input, so a student may see it."""


def same(actual: Any, expected: Any) -> bool:
    """Return whether a student's value equals the expected one. A float only needs to be close."""
    actual = actual.item() if is_numpy_scalar(actual) else actual
    try:
        if type(expected) is float and type(actual) in (float, int, Fraction):
            return math.isclose(actual, expected, rel_tol=1e-9, abs_tol=1e-12)
        return bool(actual == expected)
    except (ArithmeticError, ValueError, Stopped):  # A signalling NaN, an array, or a proxy.
        return False
