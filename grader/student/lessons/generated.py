"""Questions that an exercise makes from a seed. See "Generated questions" in docs/lessons.md."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.typed_answers import says_the_same
from grader.decoding import decode
from grader.errors import UsageError
from grader.feedback.building import authors_code
from grader.results import Picture, Sticks, Tree, TreeNode

_PREFIX = "ask_"
_NEEDED, _OPTIONAL = {"ask", "call", "worked"}, {"expects", "tree", "levels", "sticks"}


@dataclass(frozen=True)
class GeneratedQuestion:
    ask: str
    call: str
    answer: Any
    """What the reference gives for the call."""
    worked: str
    picture: Picture | None

    @property
    def key(self) -> str:
        return str(self.answer)

    def is_right(self, typed: str) -> bool:
        return says_the_same("short", self.ask, typed, self.key)


class QuestionGenerator:
    """Makes an exercise's questions from seeds.

    It runs `question_makers.py` and the reference in this process, unconfined.
    """

    def __init__(self, exercise: Exercise) -> None:
        """Raises UsageError if the exercise has none."""
        self._path = path = exercise.question_makers
        if not path.is_file():
            raise UsageError(_why_none(exercise))
        self._reference: dict[str, Any] = {}
        for part in reversed(exercise.parts):
            self._reference |= self._run(exercise.private / part)
        own = self._run(path).items()
        self._kinds: list[Callable[[Random], Any]] = [f for n, f in own if n.startswith(_PREFIX)]
        if not self._kinds:
            raise UsageError(f"{path}: there is no function whose name starts with {_PREFIX}.")
        self._answers: dict[str, Any] = {}

    def _run(self, path: Path) -> dict[str, Any]:
        names = {"__file__": str(path), "__name__": path.stem}
        with authors_code(path, ""):
            exec(compile(decode(path.read_bytes()).text, path, "exec"), names)
        return names

    def make(self, number: int, seed: str) -> GeneratedQuestion:
        """The kinds take turns by `number`. Raises UsageError for a fault of the author's."""
        kind = self._kinds[number % len(self._kinds)]
        with authors_code(self._path, f"See {kind.__name__}."):
            made = kind(Random(seed))
            if not (isinstance(made, dict) and _NEEDED <= made.keys() <= _NEEDED | _OPTIONAL):
                keys = ", ".join(sorted(_NEEDED)), ", ".join(sorted(_OPTIONAL))
                raise ValueError("it must give a dictionary with {}, and perhaps {}".format(*keys))
            if (call := made["call"]) not in self._answers:
                self._answers[call] = eval(call, dict(self._reference))
            if (answer := self._answers[call]) != made.get("expects", answer):
                raise ValueError(
                    f"it expects {made['expects']!r} for {call}, but the reference gives {answer!r}"
                )
            return GeneratedQuestion(
                str(made["ask"]), call, answer, str(made["worked"]), _picture(made)
            )


def _why_none(exercise: Exercise) -> str:
    if exercise.is_handed_out:
        return f"A handout cannot make questions for {exercise.id}: that needs the solutions."
    ids = Course(exercise.root).ids
    others = [
        id
        for id in ids
        if (exercise.private.with_name(id) / exercise.question_makers.name).is_file()
    ]
    advice = (
        f"These have: {', '.join(others)}."
        if others
        else f"They would be in {exercise.question_makers}."
    )
    return f"{exercise.id} has no generated questions. {advice}"


def _picture(made: dict[str, Any]) -> Picture | None:
    if "sticks" in made:
        return Sticks(int(made["sticks"]), None)
    return (
        Tree(_node(made["tree"], made.get("levels", ("MAX", "MIN")), 0)) if "tree" in made else None
    )


def _node(tree: Any, levels: Sequence[str], depth: int) -> TreeNode:
    label, children = (
        tree if type(tree) is tuple else ("?", tree) if type(tree) is list else (tree, ())
    )
    below = tuple(_node(each, levels, depth + 1) for each in children)
    return TreeNode(levels[depth % len(levels)], str(label), below)
