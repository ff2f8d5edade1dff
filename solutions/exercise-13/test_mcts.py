"""Each position has a best move by so wide a margin that a right program cannot miss it by luck.

Plain minimax would find those moves too. So each check of the search also looks at the playouts.
"""

import math

import pytest
from puzzles import (
    DRAW_OR_LOSE,
    HIDDEN_TRAP,
    HIDDEN_WIN,
    OPEN_TRAP,
    SECOND_MOVE,
    WIN_AT_ONCE,
    WIN_OR_DRAW,
)
from solution import back_up, mcts, ucb

from grader.games import MAX, MIN, ConnectFour, Graph, TicTacToe
from grader.judge import Counted, seeded

# A board, and the square that wins. Every other square loses.
BOARDS = (("..O.OX.XX", 6), ("..XXO.X.O", 0), (".XOX.OO.X", 4), (".X.XO.OOX", 2))


def solve(*puzzles, playouts=200):
    for puzzle in puzzles:
        for form in puzzle.forms():
            search(form, playouts)
    for form in puzzles[0].forms()[::3]:
        # A program may ask the game who won where it is over. Here every playout shows.
        long = form.prolonged()
        started, under_best = search(long, playouts), set(long.below(long.best))
        assert sum(state in under_best for state in started) > playouts / 3


def search(puzzle, playouts):
    """Checks the move, and gives the states that were played out."""
    game, playout = Graph(puzzle.children, None, puzzle.winners), Counted(puzzle.playouts)
    assert mcts(game, puzzle.start, playouts, playout) == puzzle.best
    return playout.reads


def random_path(random, first):
    visits = sorted((random.randrange(50) for _ in range(random.randint(3, 5))), reverse=True)
    return [
        {"mover": first * (-1) ** depth, "total": random.randint(0, 2 * count) / 2, "visits": count}
        for depth, count in enumerate(visits)
    ]


def check_back_up(winners):
    random = seeded(f"paths {winners}")
    for winner in winners:
        for first in (MAX, MIN):
            path = random_path(random, first)
            expected = [(n["total"] + (1 + winner * n["mover"]) / 2, n["visits"] + 1) for n in path]
            assert [(node["total"], node["visits"]) for node in back_up(path, winner)] == expected


@pytest.mark.weight(1.5)
@pytest.mark.hint("The logarithm is the natural one, of the parent's visits. c is a parameter.")
def test_ucb():
    """UCB of a child that has been visited"""
    random = seeded("ucb")
    cases = [(1, 1, 1, 1.4), (0, 1, 2, 1.4), (2.5, 4, 9, 0), (7, 10, 1000, 2)]
    for _ in range(5):
        visits = random.randint(2, 50)
        cases.append((random.randint(1, visits), visits, visits + random.randint(1, 99), 0.7))
    for total, visits, parent_visits, c in cases:
        expected = total / visits + c * math.sqrt(math.log(parent_visits) / visits)
        assert ucb(total, visits, parent_visits, c) == pytest.approx(expected)


@pytest.mark.weight(0.5)
@pytest.mark.hint("A child that has never been tried must beat every child that has.")
def test_ucb_unvisited():
    """UCB of a child that has not been visited"""
    assert [ucb(0, 0, parent_visits, 1.4) for parent_visits in (5, 1, 0)] == [math.inf] * 3


@pytest.mark.fresh_host  # The examples are for MAX. From here, the first calls are for MIN.
@pytest.mark.weight(1.5)
@pytest.mark.hint("Every node counts the result for its own mover, and the movers take turns.")
def test_back_up_wins():
    """Backing up a win or a loss"""
    check_back_up([MIN, MAX])


@pytest.mark.weight(0.5)
@pytest.mark.hint("A draw is half a win for both players.")
def test_back_up_draws():
    """Backing up a draw"""
    check_back_up([0])


@pytest.mark.weight(0.5)
@pytest.mark.hint("Return a move, not a node or a state: the one that most playouts went through.")
def test_one_move():
    """Choosing between two endings"""
    search(WIN_AT_ONCE.for_min(), 40)  # This is the first call of `mcts` in its host.
    solve(WIN_AT_ONCE, DRAW_OR_LOSE, WIN_OR_DRAW, playouts=40)


@pytest.mark.weight(1.5)
@pytest.mark.hint("In the tree, the opponent chooses what is best for the opponent.")
def test_traps():
    """Expecting the opponent's best reply"""
    solve(OPEN_TRAP, HIDDEN_TRAP, playouts=120)


@pytest.mark.weight(1)
@pytest.mark.hint("A move whose first playouts were lost must still be tried again.")
def test_exploration():
    """Finding a win behind bad playouts"""
    solve(HIDDEN_WIN, SECOND_MOVE, playouts=120)


@pytest.mark.weight(1)
@pytest.mark.hint("Try it yourself on TicTacToe(), with a playout that moves at random.")
def test_tic_tac_toe():
    """Tic-tac-toe with random playouts"""
    game, random, started = TicTacToe(), seeded("playouts"), set()

    def playout(state):
        started.add(state)
        while moves := game.moves(state):
            state = game.play(state, random.choice(moves))
        return game.winner(state)

    for board, square in [*BOARDS, BOARDS[0]]:
        assert mcts(game, board, 200, playout) == square
    started.clear()
    assert mcts(game, "X...O....", 60, playout) in game.moves("X...O....")
    assert len(started) > 20  # Only a tree that grows has that many positions to play out.


@pytest.mark.weight(1)
@pytest.mark.hint("All that can be known here comes from the playouts. Use each, and no more.")
def test_following_the_playouts():
    """A game too large to search, on a fixed number of playouts"""
    game = ConnectFour()
    for column in seeded("columns").sample(range(1, 8), 2):
        counted = Counted({False: MIN, True: MAX})

        # These playouts favour whoever holds the foot of one column, by opening there.
        def playout(state, column=column, counted=counted):
            return counted(state[-8 + column] == "X")

        assert mcts(game, game.start, 50, playout) == column
        counted.at_most(budget=50)
        assert sum(counted.reads) > 50 / 3
