"""Written out in full, with a print at every node. It reads each leaf twice."""

from collections.abc import Callable


def alphabeta(
    node: str | list,
    is_max: bool,
    evaluate: Callable[[str], int],
    alpha: float = -float("inf"),
    beta: float = float("inf"),
) -> float:
    print("at", node, "with", alpha, beta)
    if type(node) is str:
        print("the leaf is worth", evaluate(node))
        return evaluate(node)
    if is_max:
        best = -float("inf")
        for i in range(len(node)):
            value = alphabeta(node[i], False, evaluate, alpha, beta)
            if value > best:
                best = value
            if best > alpha:
                alpha = best
            if beta <= alpha:
                break
    else:
        best = float("inf")
        for i in range(len(node)):
            value = alphabeta(node[i], True, evaluate, alpha, beta)
            if value < best:
                best = value
            if best < beta:
                beta = best
            if beta <= alpha:
                break
    return best
