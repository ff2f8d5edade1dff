"""Stores a tournament in its folder: the exercise, players, submissions, schedule and games."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random

from grader.classroom.record.assignment import KnownExercise
from grader.classroom.record.store import Store
from grader.classroom.record.work import KeptWork
from grader.classroom.stored_json import from_json, to_json
from grader.classroom.tournament.pairing import Pairing
from grader.classroom.tournament.referee import GameOutcome

_GAMES = "games"
_COLOURS = """Amber Azure Bronze Cobalt Copper Coral Crimson Golden Hazel Indigo Ivory Jade Lilac
    Maroon Mint Ochre Olive Pearl Ruby Saffron Scarlet Silver Teal Violet"""
_ANIMALS = """Badger Bison Crane Dolphin Falcon Finch Gecko Heron Ibex Jaguar Koala Lemur Lynx
    Moose Newt Orca Osprey Otter Panda Puffin Raven Robin Seal Swift Tapir Walrus Wren Yak Zebra"""


@dataclass(frozen=True)
class Contest:
    """The settings of a tournament, which later runs on the same folder reuse."""

    exercise: KnownExercise
    game: str
    """The title of the game that is played."""
    games: int
    """How many games each player gets."""


@dataclass(frozen=True)
class Contestant:
    """A student or a bot that is listed in the standings."""

    id: str
    name: str
    alias: str
    """The name that the class sees, such as "Amber Otter". A bot's alias is its id."""


@dataclass(frozen=True)
class StoredGames:
    """Two games between two players, with the sides swapped.

    In the first, the player whose id sorts first plays MAX, the maximising side.
    """

    inputs: str
    """A digest of the programs, the seed and the rules with which the games were played."""
    games: tuple[GameOutcome, GameOutcome]


class TournamentRecord:
    """The stored state of a tournament, apart from its games. `save` writes any changes back."""

    def __init__(self, store: Store) -> None:
        self.contest = next(iter(store.read_records("contest", Contest)), None)
        self.players = {each.id: each for each in store.read_records("players", Contestant)}
        self.pairings = store.read_records("pairings", Pairing)
        self.work = KeptWork(store)

    def add_player(self, id: str, name: str, secret: str | None) -> None:
        """Add a player, or update the name of one who is already there.

        A new player gets a random alias, which the class sees in place of their name. `secret` is
        the seed for it. If that is None, the alias is their id.
        """
        if id in self.players:
            alias = self.players[id].alias
        elif secret is None:
            alias = id
        else:
            alias = self._new_alias(secret)
        self.players[id] = Contestant(id, name, alias)

    def _new_alias(self, secret: str) -> str:
        """Return a random name such as "Amber Otter", with a number added if it is taken."""
        random = Random(secret)
        words = f"{random.choice(_COLOURS.split())} {random.choice(_ANIMALS.split())}"
        taken = {each.alias for each in self.players.values()}
        alias = words
        number = 1
        while alias in taken:
            number += 1
            alias = f"{words} {number}"
        return alias

    def forget(self, id: str) -> bool:
        """Remove a student with their work and games. Return whether the student was known."""
        self.pairings = [each for each in self.pairings if id not in (each.one, each.other)]
        had_work = self.work.forget([id])
        return self.players.pop(id, None) is not None or had_work

    def save(self, store: Store) -> None:
        """Write the record to the database, and delete the games that are no longer scheduled."""
        store.keep_only({(_GAMES, to_json(each)) for each in self.pairings}, code=())
        self.work.save(store)
        store.save_records("contest", filter(None, [self.contest]))
        store.save_records("players", self.players.values())
        store.save_records("pairings", self.pairings)


def load_games(store: Store, pairing: Pairing) -> StoredGames | None:
    """Return two players' stored games from one opening, or None if missing or damaged."""
    try:
        return from_json(store.result(_GAMES, to_json(pairing)) or "", StoredGames)
    except ValueError:
        return None


def save_games(store: Store, games: Mapping[Pairing, StoredGames]) -> None:
    """Store the games of these pairings, so that a run that is killed keeps all or none of them."""
    store.save_results(_GAMES, {to_json(pairing): to_json(each) for pairing, each in games.items()})
