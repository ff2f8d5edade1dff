"""Lays out the picture of a counterexample (a game tree, a board or a pile of sticks) as text.

It also computes the positions of a tree's nodes, which `templates/drawings.html` uses for SVG.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from grader.picture_data import Board, Picture, Sticks, Tree, TreeNode

_MAX_LABEL_LENGTH = 12
_MAX_FLOAT_DIGITS = 300
"""A number with this many digits may be too large to format as a float."""
_ASCII_FOR = {"─": "-", "│": "|", "×": "*", **dict.fromkeys("┌┐┬┴┼├┤", "+")}
TO_ASCII = str.maketrans(_ASCII_FOR)
"""A table for `str.translate`, for a terminal that has no box-drawing characters."""


class PictureLine(NamedTuple):
    """One line of a picture that is drawn as text."""

    drawn: str
    note: str = ""
    """A note about something that is marked on this line. It is printed after an arrow."""


@dataclass(frozen=True)
class PlacedNode:
    """A node of a tree, with its position in the drawing."""

    node: TreeNode
    text: str
    """The node's label, shortened to fit."""
    x: int
    """The column of the middle of the node, in characters."""
    level: int
    children: tuple["PlacedNode", ...]

    def walk(self) -> Iterator["PlacedNode"]:
        """Yield this node and all the nodes below it, each parent before its children."""
        yield self
        for child in self.children:
            yield from child.walk()


def place(root: TreeNode) -> list[PlacedNode]:
    """Return all the nodes of a tree with their positions, the root first.

    The leaves are evenly spaced, and each parent is above the middle of its children.
    """

    def widest(node: TreeNode) -> int:
        return max([len(_short_label(node.label)), *map(widest, node.children)])

    spacing = (widest(root) + 4) // 2 * 2  # This is even, and has room for brackets and a gap.
    leaf_count = 0

    def visit(node: TreeNode, level: int) -> PlacedNode:
        nonlocal leaf_count
        children = tuple(visit(child, level + 1) for child in node.children)
        if children:
            x = (children[0].x + children[-1].x) // 2
        else:
            x = leaf_count * spacing + spacing // 2
            leaf_count += 1
        return PlacedNode(node, _short_label(node.label), x, level, children)

    return list(visit(root, 0).walk())


def _short_label(label: str) -> str:
    """Return a label that fits in a node. A long number is written like 5e+21."""
    if len(label) <= _MAX_LABEL_LENGTH:
        return label
    if label.lstrip("-").isdecimal() and len(label) < _MAX_FLOAT_DIGITS:
        return f"{int(label):.2g}"
    return label[: _MAX_LABEL_LENGTH - 3] + "..."


def players(placed: list[PlacedNode]) -> list[str]:
    """Return the player who moves at each level of a tree, or "" where no player moves."""
    levels: list[dict[str, None]] = [{} for _ in range(max(each.level for each in placed) + 1)]
    for each in placed:
        if each.children or not each.level:
            levels[each.level][each.node.player] = None
    return ["/".join(movers) for movers in levels]


def note(node: TreeNode) -> str:
    """Return the text that points out the student's error beside a node of a tree, or "" if none.

    An example is "expected 3, yours 5".
    """
    if node.mistake:
        return f"expected {_short_label(node.mistake[0])}, yours {node.mistake[1]}"
    return node.note


def lines(picture: Picture) -> list[str]:
    """Return a picture as lines of text, without its caption."""
    return [f"{drawn}   <- {note}" if note else drawn for drawn, note in lines_with_notes(picture)]


def lines_with_notes(picture: Picture) -> list[PictureLine]:
    """Return a picture as lines of text, each with any remark to print beside it kept separate.

    A remark points out the student's error, as "expected 3, yours 5" does.
    """
    if isinstance(picture, Tree):
        return _tree_lines(picture.root)
    if isinstance(picture, Board):
        return _board_lines(picture)
    assert isinstance(picture, Sticks)
    return [PictureLine(line) for line in _sticks_lines(picture)]


def caption(picture: Picture) -> str:
    """Return the sentence that goes below a picture, or "" if there is none."""
    if isinstance(picture, Sticks):
        return _sticks_caption(picture)
    assert isinstance(picture, (Tree, Board))
    return picture.caption


def _board_lines(board: Board) -> list[PictureLine]:
    def cell(text: str, square: tuple[int, int]) -> str:
        if square in board.right:
            return f"({text})"
        return f"[{text}]" if square == board.played else f" {text} "

    rows = [
        "".join(cell(text, (row, column)) for column, text in enumerate(cells))
        for row, cells in enumerate(board.cells)
    ]
    if board.right:
        first_right_row, _ = board.right[0]
        rows[first_right_row] += "   (right)"
    played_row = board.played[0] if board.played else None
    return [
        PictureLine(text, "[yours]") if row == played_row else PictureLine(text.rstrip())
        for row, text in enumerate(rows)
    ]


def _tree_lines(root: TreeNode) -> list[PictureLine]:
    """Return two lines for each level of a tree: its labels, and the edges to the next level."""
    placed = place(root)
    movers = players(placed)
    margin = max(5, *(len(player) + 1 for player in movers))
    lines = []
    for level, player in enumerate(movers):
        labels: dict[int, str] = {}
        edges: dict[int, str] = {}
        line_note = ""
        for each in (each for each in placed if each.level == level):
            text = f"({each.text})" if each.children else each.text
            if note(each.node):
                text = f"[{each.text}]"
                line_note = note(each.node)
            labels.update(enumerate(text, each.x - len(text) // 2))
            edges.update(_edges(each))
        lines.append(PictureLine(player.ljust(margin) + _row(labels), line_note))
        if edges:
            lines.append(PictureLine(" " * margin + _row(edges)))
    return lines


def _edges(parent: PlacedNode) -> dict[int, str]:
    """Return the characters that connect a node to its children, by column."""
    columns = [child.x for child in parent.children]
    if len(columns) < 2:
        return dict.fromkeys(columns, "│")
    edges = dict.fromkeys(range(columns[0], columns[-1]), "─") | dict.fromkeys(columns, "┬")
    return edges | {
        columns[0]: "┌",
        columns[-1]: "┐",
        parent.x: "┼" if parent.x in columns else "┴",
    }


def _row(cells: dict[int, str]) -> str:
    """Return a line of text with each character of `cells` at its column, and spaces elsewhere."""
    return "".join(cells.get(x, " ") for x in range(max(cells) + 1))


def _sticks_caption(pile: Sticks) -> str:
    if pile.count == 0:
        return "No sticks: the opponent took the last one."
    if pile.winning_take is None:
        return "No winning move: the opponent wins whatever happens."
    left = pile.count - pile.winning_take
    result = f"leaves {left}, a lost pile for the opponent" if left else "takes the last stick"
    return f"The winning move, {pile.winning_take}, {result}."


def _sticks_lines(pile: Sticks) -> list[str]:
    if not pile.count:
        return []
    lines = [" ".join("|" * pile.count)]
    if taken := pile.winning_take:
        lines.append("  " * (pile.count - taken) + "^ " * taken + f"take {taken}")
    return lines
