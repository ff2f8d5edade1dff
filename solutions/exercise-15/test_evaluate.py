"""What any evaluation must do. How well it plays is for the matches in exercise.yaml."""

import math

import pytest
from solution import evaluate

from grader.games import ConnectFour
from grader.judge import seeded

GAME = ConnectFour()


def positions(label, games):
    """Every unfinished position of some random games, which go on for as long as they can."""
    random = seeded(label)
    for _ in range(games):
        state = GAME.start
        while GAME.moves(state):
            yield state
            after = [GAME.play(state, move) for move in GAME.moves(state)]
            state = random.choice([each for each in after if GAME.moves(each)] or after)


@pytest.mark.weight(0.25)
@pytest.mark.hint("Every position needs a number, also with discs at the edges or in the top row.")
def test_a_number_for_every_position():
    """A number for every position"""
    for state in positions("any", 5):
        assert not math.isnan(evaluate(state))


@pytest.mark.fresh_host  # A program's first call has O to move, and is made again later.
@pytest.mark.weight(0.25)
@pytest.mark.hint("The number must depend on the state alone: not on chance, or on earlier calls.")
def test_the_same_number_again():
    """The same number for the same position"""
    states = [GAME.after("41475"), *positions("again", 1)]
    assert [evaluate(each) for each in states] == [evaluate(each) for each in states[::-1]][::-1]


@pytest.mark.fresh_host  # A program's first call has X to move, and is made again later.
@pytest.mark.weight(0.5)
@pytest.mark.hint("The number is higher where X stands better, whoever is to move, in every call.")
def test_higher_where_x_stands_better():
    """Higher where X stands better"""
    # One player has the middle of the board, and the other its corners.
    for good, bad in [("4147", "1474"), ("41475", "14747"), ("413741", "147314")]:
        higher = evaluate(GAME.after(good))
        assert higher > evaluate(GAME.after(bad))
        assert evaluate(GAME.after(good)) == higher
