"""Our own players, and the alpha-beta search that they share with a student's evaluation.

No host ever loads this.
"""

import math
from collections.abc import Callable
from random import Random
from typing import Any, Literal, NamedTuple

from grader.games import ConnectFour, Game

Guess = Callable[[Any], float]
"""How good an unfinished state is for MAX."""
BotName = Literal["random", "careful", "standard", "deep"]
LARGEST_GUESS = 1e300
_WIN = 1e303
"""Beyond any guess, even when it is divided by the moves that it takes."""


class Bot(NamedTuple):
    depth: int
    guesses: bool
    """Whether it uses the game's own evaluation. Otherwise it sees only wins and losses."""

    def choose(self, game: Game, state: Any, game_seed: str) -> Any:
        moves = shuffled_moves(game, state, game_seed)
        best, floor = moves[0], -math.inf
        guess = game.evaluate if self.guesses else lambda state: 0
        for move in moves if self.depth else ():
            if (value := worth(game, state, move, self.depth, guess, floor)) > floor:
                best, floor = move, value
        return best


BOTS: dict[BotName, Bot] = {
    "random": Bot(0, guesses=False),
    "careful": Bot(2, guesses=False),
    "standard": Bot(2, guesses=True),
    "deep": Bot(4, guesses=True),
}


def shuffled_moves(game: Game, state: Any, game_seed: str) -> list[Any]:
    """Of equal moves, the first here is played. So two equal players play the very same games."""
    Random(f"{game_seed}/{state}").shuffle(moves := game.moves(state))
    return moves


def worth(
    game: Game, state: Any, move: Any, depth: int, guess: Guess, floor: float = -math.inf
) -> float:
    """A move's value for whoever makes it. At or below `floor`, it is only a bound."""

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
    """The unfinished states that are so many moves on: all that a search may need a guess for."""
    states = [state]
    for _ in range(depth):
        states = [*dict.fromkeys(game.play(s, move) for s in states for move in game.moves(s))]
    return [each for each in states if game.moves(each)]


def opening(game: Game, state: Any, game_seed: str) -> list[Any]:
    """A few random moves, so that games differ. They never end the game."""
    chance, moves = Random(game_seed), []
    for _ in range(4 if isinstance(game, ConnectFour) else 2):
        if legal := [move for move in game.moves(state) if game.moves(game.play(state, move))]:
            moves.append(move := chance.choice(legal))
            state = game.play(state, move)
    return moves
