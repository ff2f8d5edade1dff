"""Each check has fixed graphs that catch its mistakes under any seed, then random ones.

Each graph gets names of its own, so a table that outlasts a call fails few checks but its own.
"""

import pytest
import shared_positions as graphs
from shared_positions import enough, lattice, minimax, written
from solution import table_search

from grader.games import MAX, MIN, WIN, ConnectFour, Graph, Nim, TicTacToe
from grader.judge import Counted, seeded


def search(case):
    """Checks the value, and gives what was evaluated."""
    start, guess = case.game.start, Counted(case.guesses)
    expected = minimax(case.game, start, case.depth)
    assert table_search(Graph(case.children, guess), start, case.depth) == expected
    return guess


def check(name, fixed, shapes, count=None):
    """Fixed graphs are tried for both players. All values are checked before any count."""
    random = seeded(name)
    cases = [(case, mirror) for case in fixed for mirror in (False, True)]
    cases += [(lattice(random, *shape), n % 2 == 1) for n, shape in enumerate(shapes)]
    cases = [case.renamed(f"-{name}{n}", mirror) for n, (case, mirror) in enumerate(cases)]
    limits = [{count: enough(case)[count]} if count else {} for case in cases]
    for guess, most in zip([search(case) for case in cases], limits, strict=True):
        guess.at_most(**most)


@pytest.mark.fresh_host  # The first example is for MAX. Here the first call is for MIN.
@pytest.mark.weight(1)
@pytest.mark.hint("Evaluate at depth 0 and where there are no moves. The value is always for MAX.")
def test_values():
    """The value at the depth limit, and where the game ends"""
    line = "A:bc b:DE D:f"
    fixed = [written(line, depth, A=7, b=-2, c=-6, D=-4, E=0, f=-5) for depth in (0, 1, 2, 5)]
    first = written(line, 2, D=-4, E=3, c=-6).renamed("-first", mirror=True)
    game, expected = first.game, minimax(first.game, first.game.start, 2)
    for _ in range(2):  # The same call again must give the same answer.
        assert table_search(game, game.start, 2) == expected
    check("values", fixed, [(1, 5, 4), (2, 9, 3)])


@pytest.mark.weight(2)
@pytest.mark.hint("A result outside the window is only a bound. Which kind, and when may it serve?")
def test_bounds():
    """Positions that were cut short, and are met again"""
    check("bounds", graphs.BOUNDS, [(5, 4, 2), (4, 5, 3)])


@pytest.mark.weight(1)
@pytest.mark.hint("An entry serves only the depth that it was searched to: no less, and no more.")
def test_depths():
    """Positions that are met at different depths"""
    check("depths", graphs.DEPTHS, [(4, 3, 2, True), (5, 3, 2, True)])


@pytest.mark.fresh_host  # The first example has the same value whichever player moves.
@pytest.mark.weight(0.5)
@pytest.mark.hint("Another game may use the same states. Start each call with an empty table.")
def test_separate_calls():
    """The same states in another game"""
    for low in seeded("calls").sample(range(-99, 99), 3):
        search(written("S:tu t:V u:V V:wx", 3, w=low, x=low + 5))


@pytest.mark.weight(1)
@pytest.mark.hint("The table does not replace alpha-beta. Cut off as soon as alpha >= beta.")
def test_pruning():
    """Still pruning"""
    check("pruning", graphs.CUT_OFFS, [(2, 30, 5), (3, 20, 3)], "leaves")


@pytest.mark.weight(1)
@pytest.mark.hint("Look a position up before you search it, and store the result afterwards.")
def test_shared_positions():
    """Not searching a shared position again"""
    check("shared", [graphs.EXACT_AGAIN], [(7, 3, 3)], "calls")


@pytest.mark.weight(1)
@pytest.mark.hint("Store bounds too. One that lies outside the window settles the position.")
def test_stored_bounds():
    """Cutting off by a stored bound"""
    check("stored", [graphs.BOUND_AGAIN, graphs.CUT_OFF_AGAIN], [(6, 3, 2)], "calls")
    check("deep", [graphs.ONLY_BOUNDS], [])


@pytest.mark.weight(0.5)
@pytest.mark.hint("Use only the Game interface. A win is worth the same however far off it is.")
def test_boards():
    """Tic-tac-toe and Connect Four"""
    random = seeded("boards")
    for game, played, depth in (TicTacToe(), 3, 6), (TicTacToe(), 2, 3), (ConnectFour(), 5, 3):
        state = game.start
        for _ in range(played):
            state = game.play(state, random.choice(game.moves(state)))
        expected = minimax(game, state, depth)
        assert table_search(game, state, depth) == expected


@pytest.mark.weight(1)
@pytest.mark.hint("Nim has few positions and very many lines of play. Store inner positions too.")
def test_long_games():
    """Nim with many sticks, to the end"""
    for sticks, player in (60, MAX), (56, MIN), (seeded("nim").choice([57, 58, 59]), MAX):
        expected = player * (WIN if sticks % 4 else -WIN)
        assert table_search(Nim(sticks), (sticks, player), sticks) == expected
