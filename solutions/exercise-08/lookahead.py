"""Small games and their right answers, for the suite and the practice inputs.

A game is written as a sketch, with MAX to move. `(guess, child, ...)` is a state with moves, a
number is a finished state that nobody has won, and WON is a win for whoever has just moved.
"""

from random import Random
from string import ascii_lowercase
from typing import Any

from grader.games import MAX, WIN, Game, Graph
from grader.judge import Counted

WON = "won"


def graph(sketch: Any, player: int) -> tuple[Graph, str]:
    """The game and its first state. With MIN to move, it is the mirror image."""
    children: dict[str, Any] = {}
    guesses, winners = {}, {}
    names: list[str] = []

    def visit(node: Any, mover: int) -> str:
        round, place = divmod(len(names), 26)
        name = f"{ascii_lowercase[place]}{round or ''}"
        names.append(name := name.upper() if mover == MAX else name)
        if node == WON:
            winners[name] = -mover
            return name
        guess, *below = node if isinstance(node, tuple) else (node,)
        guesses[name] = player * guess
        if below:
            children[name] = []  # Before its children, so that the start is listed first.
            children[name] += [visit(child, -mover) for child in below]
        return name

    start = visit(sketch, player)
    if len(names) <= 26:
        children = {name: "".join(moves) for name, moves in children.items()}
    return Graph(children, Counted(guesses), winners), start


def random_sketch(random: Random, depth: int, won: float = 0, over: float = 0) -> Any:
    """Below the root, a state is won with chance `won`, and else finished with chance `over`."""
    guesses = iter(random.sample(range(-99, 100), 199))

    def node(left: int) -> Any:
        if left < depth and random.random() < won:
            return WON
        if left == 0 or (left < depth and random.random() < over):
            return next(guesses)
        return (next(guesses), *(node(left - 1) for _ in range(random.choice((2, 2, 3)))))

    return node(depth)


def random_state(random: Random, game: Game, moves: int) -> Any:
    """A state after that many moves, in which the game goes on."""
    state = game.start
    for _ in range(moves):
        state = game.play(state, random.choice(game.moves(state)))
        if not game.moves(state):
            return random_state(random, game, moves)
    return state


def value(game: Game, state: Any, depth: int, played: int = 0) -> float:
    if winner := game.winner(state):
        return winner * (WIN - played)
    if played == depth or not (moves := game.moves(state)):
        return game.evaluate(state)
    values = [value(game, game.play(state, move), depth, played + 1) for move in moves]
    return max(values) if game.to_move(state) == MAX else min(values)


def best_moves(game: Game, state: Any, depth: int) -> list[Any]:
    values = {move: value(game, game.play(state, move), depth, 1) for move in game.moves(state)}
    best = (max if game.to_move(state) == MAX else min)(values.values())
    return [move for move in values if values[move] == best]
