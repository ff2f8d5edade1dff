"""The values are right, but no move ever seems to be cut off. Look at whether alpha and beta
change, whether the children are told of them, and whether anything ends the loop early.
"""

from functools import cache
from typing import Any

from grader.games import MAX, Game


def table_search(game: Game, state: Any, depth: int) -> float:
    @cache
    def search(state: Any, depth: int) -> float:
        if depth == 0 or not game.moves(state):
            return game.evaluate(state)
        values = [search(game.play(state, move), depth - 1) for move in game.moves(state)]
        return max(values) if game.to_move(state) == MAX else min(values)

    return search(state, depth)
