"""Leaves are counted where all values differ. Only the last check has ties, for `>=`.

Each check has fixed trees that catch its mistakes under any seed, then random ones. A tree is
written for MAX, and mirrored for MIN.
"""

from math import ceil

import pytest
from estimated import (
    answer,
    backwards,
    distinct_tree,
    enough,
    evaluator,
    noisy,
    perfect,
    played,
    written,
)
from solution import ordered_search

from grader.games import MAX, MIN, ConnectFour, Nim, TicTacToe
from grader.games.trees import random_tree
from grader.judge import seeded

DEEP = [[[1, 6], [8, 2]], [[4, 3], [9, 7]]]


def games(trees, depth, opinion, players=(MAX, MIN)):
    return [written(tree, player, depth, opinion) for tree in trees for player in players]


def check_values(positions):
    for position in positions:
        expected = answer(position)
        assert ordered_search(*position) == expected


def check_pruning(positions, most=None):
    """All values come first, one with a misleading estimate: just to follow it is no search."""
    limits = [most or enough(position) for position in positions]
    player = positions[0].game.to_move(positions[0].state)
    check_values([*positions, written([[3, 8], [6, 5]], player, 2, backwards)])
    for position, limit in zip(positions, limits, strict=True):
        evaluator(position).at_most(leaves=limit)


def sample(name, count, depth, **shape):
    random = seeded(name)
    return [distinct_tree(random, depth, **shape) for _ in range(count)]


def banded(name):
    """Each move has a range of values to itself, so only the order at the root matters."""
    random = seeded(name)
    return [random.sample(range(20 * n, 20 * n + 20), 3) for n in random.sample(range(4), 4)]


@pytest.mark.weight(1)
@pytest.mark.hint("At depth 0, return what game.evaluate gives. The estimate is only for order.")
def test_depth_limit():
    """The value at each depth"""
    for depth in (0, 1, 2):
        check_values(games([DEEP], depth, backwards))
    check_values(games(sample("depth", 1, 3), 2, backwards))


@pytest.mark.weight(0.5)
@pytest.mark.hint("MAX should try first the move whose next state has the highest estimate.")
def test_order_for_max():
    """MAX tries its likeliest move first"""
    check_pruning(games([[[1, 2], [8, 9], [3, 4]], banded("max")], 2, perfect, [MAX]))


@pytest.mark.fresh_host  # The first example is for MAX. Here the first call is for MIN.
@pytest.mark.weight(0.5)
@pytest.mark.hint("The estimate is for MAX, so MIN should try the lowest first.")
def test_order_for_min():
    """MIN tries its likeliest move first"""
    check_pruning(games([[[1, 2], [8, 9], [3, 4]], banded("min")], 2, perfect, [MIN]))


@pytest.mark.weight(0.75)
@pytest.mark.hint("Order the replies too, for the player who makes them.")
def test_order_below_the_root():
    """Ordering the replies"""
    check_pruning(games([[[[7, 8], [5, 6]], [[11, 12], [1, 2]]]], 3, perfect))


@pytest.mark.weight(0.5)
@pytest.mark.hint("Among leaves too, the right one first makes the others needless.")
def test_order_at_the_last_level():
    """Ordering the moves that lead to leaves"""
    check_pruning(games([[[5, 6, 7], [9, 8, 2], [10, 1, 11]]], 2, perfect))


@pytest.mark.weight(1)
@pytest.mark.hint("A state with no moves is a leaf, even with depth to spare.")
def test_finished_games():
    """Games that end before the limit"""
    fixed = [7, [3, [8, [1, 6]]], [[0, [-9]], -5], [[1000]], [[-1000]]]
    check_values(games([*fixed, *sample("finished", 1, 3, stop=0.4)], 6, backwards))


@pytest.mark.weight(1)
@pytest.mark.hint("A move that looks bad may be the best. Only a cut-off lets you skip it.")
def test_misleading_estimates():
    """The value when the estimate is wrong"""
    wide = [[5, 9, 7, 8, 6, 4, 11, 12], 1, 2, 3, 0, -1, -2, -3]
    positions = games([wide, DEEP, *sample("misleading", 1, 2)], 3, backwards)
    check_values([*positions, positions[0]])


@pytest.mark.weight(0.5)
@pytest.mark.hint("Moves with the same estimate are still different moves. Try them all.")
def test_ties():
    """Ties among estimates, and among values"""
    tied = random_tree(seeded("ties"), 2, leaves=range(4))
    check_values(games([[1, 5, 2], [[3, 3], [3, 1]], [[4, 2, 6], [7, 3, 8], 1], tied], 3, None))


@pytest.mark.weight(1)
@pytest.mark.hint("`estimate` takes the state that a move leads to. A win is worth WIN here.")
def test_real_games():
    """Values in Nim, tic-tac-toe and Connect Four"""
    random, noughts, four = seeded("real"), TicTacToe(), ConnectFour()
    opening = "".join(random.choices("1234567", k=5))
    states = [
        (Nim(), (4, MAX), 4),
        (Nim(), (5, MIN), 3),
        (Nim(), (6, MAX), 2),
        *((noughts, board, 3) for board in ("XOX.O.X..", "XOXXO.OX.")),
        (noughts, "X.O.O...X", 2),
        (four, four.after("12121"), 2),
        (four, four.after(opening), 1),
    ]
    check_values([played(*each, random) for each in states])


@pytest.mark.weight(1.25)
@pytest.mark.hint("With the best move always first, every cut-off comes as early as it can.")
def test_perfect_estimate():
    """The Knuth-Moore minimum, with a perfect estimate"""
    for width, depth, fixed in ((2, 3, [DEEP]), (4, 2, []), (3, 4, [])):
        trees = [*fixed, *sample(f"perfect {width} {depth}", 1, depth, widths=[width])]
        minimum = width ** ceil(depth / 2) + width ** (depth // 2) - 1
        check_pruning(games(trees, depth, perfect), minimum)


@pytest.mark.weight(1)
@pytest.mark.hint("Sort all the moves, pass both bounds down, and cut off when they meet.")
def test_noisy_estimate():
    """Pruning with an estimate that is often wrong"""
    fixed = [[5, [[1, 2], 9]], [5, [[[2, 8], 7], 9]], [[3, 4], 3]]
    order_of_the_rest = [[[1, 2], [3, 4], [8, 9]], [[3, 4], [1, 2], [8, 9]]]
    opinion = noisy(seeded("noise"))
    check_pruning(
        games(fixed, 4, perfect)
        + games(order_of_the_rest, 2, lambda truth: 10 if truth == 1 else truth)
        + games(sample("noisy", 1, 4), 4, opinion)
        + games(sample("cut short", 1, 4), 3, opinion)
    )
