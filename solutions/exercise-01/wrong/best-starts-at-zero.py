"""The search seems to start with 0 as the best so far, and 0 then beats every move that is
worse, although no move leads to it. Look at the value that you start from, before any child
is seen.
"""


def minimax(node: int | list, is_max: bool) -> int:
    if not isinstance(node, list):
        return node
    best = 0
    for child in node:
        value = minimax(child, not is_max)
        best = max(best, value) if is_max else min(best, value)
    return best


if __name__ == "__main__":
    print(minimax([[3, 5], [2, 9]], True))
