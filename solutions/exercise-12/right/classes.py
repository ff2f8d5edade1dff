"""It builds an object for each node, and asks the root for its value."""

from typing import Any


class Leaf:
    def __init__(self, number: float) -> None:
        self.number = number

    def value(self) -> float:
        return self.number


class Choice:
    def __init__(self, kind: str, children: list) -> None:
        self.choose = {"max": max, "min": min}[kind]
        self.children = [build(child) for child in children]

    def value(self) -> float:
        return self.choose(child.value() for child in self.children)


class Chance:
    def __init__(self, outcomes: list) -> None:
        assert sum(p for p, _ in outcomes) == 1
        self.outcomes = [(p, build(child)) for p, child in outcomes]

    def value(self) -> float:
        return sum(p * child.value() for p, child in self.outcomes)


def build(node: Any) -> Leaf | Choice | Chance:
    if not isinstance(node, tuple):
        return Leaf(node)
    return Chance(node[1]) if node[0] == "chance" else Choice(*node)


def expectiminimax(node: Any) -> float:
    return build(node).value()
