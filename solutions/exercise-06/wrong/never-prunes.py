"""The values are right, but every leaf seems to be read. Look at whether the bounds ever
change, whether the children are told of them, and whether anything ends the loop early.
"""

from collections.abc import Callable


def alphabeta(node: str | list, is_max: bool, evaluate: Callable[[str], int]) -> int:
    if isinstance(node, str):
        return evaluate(node)
    values = [alphabeta(child, not is_max, evaluate) for child in node]
    return max(values) if is_max else min(values)
