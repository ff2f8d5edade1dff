"""Short ways to write nodes, for the suite and the practice inputs."""

from typing import TypeAlias

Node: TypeAlias = float | tuple


def high(*children: Node) -> Node:
    return "max", list(children)


def low(*children: Node) -> Node:
    return "min", list(children)


def chance(*outcomes: tuple[float, Node]) -> Node:
    return "chance", list(outcomes)
