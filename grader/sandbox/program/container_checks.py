"""Limits the time spent on keeping the judge's and the host's copies of containers equal.

For every message between them, all the containers that both processes hold are compared with their
earlier contents. A program that merely keeps its arguments would make that slower and slower. So
containers that do not change are *suspended*: they are compared only once more, when the check
ends. The test can have seen an outdated copy only if one has changed by then. In that case the
submission is graded again, with nothing suspended.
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
    """Raised when a container that judge and host both hold has changed unnoticed.

    To save time, they had stopped looking for changes in it. The submission must be graded again
    without that shortcut.
    """

    def __init__(self) -> None:
        super().__init__(_TOO_MUCH)


class ComparisonBudget:
    """Limits the time spent looking for changes in containers that judge and host both hold.

    It tracks that cost, and decides which containers to stop looking at until the check ends.
    """

    def __init__(self, shared: SharedContainers, may_suspend: bool) -> None:
        self._shared = shared
        self._may_suspend = may_suspend
        # The value of `shared.work`, a count of items compared, at three moments.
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
        """Estimate the host's CPU time for keeping its containers equal to the judge's copies.

        The estimate covers the time since this method was last called. That time is not charged to
        the student.
        """
        items = self._shared.work - self._work_excused
        self._work_excused = self._shared.work
        return items * _SECONDS_PER_ITEM

    def containers_to_suspend(self) -> list[int]:
        """Return the numbers of the containers in which to stop looking for changes.

        These are containers that judge and host both hold, and usually there is none to return.
        Those from earlier checks are chosen first. Raise Uncrossable, which means that there is no
        score, if looking for changes has already cost too much in this check.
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
        """Make `containers_to_suspend` return nothing inside this `with` block.

        So every container that is still being watched for changes stays watched.
        """
        self._is_paused = True
        try:
            yield
        finally:
            self._is_paused = False
