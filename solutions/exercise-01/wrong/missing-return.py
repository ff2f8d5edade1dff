"""For a list, the function seems to reach its end without handing anything back, so its
caller gets None. Look at what happens to the best value once you have it, for each player.
"""


def minimax(node: int | list, is_max: bool) -> int:
    if not isinstance(node, list):
        return node
    values = [minimax(child, not is_max) for child in node]
    max(values) if is_max else min(values)


if __name__ == "__main__":
    print(minimax([[3, 5], [2, 9]], True))
