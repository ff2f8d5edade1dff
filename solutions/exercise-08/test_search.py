"""Each check has fixed games that catch its mistakes under any seed, then random ones.

lookahead.py says how a sketch is read. Each is played with MAX to move, and mirrored for MIN.
"""

import pytest
from lookahead import WON, best_moves, graph, random_sketch, random_state, value
from solution import choose_move, search

from grader.games import MAX, MIN, ConnectFour, Nim, TicTacToe
from grader.judge import seeded

# Its value, and its best move, change with each move of look-ahead.
FICKLE = (5, (8, (2, (9, 1))), (3, (7, (4, 3))), (1, (0, (6, 10))))
WIN_IN_3, WIN_IN_5 = (1, (2, WON)), (3, (4, (5, (6, WON))))
LOSS_IN_2, LOSS_IN_4 = (7, WON), (2, (3, (4, WON)))


def games(sketches, depths, players=(MAX, MIN)):
    return [
        (*graph(sketch, player), depth)
        for sketch in sketches
        for depth in depths
        for player in players
    ]


def check_values(cases):
    for game, state, depth in cases:
        expected = value(game, state, depth)
        assert search(game, state, depth) == expected


def check_moves(cases):
    for game, state, depth in cases:
        best = best_moves(game, state, depth)
        assert choose_move(game, state, depth) in best


def sample(name, count, depth, **chances):
    random = seeded(name)
    return [random_sketch(random, depth, **chances) for _ in range(count)]


def real_games(name):
    random, noughts, four = seeded(name), TicTacToe(), ConnectFour()
    return [
        *((Nim(9), (sticks, player), 5) for sticks in (5, 7, 9) for player in (MAX, MIN)),
        (Nim(9, (1, 4)), (9, MAX), 9),
        (Nim(15, (2, 5)), (15, MIN), 20),
        *((noughts, board, 4) for board in ("X.O.O...X", "XO..X.X.O", "XOXXO.OX.")),
        *((noughts, random_state(random, noughts, moves), 3) for moves in (4, 5)),
        (four, four.after("4455"), 3),
        (four, four.after("12121"), 2),
        (four, random_state(random, four, 13), 2),
    ]


@pytest.mark.weight(0.5)
@pytest.mark.hint("With depth 0, no move is made. With depth 1, each move is made and judged.")
def test_shallow_values():
    """The value with no look-ahead, and with one move"""
    fixed = [FICKLE, (0, -4, -2, -7), (1, 500), (1, -500)]
    check_values(games([*fixed, *sample("shallow", 1, 2)], [0, 1]))


@pytest.mark.fresh_host  # The first example is for MAX. Here the first call is for MIN.
@pytest.mark.weight(1.5)
@pytest.mark.hint("The value is for MAX, whoever moves first and whoever is to move at the limit.")
def test_deeper_values():
    """The value at odd and even depths"""
    cases = games([FICKLE, *sample("deeper", 1, 3)], [2, 3], [MIN, MAX])
    check_values([*cases, cases[0]])


@pytest.mark.weight(1)
@pytest.mark.hint("A game can end with no winner and with depth to spare. Evaluate that state.")
def test_finished_games():
    """Games that end before the limit"""
    fixed = [6, (1, 4, (9, 2)), (2, (3, -5), (4, (1, -8), -6))]
    check_values(games([*fixed, *sample("finished", 1, 3, over=0.4)], [5]))


@pytest.mark.weight(1)
@pytest.mark.hint("Count the moves from the state that the search began in to the win.")
def test_values_of_wins():
    """The value of quick and slow wins and losses"""
    fixed = [WON, (0, WIN_IN_3, WON), (0, WIN_IN_5, WIN_IN_3), (0, LOSS_IN_2, LOSS_IN_4)]
    check_values(games([*fixed, *sample("wins", 1, 4, won=0.3)], [6]))


@pytest.mark.weight(0.5)
@pytest.mark.hint("A win on the last move that you look at is a win. One beyond it is unseen.")
def test_wins_at_the_limit():
    """Wins at the depth limit, and just beyond it"""
    check_values(games([WON, (4, WON), (3, LOSS_IN_2), (5, WIN_IN_3)], [0, 1, 2, 3]))


@pytest.mark.weight(1)
@pytest.mark.hint("Use only the game's methods. One state can be reached at several depths.")
def test_values_in_real_games():
    """Values in Nim, tic-tac-toe and Connect Four"""
    check_values(real_games("values"))


@pytest.mark.fresh_host  # No call of `search` comes before the first choice for MAX.
@pytest.mark.weight(0.5)
@pytest.mark.hint("The move that you are trying uses up one of the `depth` moves.")
def test_moves_for_max():
    """MAX's best move at each depth"""
    check_moves(games([FICKLE, (0, -4, -2, -7), *sample("max", 1, 3)], [1, 2, 3], [MAX]))


@pytest.mark.fresh_host  # No other call comes before the first choice for MIN.
@pytest.mark.weight(0.5)
@pytest.mark.hint("Values are for MAX, so MIN wants the move with the lowest.")
def test_moves_for_min():
    """MIN's best move at each depth"""
    cases = games([FICKLE, (0, -4, -2, -7), *sample("min", 1, 3)], [1, 2, 3], [MIN])
    check_moves([*cases, cases[0]])


@pytest.mark.weight(1)
@pytest.mark.hint("Win as soon as you can. If every move loses, lose as late as you can.")
def test_quick_wins_and_slow_losses():
    """Choosing the quickest win, and the slowest loss"""
    fixed = [
        (0, WIN_IN_3, WON, WIN_IN_3),
        (0, WIN_IN_5, WIN_IN_3, 500, WIN_IN_5),
        (0, LOSS_IN_2, LOSS_IN_4, LOSS_IN_2),
    ]
    check_moves(games([*fixed, *sample("quick", 1, 4, won=0.3)], [5]))


@pytest.mark.weight(0.5)
@pytest.mark.hint("If you prune, a move that is cut off may seem to tie with the best, yet not.")
def test_ties():
    """Moves that tie, and moves that only seem to"""
    fixed = [(0, (0, 3, 5), (0, 3, 1)), (0, (0, 2, 1), (0, 4, 2), (0, 2, 6), (0, 2, 0), -1)]
    check_moves(games([*fixed, (0, -1, 0, 0, -2)], [2]))


@pytest.mark.weight(1)
@pytest.mark.hint("Return the move itself, not its place in the list or the state it leads to.")
def test_moves_in_real_games():
    """Moves in Nim, tic-tac-toe and Connect Four"""
    check_moves(real_games("moves"))
