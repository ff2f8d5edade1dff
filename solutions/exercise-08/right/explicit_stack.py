"""No recursion: a stack of frames, with alpha-beta. Fail-hard with `>=`, last move first."""

from dataclasses import dataclass
from typing import Any

from grader.games import MAX, WIN, Game


@dataclass
class Frame:
    state: Any
    moves: list
    alpha: float
    beta: float


def search(game: Game, state: Any, depth: int) -> float:
    stack = [Frame(state, game.moves(state), -WIN, WIN)]
    while True:
        top, played = stack[-1], len(stack) - 1
        if played == depth or not game.moves(top.state):
            value = game.evaluate(top.state) - played * game.winner(top.state)
        elif top.moves and top.alpha < top.beta:
            child = game.play(top.state, top.moves.pop())
            stack.append(Frame(child, game.moves(child), top.alpha, top.beta))
            continue
        else:
            value = top.alpha if game.to_move(top.state) == MAX else top.beta
        stack.pop()
        if not stack:
            return value
        top = stack[-1]
        if game.to_move(top.state) == MAX:
            top.alpha = min(max(top.alpha, value), top.beta)
        else:
            top.beta = max(min(top.beta, value), top.alpha)


def choose_move(game: Game, state: Any, depth: int) -> Any:
    values = {move: search(game, game.play(state, move), depth - 1) for move in game.moves(state)}
    return max(values, key=lambda move: game.to_move(state) * values[move])
