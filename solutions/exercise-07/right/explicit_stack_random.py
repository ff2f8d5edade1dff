"""Solves boards into a lasting table with an explicit stack, and plays any best move at random."""

import random
import re

LINE = re.compile(r"^(?:...)*(\w)\1\1|(\w)..\2..\2|(\w)...\3...\3|^..(\w).\4.\4")
VALUES: dict[str, int] = {}


def children(board: str) -> dict[int, str]:
    mark = "OX"[board.count(".") % 2]
    squares = [] if LINE.search(board) else [n for n in range(9) if board[n] == "."]
    return {n: board[:n] + mark + board[n + 1 :] for n in squares}


def best_move(board: str) -> int | None:
    stack = [board]
    while stack:
        after = children(stack[-1]).values()
        if unknown := [child for child in after if child not in VALUES]:
            stack += unknown
        else:
            top = stack.pop()
            ended = -1 if LINE.search(top) else 0
            VALUES[top] = max((-VALUES[child] for child in after), default=ended)
    best = [n for n, child in children(board).items() if -VALUES[child] == VALUES[board]]
    return random.choice(best) if best else None
