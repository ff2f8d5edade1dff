"""Each check has fixed trees that catch its mistakes under any seed, then random ones."""

import pytest
from nodes import chance, high, low
from solution import expectiminimax

from grader.judge import reference, seeded

EVEN = [(0.5, 0.5), (0.25,) * 4, (0.2,) * 5]
UNEVEN = [(0.9, 0.1), (0.3, 0.7), (0.2, 0.5, 0.3), (0.125, 0.25, 0.625), (1 / 3, 2 / 3)]
PLAYERS = ("max", "min")
ANY = (*PLAYERS, "chance")
HUGE = 2.0**400


def check(*trees):
    for tree in trees:
        expected = reference().expectiminimax(tree)
        assert expectiminimax(tree) == pytest.approx(expected, abs=1e-9)


def sample(name, levels, odds=UNEVEN, leaves=range(1, 100), stop=0.0):
    """Three trees. Each level lists its kinds of node. A branch ends early with chance `stop`."""
    random = seeded(name)

    def grow(depth):
        if depth == len(levels) or (depth and random.random() < stop):
            return random.choice(leaves)
        kind = random.choice(levels[depth])
        if kind == "chance":
            return kind, [(probability, grow(depth + 1)) for probability in random.choice(odds)]
        return kind, [grow(depth + 1) for _ in range(random.choice((2, 3)))]

    return [grow(0) for _ in range(3)]


@pytest.mark.fresh_host  # The first example has chance at its root. Here it is MAX.
@pytest.mark.weight(1)
@pytest.mark.hint("Without chance nodes this is minimax, and the whole tree may be just a leaf.")
def test_no_chance():
    """Leaves, and choices by MAX and MIN"""
    check(high(low(1, 8), low(6, 4)), low(high(1, 8), high(6, 4)), 7, high(4, 8, 6), low(6, 4, 8))
    check(*sample("players", [["max"], ["min"], ["max"]]))


@pytest.mark.weight(0.5)
@pytest.mark.hint("A fair coin that pays 2 or 8 is worth 5.")
def test_even_odds():
    """Outcomes that are equally likely"""
    check(chance((0.5, 2), (0.5, 6)), chance((0.5, 1), (0.5, 4)))
    check(*sample("even", [["chance"]], odds=EVEN))


@pytest.mark.weight(2)
@pytest.mark.hint("A likely outcome counts for more than an unlikely one, but every one counts.")
def test_uneven_odds():
    """Outcomes with unequal probabilities"""
    check(chance((0.9, 10), (0.1, 50)), chance((0.2, 1), (0.5, 9), (0.3, 4)))
    check(chance((1 / 3, 1), (2 / 3, 2)), *sample("uneven", [["chance"]]))


@pytest.mark.fresh_host  # A program's first call has MIN at the root.
@pytest.mark.weight(1.5)
@pytest.mark.hint("A player compares gambles by their expected values, and chooses one.")
def test_choosing_a_gamble():
    """Choosing between gambles"""
    long_shot, safe_bet = chance((0.1, 40), (0.9, 1)), chance((0.7, 8), (0.3, 5))
    check(low(safe_bet, long_shot), high(long_shot, safe_bet), low(safe_bet, long_shot))
    check(*sample("max", [["max"], ["chance"]]), *sample("min", [["min"], ["chance"]]))


@pytest.mark.weight(1.5)
@pytest.mark.hint("An outcome may be a whole tree, even another chance node.")
def test_play_after_chance():
    """Moves and more chance after a chance node"""
    check(chance((0.3, high(2, 9)), (0.7, low(8, 4))))
    check(chance((0.25, chance((0.9, 10), (0.1, 30))), (0.75, 4)))
    check(high(5, chance((0.5, low(4, 0)), (0.5, 8))), low(3, chance((0.5, high(4, 8)), (0.5, 0))))
    check(*sample("dice", [["max"], ["chance"], ["min"], ["chance"]]))


@pytest.mark.weight(1.5)
@pytest.mark.hint("A leaf may be a float, and a running best must start beyond every value.")
def test_extreme_values():
    """Negative, zero, fractional and very large values"""
    check(high(-5, -2), low(5, 2), high(0, -3), low(0, 3), chance((0.75, -4), (0.25, 0)))
    check(2.5, high(0.25, 0.75), high(-HUGE, -2 * HUGE), low(2 * HUGE, HUGE))
    check(*sample("signs", [ANY] * 3, leaves=[n / 4 for n in range(-30, 10)]))


@pytest.mark.weight(1)
@pytest.mark.hint("Go by what each node says it is. Outcomes may repeat, or stand alone.")
def test_any_shape():
    """Deep and uneven trees, with nodes in any order"""
    check(high(1, high(2, 7)), low(9, low(8, 3)), high(low(chance((1.0, 6)))), high(*range(1, 30)))
    check(chance((0.25, 3), (0.25, 3), (0.5, 7)), chance((0.999, 1), (0.001, 5000)))
    check(*sample("shapes", [ANY] * 6, stop=0.25))
