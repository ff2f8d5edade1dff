"""What an edited program is tried on: practice inputs, examples and tests."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple

from grader.course.calls import Call
from grader.course.exercise import Exercise
from grader.course.model import Example
from grader.course.practice import Case
from grader.results import Result
from grader.sandbox.program.answers import same


class ActionResult(NamedTuple):
    """What came of one action in a host."""

    value: Any
    raised: str
    printed: str
    arguments: Any
    reads: list[Any]


@dataclass(eq=False)
class Probe:
    """A host can do its `actions` by itself. Only the judge knows what should come of them."""

    actions: list[list[Any]] = field(default_factory=list)
    accepts: Callable[[Sequence[ActionResult]], bool] | None = None
    test: int | None = None
    """For a test: its number among those that the bench can run."""
    check: int | None = None
    """Its number among the result's checks."""
    has_failed: bool = False
    """Whether grading has shown that the student's own program fails it."""
    calls: list[str] | None = None
    """For a test that only makes plain calls: those that it was seen to make."""
    verdicts: dict[str, bool] = field(default_factory=dict)
    """By the text that a host gives for the actions."""


def action_for(call: Call, shows_arguments: bool = False) -> list[Any]:
    arguments = call.text[call.text.index("(") :]
    arguments = re.sub(r"(\{[^{}]*\})\.get\b", r"counted(\1)", arguments)
    return ["call", call.function, f"given{arguments}", shows_arguments]


def of_cases(cases: Sequence[Case], extra: Sequence[Case], result: Result) -> Iterator[Probe]:
    """The calls that the counterexample names come first. Of `extra`, no others are used."""
    found = result.counterexample
    known = {case.call.text: case for case in (*extra, *cases)}
    if found and (last := known.get(found.attempt.call)):
        actions = [*map(action_for, map(Call.named, found.before)), action_for(last.call)]
        yield Probe(actions, partial(_meets, last), has_failed=True)
    for case in (case for case in cases if case.public):
        yield Probe([action_for(case.call)], partial(_meets, case))


def of_examples(exercise: Exercise, result: Result) -> Iterator[Probe]:
    """The calls among them are practice cases too."""
    for number, example in enumerate(exercise.spec.examples, start=len(exercise.spec.rules)):
        has_failed = result.checks[number].outcome != "passed"
        if example.prints:
            given = example.typed if example.feeds_script else None
            actions, accepts = [["script", given, list(example.args)]], _prints
        elif example.doctest:
            actions, accepts = [["statement", e.source] for e in example.statements], _agrees
        else:
            continue
        yield Probe(actions, partial(accepts, example), check=number, has_failed=has_failed)


def _meets(case: Case, done: Sequence[ActionResult]) -> bool:
    last, most = done[-1], case.at_most
    return (
        not last.raised
        and any(same(last.value, answer) for answer in case.answers)
        and (most.leaves is None or len(set(map(repr, last.reads))) <= most.leaves)
        and all(each is None or len(last.reads) <= each for each in (most.calls, most.budget))
    )


def _prints(example: Example, done: Sequence[ActionResult]) -> bool:
    return any(line.strip() in example.prints for line in done[-1].printed.split("\n"))


def _agrees(example: Example, done: Sequence[ActionResult]) -> bool:
    from grader.judge.checks.doctests import is_as_written

    pairs = zip(example.statements, done, strict=True)
    return all(is_as_written(statement, each.printed, each.raised) for statement, each in pairs)
