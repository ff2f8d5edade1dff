"""No recursion. It lists each level, and starts only a depth that fits. The last best move wins."""

from typing import Any

from grader.games import MAX, Game


def deepen(game: Game, state: Any, budget: int) -> Any:
    def children(state: Any) -> list[Any]:
        return [game.play(state, move) for move in game.moves(state)]

    levels, best = [{state}], None
    while deepest := {child for each in levels[-1] for child in children(each)}:
        ended = sum(not game.moves(each) for level in levels for each in level)
        budget -= len(deepest) + ended
        if budget < 0:
            break
        values = {each: game.evaluate(each) for each in deepest}
        for level in reversed(levels[1:]):
            values = {
                each: (max if game.to_move(each) == MAX else min)(values[c] for c in children(each))
                if game.moves(each)
                else game.evaluate(each)
                for each in level
            }
        scores = {m: game.to_move(state) * values[game.play(state, m)] for m in game.moves(state)}
        best = sorted(scores, key=scores.__getitem__)[-1]
        levels.append(deepest)
    return best
