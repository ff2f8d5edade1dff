"""What a tournament's folder remembers: its exercise, players, work, pairings and games."""

from dataclasses import dataclass
from random import Random

from grader.classroom.encoding import from_json, to_json
from grader.classroom.record.assignment import KnownExercise
from grader.classroom.record.store import Store
from grader.classroom.record.work import KeptWork
from grader.classroom.tournament.pairing import Pairing
from grader.classroom.tournament.referee import PlayedGame

_GAMES = "games"
_COLOURS = """Amber Azure Bronze Cobalt Copper Coral Crimson Golden Hazel Indigo Ivory Jade Lilac
    Maroon Mint Ochre Olive Pearl Ruby Saffron Scarlet Silver Teal Violet"""
_ANIMALS = """Badger Bison Crane Dolphin Falcon Finch Gecko Heron Ibex Jaguar Koala Lemur Lynx
    Moose Newt Orca Osprey Otter Panda Puffin Raven Robin Seal Swift Tapir Walrus Wren Yak Zebra"""


@dataclass(frozen=True)
class Contest:
    """What the folder is for."""

    exercise: KnownExercise
    game: str
    """The title of the game that is played."""
    games: int
    """How many each player gets."""


@dataclass(frozen=True)
class Player:
    id: str
    name: str
    alias: str


@dataclass(frozen=True)
class StoredGames:
    """The two games of a pairing. In the first, `Pairing.one` plays MAX."""

    inputs: str
    """A digest of all that they depended on."""
    games: tuple[PlayedGame, PlayedGame]


class TournamentRecord:
    def __init__(self, store: Store) -> None:
        self.contest = next(iter(store.recall("contest", Contest)), None)
        self.players = {each.id: each for each in store.recall("players", Player)}
        self.pairings = store.recall("pairings", Pairing)
        self.work = KeptWork(store)

    def enter(self, id: str, name: str, secret: str | None) -> None:
        """Add a player, unless they are known. Their alias comes from `secret`, or is their id."""
        if id in self.players:
            self.players[id] = Player(id, name, self.players[id].alias)
            return
        alias = id
        if secret is not None:
            choose, taken = Random(secret).choice, {each.alias for each in self.players.values()}
            alias = words = f"{choose(_COLOURS.split())} {choose(_ANIMALS.split())}"
            number = 1
            while alias in taken:
                alias = f"{words} {(number := number + 1)}"
        self.players[id] = Player(id, name, alias)

    def forget(self, id: str) -> bool:
        """Drop a student's work and games. Gives whether there were any."""
        self.pairings = [each for each in self.pairings if id not in (each.one, each.other)]
        had_work = self.work.forget([id])
        return self.players.pop(id, None) is not None or had_work

    def save(self, store: Store) -> None:
        """The stored games of any pairing that is gone are dropped."""
        store.keep_only({(_GAMES, to_json(each)) for each in self.pairings}, code=())
        self.work.save(store)
        store.remember("contest", filter(None, [self.contest]))
        store.remember("players", self.players.values())
        store.remember("pairings", self.pairings)


def stored_games(store: Store, pairing: Pairing) -> StoredGames | None:
    try:
        return from_json(store.result(_GAMES, to_json(pairing)) or "", StoredGames)
    except ValueError:
        return None


def save_games(store: Store, pairing: Pairing, games: StoredGames) -> None:
    store.save_result(_GAMES, to_json(pairing), to_json(games))
