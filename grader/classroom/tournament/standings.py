"""Calculates a tournament's standings from its games."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from grader.classroom.tournament import entrants
from grader.classroom.tournament.rating import Rating, ratings
from grader.classroom.tournament.record import Contestant
from grader.classroom.tournament.referee import GameOutcome
from grader.games import MAX, MIN


@dataclass(frozen=True)
class TournamentGame:
    """A finished game together with the ids of its two players."""

    first: str
    """The id of the player who plays MAX."""
    second: str
    """The id of the player who plays MIN."""
    played: GameOutcome
    opening_moves: int
    """How many of the moves were drawn at random, before the players took over."""
    side_to_move: int
    """The side, MAX or MIN, that makes the first move after the opening."""

    @property
    def sides(self) -> dict[int, str]:
        """The id of the player on each side: MAX, the maximising side, and MIN."""
        return {MAX: self.first, MIN: self.second}

    @property
    def movers(self) -> list[str]:
        """The ids of the players who made at least one legal move in this game."""
        in_turn = [self.sides[self.side_to_move], self.sides[-self.side_to_move]]
        return in_turn[: len(self.played.moves) - self.opening_moves]


@dataclass(frozen=True)
class Standing:
    """One player's row in the standings. The field names are the columns of `standings.csv`."""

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
    """How many of the lost games the player lost by forfeit."""


def without_unearned_wins(games: Sequence[TournamentGame]) -> list[TournamentGame]:
    """Return the games, without any win by a player who never made a move in the tournament.

    Such a player can only have won because the opponent forfeited first. Both then forfeit.
    """
    movers = {id for game in games for id in game.movers}
    return [
        replace(game, played=replace(game.played, winner=0))
        if game.played.winner and game.sides[game.played.winner] not in movers
        else game
        for game in games
    ]


def standings(players: Sequence[Contestant], games: Sequence[TournamentGame]) -> list[Standing]:
    """Return a row for each player, the best first. Players with equal ratings share a rank."""
    counts = {each.id: Counter[str]() for each in players}
    for game in games:
        winner, forfeit = game.played.winner, game.played.forfeit
        for side, id in game.sides.items():
            if winner == side:
                counts[id]["won"] += 1
            elif forfeit:
                counts[id].update(["lost", "forfeited"])
            elif winner:
                counts[id]["lost"] += 1
            else:
                counts[id]["drawn"] += 1
    rated = dict(_rate_players(entrants.sort_ids(counts), games))
    values = sorted((each.value for each in rated.values()), reverse=True)
    table = []
    for player in players:
        value, margin = rated[player.id]
        count = counts[player.id]
        standing = Standing(
            rank=values.index(value) + 1,
            student_id=player.id,
            name=player.name,
            alias=player.alias,
            rating=value,
            rating_low=value - margin,
            rating_high=value + margin,
            won=count["won"],
            drawn=count["drawn"],
            lost=count["lost"],
            forfeited=count["forfeited"],
        )
        table.append(standing)
    return sorted(table, key=lambda each: (each.rank, each.alias))


def _rate_players(
    ids: Sequence[str], games: Sequence[TournamentGame]
) -> Iterator[tuple[str, Rating]]:
    """Yield each player's id with the rating that the results of the games give them.

    All players who never made a move are rated together as one player, and below everyone else.
    """
    moved = {id for game in games for id in game.movers}
    indexes = {id: index for index, id in enumerate(id for id in ids if id in moved)}
    idle_index = len(indexes)
    results = []
    for game in games:
        have_both_forfeited = game.played.forfeit and not game.played.winner
        if not have_both_forfeited:
            first, second = (
                indexes.get(game.first, idle_index),
                indexes.get(game.second, idle_index),
            )
            results.append((first, second, (1 + game.played.winner) / 2))
    has_idle_players = len(indexes) < len(ids)
    rated = ratings(idle_index + 1 if has_idle_players else idle_index, results)
    lowest_active = min((each.value for each in rated[:idle_index]), default=rated[-1].value + 1)
    for id in ids:
        rating = rated[indexes.get(id, idle_index)]
        if id not in moved:
            rating = rating._replace(value=min(rating.value, lowest_active - 1))
        yield id, rating
