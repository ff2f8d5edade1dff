"""A counterexample's arguments as a tree or a pile of sticks, as the exercise's YAML asks."""

from collections.abc import Mapping, Sequence
from typing import Any

from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.model import Drawing
from grader.feedback.practice import Case
from grader.games.nim import winning_takes
from grader.judge.display import show, show_choices
from grader.judge.examples import Answer
from grader.results import Sticks, TreeNode

_MOST_STICKS = 30


def _declared(exercise: Exercise, call: Call) -> Drawing | None:
    return next((each for each in exercise.spec.drawings if each.function == call.function), None)


def parts(exercise: Exercise, call: Call) -> list[Call]:
    """For a call that is drawn as a tree: the call for each child, with the other player."""
    drawing, (args, _) = _declared(exercise, call), call.arguments()
    if not (drawing and _is_tree(drawing, args) and type(args[0]) is list):
        return []
    first, second = (player.data for player in drawing.players)
    other = second if args[1] == first else first
    return [Call.of(call.function, child, other) for child in args[0]]


def _is_tree(drawing: Drawing, args: Sequence[Any]) -> bool:
    players = [player.data for player in drawing.players]
    return drawing.kind == "tree" and len(args) == 2 and args[1] in players


def draw(
    exercise: Exercise, cases: Sequence[Case], wrong: Mapping[int, Answer], number: int
) -> TreeNode | Sticks | None:
    call = cases[number].call
    drawing, (args, _) = _declared(exercise, call), call.arguments()
    if drawing and _is_tree(drawing, args):
        return _Tree(exercise, drawing, cases, wrong).draw(call)
    is_pile = args and type(args[0]) is int and 0 <= args[0] <= _MOST_STICKS
    if drawing and drawing.kind == "sticks" and is_pile:
        return Sticks(args[0], next(iter(winning_takes(args[0], drawing.takes)), None))
    return None


class _Tree:
    """Every subtree is a practice case too, so its answers are known without another call."""

    def __init__(
        self,
        exercise: Exercise,
        drawing: Drawing,
        cases: Sequence[Case],
        wrong: Mapping[int, Answer],
    ) -> None:
        self._exercise, self._drawing = exercise, drawing
        self._cases = {case.call: case for case in cases}
        self._wrong = {cases[number].call: answer for number, answer in wrong.items()}

    def draw(self, root: Call) -> TreeNode:
        level: list[tuple[tuple[int, ...], Call]] = [((), root)]
        deepest: tuple[int, ...] = ()
        while level:
            deepest = next((path for path, call in level if call in self._wrong), deepest)
            level = [
                ((*path, place), child)
                for path, call in level
                for place, child in enumerate(parts(self._exercise, call))
            ]
        return self._node(root, (), deepest)

    def _node(self, call: Call, path: tuple[int, ...], marked: tuple[int, ...]) -> TreeNode:
        (tree, player), _ = call.arguments()
        expected = show_choices(self._cases[call].answers) if call in self._cases else "?"
        children = tuple(
            self._node(child, (*path, place), marked)
            for place, child in enumerate(parts(self._exercise, call))
        )
        mistake = (expected, _brief(self._wrong[call])) if path == marked else None
        is_max = player == self._drawing.players[0].data
        return TreeNode(is_max, expected if children else show(tree), children, mistake)


def _brief(answer: Answer) -> str:
    if answer.raised:
        return answer.raised.type
    return show(answer.value, 24) if answer.returned else "no answer"
