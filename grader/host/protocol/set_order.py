"""Makes a set that gives its items in the same order as the one on the other side.

A set gives its items in the order of their slots in a hash table. Which slot an item gets depends
on the table's size, and on which items were put in before it. So the slots are worked out from
the order, and from the slots an order of insertion. Every result is checked on a real set.
"""

import random
import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from operator import is_
from typing import Any

_NEIGHBOURS, _SHIFT = 9, 5
"""CPython tries this many slots after a taken one, and then jumps by more bits of the hash."""
_MOST_PROBES, _MOST_GUESSES, _MOST_PASSES, _SHUFFLES = 45, 4, 8, 200
_items_left = 40_000
"""For all the sets of this process that need a search, so that it never costs much time."""
_SLOT_BYTES = 16 if sys.maxsize > 2**32 else 8


def set_source(items: list[Any]) -> Iterable[Any]:
    """What to make a set from, so that it gives `items` in their order, if that can be found."""
    if len(items) < 2 or any(type(type(item)) is not type for item in items):
        return items  # Hashing a handle takes a round trip.
    sources = _sources(items)
    return next((each for each in sources if all(map(is_, set(each), items))), items)


def _sources(items: list[Any]) -> Iterator[Iterable[Any]]:
    """A list and a dictionary lead to tables of different sizes."""
    global _items_left
    yield items
    yield dict.fromkeys(items)
    if len(items) > _items_left:
        return
    _items_left -= len(items)
    hashes, grown = [hash(item) % (2 * sys.maxsize + 2) for item in items], [items]
    for make in (dict.fromkeys, list):
        size = (sys.getsizeof(set(make(items))) - sys.getsizeof(set())) // _SLOT_BYTES or 8
        if slots := _slots(hashes, size):
            grown = [[items[n] for n in wave] for wave in _waves(hashes, slots, size)]
            yield make([item for wave in grown for item in wave])
    # A table that grows puts its items in anew, in an order that is hard to foresee.
    chance = random.Random(0)
    for number in range(min(_SHUFFLES, 4000 // len(items))):
        _items_left -= 1 + len(items) // 10
        waves = grown if number % 2 else [items]
        yield [item for wave in waves for item in chance.sample(wave, len(wave))]


def _probes(hashed: int, size: int) -> Iterator[int]:
    """The slots that an item tries, in turn."""
    slot = hashed % size
    while True:
        yield from range(slot, slot + 1 + _NEIGHBOURS * (slot + _NEIGHBOURS < size))
        hashed >>= _SHIFT
        slot = (5 * slot + 1 + hashed) % size


def _slots(hashes: list[int], size: int) -> list[int]:
    """Rising slots for the items, with the fewest probes. None may fit a table of a wrong size."""
    guesses: list[tuple[int, int, Any]] = [(0, -1, None)]  # Probes, last slot, the guess before.
    for hashed, following in zip(hashes, [*hashes[1:], size - 1], strict=True):
        longer = []
        for guess in guesses:
            lowest = size
            for count, slot in enumerate(islice(_probes(hashed, size), _MOST_PROBES)):
                if guess[1] < slot < lowest:
                    longer.append((guess[0] + count, lowest := slot, guess))
                    if slot <= guess[1] + 1 or slot <= following % size < size - _NEIGHBOURS:
                        break
        guesses = []
        for guess in sorted(longer, key=lambda each: each[:2]):
            if not guesses or guess[1] < guesses[-1][1]:
                guesses.append(guess)
        del guesses[_MOST_GUESSES:-1]
    slots, guess = [], guesses[0] if guesses else (0, -1, None)
    while guess[2]:
        slots.append(guess[1])
        guess = guess[2]
    return slots[::-1]


def _waves(hashes: list[int], slots: list[int], size: int) -> list[list[int]]:
    """The items by number: those in their first slots, then each after what has pushed it on."""
    waves = [[number for number, slot in enumerate(slots) if slot == hashes[number] % size]]
    taken = {slots[number] for number in waves[0]}
    for passes_left in reversed(range(_MOST_PASSES)):
        waves.append([])
        for number in [number for number, slot in enumerate(slots) if slot not in taken]:
            free = next(slot for slot in _probes(hashes[number], size) if slot not in taken)
            if free == slots[number] or not passes_left:
                taken.add(slots[number])
                waves[-1].append(number)
    return waves
