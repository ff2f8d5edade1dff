"""No recursion: a stack of frames. Fail-hard with `>=`, and of tied moves the last comes first."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from grader.games import MAX, WIN, Game


@dataclass
class Frame:
    is_max: bool
    waiting: list
    alpha: float
    beta: float

    def take(self, value: float) -> None:
        if self.is_max:
            self.alpha = min(max(self.alpha, value), self.beta)
        else:
            self.beta = max(min(self.beta, value), self.alpha)


def ordered_search(game: Game, state: Any, depth: int, estimate: Callable[[Any], float]) -> float:
    stack = [Frame(True, [state], -WIN, WIN)]
    while True:
        top = stack[-1]
        if not top.waiting or top.alpha >= top.beta:
            stack.pop()
            value = top.alpha if top.is_max else top.beta
            if not stack:
                return value
            stack[-1].take(value)
            continue
        state = top.waiting.pop()
        if len(stack) > depth or not game.moves(state):
            top.take(game.evaluate(state))
        else:
            is_max = game.to_move(state) == MAX
            children = [game.play(state, move) for move in game.moves(state)]
            children.sort(key=estimate, reverse=not is_max)
            stack.append(Frame(is_max, children, top.alpha, top.beta))
