"""Generates random questions about an exercise.

See "Generated questions" in docs/reference/lessons.md.

The author writes *makers*: functions in `question_makers.py` whose names start with `ask_`. A maker
gets a `Random`, and returns a dictionary that describes one question.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.typed_answers import matches_key
from grader.decoding import decode
from grader.errors import UsageError
from grader.feedback.building import running_authors_code
from grader.picture_data import Picture, Sticks, Tree, TreeNode

_MAKER_PREFIX = "ask_"
_REQUIRED_KEYS = {"ask", "call", "worked"}
_OPTIONAL_KEYS = {"expects", "tree", "levels", "sticks"}


@dataclass(frozen=True)
class GeneratedQuestion:
    """One randomly generated question, with its answer."""

    ask: str
    """The text of the question."""
    call: str
    """The Python expression that computes the answer, using the reference's functions."""
    answer: Any
    """The value that the reference returns for `call`."""
    worked: str
    """The worked solution, which explains the answer."""
    picture: Picture | None

    @property
    def key(self) -> str:
        """The right answer, as text."""
        return str(self.answer)

    def is_right(self, typed: str) -> bool:
        """Return whether a typed answer means the same as the right answer."""
        return matches_key("short", self.ask, typed, self.key)


class QuestionGenerator:
    """Makes random questions about an exercise. The same seed gives the same question.

    The author's `question_makers.py` and the reference run in this process, outside the sandbox.
    """

    def __init__(self, exercise: Exercise) -> None:
        """Load the author's `ask_` functions, which make questions, from `question_makers.py`.

        Raise UsageError if the exercise has none.
        """
        self._path = exercise.question_makers
        if not self._path.is_file():
            raise UsageError(_no_makers_message(exercise))
        self._reference_globals: dict[str, Any] = {}
        for part in reversed(exercise.parts):  # If files share a name, the first file's is used.
            self._reference_globals |= _run_file(exercise.private / part)
        self._makers: list[Callable[[Random], Any]] = [
            maker for name, maker in _run_file(self._path).items() if name.startswith(_MAKER_PREFIX)
        ]
        if not self._makers:
            raise UsageError(
                f"{self._path}: there is no function whose name starts with {_MAKER_PREFIX}."
            )
        self._cached_answers: dict[str, Any] = {}

    def make(self, number: int, seed: str) -> GeneratedQuestion:
        """Return the random question that a seed gives.

        `number` selects which of the author's `ask_` functions makes it, so that they take turns.
        Raise UsageError if the author's code fails or returns an invalid question.
        """
        maker = self._makers[number % len(self._makers)]
        with running_authors_code(self._path, f"See {maker.__name__}."):
            fields = maker(Random(seed))
            _check_keys(fields)
            call = fields["call"]
            if call not in self._cached_answers:
                self._cached_answers[call] = eval(call, dict(self._reference_globals))
            answer = self._cached_answers[call]
            expected = fields.get("expects", answer)
            if answer != expected:
                raise ValueError(
                    f"it expects {expected!r} for {call}, but the reference gives {answer!r}"
                )
            return GeneratedQuestion(
                str(fields["ask"]), call, answer, str(fields["worked"]), _picture(fields)
            )


def _run_file(path: Path) -> dict[str, Any]:
    """Run one of the author's Python files in this process, and return its global variables."""
    namespace = {"__file__": str(path), "__name__": path.stem}
    with running_authors_code(path, ""):
        exec(compile(decode(path.read_bytes()).text, path, "exec"), namespace)
    return namespace


def _check_keys(fields: Any) -> None:
    """Raise ValueError unless a generated question's `fields` are a dictionary with valid keys.

    `fields` is what one of the author's `ask_` functions returned.
    """
    allowed_keys = _REQUIRED_KEYS | _OPTIONAL_KEYS
    if not (isinstance(fields, dict) and _REQUIRED_KEYS <= fields.keys() <= allowed_keys):
        required = ", ".join(sorted(_REQUIRED_KEYS))
        optional = ", ".join(sorted(_OPTIONAL_KEYS))
        raise ValueError(f"it must give a dictionary with {required}, and perhaps {optional}")


def _no_makers_message(exercise: Exercise) -> str:
    """Return the error message for an exercise that cannot generate questions."""
    if exercise.is_handed_out:
        return f"A handout cannot make questions for {exercise.id}: that needs the solutions."
    with_makers = [
        id
        for id in Course(exercise.root).ids
        if (exercise.private.with_name(id) / exercise.question_makers.name).is_file()
    ]
    if with_makers:
        advice = f"These exercises have some: {', '.join(with_makers)}."
    else:
        advice = f"To add some, write {exercise.question_makers}."
    return f"{exercise.id} has no generated questions. {advice}"


def _picture(fields: dict[str, Any]) -> Picture | None:
    """Return the picture for a generated question, or None if it has none.

    `fields` is the dictionary that the author's `ask_` function returned. Its key "sticks"
    describes a pile of sticks, and its key "tree" a game tree.
    """
    if "sticks" in fields:
        return Sticks(int(fields["sticks"]), None)
    if "tree" in fields:
        return Tree(_tree_node(fields["tree"], fields.get("levels", ("MAX", "MIN")), depth=0))
    return None


def _tree_node(tree: Any, levels: Sequence[str], depth: int) -> TreeNode:
    """Convert the game tree that an author gives for a generated question to a drawable node.

    In `tree`, a tuple is a label and its children. A list is the children of a node that is
    labelled "?". Any other value is a leaf. `levels` are the names that the tree's levels get in
    turn, such as "MAX" and "MIN".
    """
    if type(tree) is tuple:
        label, children = tree
    elif type(tree) is list:
        label, children = "?", tree
    else:
        label, children = tree, ()
    nodes = tuple(_tree_node(child, levels, depth + 1) for child in children)
    return TreeNode(levels[depth % len(levels)], str(label), nodes)
