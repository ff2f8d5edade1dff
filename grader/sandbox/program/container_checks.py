"""Bounds the work of keeping shared containers in step.

Every message compares all the containers that both sides hold. A program that merely keeps its
arguments would make that ever slower. So those that do not change are put to rest, and compared
once, when the check ends. Only if one has changed by then could the test have seen a difference.
The submission is then graded again, with nothing put to rest.
"""

import contextlib
from collections.abc import Iterator

from grader.causes import Uncrossable
from grader.host.protocol.shared_containers import SharedContainers

_SECONDS_FOR_AN_ITEM = 60e-9
_FREELY = 10_000_000
"""This many items are compared before any container is put to rest."""
_BETWEEN_RESTS = 200_000
_MOST_IN_A_CHECK = 150_000_000
_TOO_MUCH = (
    "shares large containers that change with the student's code, over more calls than can be "
    "kept in step. Use smaller containers, or fewer calls"
)


class ChangedAtRest(Uncrossable):
    """A container has changed while it was not being compared."""

    def __init__(self) -> None:
        super().__init__(_TOO_MUCH)


class Upkeep:
    def __init__(self, shared: SharedContainers, may_rest: bool) -> None:
        self._shared, self._may_rest = shared, may_rest
        self._excused = self._at_last_rest = self._at_check = 0
        """The count of work at those moments."""
        self._before_check = self._before_request = 0
        """How many containers there were at those moments."""
        self._is_paused = False

    def begin_check(self) -> None:
        self._at_check, self._before_check = self._shared.work, len(self._shared.containers)

    def begin_request(self) -> None:
        self._before_request = len(self._shared.containers)
        self._before_check = min(self._before_check, self._before_request)

    def new_seconds(self) -> float:
        """The host's CPU time for the work since the last time. It is not the student's."""
        items, self._excused = self._shared.work - self._excused, self._shared.work
        return items * _SECONDS_FOR_AN_ITEM

    def to_rest(self) -> list[int]:
        """Those of earlier checks go first. Raises Uncrossable if resting has not helped."""
        work = self._shared.work
        if self._is_paused or work < max(_FREELY, self._at_last_rest + _BETWEEN_RESTS):
            return []
        if work - self._at_check > _MOST_IN_A_CHECK:
            raise Uncrossable(_TOO_MUCH)
        if not self._may_rest:
            return []
        self._at_last_rest = work
        is_costly = work - self._at_check > _FREELY
        return self._shared.unchanging(self._before_request if is_costly else self._before_check)

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        self._is_paused = True
        try:
            yield
        finally:
            self._is_paused = False
