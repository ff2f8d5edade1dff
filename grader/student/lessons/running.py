"""Runs a block of Python code from a lesson in the sandbox, and records what it does."""

from grader.causes import Stopped
from grader.course.exercise import Exercise
from grader.course.languages.source import Source
from grader.course.privacy import as_handed_out
from grader.course.submissions.model import Submission
from grader.decoding import decode
from grader.errors import unreadable_error
from grader.feedback.tracing import ExecutionTrace
from grader.judge.checks.explaining import describe_problem
from grader.sandbox.base import Sandbox
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import PublicSession

_SCRIPT_NAME = "example.py"


def run_example(
    exercise: Exercise, sandbox: Sandbox, code: str, with_steps: bool
) -> ExecutionTrace:
    """Run a lesson's code as a script, and return a record of its output and how it ended.

    The code can import the reference, usually as `solution`. With `with_steps`, the record also has
    each line, call and return that was run.
    """
    helpers = {}
    if uses_reference(code, exercise):
        for name in exercise.spec.file:
            try:
                helpers[name] = Source(name, decode((exercise.private / name).read_bytes()).text)
            except OSError as error:
                raise unreadable_error(error.filename, error) from None
    else:
        exercise = as_handed_out(exercise)
    submission = Submission(Source(_SCRIPT_NAME, code), {}, helpers)
    script_exercise = exercise.with_spec(file=(_SCRIPT_NAME,))
    trace = ExecutionTrace(
        {_SCRIPT_NAME: code, **{name: each.text for name, each in helpers.items()}}
    )
    try:
        session = PublicSession(Program(submission, script_exercise, sandbox))
        session.on_print = trace.note_print
        run = session.run_as_script(on_step=trace.note_step if with_steps else None)
        faults = [describe_problem(each, session.program.sources) for each in run.problems]
        if run.cause:
            faults.append(run.cause.phrase)
        trace.ending = faults[0] if faults else "The program has ended."
        trace.is_whole = not faults
    except Stopped as stopped:
        trace.ending = stopped.cause.phrase
        trace.is_whole = False
    finally:
        sandbox.stop()
    return trace


def uses_reference(code: str, exercise: Exercise) -> bool:
    """Return whether a lesson's code imports one of the modules of the reference solution."""
    for line in code.split("\n"):
        words = line.split()
        if len(words) >= 2 and words[0] in ("from", "import") and words[1] in exercise.modules:
            return True
    return False
