"""A counterexample's arguments as a picture, of the kind that the exercise's YAML asks for."""

from collections.abc import Mapping, Sequence

from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.model import Drawing
from grader.course.practice import Case
from grader.feedback.drawings import positions, pruning, trees
from grader.results import Picture
from grader.sandbox.program.answers import PublicAnswer


def _declared(exercise: Exercise, call: Call) -> Drawing | None:
    return next((each for each in exercise.spec.drawings if each.function == call.function), None)


def parts(exercise: Exercise, call: Call) -> list[Call]:
    """For a call that is drawn as a tree with its deepest fault: the call for each child."""
    drawing = _declared(exercise, call)
    node = trees.split(drawing, call) if drawing else None
    return [child for _, child in node.children] if node else []


def draw(
    exercise: Exercise, cases: Sequence[Case], wrong: Mapping[int, PublicAnswer], number: int
) -> Picture | None:
    """None for arguments that do not have the declared shape."""
    case, answer = cases[number], wrong[number]
    drawing = _declared(exercise, case.call)
    if drawing is None:
        return None
    if drawing.kind in ("tree", "chance-tree"):
        return trees.draw(drawing, cases, wrong, case.call)
    try:
        if drawing.kind == "pruned-tree":
            return pruning.draw(drawing, case, answer)
        return positions.draw(drawing, case, answer)
    except (TypeError, ValueError, LookupError, AttributeError):
        return None
