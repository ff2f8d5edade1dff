"""Runs a lesson's code in a host."""

from grader.causes import Stopped
from grader.course.exercise import Exercise
from grader.course.languages.source import Source
from grader.course.privacy import as_handed_out
from grader.course.submissions.model import Submission
from grader.decoding import decode
from grader.errors import unreadable
from grader.feedback.tracing import Trace
from grader.judge.checks.explaining import describe_problem
from grader.sandbox.base import Sandbox
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import PublicSession

_EXAMPLE = "example.py"


def run_example(exercise: Exercise, sandbox: Sandbox, code: str, with_steps: bool) -> Trace:
    """A lesson's code, as a script. For it, `solution` is the reference."""
    helpers = {}
    if uses_reference(code, exercise):
        for name in exercise.spec.file:
            try:
                helpers[name] = Source(name, decode((exercise.private / name).read_bytes()).text)
            except OSError as error:
                raise unreadable(error.filename, error) from None
    else:
        exercise = as_handed_out(exercise)
    submission = Submission(Source(_EXAMPLE, code), {}, helpers)
    stage = exercise.with_spec(file=(_EXAMPLE,))
    trace = Trace({_EXAMPLE: code, **{name: each.text for name, each in helpers.items()}})
    try:
        session = PublicSession(Program(submission, stage, sandbox))
        session.on_print = trace.note_print
        run = session.run_as_script(on_step=trace.note_step if with_steps else None)
        faults = [describe_problem(each, session.program.sources) for each in run.problems]
        faults += [run.cause.phrase] if run.cause else []
        trace.ending, trace.is_whole = (*faults, "The program has ended.")[0], not faults
    except Stopped as stopped:
        trace.ending, trace.is_whole = stopped.cause.phrase, False
    finally:
        sandbox.stop()
    return trace


def uses_reference(code: str, exercise: Exercise) -> bool:
    starts = [[word, module] for word in ("from", "import") for module in exercise.modules]
    return any(line.split()[:2] in starts for line in code.split("\n"))
