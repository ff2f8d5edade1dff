"""Runs the visible examples of an `exercise.yaml`."""

from dataclasses import replace

from grader.causes import Cause
from grader.course.exercise import Exercise
from grader.course.model import Example
from grader.judge.checks.explaining import describe_problem, explain
from grader.results import Attempt, Check
from grader.sandbox.program.display import show
from grader.sandbox.program.loading import ScriptInput
from grader.sandbox.program.raised import Raised
from grader.sandbox.program.sessions import PublicSession

_MAX_SHOWN_OUTPUT = 120


def run_example(session: PublicSession, example: Example, check: Check) -> Check:
    """Run one example, which is a call, a doctest or a script. Return its check with the
    outcome.
    """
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
    """Return the shell command with which a student can run their file as this example does."""
    import shlex

    command = shlex.join([exercise.language.command, exercise.file, *example.args])
    if example.input:
        command += f"  # and type: {', '.join(example.typed.splitlines())}"
    return command


def _run_script(session: PublicSession, example: Example, check: Check) -> Check:
    """Run the student's file as a script, and return the example's check with its outcome.

    The check passes if the script prints one of the lines that the example accepts.
    """
    program = session.program
    given = ScriptInput(example.typed, example.args) if example.has_script_input else None
    run = session.run_as_script(example.prints, given=given)
    if not run.cause and run.has_wanted_line:
        return check.passed()
    expected = "a line that is just " + " or ".join(example.prints)
    printed = run.printed.strip()
    actual = f"printed {show(printed[-_MAX_SHOWN_OUTPUT:])}" if printed else "printed nothing"
    attempt = Attempt(command_of(example, program.exercise), expected, actual)
    cause = run.cause or Cause("no-such-line", expected)

    # Look for a problem that the warnings from importing the file have not reported already.
    reported = set()
    if not (given or program.exercise.is_script):
        reported = {(problem.file, problem.line) for problem in program.problems}
    new = next((each for each in run.problems if (each.file, each.line) not in reported), None)
    if new is None:
        return check.lost(cause, attempt)
    cause = replace(cause, advice=describe_problem(new, program.sources, has_ended=bool(given)))
    if isinstance(new.cause, Raised):
        attempt = replace(attempt, traceback=new.cause.frames)
        return replace(check.lost(cause, attempt), outcome="error")
    return replace(check.lost(cause, attempt), outcome=new.cause.outcome)
