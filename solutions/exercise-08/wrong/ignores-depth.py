"""The search seems to go on to the end of the game. Look at whether the depth changes on the
way down, and whether anything tests it.
"""

from typing import Any

from grader.games import MAX, WIN, Game


def search(game: Game, state: Any, depth: int, played: int = 0) -> float:
    if winner := game.winner(state):
        return winner * (WIN - played)
    moves = game.moves(state)
    if not moves:
        return game.evaluate(state)
    best = max if game.to_move(state) == MAX else min
    return best(search(game, game.play(state, move), depth - 1, played + 1) for move in moves)


def choose_move(game: Game, state: Any, depth: int) -> Any:
    def value(move: Any) -> float:
        return search(game, game.play(state, move), depth - 1, played=1)

    best = max if game.to_move(state) == MAX else min
    return best(game.moves(state), key=value)
