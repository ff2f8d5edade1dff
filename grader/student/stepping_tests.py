"""Records each step that a student's code takes while a visible test runs."""

from grader.course.bundles import visible_bundle
from grader.course.calls import Call
from grader.course.naming_tests import find_tests, short_name
from grader.course.privacy import as_handed_out
from grader.feedback.failed_tests import run_for_last_call
from grader.feedback.tracing import ExecutionTrace, trace_call, trace_test
from grader.judge.checks.plan import visible_checks
from grader.judge.checks.shared_tests import SharedTests, list_visible_tests
from grader.sandbox.program.program import Program


def trace_visible_test(
    program: Program, name: str, must_fail: bool
) -> tuple[str, ExecutionTrace] | None:
    """Trace a visible test, and return a title for the trace with the trace itself.

    Of the tests that `name` stands for, or of all if it is "", take the first that the program
    fails. If it fails none, take the first, or return None if `must_fail` is true.
    """
    exercise = program.exercise
    public = as_handed_out(exercise.with_shown_copies())
    if exercise.is_handed_out:
        tests = exercise.handout.tests
    else:
        tests = list_visible_tests(public, program.sandbox)
    chosen = tests
    if name.endswith("]") and name[:-1].rpartition("[")[2].isdecimal() and "::" in name:
        key = exercise.test_for_students(name).key  # A report's button gives a check's own id.
        chosen = [each for each in tests if each.key == key] or find_tests(name, tests)
    elif name:
        chosen = find_tests(name, tests)

    bundle = visible_bundle(public)
    checks = SharedTests(program, bundle, seed=0).run(
        chosen, visible_checks(public.visible_part(), chosen)
    )
    failing = (test for test, check in zip(chosen, checks, strict=True) if check.cause)
    test = next(failing, None if must_fail else chosen[0])
    if test is None:
        return None
    title = f"the test {short_name(test, tests)}"
    if any(each.test == test.test and each.case > 1 for each in tests):
        title += f" (case {test.case})"

    program.spent = 0.0  # The runs so far must not use up the time of the traced one.
    trace = trace_test(program, SharedTests(program, bundle, seed=0), test)
    if len(trace.calls.inner) > 1 and not trace.is_whole:
        # The test's earlier calls have used up the steps, so show only its last one.
        check, last = run_for_last_call(SharedTests(program, bundle, seed=0), test)
        if last:
            title = f"{last.call}, the last call of {title}"
            trace = trace_call(program, Call.named(last.call))
            if check.assertion:
                trace.ending += f" The test fails:\n{check.assertion}"
    return title, trace
