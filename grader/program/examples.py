"""Runs the visible examples of an `exercise.yaml`."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Protocol

from grader.course.calls import Call
from grader.course.model import Example
from grader.games.counting import Counted, Work, first_counted
from grader.judge.reuse import glimpse_script
from grader.program import explaining as verdicts
from grader.program.display import show, show_choices
from grader.program.program import Program, Trial
from grader.program.raised import Raised
from grader.results import PRINTS_INSTEAD, RETURNS_NONE, Attempt, Check, Outcome
from grader.sandbox.host import Stopped


class Goal(Protocol):
    """What is due for a call: an example, or a practice case."""

    @property
    def answers(self) -> Sequence[Any]: ...

    @property
    def at_most(self) -> Work: ...


@dataclass(frozen=True)
class Answer:
    """What came of one call."""

    trial: Trial
    raised: Raised | None

    @property
    def returned(self) -> bool:
        return not (self.raised or self.trial.stopped)

    @property
    def value(self) -> Any:
        return self.trial.last.value if self.trial.last else None

    def is_among(self, answers: Sequence[Any]) -> bool:
        return self.returned and any(same(self.value, answer) for answer in answers)

    @property
    def counted(self) -> Counted | None:
        last = self.trial.last
        return first_counted([*last.args, *last.kwargs.values()]) if last else None

    def meets(self, goal: Goal) -> bool:
        return self.is_among(goal.answers) and not goal.at_most.excess(self.counted)


def same(actual: Any, expected: Any) -> bool:
    try:
        if type(expected) is float and type(actual) in (float, int, Fraction):
            return math.isclose(actual, expected, rel_tol=1e-9, abs_tol=1e-12)
        return bool(actual == expected)
    except (ArithmeticError, Stopped):  # A signalling NaN, or a handle that cannot be hashed.
        return False


def ask(
    program: Program, call: Call, wait: float | None = None, cpu: float | None = None
) -> Answer:
    args, kwargs = call.arguments()
    program.begin(cpu, wait)
    raised = None
    try:
        program.call(call.function, tuple(args), kwargs)
    except Stopped:
        pass
    except BaseException as error:
        if (raised := Raised.of(error)) is None:
            raise
    return Answer(program.end(), raised)


def explain(
    program: Program, call: Call, goal: Goal, answer: Answer
) -> tuple[Outcome, str, Attempt]:
    """Why a call that a student may see went wrong. With the answers known, it can say more."""
    answers = goal.answers
    if answer.is_among(answers) and answer.counted:
        return "failed", goal.at_most.excess(answer.counted), _too_much(call, goal, answer)
    outcome, cause = verdicts.explain(program, answer.trial, answer.raised)
    words = re.findall(r"[-\w.]*\w", answer.trial.printed.strip().rpartition("\n")[2])
    if cause == PRINTS_INSTEAD and not any(_is_printed(each, words) for each in answers):
        cause = RETURNS_NONE
    if answer.raised and "NoneType" in answer.raised.text:
        cause += " A call returned None" + (": use `return`, not `print`." if words else ".")
    made = verdicts.attempt_of(answer.trial, answer.raised, show_choices(answers))
    assert made is not None
    return outcome, cause, replace(made, call=call.text)


def _too_much(call: Call, goal: Goal, answer: Answer) -> Attempt:
    reads = answer.counted.reads if answer.counted else []
    most, done, what = goal.at_most.leaves, len(set(reads)), "leaves"
    if most is None or done <= most:
        most, done, what = goal.at_most.calls, len(reads), "reads"
    value = show(answer.value)
    return Attempt(call.text, f"{value} from {most} {what}", f"{value} from {done} {what}")


def _is_printed(answer: Any, words: Sequence[str]) -> bool:
    expected = re.findall(r"[-\w.]*\w", str(answer))
    return all(word in words or f"{word}.0" in words for word in expected)


def run_example(program: Program, example: Example, check: Check, hopeful: bool = False) -> Check:
    """`hopeful` says that it is likely to pass. That changes only how long it takes."""
    if example.call is None:
        if hopeful and _has_line(glimpse_script(program), example):
            return replace(check, outcome="passed")
        return _run_script(program, example, check)
    answer = ask(program, example.call)
    if answer.meets(example):
        return replace(check, outcome="passed")
    outcome, cause, made = explain(program, example.call, example, answer)
    return replace(check, outcome=outcome, cause=cause, attempt=made)


def _has_line(printed: str, example: Example) -> bool:
    return any(line.strip() in example.prints for line in printed.split("\n"))


def _run_script(program: Program, example: Example, check: Check) -> Check:
    trial = program.run_as_script()
    if not trial.stopped and _has_line(trial.printed, example):
        return replace(check, outcome="passed")
    expected = "a line that is just " + " or ".join(example.prints)
    outcome, cause = verdicts.explain(program, trial, None)
    traceback = ()
    if not trial.stopped:
        cause = f"Run as a script, your file must print {expected}."
    # Problems that importing the file also has are warnings already.
    known = {(problem.file, problem.line) for problem in program.problems}
    if new := [each for each in trial.problems if (each.file, each.line) not in known]:
        cause += " " + verdicts.describe_problem(new[0], program.sources)
        outcome = new[0].cause.outcome if isinstance(new[0].cause, Stopped) else "error"
        traceback = getattr(new[0].cause, "frames", ())
    printed = trial.printed.strip()
    actual = f"printed {show(printed[-120:])}" if printed else "printed nothing"
    made = Attempt(f"python {program.exercise.spec.file}", expected, actual, traceback)
    return replace(check, outcome=outcome, cause=cause, attempt=made)
