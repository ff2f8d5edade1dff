"""A win on the last move that is looked at seems to be scored like a guess, without counting
the moves. Look at the order of the tests that stop the search.
"""

from typing import Any

from grader.games import MAX, WIN, Game


def search(game: Game, state: Any, depth: int, played: int = 0) -> float:
    if depth > 0 and (winner := game.winner(state)):
        return winner * (WIN - played)
    moves = game.moves(state)
    if depth == 0 or not moves:
        return game.evaluate(state)
    best = max if game.to_move(state) == MAX else min
    return best(search(game, game.play(state, move), depth - 1, played + 1) for move in moves)


def choose_move(game: Game, state: Any, depth: int) -> Any:
    def value(move: Any) -> float:
        return search(game, game.play(state, move), depth - 1, played=1)

    best = max if game.to_move(state) == MAX else min
    return best(game.moves(state), key=value)
