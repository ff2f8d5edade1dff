"""Negamax form with alpha-beta, fail-soft with `>`. It finds value and move together."""

import math
from typing import Any

from grader.games import WIN, Game


def negamax(
    game: Game, state: Any, depth: int, ply: int, alpha: float, beta: float
) -> tuple[float, Any]:
    color = game.to_move(state)
    if game.winner(state):
        return ply - WIN, None
    if ply == depth or not game.moves(state):
        return color * game.evaluate(state), None
    best, choice = -math.inf, None
    for move in game.moves(state):
        child = game.play(state, move)
        value = -negamax(game, child, depth, ply + 1, -beta, -max(alpha, best))[0]
        if value > best:
            best, choice = value, move
        if best > beta:
            break
    return best, choice


def search(game: Game, state: Any, depth: int) -> float:
    return float(game.to_move(state) * negamax(game, state, depth, 0, -math.inf, math.inf)[0])


def choose_move(game: Game, state: Any, depth: int) -> Any:
    return negamax(game, state, depth, 0, -math.inf, math.inf)[1]
