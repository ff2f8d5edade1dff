"""Only the first child seems to count: the function answers before it has seen the others.
Look at how far your `return` is indented, and when the loop ends.
"""


def minimax(node: int | list, is_max: bool) -> float:
    if not isinstance(node, list):
        return node
    best = float("-inf") if is_max else float("inf")
    for child in node:
        value = minimax(child, not is_max)
        best = max(best, value) if is_max else min(best, value)
        return best


if __name__ == "__main__":
    print(minimax([[3, 5], [2, 9]], True))
