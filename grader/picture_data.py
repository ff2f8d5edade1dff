"""The data for a drawing of a counterexample or of a lesson's question.

`reports/pictures.py` lays a picture out. Pictures are stored as JSON in a marks folder, so the
names of their fields must not change.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class TreeNode:
    """A node of a drawn game tree."""

    player: str
    label: str
    """A leaf's score, or the right answer for an inner node."""
    children: "tuple[TreeNode, ...]" = ()
    mistake: tuple[str, str] | None = None
    """The expected and the actual answer, if this is the deepest node with a wrong answer."""
    note: str = ""
    """The text beside a node that is marked for some reason other than a wrong answer."""


class Picture:
    """The base class of the data for a drawing: a tree, a board or a pile of sticks."""


@dataclass(frozen=True)
class Tree(Picture):
    """A drawn game tree."""

    root: TreeNode
    caption: str = ""


@dataclass(frozen=True)
class Board(Picture):
    """A drawn board. A square is given as (row, column), counted from 0 at the top left."""

    cells: tuple[tuple[str, ...], ...]
    caption: str
    right: tuple[tuple[int, int], ...] = ()
    """The squares of the right moves."""
    played: tuple[int, int] | None = None
    """The square of the student's move, if that was wrong."""


@dataclass(frozen=True)
class Sticks(Picture):
    """A drawn pile of sticks."""

    count: int
    winning_take: int | None
    """The number of sticks to mark as the winning move, or None to mark none."""
