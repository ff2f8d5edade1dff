"""Lays out a drawing once, for both the terminal and SVG. Positions are in characters."""

from collections.abc import Iterator
from dataclasses import dataclass

from grader.results import Board, Picture, Sticks, Tree, TreeNode

_LONGEST_LABEL = 12
_JOINTS = {"─": "-", "│": "|", "×": "*", **dict.fromkeys("┌┐┬┴┼├┤", "+")}
TO_ASCII = str.maketrans(_JOINTS)


@dataclass(frozen=True)
class Placed:
    node: TreeNode
    text: str
    x: int
    level: int
    children: tuple["Placed", ...]

    def walk(self) -> Iterator["Placed"]:
        yield self
        for child in self.children:
            yield from child.walk()


def place(root: TreeNode) -> list[Placed]:
    """Leaves stand side by side, and a parent stands above the middle of its children."""

    def widest(node: TreeNode) -> int:
        return max([len(short(node.label)), *map(widest, node.children)])

    pitch = (widest(root) + 4) // 2 * 2
    leaves = 0

    def visit(node: TreeNode, level: int) -> Placed:
        nonlocal leaves
        children = tuple(visit(child, level + 1) for child in node.children)
        leaves += not children
        x = (children[0].x + children[-1].x) // 2 if children else leaves * pitch - pitch // 2
        return Placed(node, short(node.label), x, level, children)

    return list(visit(root, 0).walk())


def short(label: str) -> str:
    if len(label) > _LONGEST_LABEL and label.lstrip("-").isdecimal() and len(label) < 300:
        return f"{int(label):.2g}"
    return label if len(label) <= _LONGEST_LABEL else label[: _LONGEST_LABEL - 3] + "..."


def players(placed: list[Placed]) -> list[str]:
    """Who moves at each level. Nobody does at the last, unless it is the only one."""
    levels: list[dict[str, None]] = [{} for _ in range(max(each.level for each in placed) + 1)]
    for each in placed:
        if each.children or not each.level:
            levels[each.level][each.node.player] = None
    return ["/".join(movers) for movers in levels]


def note(node: TreeNode) -> str:
    """What stands beside a marked node."""
    if node.mistake:
        return f"expected {short(node.mistake[0])}, yours {node.mistake[1]}"
    return node.note


def lines(picture: Picture) -> list[str]:
    if isinstance(picture, Tree):
        return _tree_lines(picture.root)
    if isinstance(picture, Board):
        return _board_lines(picture)
    assert isinstance(picture, Sticks)
    return _sticks_lines(picture)


def caption(picture: Picture) -> str:
    if isinstance(picture, Sticks):
        return _sticks_caption(picture)
    assert isinstance(picture, (Tree, Board))
    return picture.caption


def _board_lines(board: Board) -> list[str]:
    def cell(text: str, square: tuple[int, int]) -> str:
        frame = "({})" if square in board.right else "[{}]" if square == board.played else " {} "
        return frame.format(text)

    rows = [
        "".join(cell(text, (row, column)) for column, text in enumerate(cells))
        for row, cells in enumerate(board.cells)
    ]
    for row, _ in board.right[:1]:
        rows[row] += "   (right)"
    if board.played:
        rows[board.played[0]] += "   <- [yours]"
    return [row.rstrip() for row in rows]


def _tree_lines(root: TreeNode) -> list[str]:
    placed = place(root)
    movers = players(placed)
    margin = max(5, *(len(player) + 1 for player in movers))
    lines = []
    for level, player in enumerate(movers):
        labels: dict[int, str] = {}
        joints: dict[int, str] = {}
        beside = ""
        for each in (each for each in placed if each.level == level):
            text = f"({each.text})" if each.children else each.text
            if note(each.node):
                text, beside = f"[{each.text}]", f"   <- {note(each.node)}"
            labels.update(enumerate(text, each.x - len(text) // 2))
            joints.update(_joints(each))
        lines.append(f"{player:<{margin}}{_row(labels)}{beside}")
        if joints:
            lines.append(f"{'':<{margin}}{_row(joints)}")
    return lines


def _joints(parent: Placed) -> dict[int, str]:
    xs = [child.x for child in parent.children]
    if len(xs) < 2:
        return dict.fromkeys(xs, "│")
    joints = dict.fromkeys(range(xs[0], xs[-1]), "─") | dict.fromkeys(xs, "┬")
    return joints | {xs[0]: "┌", xs[-1]: "┐", parent.x: "┼" if parent.x in xs else "┴"}


def _row(cells: dict[int, str]) -> str:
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
    taken = pile.winning_take or 0
    marks = ["  " * (pile.count - taken) + "^ " * taken + f"take {taken}"] if taken else []
    return [" ".join("|" * pile.count), *marks] if pile.count else []
