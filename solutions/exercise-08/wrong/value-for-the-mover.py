"""With MIN to move, the value seems to have the wrong sign. For which player is the result of
`search` meant to be?
"""

from typing import Any

from grader.games import MAX, WIN, Game


def look(game: Game, state: Any, depth: int, played: int) -> float:
    if winner := game.winner(state):
        return winner * (WIN - played)
    moves = game.moves(state)
    if depth == 0 or not moves:
        return game.evaluate(state)
    best = max if game.to_move(state) == MAX else min
    return best(look(game, game.play(state, move), depth - 1, played + 1) for move in moves)


def search(game: Game, state: Any, depth: int) -> float:
    return game.to_move(state) * look(game, state, depth, 0)


def choose_move(game: Game, state: Any, depth: int) -> Any:
    def value(move: Any) -> float:
        return look(game, game.play(state, move), depth - 1, played=1)

    best = max if game.to_move(state) == MAX else min
    return best(game.moves(state), key=value)
