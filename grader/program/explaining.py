"""What a program did, in a student's words.

A cause may be shown for a hidden check, so it never quotes a value, an exception's text
or anything printed. Those go into the attempt.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from grader.languages.source import Source
from grader.program.display import show, show_call
from grader.program.loading import Problem
from grader.program.program import Program, Trial
from grader.program.raised import Raised
from grader.results import PRINTS_INSTEAD, RETURNS_NONE, WRONG_ANSWER, Attempt, Check, Outcome
from grader.sandbox.host import Stopped

MAX_WARNINGS = 8
_ADVICE = {
    "NameError": " Check the spelling, and that this file itself defines or imports the name.",
    "RecursionError": " The recursion never reaches a base case.",
    "StackOverflowError": " The recursion never reaches a base case.",
    "EOFError": " Nobody types during grading: use the parameters, not input().",
}


def explain(program: Program, trial: Trial, raised: Raised | None) -> tuple[Outcome, str]:
    """The outcome and cause of a check that did not pass."""
    if trial.stopped:
        return trial.stopped.outcome, f"Your code {trial.stopped.cause}."
    if raised:
        where = ""
        if raised.frames:
            frame = raised.frames[-1]
            if raised.base == "RecursionError":  # The stack may run out on any line.
                frame = max(reversed(raised.frames), key=lambda each: each.repeats)
            own = frame.file == program.submission.main.name
            where = f" at {frame.place}" + ("" if own else f" of {frame.file}")
        return "error", f"Your code raised {raised.type}{where}.{_ADVICE.get(raised.type, '')}"
    last = trial.last
    wanted = program.exercise.wanted.get(last.function) if last else None
    if last and last.returned and last.value is None and wanted and wanted.returns_value:
        return "failed", PRINTS_INSTEAD if last.printed else RETURNS_NONE
    return "failed", WRONG_ANSWER


def attempt_of(trial: Trial, raised: Raised | None, expected: str = "") -> Attempt | None:
    """The last call of a check."""
    last = trial.last
    if last is None:
        return None
    if raised:
        actual = f"raised {raised.summary}"
    else:
        actual = show(last.value) if last.returned else "no answer"
    call = show_call(last.function, last.args, last.kwargs)
    return Attempt(call, expected, actual, raised.frames if raised else (), trial.printed)


def out_of_time(check: Check, program: Program) -> Check:
    seconds = program.exercise.spec.limits.total_seconds
    cause = f"Not run: earlier checks used up the {seconds:g} s that a submission has in all."
    return replace(check, outcome="skipped", cause=cause)


def describe_problem(problem: Problem, sources: Mapping[str, Source]) -> str:
    source, cause = sources[problem.file], problem.cause
    if isinstance(cause, Stopped):
        what = cause.cause
    elif cause.base == "EOFError":
        what = "calls input(), and nobody types during grading"
    elif cause.base == "SystemExit":
        what = "exits the program"
    else:
        first_line = cause.summary.partition("\n")[0][:200]
        what = f"raised {first_line}"
    lead = "main" if source.is_java else "skipped, because it"
    return f"{source.name}, {source.place(problem.line)}: {lead} {what.rstrip('.')}."


def load_warnings(problems: Sequence[Problem], sources: Mapping[str, Source]) -> list[str]:
    ordered = sorted(problems, key=lambda problem: (problem.file, problem.line))
    warnings = list(dict.fromkeys(describe_problem(problem, sources) for problem in ordered))
    if len(warnings) > MAX_WARNINGS:
        warnings[MAX_WARNINGS:] = ["More statements outside the functions were skipped."]
    return warnings
