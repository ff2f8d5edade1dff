"""The table of a tournament, from its games."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from grader.classroom.tournament.entrants import Entrant
from grader.classroom.tournament.pairing import Fixture
from grader.classroom.tournament.rating import ratings
from grader.classroom.tournament.referee import Record
from grader.games import MAX, MIN

_COLOURS = """Amber Azure Bronze Cobalt Copper Coral Crimson Golden Hazel Indigo Ivory Jade Lilac
    Maroon Mint Ochre Olive Pearl Ruby Saffron Scarlet Silver Teal Violet"""
_ANIMALS = """Badger Bison Crane Dolphin Falcon Finch Gecko Heron Ibex Jaguar Koala Lemur Lynx
    Moose Newt Orca Osprey Otter Panda Puffin Raven Robin Seal Swift Tapir Walrus Wren Yak Zebra"""


@dataclass(frozen=True)
class Standing:
    """The fields are the columns of `standings.csv`."""

    rank: int
    student_id: str
    name: str
    alias: str
    rating: int
    rating_low: int
    rating_high: int
    won: int
    drawn: int
    lost: int
    forfeited: int
    """These are among the lost."""


def standings(
    entrants: Sequence[Entrant], games: Mapping[Fixture, Record], seed: int
) -> list[Standing]:
    """The best first. Equal ratings share a rank."""
    decided = (f for f in sorted(games) if games[f].winner or not games[f].forfeit)
    shares = ((f.first, f.second, (1 + games[f].winner) / 2) for f in decided)
    rated, counts = ratings(len(entrants), shares), [Counter[object]() for _ in entrants]
    for fixture, record in games.items():
        for side, player in ((MAX, fixture.first), (MIN, fixture.second)):
            has_forfeited = bool(record.forfeit) and record.winner != side
            counts[player][-1 if has_forfeited else side * record.winner] += 1
            counts[player]["forfeited"] += has_forfeited
    values = sorted((each.value for each in rated), reverse=True)
    table = [
        Standing(
            *(values.index(value) + 1, entrant.id, entrant.name, alias),
            *(value, value - margin, value + margin),
            *(count[1], count[0], count[-1], count["forfeited"]),
        )
        for entrant, alias, (value, margin), count in zip(
            entrants, _aliases(entrants, seed), rated, counts, strict=True
        )
    ]
    return sorted(table, key=lambda each: (each.rank, each.alias))


def _aliases(entrants: Sequence[Entrant], seed: int) -> Iterator[str]:
    """Each comes from the student's code too, so the seed and the ids do not give it away."""
    taken = Counter[str]()
    for each in entrants:
        choose = Random(f"{seed}/{each.id!a}/{each.key}").choice
        alias = each.id if each.bot else f"{choose(_COLOURS.split())} {choose(_ANIMALS.split())}"
        taken[alias] += 1
        yield alias + f" {taken[alias]}" * (taken[alias] > 1)
