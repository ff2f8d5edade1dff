"""Keeps in step the mutable containers that both sides hold.

After `stack = Stack(items)`, the test and the student's object may both refer to `items`, and
each side has a copy. Both copies have the same number here. Every message says what has changed
in them since the message before, and which of them the sender no longer refers to.
"""

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Iterable
from itertools import compress, count
from operator import is_not
from typing import Any

from grader.host.protocol.containers import changed, contents_of_each, size_of

Splice = tuple[int, list[Any], int, int]
"""A container's number, its new items, and how many old ones stay before and after those."""

_ORDINARY = {list, dict, set, bytearray, deque, Counter, OrderedDict, defaultdict}
_COST_OF_SENDING = 8
"""Sending an item takes about this many times as long as comparing it."""
_ITEMS_NEVER_RESTING = 1000
_probe: list[Any] = [[]]
_UNUSED = sys.getrefcount(_probe[0])


class SharedContainers:
    def __init__(self) -> None:
        self.containers: list[Any] = []
        """By number. One that was released leaves None behind."""
        self.numbers: dict[int, int] = {}
        """The number of each container, by its `id`."""
        self.work = 0
        """How many items have been compared or sent, to keep the two sides alike."""
        self.last_looked_below = 0
        """What `release_unused` was last given."""
        self._agreed: dict[int, list[Any]] = {}
        """What each container held when the two sides were last alike."""
        self._resting: dict[int, list[Any]] = {}
        """The same, for those that are not compared until `wake`."""
        self._noted = 0
        self._changing: set[int] = set()

    def splices(self) -> list[Splice]:
        """What this side has changed since the last message."""
        if not self._agreed:
            return []
        before, containers = list(self._agreed.values()), self.containers
        if len(before) < len(containers):
            containers = list(map(containers.__getitem__, self._agreed))
        self.work += size_of(containers, before)
        if not (changes := changed(containers, before)):
            return []
        numbers, found = list(self._agreed), []
        for place, new in changes:
            number, is_list = numbers[place], type(containers[place]) is list
            head, tail = _common_ends(before[place], new) if is_list else (0, 0)
            found.append((number, new[head : len(new) - tail], head, tail))
            self._agreed[number] = new
            self._count_change(number, len(new) - head - tail)
        return found

    def note(self, splices: Iterable[list[Any]] = ()) -> None:
        """Remember what the new containers hold, and those that the other side has changed."""
        for number, items, *_ in splices:
            (self._agreed[number],) = contents_of_each([self.containers[number]])
            self._count_change(number, len(items))
        if new := self.containers[self._noted :]:
            if id(new[0]) not in self.numbers:
                self.numbers.update(zip(map(id, new), count(self._noted)))  # A packer does its own.
            self._agreed.update(zip(count(self._noted), contents_of_each(new)))
            self._noted = len(self.containers)

    def _count_change(self, number: int, items: int) -> None:
        self._changing.add(number)
        self.work += _COST_OF_SENDING * items

    def release_unused(self, below: int) -> list[int] | bool:
        """Let go of those with lower numbers that nothing else refers to. True means all.

        A container comes before what it holds, so freeing it lets go of those in time. One of the
        student's own class always stays: a copy that was handed back would lack its methods.
        """
        containers, released, references = self.containers, [], sys.getrefcount
        numbers, agreed, self.last_looked_below = self.numbers, self._agreed, below
        for number in list(agreed):
            if number < below and references(containers[number]) <= _UNUSED:
                kind = type(containers[number])
                if kind in _ORDINARY or not issubclass(kind, (list, dict, set, deque)):
                    del numbers[id(containers[number])], agreed[number]
                    containers[number] = None
                    released.append(number)
        if numbers:
            return released
        self.release_all()
        return bool(released)

    def release(self, numbers: Iterable[int]) -> None:
        """The other side has let go of these."""
        for number in numbers:
            held = self._resting if number in self._resting else self._agreed
            del held[number], self.numbers[id(self.containers[number])]
            self.containers[number] = None

    def release_all(self) -> None:
        """Numbering then starts again at 0."""
        for table in (self.containers, self.numbers, self._agreed, self._resting, self._changing):
            table.clear()
        self._noted = self.last_looked_below = 0

    def unchanging(self, below: int) -> list[int]:
        """Those with lower numbers that neither side has changed since `wake`.

        The oldest small ones are left out: they cost little, and a module's own are among them.
        """
        found, room = [], _ITEMS_NEVER_RESTING
        for number, items in self._agreed.items():
            if number < below and number not in self._changing:
                if room > 0 and (size := size_of([self.containers[number]], [items])) <= room:
                    room -= size
                else:
                    found.append(number)
        return found

    def rest(self, numbers: Iterable[int]) -> None:
        """Stop comparing these for every message, which has become too slow."""
        for number in numbers:
            self._resting[number] = self._agreed.pop(number)

    @property
    def has_resting(self) -> bool:
        return bool(self._resting)

    def wake(self) -> bool:
        """Compare them all again from now on. Gives whether one has changed while it rested."""
        resting, self._resting = self._resting, {}
        self._agreed.update(resting)
        self._changing.clear()
        return bool(changed([self.containers[n] for n in resting], list(resting.values())))


def _common_ends(old: list[Any], new: list[Any]) -> tuple[int, int]:
    """How many items two lists share at their start, and how many more at their end."""
    shorter = min(len(old), len(new))
    head = next(compress(count(), map(is_not, old, new)), shorter)
    tail = next(compress(count(), map(is_not, reversed(old), reversed(new))), shorter)
    return head, min(tail, shorter - head)
