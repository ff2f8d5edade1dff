"""Takes a loaded program through an exercise's checks."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice

import pytest

from grader.course.model import Example
from grader.course.rules import Rule
from grader.judge.plan import Step
from grader.judge.suite import Suite
from grader.program import explaining as verdicts
from grader.program.examples import run_example
from grader.program.program import Program
from grader.results import SCRIPT, Check

RunTest = Callable[[Step, pytest.Item | None, Program], Check]


def mark(suite: Suite, program: Program, stop_at_failure: bool = False) -> tuple[Check, ...]:
    with suite.runner.serving(program, suite.session):
        checks = mark_steps(suite.steps, program, suite.runner.run, stop_at_failure)
        suite.runner.release_fixtures(suite.session)
    return checks


def mark_steps(
    steps: Sequence[Step], program: Program, run_test: RunTest, stop_at_failure: bool = False
) -> tuple[Check, ...]:
    """The rules come first among the steps."""
    rules = [step.source for step in steps if isinstance(step.source, Rule)]
    rest, judged = steps[len(rules) :], []
    if rules:
        from grader.program.rules import judge_rules

        judged = judge_rules(program, [step.check for step in steps[: len(rules)]])
    for rule, check in zip(rules, judged, strict=True):
        if rule.weight is None and check.outcome != "passed":
            cause = "The checks are run only when the rules are kept."
            return *judged, *(replace(step.check, cause=cause) for step in rest)
    checks = _run_all(rest, program, run_test, stop_at_failure)
    if not any(check.outcome == "passed" for check in checks):
        cause = "Keeping a rule earns its points once some check passes."
        judged = [replace(c, outcome="skipped", cause=cause) if c.score else c for c in judged]
    return *judged, *checks


def _run_all(
    steps: Sequence[Step], program: Program, run_test: RunTest, stop_at_failure: bool
) -> list[Check]:
    # What a visible check shows must not come from a host that has seen hidden inputs.
    # So examples run first. A script leaves its host unfit for more, so it goes last.
    def turn(number: int) -> tuple[bool, bool]:
        check = steps[number].check
        return not check.hidden and check.group == SCRIPT, check.hidden

    order = sorted(range(len(steps)), key=turn)
    checks, hopeful = [step.check for step in steps], True
    for done, number in enumerate(order, start=1):
        step = steps[number]
        if program.exhausted:
            check = verdicts.out_of_time(step.check, program)
        elif isinstance(step.source, Example):
            check = run_example(program, step.source, step.check, hopeful)
        else:
            later = (steps[n].source for n in islice(order, done, None) if not steps[n].direct)
            following = next((item for item in later if isinstance(item, pytest.Item)), None)
            check = run_test(step, following, program)
        checks[number] = check
        hopeful = hopeful and (check.hidden or check.outcome == "passed")
        if stop_at_failure and check.score < check.max_score:
            break
    return checks
