import math
from typing import Any

from grader.games import MAX, WIN, Game


def search(game: Game, state: Any, depth: int, played: int = 0) -> float:
    if winner := game.winner(state):
        return winner * (WIN - played)
    moves = game.moves(state)
    if depth == 0 or not moves:
        return game.evaluate(state)
    best = max if game.to_move(state) == MAX else min
    return best(search(game, game.play(state, move), depth - 1, played + 1) for move in moves)


def negamax(game: Game, state: Any, depth: int, played: int, alpha: float, beta: float) -> float:
    if depth == 0 or not game.moves(state):
        return game.to_move(state) * search(game, state, 0, played)
    best = -math.inf
    for move in game.moves(state):
        child = game.play(state, move)
        best = max(best, -negamax(game, child, depth - 1, played + 1, -beta, -max(alpha, best)))
        if best >= beta:
            return best
    return best


def choose_move(game: Game, state: Any, depth: int) -> Any:
    best, choice = -math.inf, None
    for move in game.moves(state):
        value = -negamax(game, game.play(state, move), depth - 1, 1, -math.inf, -best)
        if value >= best:
            best, choice = value, move
    return choice
