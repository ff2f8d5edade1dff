"""Both players seem to choose in the same direction, so the answer is just the highest (or
lowest) leaf of the whole tree. Look at whether your choice depends on `is_max`.
"""


def minimax(node: int | list, is_max: bool) -> int:
    if not isinstance(node, list):
        return node
    values = [minimax(child, not is_max) for child in node]
    return max(values)


if __name__ == "__main__":
    print(minimax([[3, 5], [2, 9]], True))
