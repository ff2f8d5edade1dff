"""Any best square is right. Fixed boards come turned and mirrored, so that no order of trying
the squares is lucky on them all. Random boards follow. Boards on which square 0 is
right are kept to a check of their own, so that mistaking it for None costs only a little.

Plain minimax visits up to 2,000 nodes from three marks, 60,000 from one and 550,000 from none.
So boards with few marks are rare, come last, and have limits of their own.
"""

import pytest
from perfect import GAME, answers, value
from solution import best_move

from grader.judge import seeded

TURN, MIRROR = (6, 3, 0, 7, 4, 1, 8, 5, 2), (2, 1, 0, 5, 4, 3, 8, 7, 6)


def images(*boards):
    """Each board in all its rotations and reflections."""
    found = []
    for board in boards:
        for order in (TURN, TURN, TURN, MIRROR) * 2:
            board = "".join(board[square] for square in order)
            found.append(board)
    return [board for board in dict.fromkeys(found) if 0 not in answers(board)]


def is_over(board):
    return not GAME.moves(board)


def is_critical(board):
    """Whether at most half of the moves are right, and square 0 is not."""
    right = answers(board)
    return 2 * len(right) <= len(GAME.moves(board)) and 0 not in right


def is_lost(board):
    return not is_over(board) and value(board) < 0 and board[0] != "."


def sample(name, count, marks, fits=is_critical):
    """Boards from random games, with one of these numbers of marks."""
    random, boards = seeded(name), []
    while len(boards) < count:
        board, length = GAME.start, random.choice(marks)
        while 9 - board.count(".") < length and not is_over(board):
            board = GAME.play(board, random.choice(GAME.moves(board)))
        if fits(board):
            boards.append(board)
    return boards


def check(boards):
    for board in boards:
        right = answers(board)
        move = best_move(board)
        assert move in right
        assert not isinstance(move, bool)  # False == 0 and True == 1, but they are no squares.


@pytest.mark.fresh_host  # A program's first call is for a game that has been won.
@pytest.mark.weight(1)
@pytest.mark.hint("There is no move on a full board, nor after either player has won.")
def test_finished_games():
    """Finished games"""
    won = images("XXXOO....", "XX.OOOX..", "XO..XO..X", "OXX.OX..O", "XXXOOXOXO")
    check([*won, "XOXXOOOXX", *sample("over", 6, [9], is_over)])


@pytest.mark.weight(1)
@pytest.mark.hint("X is to move when both players have made as many marks.")
def test_x_wins_or_blocks():
    """X completes a line, or blocks one"""
    check([*images("X....X.OO", "OO.XX..OX", "..X.O.XO."), *sample("x", 6, [6])])


@pytest.mark.fresh_host  # The first example is for X. Here the first call is for O.
@pytest.mark.weight(1)
@pytest.mark.hint("O is to move when X has one mark more, and wants the opposite of what X wants.")
def test_o_wins_or_blocks():
    """O completes a line, or blocks one"""
    first = "XXO...X.O"  # O must take square 5. If X were to move, it would have to take 3.
    check([first, *images("OO.XX...X", "XX.OO...X", "XX.X.OO.."), *sample("o", 6, [5]), first])


@pytest.mark.weight(0.75)
@pytest.mark.hint("There are eight lines, and two of them are diagonals.")
def test_diagonals():
    """Winning and blocking on the diagonals"""
    check(images("XO.OX....", "O.XXO..X.", "O..X.X.XO", "..O..XXXO", "X.O.XO.X."))


@pytest.mark.weight(0.75)
@pytest.mark.hint("A board can be full and won at once.")
def test_wins_with_the_ninth_mark():
    """Wins with the ninth mark"""
    check(images("OX.XOO.XX", "XX.OOX.XO", ".O..XO.X."))


@pytest.mark.weight(0.5)
@pytest.mark.hint("Square 0 is a move, although `if move:` takes it for none.")
def test_square_zero():
    """Square 0"""
    only_zero = sample("zero", 4, [4, 5, 6], lambda board: answers(board) == [0])
    check([".XOXOOOXX", "..XO.XOXO", "..O..XXXO", *only_zero, "XO.OX...."])


@pytest.mark.fresh_host  # No move from an earlier call can be left in a global variable.
@pytest.mark.weight(0.5)
@pytest.mark.hint("When every move loses, one of them must still be played.")
def test_lost_positions():
    """A legal move in a lost position"""
    check([*images("XX.XO...O"), *sample("o lost", 3, [3, 5, 7], is_lost), *images("OO.OXX.X.")])


@pytest.mark.weight(1.25)
@pytest.mark.hint("A move that makes two threats at once wins, though only two moves later.")
def test_x_looks_ahead():
    """X looks several moves ahead"""
    check([*images("...X.O.OX", "XO..O..X."), *sample("x ahead", 8, [4])])


@pytest.mark.weight(1.25)
@pytest.mark.hint("Search to the end of the game, and expect the best reply to every move.")
def test_o_looks_ahead():
    """O looks several moves ahead"""
    check([*images("X...O...X", "O..X...X.", "X...X...O"), *sample("o ahead", 4, [3])])


@pytest.mark.timeout(10)
@pytest.mark.weight(0.75)
@pytest.mark.hint("Many games are decided by the second or third mark.")
def test_openings():
    """Boards with one or two marks"""
    random = seeded("openings")
    check([*random.sample(images("O....X..."), 3), random.choice(images("X........"))])


@pytest.mark.timeout(40)
@pytest.mark.weight(0.25)
@pytest.mark.hint("The empty board is a game that has not ended, with X to move.")
def test_the_empty_board():
    """The empty board"""
    check([GAME.start])
