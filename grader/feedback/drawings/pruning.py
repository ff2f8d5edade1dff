"""Draws a tree for an alpha-beta exercise, and marks where the program failed to prune.

That is the first leaf that the student's program read and that alpha-beta would have skipped.
"""

from typing import Any

from grader.course.model import Drawing
from grader.course.practice import Case
from grader.feedback.drawings.trees import short_answer
from grader.games.solved import cut_offs
from grader.picture_data import Tree, TreeNode
from grader.sandbox.program.answers import PublicAnswer
from grader.sandbox.program.display import show, show_choices


def draw(drawing: Drawing, case: Case, answer: PublicAnswer) -> Tree:
    """Return a picture of the game tree in a practice input, with the program's error marked.

    The tree's leaves are labels, whose values the program looks up. If its answer is wrong, the
    root is marked. Otherwise the marked node is the first leaf that the program read and that
    alpha-beta would have pruned.
    """
    (tree, player, evaluate), _ = case.call.arguments()
    is_max = player == drawing.players[0].data
    values = evaluate.values
    pruned = cut_offs(tree, is_max, values)
    is_right = answer.is_among(case.answers)
    reads = answer.counted.reads if answer.counted and is_right else []
    needless = next((label for label in reads if label in pruned), None)

    def node_and_value(subtree: Any, is_max: bool) -> tuple[TreeNode, Any]:
        player = "MAX" if is_max else "MIN"
        if type(subtree) is not list:
            note = ""
            if subtree == needless:
                alpha, beta = pruned[subtree]
                note = f"need not be read: alpha = {alpha}, beta = {beta}"
            value = values[subtree]
            return TreeNode(player, f"{subtree}={show(value)}", note=note), value
        pairs = [node_and_value(child, not is_max) for child in subtree]
        children, child_values = zip(*pairs, strict=True)
        value = max(child_values) if is_max else min(child_values)
        return TreeNode(player, show(value), children), value

    root, _ = node_and_value(tree, is_max)
    if not is_right:
        mistake = (show_choices(case.answers), short_answer(answer))
        return Tree(TreeNode(root.player, root.label, root.children, mistake))
    if needless is None:
        return Tree(root)
    alpha, beta = pruned[needless]
    return Tree(
        root,
        f"By then MAX is sure of at least {alpha}, and MIN of at most {beta}. "
        f"So no value of {needless} can matter.",
    )
