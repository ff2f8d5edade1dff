"""Runs the visible examples of an `exercise.yaml`."""

from dataclasses import replace

from grader.causes import Cause
from grader.course.exercise import Exercise
from grader.course.model import Example
from grader.judge.checks.explaining import describe_problem, explain
from grader.results import Attempt, Check
from grader.sandbox.program.display import show
from grader.sandbox.program.loading import Given
from grader.sandbox.program.raised import Raised
from grader.sandbox.program.sessions import PublicSession


def run_example(session: PublicSession, example: Example, check: Check) -> Check:
    if example.doctest:
        from grader.judge.checks.doctests import run_doctest

        return run_doctest(session, example, check)
    if example.call is None:
        return _run_script(session, example, check)
    answer = session.ask(example.call)
    if answer.meets(example):
        return check.passed()
    return check.lost(*explain(session.program, example.call, example, answer))


def command_of(example: Example, exercise: Exercise) -> str:
    """What a student would type to run a script's example."""
    import shlex

    command = shlex.join([exercise.language.command, exercise.file, *example.args])
    return command + f"  # and type: {', '.join(example.typed.splitlines())}" * bool(example.input)


def _given(example: Example) -> Given | None:
    return Given(example.typed, example.args) if example.feeds_script else None


def _run_script(session: PublicSession, example: Example, check: Check) -> Check:
    program, run = session.program, session.run_as_script(example.prints, given=_given(example))
    if not run.cause and run.has_wanted_line:
        return check.passed()
    expected = "a line that is just " + " or ".join(example.prints)
    printed = run.printed.strip()
    actual = f"printed {show(printed[-120:])}" if printed else "printed nothing"
    made = Attempt(command_of(example, program.exercise), expected, actual)
    cause = run.cause or Cause("no-such-line", expected)
    # Problems that importing the file also has are warnings already.
    is_warned = not (_given(example) or program.exercise.is_script)
    known = {(problem.file, problem.line) for problem in program.problems if is_warned}
    new = next((each for each in run.problems if (each.file, each.line) not in known), None)
    if new is None:
        return check.lost(cause, made)
    cause = replace(cause, advice=describe_problem(new, program.sources, bool(_given(example))))
    if isinstance(new.cause, Raised):
        return replace(
            check.lost(cause, replace(made, traceback=new.cause.frames)), outcome="error"
        )
    return replace(check.lost(cause, made), outcome=new.cause.outcome)
