"""Limits the time spent on keeping the judge's and the host's copies of containers equal.

Every message compares all the containers that both processes hold. A program that merely keeps its
arguments would make that slower and slower. So containers that do not change are *suspended*: they
are compared only once more, when the check ends. The test can have seen a difference only if one
has changed by then. In that case the submission is graded again, with nothing suspended.
"""

import contextlib
from collections.abc import Iterator

from grader.causes import Uncrossable
from grader.host.protocol.shared_containers import SharedContainers

_SECONDS_PER_ITEM = 60e-9
_ITEMS_BEFORE_SUSPENDING = 10_000_000
"""How many items are compared before any container is suspended."""
_ITEMS_BETWEEN_SUSPENSIONS = 200_000
_MAX_ITEMS_PER_CHECK = 150_000_000
_TOO_MUCH = (
    "shares large containers that change with the student's code, over more calls than can be "
    "kept in step. Use smaller containers, or fewer calls"
)


class ChangedWhileSuspended(Uncrossable):
    """A shared container changed while comparing it was suspended, so the run must be repeated."""

    def __init__(self) -> None:
        super().__init__(_TOO_MUCH)


class ComparisonBudget:
    """Tracks the cost of comparing shared containers, and decides which to stop comparing."""

    def __init__(self, shared: SharedContainers, may_suspend: bool) -> None:
        self._shared = shared
        self._may_suspend = may_suspend
        # The value of `shared.work` at three moments.
        self._work_excused = 0
        self._work_at_last_suspension = 0
        self._work_at_check = 0
        # The number of containers when the current check and the current request began.
        self._count_at_check = 0
        self._count_at_request = 0
        self._is_paused = False

    def begin_check(self) -> None:
        self._work_at_check = self._shared.work
        self._count_at_check = len(self._shared.containers)

    def begin_request(self) -> None:
        self._count_at_request = len(self._shared.containers)
        self._count_at_check = min(self._count_at_check, self._count_at_request)

    def new_seconds(self) -> float:
        """Estimate the CPU time that the host spent comparing containers since the last call.

        That time is not charged to the student.
        """
        items = self._shared.work - self._work_excused
        self._work_excused = self._shared.work
        return items * _SECONDS_PER_ITEM

    def containers_to_suspend(self) -> list[int]:
        """Return the numbers of the containers to stop comparing now, which is usually none.

        Containers from earlier checks are chosen first. Raise Uncrossable if this check has already
        cost too much.
        """
        work = self._shared.work
        if self._is_paused or work < _ITEMS_BEFORE_SUSPENDING:
            return []
        if work < self._work_at_last_suspension + _ITEMS_BETWEEN_SUSPENSIONS:
            return []
        if work - self._work_at_check > _MAX_ITEMS_PER_CHECK:
            raise Uncrossable(_TOO_MUCH)
        if not self._may_suspend:
            return []
        self._work_at_last_suspension = work
        is_costly = work - self._work_at_check > _ITEMS_BEFORE_SUSPENDING
        return self._shared.unchanging(
            self._count_at_request if is_costly else self._count_at_check
        )

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Suspend no further containers inside this `with` block."""
        self._is_paused = True
        try:
            yield
        finally:
            self._is_paused = False
