"""The turn never passes to the other player: whoever moves at the top seems to choose again
further down. Look at what each recursive call is told about whose turn it is.
"""


def minimax(node: int | list, is_max: bool) -> int:
    if not isinstance(node, list):
        return node
    values = [minimax(child, is_max) for child in node]
    return max(values) if is_max else min(values)


if __name__ == "__main__":
    print(minimax([[3, 5], [2, 9]], True))
