"""What a program did in one check, and whether that is what was due."""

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
    function: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    value: Any = None
    returned: bool = False
    printed: bool = False


@dataclass
class Trial:
    """What the program did during one check."""

    last: LastCall | None = None
    is_used: bool = False
    cause: Cause | None = None
    """Why it gave no answer: a limit, a crash, or a function that cannot be called."""
    printed: str = ""
    crossing: Crossing | None = None


class Goal(Protocol):
    """What is due for a call: an example, or a practice case."""

    @property
    def answers(self) -> Sequence[Any]: ...

    @property
    def at_most(self) -> Work: ...


@dataclass(frozen=True)
class Answer:
    """What came of one call."""

    trial: Trial
    raised: Raised | None

    @property
    def returned(self) -> bool:
        return not (self.raised or self.trial.cause)

    @property
    def value(self) -> Any:
        return self.trial.last.value if self.trial.last else None

    def is_among(self, answers: Sequence[Any]) -> bool:
        return self.returned and any(same(self.value, answer) for answer in answers)

    @property
    def counted(self) -> Counted | None:
        last = self.trial.last
        return first_counted([*last.args, *last.kwargs.values()]) if last else None

    def meets(self, goal: Goal) -> bool:
        return self.is_among(goal.answers) and not goal.at_most.excess(self.counted)


class PublicAnswer(Answer):
    """It comes from a host that has seen no hidden input, so a student may be shown all of it."""


def same(actual: Any, expected: Any) -> bool:
    actual = actual.item() if is_numpy_scalar(actual) else actual
    try:
        if type(expected) is float and type(actual) in (float, int, Fraction):
            return math.isclose(actual, expected, rel_tol=1e-9, abs_tol=1e-12)
        return bool(actual == expected)
    except (ArithmeticError, ValueError, Stopped):  # A signalling NaN, an array, or a handle.
        return False
