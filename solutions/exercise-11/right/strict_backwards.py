"""Fail-soft with `>`, from right to left, making and undoing moves. An iterator is the budget."""

import math
from typing import Any

from grader.games import MAX, Game


def deepen(game: Game, state: Any, budget: int) -> Any:
    tickets, line = iter(range(budget)), [state]
    unfinished = {state}

    def after(move: Any, depth: int, alpha: float = -math.inf, beta: float = math.inf) -> float:
        line.append(here := game.play(line[-1], move))
        is_max = game.to_move(here) == MAX
        best = -math.inf if is_max else math.inf
        if depth == 1 or not game.moves(here):
            next(tickets)
            best = game.evaluate(here)
            unfinished.update(game.moves(here))
        else:
            for reply in reversed(game.moves(here)):
                best = (max if is_max else min)(best, after(reply, depth - 1, alpha, beta))
                alpha, beta = (max(alpha, best), beta) if is_max else (alpha, min(beta, best))
                if alpha > beta:
                    break
        line.pop()
        return best

    chosen: list[Any] = []
    while unfinished:
        unfinished.clear()
        try:
            values = {move: after(move, len(chosen) + 1) for move in reversed(game.moves(state))}
        except StopIteration:
            break
        chosen.append((max if game.to_move(state) == MAX else min)(values, key=values.__getitem__))
    return chosen[-1]
