"""Turns a counterexample's arguments into a picture, of the kind that `exercise.yaml` asks for.

Start reading at `draw`. A picture here is only data. `reports/` lays it out as text or as SVG.
"""

from collections.abc import Mapping, Sequence

from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.model import Drawing
from grader.course.practice import Case
from grader.feedback.drawings import positions, pruning, trees
from grader.picture_data import Picture
from grader.sandbox.program.answers import PublicAnswer


def _drawing_for(exercise: Exercise, call: Call) -> Drawing | None:
    """Return the exercise's settings for drawing this call's function, if it has any."""
    return next((each for each in exercise.spec.drawings if each.function == call.function), None)


def calls_for_children(exercise: Exercise, call: Call) -> list[Call]:
    """For a call whose argument is a game tree, return a call of the same function on each child.

    Return [] unless `exercise.yaml` asks to draw the argument as a `tree` or a `chance-tree`.
    """
    drawing = _drawing_for(exercise, call)
    node = trees.root_node(drawing, call) if drawing else None
    return [child for _, child in node.children] if node else []


def draw(
    exercise: Exercise, cases: Sequence[Case], wrong: Mapping[int, PublicAnswer], number: int
) -> Picture | None:
    """Return a picture of the arguments of `cases[number]`, a practice input that a program fails.

    `wrong` has the program's wrong answers, by their index in `cases`. Return None if the exercise
    asks for no picture, or if the arguments do not have the shape that it declares.
    """
    case, answer = cases[number], wrong[number]
    drawing = _drawing_for(exercise, case.call)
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
