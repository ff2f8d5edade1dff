"""Runs a program through all of an exercise's checks, in the right order.

They are rules on how the code is written, examples, tests, and matches against a built-in player.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence

from grader.causes import Cause
from grader.judge.checks.examples import run_examples
from grader.judge.checks.suite import Suite
from grader.results import EXAMPLES, UNNAMED, Check, TimeOut
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import HiddenSession, PublicSession


def run_checks(
    program: Program,
    suite: Suite,
    overruns: Mapping[int, Cause] | None = None,
    stop_at_failure: bool = False,
    on_time_out: Callable[[TimeOut], None] = lambda time_out: None,
) -> tuple[Check, ...]:
    """Run all of a suite's checks on a loaded program, and return them with their outcomes.

    `overruns` has the hidden tests that took an earlier judge past its time or memory limit, by
    index. They fail without being run again. `on_time_out` is called as soon as a check times out.
    """
    count = len(program.exercise.spec.rules)
    rules, others = suite.checks[:count], suite.checks[count:]
    judged = _judge_rules(program, rules, has_run=False)
    done = list(others)
    if not _breaks_required_rule(program, judged):
        for number, check in _run_each(program, others, suite, overruns or {}):
            done[number] = check
            if check.cause and check.outcome == "timeout":
                on_time_out(TimeOut(_public_name(check), check.cause))
            if stop_at_failure and check.score < check.max_score:
                break
        # Judge the rules again if running the program may have changed their outcomes.
        if program.seen_methods or any(rule.must_call for rule in program.exercise.spec.rules):
            judged = _judge_rules(program, rules, has_run=True)
    if _breaks_required_rule(program, judged):
        done = [check.lost(Cause("rules-not-kept")) for check in others]
    return *judged, *done, *suite.run_further_checks(program)


def _judge_rules(program: Program, checks: Sequence[Check], has_run: bool) -> list[Check]:
    if not checks:
        return []
    from grader.judge.checks.rules import judge_rules

    return judge_rules(program, checks, has_run)


def _breaks_required_rule(program: Program, judged: Sequence[Check]) -> bool:
    """Return whether the program breaks one of the `rules` in exercise.yaml that has no `weight`.

    That costs all of the points. `judged` has the check for each rule, with its outcome.
    """
    rules = program.exercise.spec.rules
    return any(rule.weight is None and each.cause for rule, each in zip(rules, judged, strict=True))


def _public_name(check: Check) -> str:
    """Return a description of a check that a student may see, for the notice of a timeout."""
    if check.attempt and check.group == EXAMPLES and not (check.hidden or check.attempt.doctest):
        return check.attempt.call
    return f'the check "{check.name}"' if check.visibility != "hidden" else f"an {UNNAMED}"


def _run_each(
    program: Program,
    checks: Sequence[Check],
    suite: Suite,
    overruns: Mapping[int, Cause],
) -> Iterator[tuple[int, Check]]:
    """Run the examples, tests and matches, and yield each one's check with its index in `checks`.

    They do not run in the order in which a report lists them.
    """
    session = PublicSession(program)
    examples = program.exercise.spec.examples
    ladder = program.exercise.spec.ladder
    tests = suite.visible
    first_test = len(examples) + len(ladder)

    yield from run_examples(session, checks, are_scripts=False)
    hidden = suite.run_hidden(HiddenSession(session), overruns)
    yield from enumerate(hidden, start=first_test + len(tests))
    # The remaining checks each need a new host, so they run last.
    if program.exercise.spec.is_notebook and (tests or suite.hidden):
        from grader.judge.checks.notebook_tests import run_notebook_tests

        own = checks[first_test:]
        yield from enumerate(run_notebook_tests(program, own, suite.seed), start=first_test)
    elif tests:
        from grader.course.bundles import visible_bundle
        from grader.judge.checks.shared_tests import SharedTests

        shared = SharedTests(program, visible_bundle(program.exercise), seed=0)
        yield from enumerate(shared.run(tests, checks[first_test:]), start=first_test)
    yield from run_examples(session, checks, are_scripts=True)
    for number, rung in enumerate(ladder, start=len(examples)):
        from grader.judge.checks.matches import play_match

        yield number, play_match(program, rung, checks[number], suite.seed)
