"""The computer players (bots) that a student's program plays against.

The bots use alpha-beta search. If a student writes only an evaluation function, the same search
plays with it. A student's program cannot import this module while it is graded.
"""

import math
from collections.abc import Callable
from random import Random
from typing import Any, Literal, NamedTuple

from grader.games import ConnectFour, Game

Guess = Callable[[Any], float]
"""An evaluation function: it estimates how good an unfinished state is for MAX."""
BotName = Literal["random", "careful", "standard", "deep"]
LARGEST_GUESS = 1e300
"""The largest value that an evaluation function may give to the search."""
_WIN = 1e303
"""The value of a win. Even divided by the number of moves to the win, it beats any estimate."""


class Bot(NamedTuple):
    """A computer player that looks a fixed number of moves ahead."""

    depth: int
    """The number of moves that the bot looks ahead. With 0, it plays a random move."""
    guesses: bool
    """Whether the bot uses `game.evaluate`. If not, it sees only wins and losses."""

    def choose(self, game: Game, state: Any, game_seed: str) -> Any:
        """Return the bot's move. The random seed `game_seed` decides between equal moves."""
        moves = shuffled_moves(game, state, game_seed)
        if self.depth == 0:
            return moves[0]
        best_move, best_value = moves[0], -math.inf
        guess = game.evaluate if self.guesses else lambda state: 0
        for move in moves:
            value = worth(game, state, move, self.depth, guess, best_value)
            if value > best_value:
                best_move, best_value = move, value
        return best_move


BOTS: dict[BotName, Bot] = {
    "random": Bot(0, guesses=False),
    "careful": Bot(2, guesses=False),
    "standard": Bot(2, guesses=True),
    "deep": Bot(4, guesses=True),
}


def shuffled_moves(game: Game, state: Any, game_seed: str) -> list[Any]:
    """Return the legal moves in a random order, which depends only on the seed and the state.

    If several moves are equally good, a player picks the first in this list. So two players with
    the same evaluation play exactly the same games.
    """
    moves = game.moves(state)
    Random(f"{game_seed}/{state}").shuffle(moves)
    return moves


def worth(
    game: Game, state: Any, move: Any, depth: int, guess: Guess, floor: float = -math.inf
) -> float:
    """Return the value of a move for the player who makes it, looking `depth` moves ahead.

    If the result is `floor` or less, the true value may be even lower.

    `guess` estimates the value of an unfinished state at that depth.
    """

    def search(state: Any, mover: int, played: int, alpha: float, beta: float) -> float:
        if not (moves := game.moves(state)):
            return mover * game.winner(state) * _WIN / played
        if played == depth:
            return mover * guess(state)
        for move in moves:
            alpha = max(alpha, -search(game.play(state, move), -mover, played + 1, -beta, -alpha))
            if alpha >= beta:
                break
        return alpha

    return -search(game.play(state, move), -game.to_move(state), 1, -math.inf, -floor)


def horizon(game: Game, state: Any, depth: int) -> list[Any]:
    """Return the unfinished states that are exactly `depth` moves after `state`.

    These are all the states that a search to this depth may need to evaluate.
    """
    states = [state]
    for _ in range(depth):
        children = (game.play(each, move) for each in states for move in game.moves(each))
        states = list(dict.fromkeys(children))
    return [each for each in states if game.moves(each)]


def opening(game: Game, state: Any, game_seed: str) -> list[Any]:
    """Return a few random first moves, so that games differ. These moves never end the game."""
    random = Random(game_seed)
    moves = []
    for _ in range(4 if isinstance(game, ConnectFour) else 2):
        if legal := [move for move in game.moves(state) if game.moves(game.play(state, move))]:
            move = random.choice(legal)
            moves.append(move)
            state = game.play(state, move)
    return moves
