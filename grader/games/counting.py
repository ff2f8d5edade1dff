"""Counts how many values, such as the leaves of a game tree, a student's program looks up.

A test can then check that the program prunes its search. The counting happens in the grader's own
process, so the student's program cannot change a count.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from grader.causes import Cause
from grader.games.game import Game


class TooMuchWork(AssertionError):
    """Raised when a student's program looks up more values, such as leaves, than a test allows.

    The message holds only counts and no test data, so a student may see it.
    """

    def __init__(self, cause: Cause) -> None:
        super().__init__(str(cause))
        self.cause = cause


class Counted:
    """A function that looks up a key in a dictionary, and records each key that it finds.

    A test passes it to the student's program, for example as the function that evaluates a leaf.
    """

    def __init__(self, values: Mapping[Any, Any]) -> None:
        self.values = dict(values)
        self.reads: list[Any] = []
        """The keys that have been read, in order. A key that is read twice appears twice."""

    def __call__(self, key: Any, /) -> Any:
        if key in self.values:
            self.reads.append(key)
        return self.values.get(key)

    def at_most(
        self, leaves: int | None = None, calls: int | None = None, budget: int | None = None
    ) -> None:
        """Fail the test if the student's program has looked up more keys than these limits allow.

        `leaves` limits the number of different keys. `calls` and `budget` limit the number of
        lookups, and `budget` is for a limit that the task gives to the program. Check the program's
        answer before you call this, because the message may tell the student that the answer is
        right.
        """
        if excess := Work(leaves, calls, budget).excess(self):
            raise TooMuchWork(excess)

    def __repr__(self) -> str:
        return f"{self.values!r}.get"


@dataclass(frozen=True)
class Work:
    """Limits on how many values, such as leaves, one call of a student's function may look up.

    None means that there is no limit.
    """

    leaves: int | None = None
    """The largest allowed number of different keys."""
    calls: int | None = None
    """The largest allowed number of reads. A key that is read twice counts twice."""
    budget: int | None = None
    """The largest allowed number of reads, if the task gives this number to the program."""

    def excess(self, counted: Counted | None) -> Cause | None:
        """Return the reason to show to a student who went over a limit, or None if they did not."""
        reads = counted.reads if counted else []
        if self.budget is not None and len(reads) > self.budget:
            return Cause("over-budget", amount=len(reads), limit=self.budget)
        if self.leaves is not None and (done := len(set(reads))) > self.leaves:
            return Cause("too-many-leaves", amount=done, limit=self.leaves)
        if self.calls is not None and len(reads) > self.calls:
            return Cause("too-many-reads", amount=len(reads), limit=self.calls)
        return None


def first_counted(arguments: Iterable[Any]) -> Counted | None:
    """Return the first `Counted` (a function that records its lookups) among a call's arguments.

    It may also be inside a game, such as a `Graph`. Return None if there is none.
    """
    for argument in arguments:
        inside = argument.arguments if isinstance(argument, Game) else [argument]
        if found := [each for each in inside if type(each) is Counted]:
            return found[0]
    return None
