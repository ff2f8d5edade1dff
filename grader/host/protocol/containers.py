"""Reads, compares and refills the mutable containers that are copied between judge and host."""

import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Mapping, Sequence
from importlib import import_module
from itertools import chain
from math import prod
from operator import is_, is_not
from typing import Any

from grader.host.protocol.set_order import set_source

_MAX_ARRAY_BYTES = 2**23
_PLAIN_DTYPES = "biufcSU"
"""NumPy's codes for booleans, numbers and strings. Other arrays could hold any object."""
_LISTS = {list}
# The cost of comparing containers is counted in list items.
_COST_OF_A_CONTAINER = 4
_EXTRA_COST_IN_A_MIX = 30
_ARRAY_BYTES_PER_ITEM = 64
_FREE_COLLISIONS = 1000
_COLLECTIONS = (list, set, bytearray, deque, tuple, frozenset)


def is_array(kind: type) -> bool:
    """Return whether a class is a NumPy array, without importing NumPy."""
    return issubclass(kind, getattr(sys.modules.get("numpy"), "ndarray", ()))


def header(value: Any) -> list[Any] | None:
    """Return a container's type name and settings, such as `["deque", maxlen]`.

    The other process makes an empty container of the same kind from them. Return None for a list,
    which needs no header, and for any value that is not a supported container.
    """
    kind = type(value)
    if issubclass(kind, defaultdict):
        return ["defaultdict", value.default_factory]
    if issubclass(kind, deque):
        return ["deque", value.maxlen]
    for base in (Counter, OrderedDict, dict, set, bytearray):
        if issubclass(kind, base):
            return [base.__name__]
    if is_array(kind) and value.dtype.kind in _PLAIN_DTYPES:
        return ["array", value.dtype.str, value.shape]
    return None


def view_header(container: Any, known: Mapping[int, int]) -> list[Any]:
    """Return the base array, the offset and the strides of a view of a NumPy array.

    They are sent with the view, so that the other process can make it a view too. The list is empty
    unless the base array has been sent already, which means that its `id` is in `known`.
    """
    base: Any = container.base if is_array(type(container)) else None
    if id(base) not in known or not (is_array(type(base)) and base.flags.c_contiguous):
        return []
    start, base_start = (each.__array_interface__["data"][0] for each in (container, base))
    return [base, start - base_start, container.strides]


def empty(name: str, *details: Any) -> Any:
    """Return a new, empty container of the type called `name`, such as "deque".

    `details` are its settings, such as a deque's `maxlen`, or an array's dtype and shape.
    """
    if name == "array":
        return _empty_array(*details)
    if name == "deque":
        return deque(maxlen=details[0])
    if name == "defaultdict":
        return defaultdict(details[0])
    return {each.__name__: each for each in (Counter, OrderedDict, dict, set, bytearray)}[name]()


def _empty_array(kind: Any, shape: Any, base: Any = None, *layout: Any) -> Any:
    """Return a NumPy array of zeros, or a view of `base` if the layout stays inside its memory.

    `layout` is the view's offset and strides. Raise ValueError if the array would be too large or
    could hold objects.
    """
    numpy = import_module("numpy")  # In a host, this works only if the exercise allows NumPy.

    dtype = numpy.dtype(str(kind))
    if dtype.kind not in _PLAIN_DTYPES or not all(type(length) is int for length in shape):
        raise ValueError("not an array of plain values")
    if prod(max(length, 1) for length in shape) * max(dtype.itemsize, 1) > _MAX_ARRAY_BYTES:
        raise ValueError("an array that is too large")
    if type(base) is numpy.ndarray and base.flags.c_contiguous and not base.dtype.hasobject:
        offset, strides = layout
        reaches = [(length - 1) * stride for length, stride in zip(shape, strides, strict=True)]
        lowest = offset + sum(min(reach, 0) for reach in reaches)
        highest = offset + sum(max(reach, 0) for reach in reaches) + dtype.itemsize
        if all(shape) and lowest >= 0 and highest <= base.nbytes:
            return numpy.ndarray(shape, dtype, base, offset, strides)
    return numpy.zeros(shape, dtype)


