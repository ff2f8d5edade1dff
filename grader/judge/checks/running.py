"""Takes a program through an exercise's checks: rules, examples, tests, the script, and matches."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from grader.causes import Cause
from grader.host.listed_test import ListedTest
from grader.judge.checks.examples import run_example
from grader.results import EXAMPLES, UNNAMED, Check, TimeOut
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import HiddenSession, PublicSession

HiddenTests = Callable[[HiddenSession], Iterable[Check]]
"""Runs the hidden checks, and gives each in turn."""


def run_checks(
    program: Program,
    checks: Sequence[Check],
    tests: Sequence[ListedTest] = (),
    hidden: HiddenTests = lambda session: (),
    stop_at_failure: bool = False,
    seed: int = 0,
    on_time_out: Callable[[TimeOut], None] = lambda time_out: None,
) -> tuple[Check, ...]:
    """`checks` are the visible ones, then the hidden ones. `tests` are the visible tests."""
    count = len(program.exercise.spec.rules)
    rules, others = checks[:count], checks[count:]
    judged, done = _judge_rules(program, rules, has_run=False), list(others)
    if not _forfeits_all(program, judged):
        for number, check in _run_in_turn(program, others, tests, hidden, seed):
            done[number] = check
            if check.cause and check.outcome == "timeout":
                on_time_out(TimeOut(_public_name(check), check.cause))
            if stop_at_failure and check.score < check.max_score:
                break
        if program.seen_methods or any(rule.must_call for rule in program.exercise.spec.rules):
            judged = _judge_rules(program, rules, has_run=True)  # Nothing else depends on the run.
    if _forfeits_all(program, judged):
        done = [check.lost(Cause("rules-not-kept")) for check in others]
    return *judged, *done


def _judge_rules(program: Program, checks: Sequence[Check], has_run: bool) -> list[Check]:
    if not checks:
        return []
    from grader.judge.checks.rules import judge_rules

    return judge_rules(program, checks, has_run)


def _forfeits_all(program: Program, judged: Sequence[Check]) -> bool:
    """Whether a rule that has no weight is broken."""
    rules = program.exercise.spec.rules
    return any(rule.weight is None and each.cause for rule, each in zip(rules, judged, strict=True))


def _public_name(check: Check) -> str:
    if check.attempt and check.group == EXAMPLES and not check.hidden:
        return check.attempt.call
    return f'the check "{check.name}"' if check.visibility != "hidden" else f"an {UNNAMED}"


def _run_in_turn(
    program: Program,
    checks: Sequence[Check],
    tests: Sequence[ListedTest],
    hidden: HiddenTests,
    seed: int,
) -> Iterator[tuple[int, Check]]:
    examples, session = program.exercise.spec.examples, PublicSession(program)
    ladder = program.exercise.spec.ladder
    first_test = len(examples) + len(ladder)

    def visible(are_calls: bool) -> Iterator[tuple[int, Check]]:
        for number, example in enumerate(examples):
            if bool(example.prints) != are_calls:
                check = checks[number]
                yield number, program.out_of_time(check) or run_example(session, example, check)

    yield from visible(are_calls=True)
    yield from enumerate(hidden(HiddenSession(session)), start=first_test + len(tests))
    # These need hosts of their own, so they go last.
    if tests:
        from grader.course.bundles import visible_bundle
        from grader.judge.checks.shared_tests import SharedTests

        shared = SharedTests(program, visible_bundle(program.exercise), seed=0)
        yield from enumerate(shared.run(tests, checks[first_test:]), start=first_test)
    yield from visible(are_calls=False)
    for number, rung in enumerate(ladder, start=len(examples)):
        from grader.judge.checks.matches import play_match

        yield number, play_match(program, rung, checks[number], seed)
