"""A tree with the deepest node that the submission gets wrong.

Every subtree is a practice case too, so its answers are known without another call.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.course.calls import Call
from grader.course.model import Drawing
from grader.course.practice import Case
from grader.results import Tree, TreeNode
from grader.sandbox.program.answers import PublicAnswer
from grader.sandbox.program.display import show, show_choices

_Path = tuple[int, ...]


class Node(NamedTuple):
    player: str
    children: list[tuple[str, Call]]
    """Each with what is written on the way to it."""


def split(drawing: Drawing, call: Call) -> Node | None:
    """None if the call is not of the drawing's shape."""
    first, second = (player.data for player in drawing.players)
    match drawing.kind, call.arguments()[0]:
        case "tree", [tree, player] if player in (first, second):
            name, other = ("MAX", second) if player == first else ("MIN", first)
            children = tree if type(tree) is list else []
            return Node(name, [("", Call.of(call.function, each, other)) for each in children])
        case "chance-tree", [("chance", list(pairs))]:
            return Node("CHANCE", [(f"{p:.2g}×", Call.of(call.function, n)) for p, n in pairs])
        case "chance-tree", [("max" | "min" as name, list(children))]:
            return Node(name.upper(), [("", Call.of(call.function, each)) for each in children])
        case "chance-tree", [int() | float()]:
            return Node("", [])
    return None


def draw(
    drawing: Drawing, cases: Sequence[Case], wrong: Mapping[int, PublicAnswer], root: Call
) -> Tree | None:
    if split(drawing, root) is None:
        return None
    known = {case.call: case for case in cases}
    failed = {cases[number].call: answer for number, answer in wrong.items()}

    def parts(call: Call) -> Node:
        return split(drawing, call) or Node("", [])

    level: list[tuple[_Path, Call]] = [((), root)]
    marked = level[0]
    while level:
        marked = next((each for each in level if each[1] in failed), marked)
        level = [
            ((*path, place), child)
            for path, call in level
            for place, (_, child) in enumerate(parts(call).children)
        ]

    def node(call: Call, path: _Path, edge: str) -> TreeNode:
        player, below = parts(call)
        expected = show_choices(known[call].answers) if call in known else "?"
        children = tuple(node(each, (*path, n), way) for n, (way, each) in enumerate(below))
        label = expected if children else show(call.arguments()[0][0])
        mistake = (expected, brief(failed[call])) if path == marked[0] else None
        return TreeNode(player, edge + label, children, mistake)

    told = "Your function is right about each child of this node, and wrong about the node."
    return Tree(node(root, (), ""), told if parts(marked[1]).children else "")


def brief(answer: PublicAnswer) -> str:
    if answer.raised:
        return answer.raised.type
    return show(answer.value, 24) if answer.returned else "no answer"
