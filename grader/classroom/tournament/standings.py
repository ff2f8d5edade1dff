"""The table of a tournament, from its games."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from grader.classroom.tournament import entrants
from grader.classroom.tournament.rating import Rating, ratings
from grader.classroom.tournament.record import Player
from grader.classroom.tournament.referee import PlayedGame
from grader.games import MAX, MIN


@dataclass(frozen=True)
class Game:
    first: str
    """The id of the player who plays MAX."""
    second: str
    played: PlayedGame
    opening_moves: int
    """How many of the moves were drawn at random, before the players took over."""
    side_to_move: int
    """After the opening."""

    @property
    def sides(self) -> dict[int, str]:
        return {MAX: self.first, MIN: self.second}

    @property
    def movers(self) -> list[str]:
        """The players who made a legal move in it."""
        in_turn = [self.sides[self.side_to_move], self.sides[-self.side_to_move]]
        return in_turn[: len(self.played.moves) - self.opening_moves]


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


def without_unearned_wins(games: Sequence[Game]) -> list[Game]:
    """A player who makes no move in any game wins none: if the other forfeits first, both do."""
    movers = {id for game in games for id in game.movers}
    return [
        replace(game, played=replace(game.played, winner=0))
        if game.played.winner and game.sides[game.played.winner] not in movers
        else game
        for game in games
    ]


def standings(players: Sequence[Player], games: Sequence[Game]) -> list[Standing]:
    """The best first. Equal ratings share a rank."""
    counts = {each.id: Counter[str]() for each in players}
    for game in games:
        winner, forfeit = game.played.winner, game.played.forfeit
        for side, id in game.sides.items():
            has_forfeited = bool(forfeit) and winner != side
            result = "won" if winner == side else "lost" if winner or forfeit else "drawn"
            counts[id].update([result, "forfeited"] if has_forfeited else [result])
    rated = dict(_ratings(entrants.in_order(counts), games))
    values = sorted((each.value for each in rated.values()), reverse=True)
    table = []
    for player in players:
        (value, margin), count = rated[player.id], counts[player.id]
        who, rank = (player.id, player.name, player.alias), values.index(value) + 1
        results = count["won"], count["drawn"], count["lost"], count["forfeited"]
        table.append(Standing(rank, *who, value, value - margin, value + margin, *results))
    return sorted(table, key=lambda each: (each.rank, each.alias))


def _ratings(ids: Sequence[str], games: Sequence[Game]) -> Iterator[tuple[str, Rating]]:
    """Those who never move are rated together as one player, and below all the others."""
    moved = {id for game in games for id in game.movers}
    numbers = {id: number for number, id in enumerate(id for id in ids if id in moved)}
    last = len(numbers)
    shares = (
        (numbers.get(game.first, last), numbers.get(game.second, last), (1 + played.winner) / 2)
        for game in games
        if (played := game.played).winner or not played.forfeit
    )
    rated = ratings(last if last == len(ids) else last + 1, shares)
    lowest = min((each.value for each in rated[:last]), default=rated[-1].value + 1)
    for id in ids:
        rating = rated[numbers.get(id, last)]
        yield id, rating if id in moved else rating._replace(value=min(rating.value, lowest - 1))
