"""Takes a loaded program through an exercise's checks."""

from collections.abc import Iterable
from itertools import islice

import pytest

from grader.course.model import Example
from grader.judge import standin, verdicts
from grader.judge.examples import run_example
from grader.judge.plan import Step
from grader.judge.program import Program
from grader.judge.suite import Suite
from grader.results import SCRIPT, Check
from grader.sandbox import scratch


def mark(suite: Suite, program: Program, stop_at_failure: bool = False) -> tuple[Check, ...]:
    # What a visible check shows must not come from a host that has seen hidden inputs.
    # So examples run first. A script leaves its host unfit for more, so it goes last.
    def turn(number: int) -> tuple[bool, bool]:
        check = suite.steps[number].check
        return not check.hidden and check.group == SCRIPT, check.hidden

    order = sorted(range(len(suite.steps)), key=turn)
    steps = [suite.steps[number] for number in order]
    program.heartbeat = suite.runner.guard.heartbeat
    standin.connect(suite.module, program)
    try:
        checks, hopeful = [step.check for step in suite.steps], True
        for done, (number, step) in enumerate(zip(order, steps, strict=True), start=1):
            check = checks[number] = _run(step, islice(steps, done, None), suite, program, hopeful)
            hopeful = hopeful and (check.hidden or check.outcome == "passed")
            if stop_at_failure and check.score < check.max_score:
                break
        suite.runner.release_fixtures(suite.session)
    finally:
        standin.connect(suite.module, None)
        program.forget()
        scratch.remove(suite.session.config.option.basetemp)
    return tuple(checks)


def _run(step: Step, later: Iterable[Step], suite: Suite, program: Program, hopeful: bool) -> Check:
    if program.exhausted:
        return verdicts.out_of_time(step.check, program)
    if isinstance(step.source, Example):
        return run_example(program, step.source, step.check, hopeful)
    items = (each.source for each in later if not each.direct)
    following = next((item for item in items if isinstance(item, pytest.Item)), None)
    return suite.runner.run(step, following, program)
