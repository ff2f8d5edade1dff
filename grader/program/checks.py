"""Takes a program through an exercise's checks: rules, examples, hidden tests, and the script."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction

from grader.causes import Cause
from grader.course.exercise import Exercise
from grader.program.examples import run_example
from grader.program.program import Program
from grader.program.sessions import HiddenSession, PublicSession
from grader.results import EXAMPLES, RULE, SCRIPT, Check

HiddenTests = Callable[[HiddenSession], Iterable[Check]]
"""Runs the hidden checks, and gives each in turn."""


def visible_checks(exercise: Exercise) -> list[Check]:
    """The rules, then the examples. They have no points yet."""
    names = [(f"{RULE}{rule.text}",) * 2 for rule in exercise.spec.rules]
    for example in exercise.spec.examples:
        names.append((example.call.text, EXAMPLES) if example.call else (SCRIPT, SCRIPT))
    return [Check(name, group, False, Fraction(0)) for name, group in names]


def run_checks(
    program: Program,
    checks: Sequence[Check],
    hidden: HiddenTests = lambda session: (),
    stop_at_failure: bool = False,
) -> tuple[Check, ...]:
    """`checks` are the visible ones, then the hidden ones."""
    rules = program.exercise.spec.rules
    judged, rest = list(checks[: len(rules)]), list(checks[len(rules) :])
    if rules:
        from grader.program.rules import judge_rules

        judged = judge_rules(program, judged)
    if any(rule.weight is None and check.cause for rule, check in zip(rules, judged, strict=True)):
        return *judged, *(check.lost(Cause("rules-not-kept")) for check in rest)
    for number, check in _run_in_turn(program, tuple(rest), hidden):
        rest[number] = check
        if stop_at_failure and check.score < check.max_score:
            break
    if not any(check.outcome == "passed" for check in rest):
        judged = [check.lost(Cause("nothing-passes")) if check.score else check for check in judged]
    return *judged, *rest


def _run_in_turn(
    program: Program, checks: Sequence[Check], hidden: HiddenTests
) -> Iterator[tuple[int, Check]]:
    examples, session = program.exercise.spec.examples, PublicSession(program)

    def visible(are_calls: bool) -> Iterator[tuple[int, Check]]:
        for number, example in enumerate(examples):
            if bool(example.call) == are_calls:
                check = checks[number]
                yield number, out_of_time(program, check) or run_example(session, example, check)

    yield from visible(are_calls=True)
    yield from enumerate(hidden(HiddenSession(session)), start=len(examples))
    yield from visible(are_calls=False)  # A script needs a host of its own, so it goes last.


def out_of_time(program: Program, check: Check) -> Check | None:
    """The check as skipped, if the submission's budget is spent."""
    if not program.is_exhausted:
        return None
    return check.lost(Cause("out-of-time", limit=program.limits.total_seconds))
