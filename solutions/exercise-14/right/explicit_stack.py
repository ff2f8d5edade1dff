"""No recursion. Fail-hard with `>=` and an infinite window, on the course's own board."""

import math
from dataclasses import dataclass

from grader.games import ConnectFour


@dataclass
class Frame:
    state: str
    untried: list[int]
    alpha: float
    beta: float


def solve(moves: str) -> int:
    game = ConnectFour()
    root = game.after(moves)
    stack = [Frame(root, game.moves(root), -math.inf, math.inf)]
    while True:
        top = stack[-1]
        if top.untried and top.alpha < top.beta:
            state = game.play(top.state, top.untried.pop())
            if columns := game.moves(state):
                stack.append(Frame(state, columns, -top.beta, -top.alpha))
            else:
                top.alpha = max(top.alpha, abs(game.winner(state)))
            continue
        stack.pop()
        if not stack:
            return int(top.alpha)
        stack[-1].alpha = max(stack[-1].alpha, -min(top.alpha, top.beta))
