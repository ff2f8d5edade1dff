"""A game that ends with no winner seems always to be worth 0. Read again what the task says
such a state is worth.
"""

from typing import Any

from grader.games import MAX, WIN, Game


def search(game: Game, state: Any, depth: int, played: int = 0) -> float:
    if winner := game.winner(state):
        return winner * (WIN - played)
    moves = game.moves(state)
    if depth == 0 or not moves:
        return game.evaluate(state) if moves else 0
    best = max if game.to_move(state) == MAX else min
    return best(search(game, game.play(state, move), depth - 1, played + 1) for move in moves)


def choose_move(game: Game, state: Any, depth: int) -> Any:
    def value(move: Any) -> float:
        return search(game, game.play(state, move), depth - 1, played=1)

    best = max if game.to_move(state) == MAX else min
    return best(game.moves(state), key=value)
