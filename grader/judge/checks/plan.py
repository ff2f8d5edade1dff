"""Lists an exercise's checks, names them, and divides the exercise's points among them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction

from grader.course.exercise import Exercise
from grader.course.model import Example
from grader.errors import UsageError, nearest
from grader.host.listed_test import ListedTest
from grader.results import EXAMPLES, RULE, SCRIPT, Check


def visible_checks(exercise: Exercise, tests: Sequence[ListedTest] = ()) -> list[Check]:
    """Return the checks that are not hidden, before they have been given any points.

    They are for the `rules`, `examples` and `ladder` matches in exercise.yaml, and for the visible
    `tests`.
    """
    checks = []
    for rule in exercise.spec.rules:
        name = f"{RULE}{rule.text}"
        checks.append(Check(name, name, False, Fraction(0)))
    for example in exercise.spec.examples:
        name, group = _name_and_group(example)
        checks.append(Check(name, group, False, Fraction(0)))
    for rung in exercise.spec.ladder:
        name = f"match against {rung.against}"
        checks.append(Check(name, name, False, Fraction(0), hint=rung.hint))
    return [*checks, *_checks_for_tests(tests, are_hidden=False)]


def plan_checks(
    exercise: Exercise, visible: Sequence[ListedTest], hidden: Sequence[ListedTest]
) -> list[Check]:
    """Return every check with its points, in the order in which a report lists them.

    Raise UsageError if the suite has no tests, or if the weights do not fit the points.
    """
    spec = exercise.spec
    if exercise.is_visible_part:  # Only the verdicts matter. The whole exercise has the points.
        return list(_checks_for_tests(hidden, are_hidden=False))
    if exercise.suite and not hidden:
        raise UsageError(
            f"{exercise.private}: there is no test to run. Add a function test_* to the suite."
        )
    weights: list[Fraction | None] = [rule.weight or Fraction(0) for rule in spec.rules]
    weights += [example.weight for example in spec.examples] + [rung.weight for rung in spec.ladder]
    for test in (*visible, *hidden):
        weights.append(None if test.weight is None else Fraction(test.weight))
    checks = [*visible_checks(exercise, visible), *_hidden_checks(exercise, hidden)]
    shares = _share_points(exercise, weights)
    return [replace(check, max_score=share) for check, share in zip(checks, shares, strict=True)]


def _hidden_checks(exercise: Exercise, tests: Sequence[ListedTest]) -> list[Check]:
    """Return the checks for the hidden tests. Those under `shown_tests` get their test's id."""
    shown = exercise.spec.shown_tests
    ids = dict.fromkeys([*(each.test for each in tests), *(each.key for each in tests)])
    if unknown := [id for id in shown if id not in ids]:
        fix = f'Did you mean "{meant}"?' if (meant := nearest(unknown[0], ids)) else "Take it out."
        raise UsageError(
            f'{exercise.yaml_file}: "{unknown[0]}" is one of the "shown_tests", but the suite has '
            f"no such test. {fix}"
        )
    return [
        replace(check, test=test.key) if test.test in shown or test.key in shown else check
        for test, check in zip(tests, _checks_for_tests(tests, are_hidden=True), strict=True)
    ]


def _name_and_group(example: Example) -> tuple[str, str]:
    if example.call:
        return example.call.text, EXAMPLES
    if example.doctest:
        return example.statements[-1].source.strip().partition("\n")[0], EXAMPLES
    given = []
    if example.args:
        given.append(f"arguments {' '.join(example.args)}")
    if example.input:
        given.append(f"input {', '.join(example.typed.splitlines())}")
    name = f"{SCRIPT} with {' and '.join(given)}" if given else SCRIPT
    return name, SCRIPT


def _checks_for_tests(tests: Sequence[ListedTest], are_hidden: bool) -> Iterator[Check]:
    """Yield a check without points for each test. Tests with the same title are numbered."""
    cases = Counter(each.test for each in tests)
    titles: Counter[str] = Counter()
    group = ""
    for each in tests:
        if each.case == 1:
            titles[each.title] += 1
            count = titles[each.title]
            group = each.title if count == 1 else f"{each.title} #{count}"
        # Pytest's own id for a case is not used, because it would reveal the case's inputs.
        name = group if cases[each.test] == 1 else f"{group} (case {each.case})"
        check = Check(name, group, are_hidden, Fraction(0), hint=each.hint)
        test = "" if are_hidden else each.key
        yield replace(check, number=each.number, visibility=each.visibility, test=test)


def _share_points(exercise: Exercise, weights: Sequence[Fraction | None]) -> list[Fraction]:
    """Return the points for each check, given the weight of each or None.

    A weight is a number of points, and the checks without a weight share what is left. If every
    check has a weight, the weights are scaled so that they add up to the exercise's points.
    """
    points = exercise.spec.points
    claimed = sum((weight for weight in weights if weight), Fraction(0))
    unweighted = weights.count(None)
    if unweighted and claimed < points:
        return [(points - claimed) / unweighted if each is None else each for each in weights]
    if not points:  # All of a notebook's answers may be marked by hand.
        return [Fraction(0)] * len(weights)
    if claimed and not unweighted:
        return [(weight or 0) * points / claimed for weight in weights]
    if unweighted:
        fix = "which leaves nothing for the checks without one. Weight them all, or add points."
    else:
        fix = "so nothing can be earned. Give a check a weight above 0."
    total = f"{float(claimed):g} of {float(points):g} points"
    raise UsageError(f"{exercise.private}: weights add up to {total}, {fix}")
