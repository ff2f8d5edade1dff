"""Each check asks for wins, draws and losses, so a constant answer passes none.

The positions are in endgames.csv. They come from random games in which no move made four. Most
have no four that wraps round an edge either, so a program that accepts one still has to search.
A position was kept if it shows a check's idea and is cheap: its whole game tree has at most 200
nodes, or 2,500 for "deep". Alpha-beta with an infinite window visits at most 600 of them, in any
fixed order of the columns, whether or not it prefers quicker wins. Plygrade's
tests/games/test_oracle.py checks every value with OpenSpiel.

The rows that are asked "always" catch each mistake in wrong/ under any seed. The seed chooses
among the others, and mirrors some. In "row", "column" and "diagonal" X is to move, and no other
direction matters. The diagonals rise to the right, so their mirror images fall.
"""

import csv
from pathlib import Path

import pytest
from solution import solve

from grader.judge import seeded

TABLE = list(csv.DictReader(Path(__file__).with_name("endgames.csv").read_text().splitlines()))
MIRROR = str.maketrans("1234567", "7654321")


def endgames(idea, each=2, mirrored=None):
    """The fixed positions, then `each` more of every result. By default the seed mirrors them."""
    random = seeded(f"{idea} {mirrored}")
    rows = [row for row in TABLE if row["idea"] == idea]
    chosen = [(row, mirrored) for row in rows if row["asked"] == "always"]
    others = []
    for value in ("1", "0", "-1"):
        pool = [row for row in rows if row["asked"] == "by-seed" and row["value"] == value]
        others += random.sample(pool, each)
    random.shuffle(others)
    chosen += [(row, random.random() < 0.5 if mirrored is None else mirrored) for row in others]
    return [
        (row["moves"].translate(MIRROR) if flip else row["moves"], int(row["value"]))
        for row, flip in chosen
    ]


def check(positions):
    for moves, value in positions:
        assert solve(moves) == value


@pytest.mark.weight(0.75)
@pytest.mark.hint("Four side by side win, for either player and in any row.")
def test_rows():
    """Wins and threats in a row"""
    check(endgames("row"))


@pytest.mark.weight(0.75)
@pytest.mark.hint("A disc falls to the lowest free cell, and four on top of each other win.")
def test_columns():
    """Wins and threats in a column"""
    check(endgames("column"))


@pytest.mark.weight(0.75)
@pytest.mark.hint("Diagonals slope in two ways. These go up to the right.")
def test_rising_diagonals():
    """Wins and threats on a rising diagonal"""
    check(endgames("diagonal", mirrored=False))


@pytest.mark.weight(0.75)
@pytest.mark.hint("Diagonals slope in two ways. These go down to the right.")
def test_falling_diagonals():
    """Wins and threats on a falling diagonal"""
    check(endgames("diagonal", mirrored=True))


@pytest.mark.weight(1)
@pytest.mark.hint("The game may be won by the move that fills the board.")
def test_last_square():
    """The last square"""
    check(endgames("last-square"))


@pytest.mark.weight(1)
@pytest.mark.hint("A line may end at an edge of the board, but never goes on at another.")
def test_edges():
    """Lines at the edges of the board"""
    check(endgames("edge"))


@pytest.mark.weight(1)
@pytest.mark.hint("A threat that can be blocked decides nothing yet. Search on after the block.")
def test_forced_blocks():
    """Forced blocks"""
    check(endgames("block"))


@pytest.mark.fresh_host  # The first example is a win for X. Here the first call is a loss for O.
@pytest.mark.weight(1)
@pytest.mark.hint("The answer is for the player to move, who is O after an odd number of moves.")
def test_either_side():
    """Either player to move"""
    positions = endgames("o-to-move", each=1) + endgames("x-to-move", each=1)
    lost_for_o = next((moves, value) for moves, value in positions if value == -1)
    check([lost_for_o, *positions])


@pytest.mark.weight(0.5)
@pytest.mark.hint("A draw is better than a loss and worse than a win. Compare all the moves.")
def test_draws():
    """Telling draws from slow wins and losses"""
    check(endgames("draw"))


@pytest.mark.weight(1.5)
@pytest.mark.hint("The result may be 13 moves away. Set no limit on the depth, and prune.")
def test_deep_endgames():
    """Deep endgames"""
    check(endgames("deep", each=1))
