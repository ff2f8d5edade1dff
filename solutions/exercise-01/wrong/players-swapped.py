"""Each player seems to pick what the other one wants: MAX ends up with the lowest value,
and MIN with the highest. Look at which branch runs when `is_max` is true.
"""


def minimax(node: int | list, is_max: bool) -> int:
    if not isinstance(node, list):
        return node
    values = [minimax(child, not is_max) for child in node]
    return min(values) if is_max else max(values)


if __name__ == "__main__":
    print(minimax([[3, 5], [2, 9]], True))
