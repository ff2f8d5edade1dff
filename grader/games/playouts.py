"""Random playouts, which Monte Carlo tree search uses to estimate who will win."""

from typing import Any

from grader.games.game import Game


class RandomPlayout:
    """A function that plays random moves from a state until the game ends, and returns the winner.

    Create one with `playout = RandomPlayout(game)`. Then `playout(state)` returns MAX, MIN, or 0
    for a draw. Every new `RandomPlayout` starts with the same random seed, so results repeat.
    """

    def __init__(self, game: Game) -> None:
        from random import Random

        if not isinstance(game, Game):
            raise TypeError("a playout needs a game")
        self._game = game
        self._choose = Random(0).choice

    def __call__(self, state: Any) -> int:
        while moves := self._game.moves(state):
            state = self._game.play(state, self._choose(moves))
        return self._game.winner(state)

    def __repr__(self) -> str:
        return f"RandomPlayout({self._game!r})"
