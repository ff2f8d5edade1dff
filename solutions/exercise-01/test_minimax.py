"""Each check has fixed trees that catch its mistakes under any seed, then random ones."""

import pytest
from solution import minimax

from grader.games.trees import random_tree, value
from grader.judge import seeded

MAX, MIN = True, False
# Past any stand-in for infinity that a student might type, and exact as a float.
HUGE = 2**400


def check(trees, players=(MAX, MIN)):
    for tree in trees:
        for is_max in players:
            expected = value(tree, is_max)
            assert minimax(tree, is_max) == expected


def sample(label, count, depth, **shape):
    random = seeded(label)
    return [random_tree(random, depth, **shape) for _ in range(count)]


@pytest.mark.hint("A leaf is its own value, and the whole tree may be just a leaf.")
def test_leaves():
    """A leaf, and a choice among leaves"""
    check([7, [4, 8], [8, 4], *sample("leaves", 1, 0), *sample("choices", 2, 1)])


@pytest.mark.hint("MAX picks the best of the moves that MIN has answered.")
def test_max_at_the_root():
    """MAX at the root"""
    check([[[1, 8], [6, 4]], [[7, 2], [1, 9]], *sample("max", 6, 2)], [MAX])


@pytest.mark.fresh_host  # The first example is for MAX. Here the first call is for MIN.
@pytest.mark.hint("When is_max is False, MIN moves first and MAX answers.")
def test_min_at_the_root():
    """MIN at the root"""
    check([[[1, 8], [6, 4]], [[7, 2], [1, 9]], *sample("min", 6, 2)], [MIN])


@pytest.mark.hint("A child can be a tree of any depth, and the turn changes at every level.")
def test_deep_trees():
    """Deep trees"""
    narrow = sample("narrow", 1, 7, widths=(1, 2))
    check([[[[1, 6], [8, 2]], [[4, 3], [9, 7]]], *sample("deep", 2, 4), *narrow])


@pytest.mark.hint("The best value may be 0, or below it. What does your search start from?")
def test_negative_and_zero_values():
    """Negative and zero values"""
    fixed = [0, -4, [-5, -2], [0, -3], [0, 3], [[-6, -2], [-9, -4]], [[0, 5], [-1, 0]]]
    check([*fixed, *sample("negative", 2, 3, leaves=range(-9, 3))])


@pytest.mark.hint("No number is large enough to stand in for infinity. Python has float('inf').")
def test_very_large_values():
    """Very large values"""
    leaves = [HUGE * factor for factor in range(-9, 10)]
    check([[2 * HUGE, HUGE], [-HUGE, -2 * HUGE], *sample("large", 2, 2, leaves=leaves)])


@pytest.mark.hint("A node may have one child or many, and leaves may stand beside lists.")
def test_wide_and_uneven_trees():
    """Wide and uneven trees"""
    wide = [[5] * place + [best] + [5] * (7 - place) for place, best in ((2, 9), (3, 1), (7, 9))]
    uneven = [[[4]], [3, [8, [1, 6]]], [[2, [9]], 5]]
    check([*wide, *uneven, *sample("uneven", 3, 3, widths=range(1, 6), stop=0.4)])


@pytest.mark.hint("Nothing from one call may affect the next, and a value depends on the player.")
def test_repeated_calls():
    """The same tree, asked again"""
    trees = [[[2, 7], [[2, 7]], 4], *sample("again", 1, 3)]
    check(trees, [MAX, MIN, MAX])
