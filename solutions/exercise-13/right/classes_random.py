"""Node objects, one random new child at a time, and the best mean in place of most visits."""

import math
import random
from collections.abc import Callable
from typing import Any

from grader.games import Game


def ucb(total: float, visits: int, parent_visits: int, c: float = 1.4) -> float:
    return total / visits + c * (math.log(parent_visits) / visits) ** 0.5 if visits else math.inf


def back_up(path: list[dict], winner: int) -> list[dict]:
    return [
        {
            **node,
            "visits": node["visits"] + 1,
            "total": node["total"] + (winner * node["mover"] + 1) / 2,
        }
        for node in path
    ]


class Node:
    def __init__(
        self, game: Game, state: Any, move: Any = None, parent: "Node | None" = None
    ) -> None:
        self.state, self.move, self.parent = state, move, parent
        self.untried = game.moves(state)
        random.shuffle(self.untried)
        self.children: list[Node] = []
        self.total, self.visits = 0.0, 0

    def score(self) -> tuple[float, float]:
        assert self.parent
        return ucb(self.total, self.visits, self.parent.visits), random.random()


def mcts(game: Game, state: Any, playouts: int, playout: Callable[[Any], int]) -> Any:
    root = Node(game, state)
    for _ in range(playouts):
        node = root
        while node.children and not node.untried:
            node = max(node.children, key=Node.score)
        if node.untried:
            move = node.untried.pop()
            node.children.append(Node(game, game.play(node.state, move), move, node))
            node = node.children[-1]
        winner = playout(node.state) if node.untried else game.winner(node.state)
        while node.parent:
            node.visits += 1
            node.total += (winner * game.to_move(node.parent.state) + 1) / 2
            node = node.parent
        root.visits += 1
    return max(root.children, key=lambda child: child.total / child.visits).move
