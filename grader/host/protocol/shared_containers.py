"""Keeps the judge's and the host's copies of a mutable container equal.

After `stack = Stack(items)`, the test and the student's object may both refer to `items`, and each
process has a copy. Both copies have the same number here. Every message says what has changed in
such containers since the last message, and which of them the sender no longer refers to.

Finding the changes means comparing every container for every message. If that gets slow, the judge
*suspends* those that do not change: they are not compared again until the check ends.
"""

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable
from itertools import compress, count
from operator import is_not
from typing import Any

from grader.host.protocol.containers import Watched, comparison_cost, contents_of_each

ContainerChange = tuple[int, list[Any], int, int]
"""A container's number, its new items, and how many old items stay before and after them."""

_STANDARD_CONTAINERS = {list, dict, set, bytearray, deque, Counter, OrderedDict, defaultdict}
_COST_OF_SENDING = 8
"""Sending an item takes about this many times as long as comparing it."""
_MAX_ALWAYS_COMPARED = 1000
"""The oldest containers, up to this many items in total, are never suspended."""
_probe: list[Any] = [[]]
_UNUSED_REFCOUNT = sys.getrefcount(_probe[0])
"""What `sys.getrefcount` returns for an object that only one list refers to."""


class SharedContainers:
    """One process's table of the mutable containers that both processes have a copy of."""

    def __init__(self) -> None:
        self.containers: list[Any] = []
        """The containers, indexed by number. A released container is replaced by None."""
        self.numbers: dict[int, int] = {}
        """The number of each container, by its `id`."""
        self.work = 0
        """How many items have been compared or sent so far, to keep the copies equal."""
        self.last_release_limit = 0
        """The argument of the last call of `release_unused`."""
        self._snapshots: dict[int, list[Any]] = {}
        """The contents of each container when the two copies were last equal, by its number."""
        self._watched: Watched | None = None
        """The same snapshots, ready to be compared. It is None whenever they have changed."""
        self._cost_of_comparing = 0
        self._suspended: dict[int, list[Any]] = {}
        """The snapshots of the suspended containers, which are not being compared."""
        self._recorded_count = 0
        self._changing: set[int] = set()

    def find_changes(self) -> list[ContainerChange]:
        """Return how this process has changed its copies of containers since the last message."""
        if not self._snapshots:
            return []
        if (watched := self._watched) is None:
            watched = self._watched = self._watch(self._snapshots)
            self._cost_of_comparing = comparison_cost(watched.containers, watched.before)
        self.work += self._cost_of_comparing
        if not (changes := watched.changes()):
            return []
        containers, before = watched.containers, watched.before
        self._watched = None
        numbers, found = list(self._snapshots), []
        for place, new in changes:
            number, is_list = numbers[place], type(containers[place]) is list
            head, tail = _common_ends(before[place], new) if is_list else (0, 0)
            found.append((number, new[head : len(new) - tail], head, tail))
            self._snapshots[number] = new
            self._count_change(number, len(new) - head - tail)
        return found

    def _watch(self, snapshots: dict[int, list[Any]]) -> Watched:
        return Watched(list(map(self.containers.__getitem__, snapshots)), list(snapshots.values()))

    def adopt(self, watched: Watched) -> None:
        """Fill the empty table with containers that may have changed since they arrived."""
        self.containers += watched.containers
        self.note()
        self._snapshots.update(enumerate(watched.before))

    def note(self, changes: Iterable[list[Any]] = ()) -> None:
        """Record the contents of new containers, and of those that the other process changed.

        Later changes are found by comparing with these snapshots.
        """
        for number, items, *_ in changes:
            (self._snapshots[number],) = contents_of_each([self.containers[number]])
            self._count_change(number, len(items))
            self._watched = None
        if new := self.containers[self._recorded_count :]:
            if id(new[0]) not in self.numbers:  # A packer adds their numbers itself.
                self.numbers.update(zip(map(id, new), count(self._recorded_count)))
            self._snapshots.update(zip(count(self._recorded_count), contents_of_each(new)))
            self._recorded_count = len(self.containers)
            self._watched = None

    def _count_change(self, number: int, items: int) -> None:
        self._changing.add(number)
        self.work += _COST_OF_SENDING * items

    def release_unused(self, below: int) -> list[int] | bool:
        """Forget the containers numbered under `below` that nothing else here refers to.

        Return their numbers, or a bool if the table is now empty: True if any was released.

        A container has a lower number than those inside it, so one pass frees both. An instance of
        the student's own subclass is never released, because a copy that was passed back would lack
        its methods.
        """
        self.last_release_limit = below
        self._watched = None  # It refers to the containers too.
        containers, numbers, snapshots = self.containers, self.numbers, self._snapshots
        references = sys.getrefcount
        released = []
        for number in list(snapshots):
            if number < below and references(containers[number]) <= _UNUSED_REFCOUNT:
                kind = type(containers[number])
                if kind in _STANDARD_CONTAINERS or not issubclass(kind, (list, dict, set, deque)):
                    del numbers[id(containers[number])], snapshots[number]
                    containers[number] = None
                    released.append(number)
        if numbers:
            return released
        self.release_all()
        return bool(released)

    def release(self, numbers: Iterable[int]) -> None:
        """Forget the containers with these numbers, which the other process no longer uses."""
        for number in numbers:
            held = self._suspended if number in self._suspended else self._snapshots
            del held[number], self.numbers[id(self.containers[number])]
            self.containers[number] = self._watched = None

    def release_all(self) -> None:
        """Forget all the containers, and start numbering from 0 again."""
        for table in (
            self.containers,
            self.numbers,
            self._snapshots,
            self._suspended,
            self._changing,
        ):
            table.clear()
        self._recorded_count = self.last_release_limit = 0
        self._watched = None

    def unchanging(self, below: int) -> list[int]:
        """Return the numbers under `below` of the containers that are not worth watching.

        Those are the ones that neither process has changed since `resume` last ran, so the judge
        may stop searching them for changes. The oldest small ones are left out: they are cheap to
        compare, and a module's own globals are among them.
        """
        found, room = [], _MAX_ALWAYS_COMPARED
        for number, items in self._snapshots.items():
            if number < below and number not in self._changing:
                if (
                    room > 0
                    and (size := comparison_cost([self.containers[number]], [items])) <= room
                ):
                    room -= size
                else:
                    found.append(number)
        return found

    def suspend(self, numbers: Iterable[int]) -> None:
        """Stop searching these containers for changes with every message, to save time."""
        for number in numbers:
            self._suspended[number] = self._snapshots.pop(number)
            self._watched = None

    @property
    def has_suspended(self) -> bool:
        return bool(self._suspended)

    def resume(self) -> bool:
        """Watch again for changes in the containers that were set aside to save time.

        Return whether any of them has changed in the meantime.
        """
        suspended, self._suspended = self._suspended, {}
        self._snapshots.update(suspended)
        self._changing.clear()
        self._watched = None
        return bool(self._watch(suspended).changes())


def _common_ends(old: list[Any], new: list[Any]) -> tuple[int, int]:
    """Return how many items two lists share at their start, and how many more at their end."""
    shorter = min(len(old), len(new))
    head = next(compress(count(), map(is_not, old, new)), shorter)
    tail = next(compress(count(), map(is_not, reversed(old), reversed(new))), shorter)
    return head, min(tail, shorter - head)
