"""Public inputs for counterexamples and diagnosis, smallest first."""

from collections.abc import Iterator
from typing import Any

from lookahead import WON, best_moves, graph

from grader.games import MAX, MIN, ConnectFour, Game, Nim, TicTacToe

# Each sketch comes with the depths that it is searched to.
VALUES: list[tuple[Any, tuple[int, ...]]] = [
    ((1, 2), (0, 1, 2)),
    ((1, WON), (1, 3)),
    (WON, (0, 2)),
    ((1, 2, 3), (1,)),
    ((1, -2, -3), (1,)),
    ((1, (2, 3)), (1, 2)),
    ((1, (2, WON)), (1, 2, 3)),
    ((1, (2, 4, 3)), (2,)),
    ((1, (2, (3, WON)), WON), (4,)),
    ((1, (2, (3, (4, 5), (7, 6)))), (3,)),
    ((1, (2, WON), (3, (4, (5, WON)))), (5,)),
    ((1, (6, 2, 7), (5, 4, 3)), (2,)),
]
MOVES: list[tuple[Any, tuple[int, ...]]] = [
    ((1, 2, 3), (1,)),
    ((1, -2, -3), (1,)),
    ((1, (4, 2), (3, 5)), (1, 2)),
    ((1, (2, (3, WON)), WON), (3,)),
    ((1, WON, (2, (3, WON))), (3,)),
    ((1, (2, WON), (3, WON)), (2,)),
    ((1, (4, 2), (3, 2, 1)), (2,)),
    ((1, (2, (7, 3)), (4, (5, 6))), (2, 3)),
    ((1, (2, WON), (3, (4, (5, WON)))), (4,)),
    ((1, (3, (4, (5, WON))), (2, WON)), (4,)),
]
FOUR = ConnectFour()
REAL: list[tuple[Game, Any, int]] = [
    (Nim(3), (3, MAX), 3),
    (Nim(5), (5, MIN), 4),
    (Nim(7), (7, MAX), 5),
    (TicTacToe(), "XOXXOO.X.", 3),
    (TicTacToe(), "XO.XO....", 3),
    (TicTacToe(), "X.O.X.O.X", 1),
    (TicTacToe(), "X.O.X....", 2),
    (FOUR, FOUR.after("1212122121213434344343435656566565"), 2),
]


def positions(sketches: list[tuple[Any, tuple[int, ...]]]) -> Iterator[tuple[Game, Any, int]]:
    for sketch, depths in sketches:
        for depth in depths:
            for player in (MAX, MIN):
                yield *graph(sketch, player), depth
    yield from REAL


def calls() -> Iterator[str | tuple[str, list[Any]]]:
    for position in positions(VALUES):
        yield f"search{position}"
    for position in positions(MOVES):
        if position[0].moves(position[1]):
            yield f"choose_move{position}", best_moves(*position)
