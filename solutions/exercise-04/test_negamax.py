"""Each check has fixed cases that catch its mistakes under any seed, then random ones."""

import pytest
from solution import min_via_max, negamax

from grader.games.trees import random_tree, value
from grader.judge import seeded

MAX, MIN = 1, -1
# Past any stand-in for infinity that a student might type, and exact as a float.
HUGE = 2**400


def check(trees, colors=(MAX, MIN)):
    for tree in trees:
        for color in colors:
            expected = color * value(tree, color == MAX)
            assert negamax(tree, color) == expected


def sample(label, count, depth, **shape):
    random = seeded(label)
    return [random_tree(random, depth, **shape) for _ in range(count)]


@pytest.mark.weight(1.5)
@pytest.mark.hint("Either number may be the smaller, and they may be equal, zero or negative.")
def test_min_via_max():
    """The smaller of two numbers"""
    fixed = [(2, 8), (5, 5), (0, 4), (0, -4), (-2, -8), (-6, 1), (HUGE, 2 * HUGE)]
    for a, b in [*fixed, *sample("pairs", 3, 1, leaves=range(-99, 99), widths=[2])]:
        assert min_via_max(a, b) == min(a, b)
        assert min_via_max(b, a) == min(a, b)


@pytest.mark.weight(1)
@pytest.mark.hint("A leaf is scored for MAX, but the answer is for the side to move.")
def test_leaves():
    """A leaf, for either side"""
    check([7, -4, 0, *sample("leaves", 1, 0)])


@pytest.mark.weight(1.5)
@pytest.mark.hint("A child's value is the opponent's. What is it worth to you?")
def test_max_at_the_root():
    """MAX at the root"""
    fixed = [[[1, 8], [6, 4]], [4, 8], [[7, 2], [1, 9]]]
    check([*fixed, *sample("max", 5, 2), fixed[0]], [MAX])


@pytest.mark.fresh_host  # The first example is for MAX. Here the first call is for MIN.
@pytest.mark.weight(1.5)
@pytest.mark.hint("With color -1, the answer is what the tree is worth to MIN.")
def test_min_at_the_root():
    """MIN at the root"""
    fixed = [[[1, 8], [6, 4]], [4, 8], [[7, 2], [1, 9]]]
    check([*fixed, *sample("min", 5, 2), fixed[0]], [MIN])


@pytest.mark.weight(1.5)
@pytest.mark.hint("A child can be a tree of any depth, and the side changes at every level.")
def test_deep_trees():
    """Deep trees"""
    narrow = sample("narrow", 1, 7, widths=(1, 2))
    check([[[[1, 6], [8, 2]], [[4, 3], [9, 7]]], *sample("deep", 2, 4), *narrow])


@pytest.mark.weight(1)
@pytest.mark.hint("The best value may be 0, or far below it. What does your search start from?")
def test_extreme_values():
    """Negative, zero and very large values"""
    fixed = [[-5, -2], [0, -3], [0, 3], [2 * HUGE, HUGE], [-HUGE, -2 * HUGE]]
    check([*fixed, *sample("negative", 2, 3, leaves=range(-9, 3))])


@pytest.mark.weight(1)
@pytest.mark.hint("A node may have one child or many, and leaves may stand beside lists.")
def test_wide_and_uneven_trees():
    """Wide and uneven trees"""
    wide = [[5] * place + [best] + [5] * (7 - place) for place, best in ((2, 9), (3, 1), (7, 9))]
    uneven = [[[4]], [3, [8, [1, 6]]], [[2, [9]], 5], [[2, 7], [[2, 7]], 4]]
    check([*wide, *uneven, *sample("uneven", 3, 3, widths=range(1, 6), stop=0.4)])
