"""Only the first two children of a node seem to count, but a node can have one child or
many. Look at how you go through the children.
"""


def minimax(node: int | list, is_max: bool) -> int:
    if not isinstance(node, list):
        return node
    values = [minimax(child, not is_max) for child in node[:2]]
    return max(values) if is_max else min(values)


if __name__ == "__main__":
    print(minimax([[3, 5], [2, 9]], True))
