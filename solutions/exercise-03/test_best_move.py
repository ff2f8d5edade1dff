"""Every pile from 1 to 18 is tried. No one move is right for all the won piles of a check."""

import pytest
from solution import best_move

from grader.judge import seeded


def check(*piles):
    for sticks in seeded(str(piles)).sample(piles, len(piles)):
        right_moves = [sticks % 4] if sticks % 4 else [1, 2, 3]
        assert best_move(sticks) in right_moves


@pytest.mark.weight(1)
@pytest.mark.hint("A player who can take all that is left should do so.")
def test_taking_the_last_sticks():
    """Taking the last sticks"""
    check(1, 2, 3)


@pytest.mark.fresh_host  # No move from an earlier call can be left in a global variable.
@pytest.mark.weight(1)
@pytest.mark.hint("When every move loses, one of them must still be played.")
def test_lost_positions():
    """A legal move in a lost position"""
    check(4, 8, 12, 16)


@pytest.mark.weight(2)
@pytest.mark.hint("The winning move leaves a pile that is lost for the opponent.")
def test_leaving_a_lost_pile():
    """Leaving the opponent a lost pile"""
    check(5, 6, 7)


@pytest.mark.weight(2)
@pytest.mark.hint("Search to the end of the game, however far away it is.")
def test_several_moves_ahead():
    """Looking several moves ahead"""
    check(9, 10, 11, 13, 14)


@pytest.mark.fresh_host  # A program's first call is for a large pile.
@pytest.mark.weight(2)
@pytest.mark.hint("The same rule holds for every pile, up to 18 sticks.")
def test_the_largest_piles():
    """The largest piles"""
    check(15)
    check(18)


@pytest.mark.weight(1)
@pytest.mark.hint("Nothing from one call may affect the next.")
def test_piles_in_any_order():
    """Piles in any order"""
    for sticks in (17, 2, 7, 2, 5):
        check(sticks)
