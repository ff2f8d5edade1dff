"""Builds a set that iterates in the same order as the set that the other process sent.

A set yields its items in the order of their slots in a hash table. An item's slot depends on the
table's size, and on which items were inserted before it. So we work out the slots from the order,
and then an order of insertion from the slots. Every result is checked on a real set.
"""

import random
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import is_
from typing import Any

_NEIGHBOURS = 9
"""How many following slots CPython tries after an occupied one, before it jumps elsewhere."""
_SHIFT = 5
"""How many further bits of the hash CPython brings into each jump."""
_MIN_TABLE_SIZE = 8
_MAX_PROBES = 45
_MAX_GUESSES = 4
_MAX_PASSES = 8
_MAX_SHUFFLES = 200
_MAX_SHUFFLED_ITEMS = 4000
_items_left = 40_000
"""How many more set items this process may search an order for. This bounds the total time."""
_SLOT_BYTES = 16 if sys.maxsize > 2**32 else 8


def set_source(items: list[Any]) -> Iterable[Any]:
    """Return an iterable from which `set()` builds a set that iterates in the order of `items`.

    If none is found, return `items` itself.
    """
    if len(items) < 2 or any(type(type(item)) is not type for item in items):
        return items  # Hashing a proxy would send a message to the other process.
    sources = _candidates(items)
    return next((each for each in sources if all(map(is_, set(each), items))), items)


def _candidates(items: list[Any]) -> Iterator[Iterable[Any]]:
    """Yield orders of insertion that may make a set iterate like `items`, likeliest first.

    Both lists and dictionaries are tried, because `set()` makes tables of different sizes from
    them.
    """
    global _items_left
    yield items
    yield dict.fromkeys(items)
    if len(items) > _items_left:
        return
    _items_left -= len(items)
    hashes = [hash(item) % (2 * sys.maxsize + 2) for item in items]  # As unsigned numbers.
    found_rounds = [items]
    for make in (dict.fromkeys, list):
        table_bytes = sys.getsizeof(set(make(items))) - sys.getsizeof(set())
        size = table_bytes // _SLOT_BYTES or _MIN_TABLE_SIZE
        if slots := _guess_slots(hashes, size):
            found_rounds = [
                [items[n] for n in batch] for batch in _insertion_rounds(hashes, slots, size)
            ]
            yield make([item for batch in found_rounds for item in batch])
    # A table that grows reinserts its items in an order that is hard to predict, so try shuffles.
    generator = random.Random(0)
    for number in range(min(_MAX_SHUFFLES, _MAX_SHUFFLED_ITEMS // len(items))):
        _items_left -= 1 + len(items) // 10
        rounds = found_rounds if number % 2 else [items]
        yield [item for batch in rounds for item in generator.sample(batch, len(batch))]


def _probes(hashed: int, size: int) -> Iterator[int]:
    """Yield the slots that CPython tries, in order, for a hash in a table of this size."""
    slot = hashed % size
    while True:
        neighbours = _NEIGHBOURS if slot + _NEIGHBOURS < size else 0
        yield from range(slot, slot + 1 + neighbours)
        hashed >>= _SHIFT
        slot = (5 * slot + 1 + hashed) % size


def _guess_slots(hashes: list[int], size: int) -> list[int]:
    """Guess which slot of a set's hash table holds each item, from the items' hashes in order.

    The slots must increase, and are chosen to need as few probes as possible in total. Return an
    empty list if no slots fit, as can happen when the table's `size` is wrong.
    """
    # A guess is the total number of probes, the last item's slot, and the guess that it extends.
    guesses: list[tuple[int, int, Any]] = [(0, -1, None)]
    for hashed, following in zip(hashes, [*hashes[1:], size - 1], strict=True):
        longer = []
        for guess in guesses:
            lowest = size
            for count, slot in enumerate(islice(_probes(hashed, size), _MAX_PROBES)):
                if guess[1] < slot < lowest:
                    lowest = slot
                    longer.append((guess[0] + count, slot, guess))
                    if slot <= guess[1] + 1 or slot <= following % size < size - _NEIGHBOURS:
                        break
        guesses = []
        for guess in sorted(longer, key=lambda each: each[:2]):
            if not guesses or guess[1] < guesses[-1][1]:
                guesses.append(guess)
        del guesses[_MAX_GUESSES:-1]
    slots = []
    guess = guesses[0] if guesses else (0, -1, None)
    while guess[2]:
        slots.append(guess[1])
        guess = guess[2]
    return slots[::-1]


def _insertion_rounds(hashes: list[int], slots: list[int], size: int) -> list[list[int]]:
    """Return an order in which to add items to a set, so that they land in these table `slots`.

    The result is a list of groups of indexes into `hashes`. The first group has the items that sit
    in their first-choice slot. Each other item comes after the items that occupy its earlier
    choices.
    """
    rounds = [[number for number, slot in enumerate(slots) if slot == hashes[number] % size]]
    taken = {slots[number] for number in rounds[0]}
    for passes_left in reversed(range(_MAX_PASSES)):
        rounds.append([])
        for number in [number for number, slot in enumerate(slots) if slot not in taken]:
            free = next(slot for slot in _probes(hashes[number], size) if slot not in taken)
            if free == slots[number] or not passes_left:
                taken.add(slots[number])
                rounds[-1].append(number)
    return rounds
