"""Sets up, in a judge, a search for edits that fix a program: its limits, test cases and host."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from grader.causes import Stopped, Uncrossable
from grader.course.bundles import hidden_bundle, visible_bundle
from grader.course.calls import Call
from grader.course.model import Limits
from grader.feedback import wrong_calls
from grader.feedback.suspects.cases import TestCase, from_examples, from_practice
from grader.feedback.suspects.evaluation import PatchEvaluator
from grader.feedback.suspects.localisation import FaultEvidence
from grader.feedback.suspects.patches import SearchState
from grader.feedback.suspects.problem import RepairProblem
from grader.feedback.suspects.runners import MAX_WORK, VariantRunner
from grader.feedback.suspects.search import PatchSearch
from grader.feedback.suspects.suite_runners import NotebookRunner, SeparateRunner, SharedRunner
from grader.feedback.suspects.variants import Chunk, ProgramVariant
from grader.judge.checks.notebook_run import NotebookRun
from grader.judge.checks.shared_tests import SharedTests
from grader.judge.checks.suite import Suite
from grader.judge.suites.separate import SeparateSuite
from grader.judge.suites.shared import SharedSuite
from grader.sandbox.base import Sandbox
from grader.sandbox.program.program import Program

# The limits of each run. An edit that needs more is far more likely to be a bug than a fix.
_CPU_SECONDS = 0.4
_MEMORY_MB = 96

_ENOUGH_PRACTICE_CASES = 15
"""With this many practice cases, a hidden test is used only after a graded patch has failed it."""


def search_for_patch(
    problem: RepairProblem,
    state: SearchState,
    sandbox: Sandbox,
    suite: Suite,
    on_work: Callable[[], None],
) -> SearchState:
    """Search for edits that fix a student's program, resuming from `state`. Return the new state.

    Its `patch` is the best fix that was found, or None. That fix has not been graded yet. This must
    run in a judge that has the suite.
    """
    texts = {name: source.text for name, source in problem.sources.items()}
    original = ProgramVariant.from_texts(texts)
    if problem.stuck_functions:
        # Most runs of such a program reach their limit, so it gets only a quarter of the budget.
        state = replace(state, work=max(state.work, MAX_WORK * 3 // 4))
    try:
        program = Program(
            problem.submission,
            problem.exercise,
            sandbox,
            replace(problem.settings, may_suspend=False),
            suite.arrangements,
            limits=_limits_of_a_run(problem),
            is_for_checks=not problem.result.counterexample,
        )
        found = problem.result.counterexample
        clues = FaultEvidence(
            wrong_call_lines=_wrong_call_lines(problem, program),
            needs_earlier_calls=bool(found and found.before),
        )
        runner, cases = _runner_and_cases(problem, state, suite, program, original.chunks, on_work)
        evaluator = PatchEvaluator(runner, cases, state, problem.program_loops)
        return PatchSearch(evaluator).run(original, clues)
    except (Stopped, Uncrossable):
        Uncrossable.so_far.clear()
        return replace(state, patch=None)
    finally:
        sandbox.stop()


def _limits_of_a_run(problem: RepairProblem) -> Limits:
    """Return the exercise's limits, tightened for running one edited program on one test case."""
    spec = problem.exercise.spec
    seconds = _CPU_SECONDS / 4 if problem.stuck_functions else _CPU_SECONDS
    memory_mb = spec.limits.memory_mb
    if not spec.packages:  # A package such as NumPy may need all the usual memory.
        memory_mb = min(memory_mb, _MEMORY_MB)
    return replace(spec.limits, cpu_seconds=seconds, memory_mb=memory_mb)


def _wrong_call_lines(problem: RepairProblem, program: Program) -> set[tuple[str, int]]:
    """Return the lines run by the first call to give a wrong answer during the counterexample.

    The set is empty unless the counterexample is a single call that returns a wrong answer.
    """
    found = problem.result.counterexample
    if not found or found.before or found.cause.outcome != "failed":
        return set()
    call = Call.named(found.attempt.call)
    return wrong_calls.lines_of_first_wrong_call(program, call, problem.practice)


