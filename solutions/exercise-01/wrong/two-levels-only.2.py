"""Leaves are allowed at the root and beside lists."""


def minimax(node: int | list, is_max: bool) -> int:
    if not isinstance(node, list):
        return node
    reply = min if is_max else max
    values = [reply(child) if isinstance(child, list) else child for child in node]
    return max(values) if is_max else min(values)
