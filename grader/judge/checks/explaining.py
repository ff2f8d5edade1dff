"""Works out the cause of a failure, and the call that shows it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from grader.causes import Cause
from grader.course.calls import Call
from grader.course.languages.source import Source
from grader.results import Attempt
from grader.sandbox.program.answers import Answer, Goal, PublicAnswer
from grader.sandbox.program.display import show, show_call, show_choices
from grader.sandbox.program.loading import Problem
from grader.sandbox.program.program import Program
from grader.sandbox.program.raised import Raised

MAX_WARNINGS = 8
_WORD = r"[-\w.]*\w"
_REFUSED = (
    "The grader refused that: a submission may use only the files in its own folder, and may "
    "not start programs or use the network."
)
_ADVICE = {
    "NameError": "Check the spelling, and that this file itself defines or imports the name.",
    "RecursionError": "The recursion never reaches a base case.",
    "StackOverflowError": "The recursion never reaches a base case.",
    "EOFError": "Nobody types during grading: use the parameters, not input().",
}


def cause_of(program: Program, answer: Answer) -> Cause:
    """Why an answer is not right. This is safe to say about a hidden check."""
    if answer.trial.cause:
        return answer.trial.cause
    if raised := answer.raised:
        advice = _REFUSED if raised.is_refusal else _ADVICE.get(raised.type, "")
        return Cause("raised", raised.type, _place_of(raised, program), advice=advice)
    last, exercise = answer.trial.last, program.exercise
    wanted = exercise.wanted.get(last.function) if last else None
    if last and last.returned and last.value is None and wanted and wanted.returns_value:
        return Cause(
            "printed-instead" if last.printed else "returned-none", exercise.language.nothing
        )
    return Cause("wrong-answer")


def _place_of(raised: Raised, program: Program) -> str:
    if not raised.frames:
        return ""
    frame = raised.frames[-1]
    if raised.base == "RecursionError":  # The stack may run out on any line.
        frame = max(reversed(raised.frames), key=lambda each: each.repeats)
    return frame.place + ("" if frame.file == program.submission.main.name else f" of {frame.file}")


def last_attempt(program: Program, answer: Answer) -> Attempt | None:
    """The last call of a check. For a hidden check, only the teacher may see it."""
    if (last := answer.trial.last) is None:
        return None
    call = program.spell(show_call(last.function, last.args, last.kwargs))
    if raised := answer.raised:
        return Attempt(call, "", f"raised {raised.summary}", raised.frames, answer.trial.printed)
    actual = program.spell(show(last.value)) if last.returned else "no answer"
    return Attempt(call, "", actual, (), answer.trial.printed)


def explain(
    program: Program, call: Call, goal: Goal, answer: PublicAnswer
) -> tuple[Cause, Attempt]:
    """Why a call that a student may see went wrong. With the answers known, it can say more."""
    text = program.spell(call.text)
    imports = call.imports if program.exercise.language.has_top_level else ()
    if answer.is_among(goal.answers) and (excess := goal.at_most.excess(answer.counted)):
        what = "leaves" if excess.kind == "too-many-leaves" else "reads"
        value = program.spell(show(answer.value))
        most = f"{'at most ' * (excess.kind == 'over-budget')}{excess.limit:g}"
        expected, actual = (f"{value} from {n} {what}" for n in (most, excess.amount))
        return excess, Attempt(text, expected, actual, imports=imports)
    cause = cause_of(program, answer)
    words = re.findall(_WORD, answer.trial.printed.strip().rpartition("\n")[2])
    if cause.kind == "printed-instead" and not any(_is_printed(a, words) for a in goal.answers):
        cause = replace(cause, kind="returned-none")
    if answer.raised and "NoneType" in answer.raised.text:
        advice = "A call returned None" + (": use `return`, not `print`." if words else ".")
        cause = replace(cause, kind="used-none", advice=advice)
    made = last_attempt(program, answer)
    assert made is not None
    expected = program.spell(show_choices(goal.answers))
    return cause, replace(made, call=text, expected=expected, imports=imports)


def _is_printed(answer: Any, words: Sequence[str]) -> bool:
    return all(word in words or f"{word}.0" in words for word in re.findall(_WORD, str(answer)))


def describe_problem(
    problem: Problem, sources: Mapping[str, Source], has_ended: bool = False
) -> str:
    """`has_ended` is for a script with input, which goes no further."""
    source, cause = sources[problem.file], problem.cause
    if isinstance(cause, Cause):
        what = cause.phrase
    elif cause.base == "EOFError":
        what = "calls input(), and nobody types during grading"
        what = "reads more lines than the example types" if has_ended else what
    elif cause.base == "SystemExit":
        what = "exits the program"
    else:
        first_line = cause.summary.partition("\n")[0][:200]
        what = f"raised {first_line}{f'. {_REFUSED}' * cause.is_refusal}"
    lead = "skipped, because it" if source.language.has_top_level else "main"
    lead = "the script ends here, because it" if has_ended else lead
    if not problem.line:
        return f"{source.name} cannot be imported: its package {what.rstrip('.')}."
    return f"{source.name}, {source.place(problem.line)}: {lead} {what.rstrip('.')}."


def load_warnings(program: Program) -> list[str]:
    """A script is meant to run from its first line, so there only a hang is worth a word."""
    problems, sources = program.problems, program.sources
    if program.exercise.is_script:
        problems = [each for each in problems if isinstance(each.cause, Cause)]
    ordered = sorted(problems, key=lambda problem: (problem.file, problem.line))
    warnings = list(dict.fromkeys(describe_problem(problem, sources) for problem in ordered))
    if len(warnings) > MAX_WARNINGS:
        warnings[MAX_WARNINGS:] = ["More statements outside the functions were skipped."]
    return warnings
