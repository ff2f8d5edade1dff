"""Games with estimates, and their right answers, for the suite and the practice inputs."""

from collections.abc import Callable, Iterator
from random import Random
from string import ascii_lowercase
from typing import Any, NamedTuple

from grader.games import MAX, Game, Graph
from grader.games.solved import cut_offs, leaves
from grader.games.trees import Tree, random_tree
from grader.judge import Counted

Opinion = Callable[[float], float]
"""What an estimate makes of a state's true value."""


class Position(NamedTuple):
    """The arguments of one call."""

    game: Game
    state: Any
    depth: int
    estimate: Counted


def perfect(truth: float) -> float:
    return truth


def backwards(truth: float) -> float:
    return -truth


def noisy(random: Random) -> Opinion:
    return lambda truth: truth + random.uniform(-60, 60)


def distinct_tree(random: Random, depth: int, **shape: Any) -> Tree:
    """A random tree whose leaves all differ."""
    numbers = iter(random.sample(range(-99, 100), 199))

    def fill(node: Tree) -> Tree:
        return [fill(child) for child in node] if isinstance(node, list) else next(numbers)

    return fill(random_tree(random, depth, **shape))


def written(tree: Tree, player: int, depth: int, opinion: Opinion | None) -> Position:
    """A tree as a game, mirrored if MIN is to move. With no opinion, all estimates tie.

    An estimate is a rank among rival moves, so it tells their order and not their values.
    """
    children: dict[str, Any] = {}
    guesses: dict[str, int] = {}
    taken = set(leaves(tree))
    spare = (guess for guess in range(10, 500) if guess not in taken)

    def visit(node: Tree, mover: int) -> str:
        round, place = divmod(len(guesses), 26)
        name = f"{ascii_lowercase[place]}{round or ''}"
        name = name.upper() if mover == MAX else name
        guesses[name] = player * (next(spare) if isinstance(node, list) else node)
        if isinstance(node, list):
            children[name] = []  # Before its children, so that the start is listed first.
            children[name] += [visit(child, -mover) for child in node]
        return name

    start = visit(tree, player)
    if len(guesses) <= 26:
        children = {name: "".join(moves) for name, moves in children.items()}
    plain, estimates = Graph(children, guesses.get), dict.fromkeys(guesses, 0)

    def rank(state: str, left: int, opinion: Opinion) -> None:
        moves = plain.moves(state) if left else []
        order = sorted(moves, key=lambda move: opinion(player * value(plain, move, left - 1)))
        for place, move in enumerate(order, 1):
            estimates[move] = player * 100 * place
            rank(move, left - 1, opinion)

    if opinion:
        rank(start, depth, opinion)
    return Position(Graph(children, Counted(guesses)), start, depth, Counted(estimates))


def played(game: Game, state: Any, depth: int, random: Random) -> Position:
    """A state of a real game, with estimates that are drawn by lot."""

    def reached(state: Any, left: int) -> Iterator[Any]:
        yield state
        for move in game.moves(state) if left else ():
            yield from reached(game.play(state, move), left - 1)

    estimates = {each: random.randrange(5) for each in reached(state, depth)}
    return Position(game, state, depth, Counted(estimates))


def value(game: Game, state: Any, depth: int) -> float:
    if depth == 0 or not (moves := game.moves(state)):
        return game.evaluate(state)
    values = [value(game, game.play(state, move), depth - 1) for move in moves]
    return max(values) if game.to_move(state) == MAX else min(values)


def answer(position: Position) -> float:
    """The right value. Working it out does not count as reading."""
    game, state, depth, _ = position
    if isinstance(game, Graph):
        game = Graph(game.arguments[0], evaluator(position).values.get)
    return value(game, state, depth)


def evaluator(position: Position) -> Counted:
    """What counts the leaves of a written-out game."""
    return position.game.arguments[1]


def enough(position: Position) -> int:
    """How many leaves textbook alpha-beta reads, with the moves in order of the estimate."""
    game, start, depth, estimate = position

    def ordered(state: str, left: int) -> Any:
        if left == 0 or not (moves := game.moves(state)):
            return state
        moves.sort(key=lambda move: -game.to_move(state) * estimate.values[move])
        return [ordered(move, left - 1) for move in moves]

    tree = ordered(start, depth)
    skipped = cut_offs(tree, game.to_move(start) == MAX, evaluator(position).values)
    return len([*leaves(tree)]) - len(skipped)
