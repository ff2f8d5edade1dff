"""Plain minimax with globals and prints. None means out of budget. It sees the end a depth late."""

from typing import Any

from grader.games import MAX, Game

used = 0
reached_limit = False


def minimax(game: Game, state: Any, depth: int, budget: int) -> float | None:
    global used, reached_limit
    print("at", state, "with depth", depth, "after", used)
    if depth == 0:
        reached_limit = True
    if depth == 0 or len(game.moves(state)) == 0:
        if used >= budget:
            return None
        used = used + 1
        return game.evaluate(state)
    values = []
    for i in range(len(game.moves(state))):
        value = minimax(game, game.play(state, game.moves(state)[i]), depth - 1, budget)
        if value is None:
            return None
        values.append(value)
    if game.to_move(state) == MAX:
        return max(values)
    else:
        return min(values)


def deepen(game: Game, state: Any, budget: int) -> Any:
    global used, reached_limit
    used = 0
    answer = None
    depth = 1
    while True:
        reached_limit = False
        values = []
        for move in game.moves(state):
            value = minimax(game, game.play(state, move), depth - 1, budget)
            if value is None:
                return answer
            values.append(value)
        if game.to_move(state) == MAX:
            answer = game.moves(state)[values.index(max(values))]
        else:
            answer = game.moves(state)[values.index(min(values))]
        print("depth", depth, "gives", answer)
        if not reached_limit:
            return answer
        depth = depth + 1
