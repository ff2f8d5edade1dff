"""Every pile from 0 to 18 is tried. Past the first two checks, each has wins and losses."""

import pytest
from solution import negamax

from grader.judge import seeded


def check(*piles):
    for sticks in seeded(str(piles)).sample(piles, len(piles)):
        expected = 1 if sticks % 4 else -1
        assert negamax(sticks) == expected


@pytest.mark.weight(1)
@pytest.mark.hint("With no stick left, the opponent has just taken the last one.")
def test_the_empty_pile():
    """The empty pile"""
    check(0)


@pytest.mark.weight(1)
@pytest.mark.hint("A player who can take all that is left wins at once.")
def test_winning_in_one_move():
    """Winning in one move"""
    check(1, 2, 3)


@pytest.mark.weight(2)
@pytest.mark.hint("A pile is won if some move leaves the opponent a lost one.")
def test_leaving_a_lost_pile():
    """Leaving the opponent a lost pile"""
    check(4, 5, 6, 7, 8)


@pytest.mark.weight(2)
@pytest.mark.hint("Search to the end of the game, however far away it is.")
def test_several_moves_ahead():
    """Looking several moves ahead"""
    check(9, 10, 11, 12, 13)


@pytest.mark.fresh_host  # A program's first call is for a large pile that is lost.
@pytest.mark.weight(2)
@pytest.mark.hint("The same rule holds for every pile, up to 18 sticks.")
def test_the_largest_piles():
    """The largest piles"""
    check(16)
    check(14, 18)


@pytest.mark.fresh_host  # A program's first call is for a large pile that is won.
@pytest.mark.weight(1)
@pytest.mark.hint("Nothing from one call may affect the next.")
def test_piles_in_any_order():
    """Piles in any order"""
    for sticks in (17, 4, 15, 0, 5, 4, 5):
        check(sticks)
