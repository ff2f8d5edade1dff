"""Small piles are quick for any search. Large ones are hopeless for any search without a memo.

Each check has fixed piles, won and lost, that catch its mistakes under any seed, then random
ones. Only the checks that are about order give the amounts unsorted.
"""

import pytest
from solution import can_win

from grader.games.solved import winning_takes
from grader.judge import seeded

QUICK, HOPELESS = 500, 10**9
"""Numbers of positions that a search without a memo visits."""
MOST_MOVES = 120
"""A longer game could take a right program with several calls a move to the recursion limit."""


def whole_tree(sticks, takes):
    """The most positions that a search without a memo visits."""
    sizes = []
    for pile in range(sticks + 1):
        sizes.append(1 + sum(sizes[pile - take] for take in takes if take <= pile))
    return sizes[sticks]


def smallest_proof(sticks, takes):
    """The fewest: it tries the best move first in every won pile, and stops there."""
    won, sizes = [], []
    for pile in range(sticks + 1):
        left = [pile - take for take in takes if take <= pile]
        lost = [sizes[rest] for rest in left if not won[rest]]
        won.append(bool(lost))
        sizes.append(1 + (min(lost) if lost else sum(sizes[rest] for rest in left)))
    return sizes[sticks]


def is_small(sticks, takes):
    return whole_tree(sticks, takes) <= QUICK


def is_large(sticks, takes):
    return sticks <= MOST_MOVES * min(takes) and smallest_proof(sticks, takes) >= HOPELESS


def sample(name, count, fits, piles, amounts, size, order=sorted):
    """Random games, lost and won by turns."""
    random, games = seeded(name), []
    while len(games) < count:
        sticks, takes = random.choice(piles), tuple(order(random.sample(amounts, size)))
        if bool(winning_takes(sticks, takes)) == len(games) % 2 and fits(sticks, takes):
            games.append((sticks, takes))
    random.shuffle(games)
    return games


def check(games):
    for sticks, takes in games:
        expected = bool(winning_takes(sticks, takes))
        assert can_win(sticks, takes) == expected


@pytest.mark.fresh_host
@pytest.mark.weight(0.5)
@pytest.mark.hint("A pile is won if some move leaves a pile that is lost for the opponent.")
def test_one_two_or_three():
    """Taking 1, 2 or 3"""
    # The first example is a lost pile. Here a program's first call is for a won one.
    check((sticks, (1, 2, 3)) for sticks in [7, *seeded("nim").sample(range(1, 10), 9)])


@pytest.mark.weight(0.5)
@pytest.mark.hint("A player who cannot move loses, whether the pile is empty or just too small.")
def test_running_out_of_moves():
    """Running out of moves"""
    check([(0, (1, 2)), (3, (3,)), (1, (2, 3)), (4, (3,)), (4, (5, 9)), (0, (4,)), (7, (3,))])


@pytest.mark.weight(1)
@pytest.mark.hint("The legal moves are the amounts in takes, and no others.")
def test_other_amounts():
    """Other amounts"""
    fixed = [(2, (1, 3, 4)), (4, (1, 3, 4)), (7, (1, 3, 4)), (3, (1, 2)), (8, (1, 2, 3, 4, 5))]
    check([*fixed, *sample("other", 8, is_small, range(5, 15), range(1, 7), 3)])


@pytest.mark.weight(1)
@pytest.mark.hint("Without a move of 1, the game can end with sticks still on the pile.")
def test_amounts_without_one():
    """Amounts that lack 1"""
    fixed = [(7, (2, 5)), (8, (2, 5)), (9, (2, 5)), (5, (2, 3)), (12, (4, 7, 20)), (8, (4, 7))]
    check([*fixed, *sample("without", 8, is_small, range(6, 25), range(2, 10), 2)])


@pytest.mark.weight(0.75)
@pytest.mark.hint("An amount that is too large may be followed by one that fits.")
def test_amounts_in_any_order():
    """Amounts in any order"""
    fixed = [(1, (3, 1)), (2, (1, 5, 2)), (3, (9, 2, 1)), (4, (3, 1, 2)), (6, (4, 1, 3))]
    check([*fixed, *sample("order", 8, is_small, range(3, 15), range(1, 9), 3, order=list)])


@pytest.mark.weight(0.75)
@pytest.mark.hint("What was remembered for one takes does not hold for another.")
def test_the_same_pile_with_other_amounts():
    """The same pile with other amounts"""
    amounts = [(1, 2), (1, 3), (1, 4), (2, 3), (1, 2, 4), (1, 3, 4), (1, 2)]
    check((sticks, takes) for sticks in (6, 7, seeded("same").randint(3, 9)) for takes in amounts)


@pytest.mark.fresh_host
@pytest.mark.timeout(1.5)
@pytest.mark.weight(1.5)
@pytest.mark.hint("Look in the memo before you search a pile, and store the answer afterwards.")
def test_large_piles():
    """Large piles"""
    # The first pile is lost, and would be won with the amounts 1, 2 and 3.
    check([(165, (2, 3, 7)), *sample("large", 3, is_large, range(161, 200), (2, 3, 7), 3)])


@pytest.mark.timeout(1.5)
@pytest.mark.weight(1.5)
@pytest.mark.hint("No simple rule fits every takes. Search, and work each pile out only once.")
def test_large_piles_with_other_amounts():
    """Large piles, with other amounts in each call"""
    fixed = [(119, (1, 3, 4)), (119, (1, 2, 3))]
    check([*fixed, *sample("changing", 2, is_large, range(150, 200), range(2, 10), 4)])


@pytest.mark.timeout(1.5)
@pytest.mark.weight(1.5)
@pytest.mark.hint("The pile may have 200 sticks, and the amounts may be large and in any order.")
def test_the_largest_pile():
    """The largest pile, with large amounts in any order"""
    fixed = [(200, (7, 2, 250, 3, 4)), (200, (3, 120, 2, 4))]
    check([*fixed, *sample("largest", 2, is_large, [200], range(2, 12), 4, order=list)])
