"""Lays out a drawing once, for both the terminal and SVG. Positions are in characters."""

from collections.abc import Iterator
from dataclasses import dataclass

from grader.results import Sticks, TreeNode

_LONGEST_LABEL = 10
_JOINTS = {"─": "-", "│": "|", **dict.fromkeys("┌┐┬┴┼├┤", "+")}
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
    movers = {each.level: each.node.is_max for each in placed if each.children or not each.level}
    levels = range(max(each.level for each in placed) + 1)
    return [("MAX" if movers[level] else "MIN") if level in movers else "" for level in levels]


def tree_caption(placed: list[Placed]) -> str:
    """What the mark means."""
    marked = next(each for each in placed if each.node.mistake)
    if not marked.children:
        return ""
    return "Your function is right about each child of this node, and wrong about the node."


def tree_lines(root: TreeNode) -> list[str]:
    placed = place(root)
    lines = []
    for level, player in enumerate(players(placed)):
        labels: dict[int, str] = {}
        joints: dict[int, str] = {}
        note = ""
        for each in (each for each in placed if each.level == level):
            text = f"({each.text})" if each.children else each.text
            if each.node.mistake:
                expected, actual = each.node.mistake
                text, note = f"[{each.text}]", f"   <- expected {short(expected)}, yours {actual}"
            labels.update(enumerate(text, each.x - len(text) // 2))
            joints.update(_joints(each))
        lines.append(f"{player:<5}{_row(labels)}{note}")
        if joints:
            lines.append(f"{'':<5}{_row(joints)}")
    return lines


def _joints(parent: Placed) -> dict[int, str]:
    xs = [child.x for child in parent.children]
    if len(xs) < 2:
        return dict.fromkeys(xs, "│")
    joints = dict.fromkeys(range(xs[0], xs[-1]), "─") | dict.fromkeys(xs, "┬")
    return joints | {xs[0]: "┌", xs[-1]: "┐", parent.x: "┼" if parent.x in xs else "┴"}


def _row(cells: dict[int, str]) -> str:
    return "".join(cells.get(x, " ") for x in range(max(cells) + 1))


def sticks_caption(pile: Sticks) -> str:
    if pile.count == 0:
        return "No sticks: the opponent took the last one."
    if pile.winning_take is None:
        return "No winning move: whatever is taken, the opponent wins."
    left = pile.count - pile.winning_take
    result = f"leaves {left}, a lost pile for the opponent" if left else "takes the last stick"
    return f"The winning move, {pile.winning_take}, {result}."


def sticks_lines(pile: Sticks) -> list[str]:
    if not pile.count:
        return [sticks_caption(pile)]
    taken = pile.winning_take or 0
    marks = ["  " * (pile.count - taken) + "^ " * taken + f"take {taken}"] if taken else []
    return [" ".join("|" * pile.count), *marks, sticks_caption(pile)]
