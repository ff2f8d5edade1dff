"""One check is about cutting off on equality, and only that one counts leaves on trees with ties.

The others leave room for `>`, so that it costs the same whether a node gives back its best value
or its bound. Each has fixed trees that catch its mistakes under any seed, then random ones.
"""

import pytest
from labelled import enough, enough_without_equality, label, mirror, refill
from solution import alphabeta

from grader.games.solved import leaves
from grader.games.trees import random_tree, value
from grader.judge import Counted, seeded

MAX, MIN = True, False
HUGE = 2**400


def search(numbers, is_max, limit=enough):
    """Checks the value, and gives what was read and what would have been enough."""
    tree, values = label(numbers)
    evaluate, most = Counted(values), limit(tree, is_max, values)
    expected = value(numbers, is_max)
    assert alphabeta(tree, is_max, evaluate) == expected
    return evaluate, most


def check_values(trees, players=(MAX, MIN)):
    for tree in trees:
        for is_max in players:
            search(tree, is_max)


def check_pruning(trees, players=(MAX, MIN), limit=enough_without_equality):
    """The trees are written for MAX. All values are checked before any count."""
    runs = [
        search(tree if is_max else mirror(tree), is_max, limit)
        for tree in trees
        for is_max in players
    ]
    for evaluate, most in runs:
        evaluate.at_most(leaves=most)


def sample(name, count, depth, **shape):
    random = seeded(name)
    trees = [random_tree(random, depth, **shape) for _ in range(count)]
    if "leaves" in shape:
        return trees
    return [refill(tree, random.sample(range(-500, 500), len([*leaves(tree)]))) for tree in trees]


@pytest.mark.weight(0.5)
@pytest.mark.hint("A leaf is a string, and the whole tree may be just a leaf.")
def test_leaves():
    """The value of a leaf, and of a choice among leaves"""
    check_values([7, [4, 8], [8, 4], list(range(30)), *sample("choices", 2, 1)])


@pytest.mark.weight(1.5)
@pytest.mark.hint("Pruning must never change the value: compare yours with plain minimax.")
def test_values_of_deep_trees():
    """The value of deep trees"""
    check_values([[[1, 8], [6, 4]], [[[1, 6], [8, 2]], [[4, 3], [9, 7]]], *sample("deep", 3, 4)])
    tree, values = label([[1, 8], [6, 4]])
    evaluate = Counted(values)
    for _ in range(2):  # The same call again must give the same answer.
        assert alphabeta(tree, MAX, evaluate) == 4


@pytest.mark.weight(1)
@pytest.mark.hint("The bounds must start beyond every value. Python has float('inf').")
def test_extreme_values():
    """Negative, zero and very large values"""
    fixed = [[-5, -2], [0, -3], [0, 3], [[0, 5], [-1, 0]], [2 * HUGE, HUGE], [-HUGE, -2 * HUGE]]
    check_values([*fixed, *sample("negative", 2, 3, leaves=range(-9, 3))])


@pytest.mark.weight(1.5)
@pytest.mark.hint("Values may tie, a node may have one child, and leaves may stand beside lists.")
def test_ties_and_uneven_trees():
    """Ties, and uneven trees"""
    fixed = [[[3, 3], [3, 1]], [[[4]], 4, [5, [4, 6]]], [3, [8, [1, 6]]], [[2, [9]], 5]]
    shape = {"widths": range(1, 5), "stop": 0.3, "leaves": range(4)}
    check_values([*fixed, *sample("uneven", 4, 4, **shape)])


@pytest.mark.weight(1)
@pytest.mark.hint("Once MIN has a reply that is worse than what MAX already has, stop.")
def test_cut_offs_at_min():
    """Cutting off MIN's moves"""
    check_pruning([[[3, 12, 8], [2, 4, 6], [14, 5, 1]], *sample("min", 3, 2, widths=[4])], [MAX])


@pytest.mark.fresh_host  # The first example is for MAX. Here the first call is for MIN.
@pytest.mark.weight(1)
@pytest.mark.hint("Once MAX has a reply that is better than what MIN already has, stop.")
def test_cut_offs_at_max():
    """Cutting off MAX's moves"""
    check_pruning([[[3, 12, 8], [2, 4, 6], [14, 5, 1]], *sample("max", 3, 2, widths=[4])], [MIN])


@pytest.mark.weight(1)
@pytest.mark.hint("A bound that was found three levels up can cut off here too.")
def test_deep_cut_offs():
    """Cut-offs by a bound from far above"""
    check_pruning([[5, [[[2, 8], 7], 9]], [[6, [[[9, 1], 8], 4]]], [5, [[[2, 8]]], 6]])


@pytest.mark.weight(0.5)
@pytest.mark.hint("A value that only equals the other player's bound cuts off too.")
def test_cut_offs_on_equality():
    """Cut-offs where the bounds meet"""
    tied = [[3, [3, 1]], [[4, 6], [4, 9], [7, 4, 2]], [5, [[[5, 8], 2], 9]]]
    bound_comes_back = [[5, [[1, 2], 9]], [4, [7, [3, 1], [8, 6]]]]
    large = sample("tied", 1, 4, widths=[3], leaves=range(6))
    check_pruning([*tied, *bound_comes_back, *large], limit=enough)


@pytest.mark.weight(1)
@pytest.mark.hint("On a large tree, every kind of cut-off counts.")
def test_large_trees():
    """Pruning large trees"""
    check_pruning([*sample("large", 1, 4, widths=[3]), *sample("narrow", 1, 7, widths=[2])])