def _runner_and_cases(
    problem: RepairProblem,
    state: SearchState,
    suite: Suite,
    program: Program,
    chunks: Sequence[Chunk],
    on_work: Callable[[], None],
) -> tuple[VariantRunner, list[TestCase]]:
    """Return an object that runs edited copies of the program, and the test cases to run them on.

    It uses shared isolation if the tests that the submission failed in grading need that.
    """
    spec = problem.exercise.spec
    first_visible = len(spec.rules) + len(spec.examples) + len(spec.ladder)
    first_hidden = first_visible + len(suite.visible)
    if spec.is_notebook:
        exercise, tests = problem.exercise, [*suite.visible, *suite.hidden]
        bundle = visible_bundle(exercise) if exercise.is_handed_out else hidden_bundle(exercise)
        run = NotebookRun(program, exercise.plan, bundle, suite.seed)
        cases = _cases_for_tests(problem, len(tests), first_visible)
        return NotebookRunner(program, chunks, on_work, run, tests), cases
    visible = _cases_for_tests(problem, len(suite.visible), first_visible)
    hidden = _cases_for_tests(problem, len(suite.hidden), first_hidden)

    practice = _practice_cases(problem, program)
    # Practice cases are far quicker to run than tests, so they are used alone if they can be.
    is_practice_enough = len(practice) >= _ENOUGH_PRACTICE_CASES and practice[0].failed_in_grading

    needs_tests = state.rejecting_checks or not is_practice_enough
    if isinstance(suite, SharedSuite) and needs_tests and _has_known_failure(hidden):
        shared_tests = SharedTests(program, suite.bundle, suite.seed)
        return SharedRunner(program, chunks, on_work, shared_tests, suite.hidden), hidden

    separate_suite = suite if isinstance(suite, SeparateSuite) else None
    if is_practice_enough:
        hidden = [case for case in hidden if case.check_number in state.rejecting_checks]
    examples = from_examples(problem.exercise, problem.result)
    cases = [*practice, *(case for case in examples if _must_pass(problem, case))]
    cases += hidden if separate_suite else []
    if _has_known_failure(visible) and not _has_known_failure(cases):
        shared_tests = SharedTests(program, visible_bundle(problem.exercise), 0)
        return SharedRunner(program, chunks, on_work, shared_tests, suite.visible), visible
    return SeparateRunner(program, chunks, on_work, separate_suite), cases


def _practice_cases(problem: RepairProblem, program: Program) -> list[TestCase]:
    """Return the test cases for the practice inputs of the functions that have been written."""
    callable_cases = [
        case
        for case in problem.practice.cases
        if case.call.function in program.names and not _is_stub(problem, case.call.function)
    ]
    return list(from_practice(callable_cases, problem.practice.extra, problem.result))


def _cases_for_tests(problem: RepairProblem, count: int, first_check: int) -> list[TestCase]:
    """Return a `TestCase` for each of `count` tests that a fixed program would have to pass.

    `first_check` is the index of the first test's check in `problem.result.checks`.
    """
    checks = problem.result.checks[first_check : first_check + count]
    cases = (
        TestCase(
            test_number=number,
            check_number=first_check + number,
            failed_in_grading=check.outcome not in ("passed", "skipped"),
        )
        for number, check in enumerate(checks)
    )
    return [case for case in cases if _must_pass(problem, case)]


def _must_pass(problem: RepairProblem, case: TestCase) -> bool:
    """Return whether an edited program has to pass this test case to count as fixed.

    It need not pass a check that no small edit can fix, nor, outside a handout, one that is worth
    no points.
    """
    if case.check_number is None:
        return True
    if case.check_number in problem.unfixable_checks:
        return False
    return bool(
        problem.result.checks[case.check_number].max_score or problem.exercise.is_handed_out
    )


def _is_stub(problem: RepairProblem, function: str) -> bool:
    """Return whether the student has left a function without a real body."""
    definition = problem.submission.definitions.get(function)
    return bool(definition and definition.stub)


def _has_known_failure(cases: Sequence[TestCase]) -> bool:
    return any(case.failed_in_grading for case in cases)
