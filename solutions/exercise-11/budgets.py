"""Trees whose best move changes with depth, and the moves that a right program may choose."""

from collections.abc import Callable
from functools import cache
from itertools import accumulate, count, takewhile
from random import Random
from string import ascii_lowercase
from typing import Any, NamedTuple

from grader.games import MAX, Game, Graph


class Tree(NamedTuple):
    children: dict[str, Any]
    guesses: dict[str, int]

    @property
    def game(self) -> Graph:
        return Graph(self.children, self.guesses.__getitem__)

    def mirror(self) -> "Tree":
        """The same tree for the other player."""
        children = {
            name.swapcase(): [child.swapcase() for child in moves]
            for name, moves in self.children.items()
        }
        return Tree(children, {name.swapcase(): -guess for name, guess in self.guesses.items()})


def written(moves: str, **guesses: int) -> Tree:
    """`written("A:bc", b=3)`: A leads to b and c. A guess that is not given is 0."""
    children = dict(entry.split(":") for entry in moves.split())
    return Tree(children, dict.fromkeys(filter(str.isalpha, moves), 0) | guesses)


def layered(*rows: list[int]) -> Tree:
    """The guesses after one move, after two, and so on. All in a row have equally many moves."""
    numbers = count(1)
    tree, parents = Tree({}, {"A": 0}), ["A"]
    for depth, row in enumerate(rows):
        places = [divmod(next(numbers), 26) for _ in row]
        names = [f"{ascii_lowercase[place]}{lap or ''}" for lap, place in places]
        names = [name.upper() if depth % 2 else name for name in names]
        width = len(names) // len(parents)
        for number, parent in enumerate(parents):
            tree.children[parent] = names[number * width : (number + 1) * width]
        tree.guesses.update(zip(names, row, strict=True))
        parents = names
    return tree


def random_layers(random: Random, *sizes: int) -> Tree:
    return layered(*(random.sample(range(-99, 100), size) for size in sizes))


def best_moves(game: Game, state: Any, depth: int) -> list[Any]:
    @cache
    def value(state: Any, depth: int) -> float:
        if depth == 0 or not (moves := game.moves(state)):
            return game.evaluate(state)
        best = max if game.to_move(state) == MAX else min
        return best(value(game.play(state, move), depth - 1) for move in moves)

    best = value(state, depth)
    return [move for move in game.moves(state) if value(game.play(state, move), depth - 1) == best]


def height(game: Game, state: str) -> int:
    return max((1 + height(game, move) for move in game.moves(state)), default=0)


def most_calls(game: Game, state: str, depth: int) -> int:
    """What plain minimax evaluates in one search."""
    if depth == 0 or not (moves := game.moves(state)):
        return 1
    return sum(most_calls(game, move, depth - 1) for move in moves)


def fewest_calls(game: Game, state: str, depth: int) -> int:
    """What even a perfectly ordered search evaluates, if it remembers all earlier depths."""

    def proof(state: str, depth: int, chooses: bool) -> int:
        """One side needs to show only one move, against every move of the other's."""
        if depth == 0 or not (moves := game.moves(state)):
            return int(depth == 0)
        sizes = [proof(move, depth - 1, not chooses) for move in moves]
        return min(sizes) if chooses else sum(sizes)

    moves = game.moves(state)
    return min(sum(proof(move, depth - 1, move != best) for move in moves) for best in moves)


def accepted(tree: Tree, budget: int) -> list[str]:
    """The best moves of each depth, from the last that minimax finishes to the last possible."""
    game, start = tree.game, tree.game.start
    depths = range(1, height(game, start) + 1)

    def depths_paid_for(cost: Callable[[Game, str, int], int]) -> int:
        totals = accumulate(cost(game, start, depth) for depth in depths)
        return len(list(takewhile(lambda total: total <= budget, totals)))

    sure, possible = depths_paid_for(most_calls), depths_paid_for(fewest_calls)
    return sorted({move for d in range(sure, possible + 1) for move in best_moves(game, start, d)})


def enough_to_solve(tree: Tree) -> int:
    """Plain minimax to the end of the game and one depth more, then the same again as slack."""
    game, start = tree.game, tree.game.start
    return 2 * sum(most_calls(game, start, depth + 1) for depth in range(height(game, start) + 1))


# Trees written for MAX. Where only the root has a choice, nothing can be pruned: each depth costs
# every program the same, so exactly one depth is right.
ONE_DEPTH = [layered([1, 3, 2]), layered([-1, -3, -2]), layered([-2, -1, 0])]
TWO_DEPTHS = [layered([1, 2, 3], [6, 5, 4]), layered([1, 3, 2], [5, 4, 6])]
# The first move or two of an unfinished depth look better than the last depth's best.
LINES = [
    layered([1, 2, 3], [5, 6, 4], [9, 7, 8], [2, 1, 3]),
    layered([-3, -1, -2], [-5, -6, -4], [-2, -1, -3], [1, 3, 2]),
]
# The second depth costs twice the first, so a budget can cover either but not both.
WIDENING = layered([3, 1, 2], [5, 4, 7, 6, 9, 8], [1, 2, 8, 9, 3, 4])
# The best reply is not the first, and some lines end early.
REPLIES = [
    written("A:bcd b:EF c:G", b=3, c=1, d=2, E=5, F=1, G=4),
    written("A:bcd c:E E:fg", b=2, c=1, d=3, E=0, f=1, g=4),
    written("A:bcd b:E E:f f:G", b=1, c=3, d=2, E=1, f=2, G=4),
    written("A:bcd b:E c:F F:g g:H", b=3, c=1, d=2, E=4, F=1, g=2, H=5),
]
