"""Graphs in which lines of play meet, and the work that a right search may do on them."""

import math
from functools import cache
from itertools import product
from random import Random
from typing import Any, NamedTuple

from grader.games import MAX, Game, Graph
from grader.judge import Counted


class Case(NamedTuple):
    children: dict[str, Any]
    guesses: dict[str, int]
    depth: int

    @property
    def game(self) -> Graph:
        return Graph(self.children, self.guesses.__getitem__)

    def renamed(self, suffix: str = "", mirror: bool = False) -> "Case":
        """The same graph under other names. Its mirror is the same for the other player."""
        new = {old: (old.swapcase() if mirror else old) + suffix for old in self.guesses}
        children = {new[old]: [new[to] for to in moves] for old, moves in self.children.items()}
        guesses = {new[old]: -guess if mirror else guess for old, guess in self.guesses.items()}
        return Case(children, guesses, self.depth)


def written(moves: str, depth: int, **guesses: int) -> Case:
    """`written("A:bc", 1, b=3)`: A leads to b and c. A guess that is not given is 0."""
    children = dict(entry.split(":") for entry in moves.split())
    names = [name for name in moves if name.isalpha()]
    return Case(children, dict.fromkeys(names, 0) | guesses, depth)


def lattice(random: Random, depth: int, width: int, moves: int, shortcuts: bool = False) -> Case:
    """Rows of `width` positions. A move leads to the next row, or by a shortcut three rows on."""
    rows = [
        [f"{'Pp'[row % 2]}{row}.{place}" for place in range(width if row else 1)]
        for row in range(depth + (4 if shortcuts else 1))
    ]
    children: dict[str, list[str]] = {}
    for number, row in enumerate(rows[:-1]):
        far = rows[number + 3][:2] if shortcuts and number + 3 < len(rows) else []
        children |= {name: random.sample(rows[number + 1] + far, moves) for name in row}
    names = [name for row in rows for name in row]
    guesses = random.sample(range(-400, 400), len(names))
    return Case(children, dict(zip(names, guesses, strict=True)), depth)


def minimax(game: Game, state: Any, depth: int) -> float:
    @cache
    def value(state: Any, depth: int) -> float:
        if depth == 0 or not (moves := game.moves(state)):
            return game.evaluate(state)
        best = max if game.to_move(state) == MAX else min
        return best(value(game.play(state, move), depth - 1) for move in moves)

    return value(state, depth)


def reads(case: Case, table: str, hard: bool, strict: bool) -> list[str]:
    """What one style of search evaluates. None of them stores leaves, which can only save.

    The table holds "one" entry for a position, which only cuts off or also "narrows" the
    window, or it holds an entry for each "window", as `functools.cache` would.
    """
    guess = Counted(case.guesses)
    game = Graph(case.children, guess)
    known: dict[Any, tuple[float, float]] = {}

    def closed(alpha: float, beta: float) -> bool:
        return alpha > beta if strict else alpha >= beta

    def search(state: str, depth: int, alpha: float, beta: float) -> float:
        if depth == 0 or not (moves := game.moves(state)):
            return game.to_move(state) * game.evaluate(state)
        key = (state, depth, alpha, beta) if table == "window" else (state, depth)
        lower, upper = known.get(key, (-math.inf, math.inf))
        if lower == upper or closed(lower, beta):
            return lower
        if closed(alpha, upper):
            return upper
        if table == "narrows":
            alpha, beta = max(alpha, lower), min(beta, upper)
        best = alpha if hard else -math.inf
        for move in moves:
            best = max(best, -search(move, depth - 1, -beta, -max(alpha, best)))
            if closed(best, beta):
                break
        known[key] = (
            -math.inf if closed(alpha, best) else best,
            math.inf if closed(best, beta) else best,
        )
        return best

    search(game.start, case.depth, -math.inf, math.inf)
    return guess.reads


def enough(case: Case) -> dict[str, int]:
    """The worst of the right styles, with slack: a program may even evaluate everything twice."""
    cut_offs = [(False, False), (True, False), (False, True)]
    styles = product(("one", "narrows", "window"), cut_offs)
    runs = [reads(case, table, *cut_off) for table, cut_off in styles]
    leaves, calls = max(len(set(run)) for run in runs), max(map(len, runs))
    return {"leaves": leaves + leaves // 8, "calls": 2 * calls}


# Small graphs, written for MAX. In these a position is first cut short, and then needed in full.
BOUNDS = [
    written("A:bc b:DE c:E E:f", 3, D=1, f=2),
    written("A:bc b:DE c:E E:fg", 3, D=1, f=2, g=3),
    written("A:bc b:DE c:E D:f E:fg", 3, f=1, g=2),
    written("A:bc b:DE c:E D:f E:fgh", 3, f=2, g=1, h=3),
    written("A:bc b:DE c:F E:g F:g g:H", 4, D=1, H=2),
    written("A:bc b:DE c:E E:f f:G G:hi", 5, D=1, h=2, i=3),
]
# A position is met with two depths left: first with more, or first with less.
DEPTHS = [
    written("A:bc b:D c:E D:f E:b", 4, A=5, b=6, c=1, D=3, E=4, f=2),
    written("A:bc b:DE c:E D:cf E:f", 4, A=2, b=6, c=3, D=1, E=5, f=4),
    written("A:bc b:D c:E D:f E:fb", 4, A=1, b=2, c=5, D=6, E=3, f=4),
    written("A:bc b:DE c:F D:gc F:g", 4, A=2, b=1, c=3, D=6, E=4, F=7, g=5),
]
CUT_OFFS = [
    written("A:bc c:DE", 2, b=2, D=1, E=3),
    written("A:bc b:DE c:FGH", 2, D=3, E=5, F=2, G=9, H=4),
    written("A:bc c:DE D:f f:GH", 4, b=5, E=9, G=2, H=8),
]
# Many moves lead to one position. What settles it is its exact value, or either kind of bound.
EXACT_AGAIN = written("A:bcdefg b:H c:H d:H e:H f:H g:H H:ijk", 3, i=1, j=3, k=2)
BOUND_AGAIN = written("A:bcdefg c:H d:H e:H f:H g:H H:ijk", 3, b=4, i=1, j=3, k=2)
CUT_OFF_AGAIN = written(
    "A:bcdefg c:H d:I e:J f:K g:L H:m I:m J:m K:m L:m m:NOPQ", 4, b=2, N=4, O=3, P=1, Q=5
)
# Below c every result is a bound, and there are 3**20 lines of play through four positions. A table
# of leaves saves calls of `evaluate` there, but no time.
ONLY_BOUNDS = written("A:bc c:D D:cef e:D f:D", 42, b=4)
