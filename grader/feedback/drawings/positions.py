"""Draws a position of a game: as a pile of sticks, as a board, or for a `Graph` as a tree."""

from collections.abc import Sequence
from typing import Any

from grader.course.model import Drawing
from grader.course.practice import Case
from grader.games import GAMES, MAX, ConnectFour, Game, Graph, Nim
from grader.games.solved import winning_takes
from grader.picture_data import Board, Picture, Sticks, Tree, TreeNode
from grader.sandbox.program.answers import PublicAnswer
from grader.sandbox.program.display import show

_MAX_STICKS = 30
_MAX_NODES = 60


def draw(drawing: Drawing, case: Case, answer: PublicAnswer) -> Picture | None:
    """Return a picture of the game position in a practice input's arguments.

    Return None for a pile of sticks that is too large to draw.
    """
    args, _ = case.call.arguments()
    if drawing.kind == "sticks":
        has_takes = len(args) > 1 and type(args[1]) in (tuple, list)
        return _sticks(args[0], args[1] if has_takes else drawing.takes, drawing.last_stick_wins)
    if drawing.kind == "board":
        game, state = GAMES[drawing.game](), args[0]
    else:
        game, state = args[:2]
    if isinstance(game, Nim):
        return _sticks(state[0], game.takes, game.last_stick_wins)
    if isinstance(game, Graph):
        return _graph(game, state)
    if isinstance(game, ConnectFour) and "/" not in state:
        state = game.after(state)  # The argument is a list of moves, such as "443".
    if drawing.answer == "move":
        return board(game, state, case.answers, answer.value)
    return board(game, state)


def _sticks(count: Any, takes: Sequence[int], last_stick_wins: bool) -> Sticks | None:
    if type(count) is not int or not 0 <= count <= _MAX_STICKS:
        return None
    return Sticks(count, next(iter(winning_takes(count, takes, last_stick_wins)), None))


def board(game: Game, state: Any, right: Sequence[Any] = (), played: Any = None) -> Board:
    """Return a picture of a board, in which each playable square is labelled with its move.

    The moves in `right` are marked as right. `played` is marked as wrong, unless it is one of them.
    """
    rows = game.show(state).split("\n")
    cells = [list(row) for row in rows]
    squares = {}
    for move in game.moves(state):
        rows_after = game.show(game.play(state, move)).split("\n")
        row = next(n for n, line in enumerate(rows_after) if line != rows[n])
        column = next(n for n, mark in enumerate(rows_after[row]) if mark != rows[row][n])
        cells[row][column] = str(move)
        squares[move] = row, column

    if squares:
        caption = f"{_mark_of(game.to_move(state))} to move."
    elif winner := game.winner(state):
        caption = f"{_mark_of(winner)} has won."
    else:
        caption = "The game is drawn."
    right_squares = tuple(square for move, square in squares.items() if move in right)
    is_wrong = type(played) in (int, float) and played not in right
    wrong_square = squares.get(played) if is_wrong else None
    return Board(tuple(map(tuple, cells)), caption, right_squares, wrong_square)


def _mark_of(player: int) -> str:
    return "X" if player == MAX else "O"


def _graph(game: Graph, start: str) -> Tree:
    """Return a `Graph` game as a tree. Raise ValueError if it has too many nodes to draw.

    A position that several moves lead to appears once under each of them.
    """
    count = 0

    def node(state: str) -> TreeNode:
        nonlocal count
        count += 1
        if count > _MAX_NODES:
            raise ValueError("too large to draw")
        value = game.evaluate(state)
        label = state if value is None else f"{state}={show(value)}"
        player = "MAX" if game.to_move(state) == MAX else "MIN"
        return TreeNode(player, label, tuple(map(node, game.moves(state))))

    return Tree(node(start), "Each position, with what game.evaluate gives for it.")
