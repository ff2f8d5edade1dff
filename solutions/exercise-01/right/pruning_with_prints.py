"""Alpha-beta, with extra parameters and a debug print at every node."""

from math import inf


def minimax(node: int | list, is_max: bool, alpha: float = -inf, beta: float = inf) -> float:
    print("visiting", node, "as", "MAX" if is_max else "MIN", "✓")
    if not isinstance(node, list):
        return node
    for child in node:
        value = minimax(child, not is_max, alpha, beta)
        if is_max:
            alpha = max(alpha, value)
        else:
            beta = min(beta, value)
        if alpha >= beta:
            break
    return alpha if is_max else beta


def main() -> None:
    print(minimax([[3, 5], [2, 9]], True))


if __name__ == "__main__":
    main()
