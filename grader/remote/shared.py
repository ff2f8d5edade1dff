"""Containers that both sides hold after a call, so that a change on one side reaches the other.

The host says which ones the student's code still refers to. Keeping them in step costs time
on every call, so it is done only while they are few and small. Beyond that they are copies.
"""

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Sequence
from typing import Any

from grader.remote.containers import contents, contents_of_each, is_array

MOST_CONTAINERS = 100
MOST_ITEMS = 1000
_ORDINARY = {list, dict, set, bytearray, deque, Counter, OrderedDict, defaultdict}


_probe: list[Any] = [[]]
_UNUSED = sys.getrefcount(_probe[0])


def survivors(containers: list[Any]) -> list[int]:
    """The numbers of those that something else refers to. The others are taken out.

    A container comes before what it holds, so freeing it lets go of those in time. One of the
    student's own class always stays: a copy that was handed back would lack its methods.
    """
    numbers = []
    for number in range(len(containers)):
        kind = type(containers[number])
        if sys.getrefcount(containers[number]) > _UNUSED or (
            kind not in _ORDINARY and issubclass(kind, (list, dict, set, deque))
        ):
            numbers.append(number)
        else:
            containers[number] = None
    return numbers if len(numbers) <= MOST_CONTAINERS else []


class Kept:
    """The judge's table. It has all that its containers hold, or else it is empty."""

    def __init__(self, containers: Sequence[Any] = ()) -> None:
        fits = len(containers) <= MOST_CONTAINERS and sum(map(_size, containers)) <= MOST_ITEMS
        self.containers = containers if fits else ()
        self.before = contents_of_each(self.containers)


def _size(container: Any) -> int:
    if type(container) in _ORDINARY:
        return len(container)
    return container.size if is_array(type(container)) else len(contents(container))
