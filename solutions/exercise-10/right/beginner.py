"""Written out in full, with flags and prints. It evaluates each leaf twice, and stores none."""

from typing import Any

from grader.games import MAX, Game

table: dict[str, dict[str, Any]] = {}


def search(game: Game, state: Any, depth: int, alpha: float, beta: float) -> float:
    print("at", state, "with", depth, alpha, beta)
    if depth == 0 or len(game.moves(state)) == 0:
        print("the leaf is worth", game.evaluate(state))
        return game.evaluate(state)
    key = str(state) + " at depth " + str(depth)
    if key in table:
        entry = table[key]
        if entry["flag"] == "exact":
            return entry["value"]
        if entry["flag"] == "lower" and entry["value"] >= beta:
            return entry["value"]
        if entry["flag"] == "upper" and entry["value"] <= alpha:
            return entry["value"]
    first_alpha = alpha
    first_beta = beta
    if game.to_move(state) == MAX:
        best = -float("inf")
        for i in range(len(game.moves(state))):
            value = search(game, game.play(state, game.moves(state)[i]), depth - 1, alpha, beta)
            if value > best:
                best = value
            if best > alpha:
                alpha = best
            if beta <= alpha:
                break
    else:
        best = float("inf")
        for i in range(len(game.moves(state))):
            value = search(game, game.play(state, game.moves(state)[i]), depth - 1, alpha, beta)
            if value < best:
                best = value
            if best < beta:
                beta = best
            if beta <= alpha:
                break
    if best <= first_alpha:
        table[key] = {"flag": "upper", "value": best}
    elif best >= first_beta:
        table[key] = {"flag": "lower", "value": best}
    else:
        table[key] = {"flag": "exact", "value": best}
    return best


def table_search(game: Game, state: Any, depth: int) -> float:
    table.clear()
    return search(game, state, depth, -float("inf"), float("inf"))
