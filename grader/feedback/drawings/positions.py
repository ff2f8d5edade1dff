"""A position of a game: a pile of sticks, a board, or a written-out game as a tree."""

from collections.abc import Sequence
from typing import Any

from grader.course.model import Drawing
from grader.course.practice import Case
from grader.games import GAMES, MAX, ConnectFour, Game, Graph, Nim
from grader.games.solved import winning_takes
from grader.results import Board, Picture, Sticks, Tree, TreeNode
from grader.sandbox.program.answers import PublicAnswer
from grader.sandbox.program.display import show

_MOST_STICKS = 30
_MOST_NODES = 60


def draw(drawing: Drawing, case: Case, answer: PublicAnswer) -> Picture | None:
    args, _ = case.call.arguments()
    if drawing.kind == "sticks":
        has_takes = len(args) > 1 and type(args[1]) in (tuple, list)
        return _sticks(args[0], args[1] if has_takes else drawing.takes, drawing.last_stick_wins)
    game, state = (GAMES[drawing.game](), args[0]) if drawing.kind == "board" else args[:2]
    if isinstance(game, Nim):
        return _sticks(state[0], game.takes, game.last_stick_wins)
    if isinstance(game, Graph):
        return _graph(game, state)
    if isinstance(game, ConnectFour) and "/" not in state:
        state = game.after(state)
    if drawing.answer == "move":
        return board(game, state, case.answers, answer.value)
    return board(game, state)


def _sticks(count: Any, takes: Sequence[int], last_stick_wins: bool) -> Sticks | None:
    if type(count) is not int or not 0 <= count <= _MOST_STICKS:
        return None
    return Sticks(count, next(iter(winning_takes(count, takes, last_stick_wins)), None))


def board(game: Game, state: Any, right: Sequence[Any] = (), played: Any = None) -> Board:
    """A square that can be played shows its move."""
    before = game.show(state).split("\n")
    cells = [list(row) for row in before]
    squares = {}
    for move in game.moves(state):
        after = game.show(game.play(state, move)).split("\n")
        row = next(n for n, line in enumerate(after) if line != before[n])
        column = next(n for n, mark in enumerate(after[row]) if mark != before[row][n])
        cells[row][column], squares[move] = str(move), (row, column)
    caption = f"{'X' if game.to_move(state) == MAX else 'O'} to move."
    if not squares:
        won = game.winner(state)
        caption = f"{'X' if won == MAX else 'O'} has won." if won else "The game is drawn."
    marked = tuple(square for move, square in squares.items() if move in right)
    is_wrong = type(played) in (int, float) and played not in right
    return Board(
        tuple(map(tuple, cells)), caption, marked, squares.get(played) if is_wrong else None
    )


def _graph(game: Graph, start: str) -> Tree | None:
    """A position that several moves lead to is drawn under each."""
    count = 0

    def node(state: str) -> TreeNode:
        nonlocal count
        if (count := count + 1) > _MOST_NODES:
            raise ValueError("too large to draw")
        value = game.evaluate(state)
        label = state if value is None else f"{state}={show(value)}"
        player = "MAX" if game.to_move(state) == MAX else "MIN"
        return TreeNode(player, label, tuple(map(node, game.moves(state))))

    return Tree(node(start), "Each position, with what game.evaluate gives for it.")
