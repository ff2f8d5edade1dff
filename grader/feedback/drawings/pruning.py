"""A tree of labels, with the first leaf that alpha-beta need not have read."""

from typing import Any

from grader.course.model import Drawing
from grader.course.practice import Case
from grader.feedback.drawings.trees import brief
from grader.games.solved import cut_offs
from grader.results import Tree, TreeNode
from grader.sandbox.program.answers import PublicAnswer
from grader.sandbox.program.display import show, show_choices


def draw(drawing: Drawing, case: Case, answer: PublicAnswer) -> Tree:
    (tree, player, evaluate), _ = case.call.arguments()
    is_max, values = player == drawing.players[0].data, evaluate.values
    skipped = cut_offs(tree, is_max, values)
    is_right = answer.is_among(case.answers)
    reads = answer.counted.reads if answer.counted and is_right else []
    needless = next((label for label in reads if label in skipped), None)

    def node(part: Any, is_max: bool) -> tuple[TreeNode, Any]:
        player = "MAX" if is_max else "MIN"
        if type(part) is not list:
            window = skipped[part] if part == needless else None
            note = "need not be read: alpha = {}, beta = {}".format(*window) if window else ""
            return TreeNode(player, f"{part}={show(values[part])}", note=note), values[part]
        children, below = zip(*(node(child, not is_max) for child in part), strict=True)
        value = max(below) if is_max else min(below)
        return TreeNode(player, show(value), children), value

    root = node(tree, is_max)[0]
    if not is_right:
        mistake = (show_choices(case.answers), brief(answer))
        return Tree(TreeNode(root.player, root.label, root.children, mistake))
    if needless is None:
        return Tree(root)
    alpha, beta = skipped[needless]
    return Tree(
        root,
        f"By then MAX is sure of at least {alpha}, and MIN of at most {beta}. "
        f"So no value of {needless} can matter.",
    )
