"""Names an exercise's checks and shares its points among them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from grader.course.exercise import Exercise
from grader.course.model import Example
from grader.errors import UsageError
from grader.host.listed_test import ListedTest
from grader.results import EXAMPLES, RULE, SCRIPT, Check


def visible_checks(exercise: Exercise, tests: Sequence[ListedTest] = ()) -> list[Check]:
    """The rules, the examples, the matches, then the visible tests. They have no points yet."""
    names = [(f"{RULE}{rule.text}",) * 2 for rule in exercise.spec.rules]
    names += map(_name_and_group, exercise.spec.examples)
    checks = [Check(name, group, False, Fraction(0)) for name, group in names]
    for rung in exercise.spec.ladder:
        name = f"match against {rung.against}"
        checks.append(Check(name, name, False, Fraction(0), hint=rung.hint))
    return [*checks, *_of_tests(tests, are_hidden=False)]


def plan(
    exercise: Exercise, visible: Sequence[ListedTest], hidden: Sequence[ListedTest]
) -> list[Check]:
    """Every check with its points, in the order in which a report lists them."""
    spec = exercise.spec
    if exercise.is_visible_part:  # Its verdicts are taken into the whole exercise's checks.
        return list(_of_tests(hidden, are_hidden=False))
    if exercise.suite and not hidden:
        raise UsageError(
            f"{exercise.private}: there is no test to run. Add a function test_* to the suite."
        )
    weights: list[Fraction | None] = [rule.weight or Fraction(0) for rule in spec.rules]
    weights += [example.weight for example in spec.examples] + [rung.weight for rung in spec.ladder]
    weights += [None if e.weight is None else Fraction(e.weight) for e in (*visible, *hidden)]
    checks = [*visible_checks(exercise, visible), *_of_tests(hidden, are_hidden=True)]
    shares = _share(exercise, weights)
    return [replace(check, max_score=share) for check, share in zip(checks, shares, strict=True)]


def _name_and_group(example: Example) -> tuple[str, str]:
    if example.call:
        return example.call.text, EXAMPLES
    if example.doctest:
        return example.statements[-1].source.strip().partition("\n")[0], EXAMPLES
    given = [f"arguments {' '.join(example.args)}"] * bool(example.args)
    given += [f"input {', '.join(example.typed.splitlines())}"] * bool(example.input)
    return f"{SCRIPT} with {' and '.join(given)}" if given else SCRIPT, SCRIPT


def _of_tests(tests: Sequence[ListedTest], are_hidden: bool) -> Iterator[Check]:
    cases, titles, group = Counter(each.test for each in tests), Counter[str](), ""
    for each in tests:
        if each.case == 1:
            titles[each.title] += 1
            group = each.title + f" #{titles[each.title]}" * (titles[each.title] > 1)
        # Not pytest's own id for a case: that is made of its inputs.
        name = group if cases[each.test] == 1 else f"{group} (case {each.case})"
        check = Check(name, group, are_hidden, Fraction(0), hint=each.hint)
        test = "" if are_hidden else each.key
        yield replace(check, number=each.number, visibility=each.visibility, test=test)


def _share(exercise: Exercise, weights: Sequence[Fraction | None]) -> list[Fraction]:
    """A weight is a number of points, and checks without one share what is left.

    If every check has a weight, the weights are scaled to the exercise's points.
    """
    points = exercise.spec.points
    claimed = sum((weight for weight in weights if weight), Fraction(0))
    unweighted = weights.count(None)
    if unweighted and claimed < points:
        return [(points - claimed) / unweighted if each is None else each for each in weights]
    if claimed and not unweighted:
        return [(weight or 0) * points / claimed for weight in weights]
    raise UsageError(
        f"{exercise.private}: weights add up to {float(claimed):g} of {float(points):g} points, "
        + (
            "which leaves nothing for the checks without one. Weight them all, or add points."
            if unweighted
            else "so nothing can be earned. Give a check a weight above 0."
        )
    )