def contents(container: Any) -> list[Any]:
    """Return a container's items as a flat list.

    For a dictionary, or an object with attributes, keys and values alternate. For a NumPy array,
    the only item is its bytes.
    """
    if isinstance(container, _COLLECTIONS):
        return list(container)
    if isinstance(container, dict):
        return list(chain.from_iterable(container.items()))
    if is_array(type(container)):
        return [container.tobytes()]
    slots = [name for name in _slots(type(container)) if hasattr(container, name)]
    own = {name: getattr(container, name) for name in slots} | getattr(container, "__dict__", {})
    return contents(own)


def contents_of_each(containers: Sequence[Any]) -> list[list[Any]]:
    are_lists = _LISTS.issuperset(map(type, containers))
    return list(map(list.copy if are_lists else contents, containers))


def comparison_cost(containers: Sequence[Any], held: Sequence[list[Any]]) -> int:
    """Estimate the cost of comparing the containers with `held`, their earlier contents.

    The unit is the time that it takes to compare one item of a list.
    """
    size = sum(map(len, held)) + _COST_OF_A_CONTAINER * len(held)
    if not _LISTS.issuperset(map(type, containers)):
        size += sum(
            each.nbytes // _ARRAY_BYTES_PER_ITEM if is_array(type(each)) else _EXTRA_COST_IN_A_MIX
            for each in containers
        )
    return size


def _slots(kind: type) -> list[str]:
    members = (vars(base).items() for base in kind.__mro__)
    return [
        name
        for name, member in chain.from_iterable(members)
        if type(member).__name__ == "member_descriptor"
    ]


def refill(container: Any, items: list[Any]) -> None:
    """Replace a container's contents in place, from a flat list of items.

    For a dictionary, or an object with attributes, keys and values alternate. For a NumPy array,
    the only item is its bytes.
    """
    if isinstance(container, (list, bytearray)):
        container[:] = items
    elif isinstance(container, dict):
        container.clear()
        for key, value in zip(check_hash_spread(items[0::2]), items[1::2], strict=True):
            container[key] = value
    elif isinstance(container, set):
        source = set_source(check_hash_spread(items))
        container.clear()
        container.update(source)
    elif isinstance(container, deque):
        container.clear()
        container.extend(items)
    elif is_array(type(container)):
        if container.size and [container.tobytes()] != items:
            flat = sys.modules["numpy"].frombuffer(*items, dtype=container.dtype)
            container[...] = flat.reshape(container.shape)
    else:
        getattr(container, "__dict__", {}).clear()
        for name, value in zip(items[0::2], items[1::2], strict=True):
            if type(name) is not str or name.startswith("__"):
                raise ValueError("not an attribute")
            object.__setattr__(container, sys.intern(name), value)


class Watched:
    """Some containers with their earlier contents, laid out so that comparing them is quick.

    During a call with thousands of callbacks, the same containers are compared for every message.
    """

    def __init__(self, containers: list[Any], before: list[list[Any]]) -> None:
        """Watch the containers for changes from `before`, which has the contents of each."""
        self.containers = containers
        self.before = before
        self._are_lists = _LISTS.issuperset(map(type, containers))
        self._lengths = list(map(len, before))
        self._items = list(chain.from_iterable(before)) if self._are_lists else []

    def changes(self) -> list[tuple[int, list[Any]]]:
        """Return the index and the new contents of each container that has changed."""
        containers = self.containers
        changes: list[tuple[int, list[Any]]] = []
        is_as_long = self._are_lists and list(map(len, containers)) == self._lengths
        if is_as_long and all(map(is_, chain.from_iterable(containers), self._items)):
            return changes
        for number, (old, container) in enumerate(zip(self.before, containers, strict=True)):
            new = container if type(container) is list else contents(container)
            if len(new) != len(old) or any(map(is_not, new, old)):  # noqa: SIM102
                if not (is_array(type(container)) and new == old):
                    changes.append((number, list(new)))
        return changes


def check_hash_spread(keys: list[Any]) -> list[Any]:
    """Return the keys unchanged, or raise ValueError if too many of them have the same hash.

    A host could send such keys on purpose, because storing them takes quadratic time.
    """
    if len(keys) > _FREE_COLLISIONS:
        collisions = len(keys) - len(set(map(hash, keys)))
        if collisions > _FREE_COLLISIONS + len(keys) // 100:
            raise ValueError("too many keys with one hash")
    return keys
