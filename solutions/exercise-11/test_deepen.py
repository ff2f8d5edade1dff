"""Programs finish different depths on one budget, so `accepted` lists every move that may be right.

Each check has fixed trees that catch its mistakes under any seed, then random ones.
"""

import budgets as trees
import pytest
from budgets import accepted, best_moves, enough_to_solve, layered, random_layers
from solution import deepen

from grader.games import MAX, MIN, Graph, Nim, TicTacToe
from grader.judge import Counted, seeded


def check(cases, players=(MAX, MIN), stops=False):
    """Each case is a tree, written for MAX, and a budget. Moves are checked before any count."""
    runs = []
    for tree, budget in cases:
        for each in (tree if player == MAX else tree.mirror() for player in players):
            guess, right = Counted(each.guesses), accepted(each, budget)
            runs.append((guess, enough_to_solve(each) if stops else None, budget))
            assert deepen(Graph(each.children, guess), each.game.start, budget) in right
    for guess, enough, budget in runs:
        guess.at_most(calls=enough, budget=budget)


def sample(name, count, *sizes):
    random = seeded(name)
    return [random_layers(random, *sizes) for _ in range(count)]


def with_budget_to_spare(small):
    return [(tree, enough_to_solve(tree)) for tree in small]


@pytest.mark.weight(1)
@pytest.mark.hint("Return a move, not its value. Go on while any line was stopped by the depth.")
def test_small_games_for_max():
    """MAX's move, when the budget covers the whole game"""
    small = [*trees.ONE_DEPTH, *trees.REPLIES, *sample("max", 2, 3, 6, 12)]
    check(with_budget_to_spare(small), [MAX])


@pytest.mark.fresh_host  # The first example is for MAX. Here the first call is for MIN.
@pytest.mark.weight(1)
@pytest.mark.hint("Values are for MAX, so MIN's best move is the one with the lowest value.")
def test_small_games_for_min():
    """MIN's move, when the budget covers the whole game"""
    small = [*trees.ONE_DEPTH, *trees.REPLIES, *sample("min", 2, 3, 6, 12)]
    check(with_budget_to_spare(small), [MIN])


@pytest.mark.weight(1)
@pytest.mark.hint("When no line of a search was stopped by its depth, deeper ones add nothing.")
def test_stopping():
    """Stopping once the game is solved"""
    small = [trees.ONE_DEPTH[0], trees.REPLIES[0], *sample("stop", 1, 4, 4)]
    check([(tree, 150) for tree in small], stops=True)


@pytest.mark.weight(1)
@pytest.mark.hint("A depth that needs the very last evaluation of the budget is finished.")
def test_exact_budgets():
    """A budget that is exactly enough for a depth"""
    lines = [*trees.LINES, *sample("exact", 1, 3, 3, 3, 3)]
    check([(tree, budget) for tree in lines for budget in (3, 6, 9)])


@pytest.mark.weight(2)
@pytest.mark.hint(
    "An unfinished search has not seen every move. Keep the move from the one before."
)
def test_unfinished_depths():
    """A budget that runs out in the middle of a depth"""
    fixed = [(tree, budget) for tree in trees.LINES for budget in (4, 5, 7, 8, 11)]
    check([*fixed, *((tree, 14) for tree in sample("unfinished", 2, 5, 5, 5, 5))])


@pytest.mark.weight(1.5)
@pytest.mark.hint("All depths share one budget. Look at it before each call of game.evaluate.")
def test_growing_trees():
    """Trees that are far too large for the budget"""
    large = sample("large", 2, 4, 12, 36, 108)
    check([(trees.WIDENING, 4), (trees.WIDENING, 5), (large[0], 17), (large[1], 55)])


@pytest.mark.weight(0.5)
@pytest.mark.hint("There is no greatest depth. Only the budget or the end of the game stops you.")
def test_long_lines():
    """A narrow game, searched very deeply"""
    check([(layered(*[[1, 3, 2]] * 24, [3, 1, 2]), 76), (layered(*[[1, 2, 3]] * 9, [1, 3, 2]), 31)])


@pytest.mark.weight(1)
@pytest.mark.hint("Use only the Game interface. A move need not be a state, and it may be 0.")
def test_real_games():
    """Endings of Nim and tic-tac-toe"""
    random = seeded("games")
    piles = [(Nim(), (random.choice([5, 6, 7]), player)) for player in (MAX, MIN)]
    boards = [(TicTacToe(), board) for board in (".X.OX.X.O", ".OO.X..X.", "X.O.X...O")]
    for game, state in [*piles, *boards, piles[0]]:
        right = best_moves(game, state, 9)
        assert deepen(game, state, 2000) in right
