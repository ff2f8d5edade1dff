"""Draws a game tree, and marks the deepest node that the submission gets wrong.

Every subtree is also a practice input. So the right answer and the submission's answer at each node
are known without another call.
"""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from grader.course.calls import Call
from grader.course.model import Drawing
from grader.course.practice import Case
from grader.picture_data import Tree, TreeNode
from grader.sandbox.program.answers import PublicAnswer
from grader.sandbox.program.display import show, show_choices

_NodePath = tuple[int, ...]
"""The position of a node in a tree: the index of the child to take at each level."""
_MAX_ANSWER_LENGTH = 24
_CAPTION = "Your function is right about each child of this node, and wrong about the node."


class CallNode(NamedTuple):
    """The root of the tree that is a call's argument."""

    player: str
    children: list[tuple[str, Call]]
    """For each child: the label of the edge to it, and the same function's call on that child."""


def root_node(drawing: Drawing, call: Call) -> CallNode | None:
    """Return the root of the tree in a call's arguments, or None if they hold no such tree."""
    max_player, min_player = (player.data for player in drawing.players)
    match drawing.kind, call.arguments()[0]:
        case "tree", [tree, player] if player in (max_player, min_player):
            name, opponent = ("MAX", min_player) if player == max_player else ("MIN", max_player)
            subtrees = tree if type(tree) is list else []
            return CallNode(
                name, [("", Call.of(call.function, each, opponent)) for each in subtrees]
            )
        case "chance-tree", [("chance", list(pairs))]:
            children = [(f"{chance:.2g}×", Call.of(call.function, each)) for chance, each in pairs]
            return CallNode("CHANCE", children)
        case "chance-tree", [("max" | "min" as name, list(subtrees))]:
            return CallNode(name.upper(), [("", Call.of(call.function, each)) for each in subtrees])
        case "chance-tree", [int() | float()]:
            return CallNode("", [])
    return None


def draw(
    drawing: Drawing, cases: Sequence[Case], wrong: Mapping[int, PublicAnswer], root: Call
) -> Tree | None:
    """Return a picture of the game tree in the call `root`, with each inner node's right answer.

    `wrong` has the program's wrong answers, by their index in the practice inputs `cases`. The
    deepest node that it gets wrong is marked. Return None if the call's arguments hold no tree.
    """
    if root_node(drawing, root) is None:
        return None
    cases_by_call = {case.call: case for case in cases}
    wrong_by_call = {cases[number].call: answer for number, answer in wrong.items()}
    marked_path, marked_call = _deepest_wrong_node(drawing, root, wrong_by_call)

    def tree_node(call: Call, path: _NodePath, edge_label: str) -> TreeNode:
        node = _node_or_leaf(drawing, call)
        expected = show_choices(cases_by_call[call].answers) if call in cases_by_call else "?"
        children = tuple(
            tree_node(child, (*path, index), label)
            for index, (label, child) in enumerate(node.children)
        )
        label = expected if children else show(call.arguments()[0][0])
        mistake = (expected, short_answer(wrong_by_call[call])) if path == marked_path else None
        return TreeNode(node.player, edge_label + label, children, mistake)

    caption = _CAPTION if _node_or_leaf(drawing, marked_call).children else ""
    return Tree(tree_node(root, (), ""), caption)


def _node_or_leaf(drawing: Drawing, call: Call) -> CallNode:
    return root_node(drawing, call) or CallNode("", [])


def _deepest_wrong_node(
    drawing: Drawing, root: Call, wrong_calls: Container[Call]
) -> tuple[_NodePath, Call]:
    """Return the deepest node of a game tree whose call is in `wrong_calls`.

    If several are equally deep, take the leftmost. The result is the index of the child to take at
    each level, and the call on that node's subtree.
    """
    level: list[tuple[_NodePath, Call]] = [((), root)]
    deepest = level[0]
    while level:
        deepest = next(((path, call) for path, call in level if call in wrong_calls), deepest)
        level = [
            ((*path, index), child)
            for path, call in level
            for index, (_, child) in enumerate(_node_or_leaf(drawing, call).children)
        ]
    return deepest


def short_answer(answer: PublicAnswer) -> str:
    """Return a program's answer, or the name of its exception, short enough to go beside a node."""
    if answer.raised:
        return answer.raised.type
    return show(answer.value, _MAX_ANSWER_LENGTH) if answer.returned else "no answer"
