"""Works out an exercise's practice data, by running its reference and wrong programs."""

import ast
import contextlib
import io
import sys
import traceback
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from grader.course.calls import Call, literal
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.decoding import decode
from grader.errors import GraderError, UsageError
from grader.feedback import drawings
from grader.feedback.observing import attempt, behaviour, wrong_answers
from grader.feedback.practice import Case, Fingerprint, Mistake, Practice
from grader.games.counting import Work
from grader.judge.suite import Suite
from grader.languages.source import Rejected
from grader.program.checks import mark
from grader.program.display import show, show_call
from grader.program.examples import ask
from grader.program.program import Program
from grader.remote.wire import MAX_BYTES
from grader.sandbox.base import Sandbox
from grader.sandbox.host import Stopped
from grader.submissions.intake import from_path

MAX_CASES = 2000
_MAX_RECORDED = 300
_LONGEST = 5000


class Listed(NamedTuple):
    call: Call
    answers: list[Any] | None = None
    """All the right ones, or None for the reference's alone."""
    at_most: Work = Work()


def build(exercise: Exercise, sandbox: Sandbox) -> Practice:
    """Without a `practice.py`, the examples stand in, and the suite's calls help to diagnose."""
    listed = _from_file(exercise) if exercise.practice.is_file() else []
    listed += [Listed(e.call, e.answers, e.at_most) for e in exercise.spec.examples if e.call]
    cases = answered(exercise, sandbox, _with_subtrees(exercise, listed), public=True)
    if exercise.wrong and not exercise.practice.is_file():
        calls = [Listed(call) for call in suite_calls(exercise) if call not in cases]
        cases |= answered(exercise, sandbox, calls, public=False)
    ordered = tuple(cases.values())
    return Practice(ordered, tuple(_mistakes(exercise, sandbox, ordered)))


def _with_subtrees(exercise: Exercise, listed: Iterable[Listed]) -> Iterable[Listed]:
    """Each call once, and before a tree that is drawn, the call for each of its children."""
    complete: dict[Call, Listed] = {}

    def add(call: Call) -> None:
        if call not in complete:
            for part in drawings.parts(exercise, call):
                add(part)
            complete[call] = Listed(call)

    for call, answers, at_most in listed:
        add(call)
        known = complete[call]
        at_most = at_most if known.at_most == Work() else known.at_most
        complete[call] = Listed(call, known.answers or answers, at_most)
    return complete.values()


def _from_file(exercise: Exercise) -> list[Listed]:
    listed: list[Listed] = []
    path = exercise.practice
    with _running(path):
        namespace: dict[str, Any] = {"__file__": str(path), "__name__": "practice"}
        exec(compile(decode(path.read_bytes()).text, path, "exec"), namespace)
        if "calls" not in namespace:
            raise ValueError("there is no function calls()")
        for entry in namespace["calls"]():
            text, answers, *most = (entry, None) if isinstance(entry, str) else entry
            try:
                call = Call.parse(text)
            except ValueError:
                raise ValueError(f"{text!r} is not a call with plain values") from None
            answers = answers and [literal(repr(answer)) for answer in answers]
            listed.append(Listed(call, answers, Work(**dict(*most))))
            if len(listed) > MAX_CASES:
                raise ValueError(f"there are more than {MAX_CASES} calls")
    return listed


@contextlib.contextmanager
def _running(path: Path) -> Iterator[None]:
    bytecode, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    sys.path.append(str(path.parent))
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            yield
    except Exception as error:
        steps = traceback.extract_tb(error.__traceback__)
        line = next(
            (f":{step.lineno}" for step in reversed(steps) if step.filename == str(path)), ""
        )
        raise UsageError(
            f"{path}{line}: {type(error).__name__}: {error}. "
            'Its calls() must yield texts such as "negamax(4)".'
        ) from error
    finally:
        sys.path.remove(str(path.parent))
        sys.dont_write_bytecode = bytecode


def answered(
    exercise: Exercise,
    sandbox: Sandbox,
    calls: Iterable[Listed],
    public: bool,
) -> dict[Call, Case]:
    reference = load(exercise.reference, exercise, sandbox)
    cases = {}
    for call, answers, at_most in calls:
        answer = ask(reference, call)
        if answers is None and answer.returned:
            with contextlib.suppress(ValueError, Stopped):
                answers = [literal(show(answer.value, MAX_BYTES))]
        if answers and answer.is_among(answers):
            if excess := at_most.excess(answer.counted):
                raise UsageError(f"{exercise.reference}: for {call.text}: {excess}")
            cases[call] = Case(call, tuple(answers), public, at_most)
        elif not public and reference.spent > exercise.spec.limits.cpu_seconds:
            break
        elif public:
            raise UsageError(
                f"{exercise.reference}: the reference gives no "
                f"{'listed' if answers else 'plain'} answer to {call.text}. Correct one of them."
            )
    return cases


def load(path: Path, exercise: Exercise, sandbox: Sandbox) -> Program:
    """One of the author's own programs, ready to be called."""
    try:
        return Program(from_path(path, exercise, Course(exercise.root)), exercise, sandbox)
    except (Rejected, Stopped) as failure:
        raise UsageError(f"{path}: this program does not run. {failure}") from None


def suite_calls(exercise: Exercise) -> list[Call]:
    """The calls with plain arguments that the hidden suite makes of the reference."""
    from grader.judge.pool import run_tasks

    ((_, calls),) = run_tasks(exercise, 0, [(None, _record)], jobs=1)
    if isinstance(calls, GraderError):
        raise calls
    return calls


def _record(suite: Suite, sandbox: Sandbox) -> list[Call]:
    calls: dict[Call, None] = {}

    def witness(function: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        if len(calls) < _MAX_RECORDED:
            with contextlib.suppress(ValueError, RecursionError):
                calls[Call.parse(show_call(function, args, kwargs, _LONGEST))] = None

    reference = load(suite.exercise.reference, suite.exercise, sandbox)
    reference.witness = witness
    mark(suite, reference)
    return sorted(calls, key=lambda call: len(call.text))


def _mistakes(exercise: Exercise, sandbox: Sandbox, cases: tuple[Case, ...]) -> Iterator[Mistake]:
    functions = Practice(cases).functions
    for id, paths in exercise.wrong.items():
        hint, remembers = "", False
        fingerprints: dict[str, Fingerprint] = {}
        for path in paths:
            program = load(path, exercise, sandbox)
            hint = hint or " ".join((ast.get_docstring(program.submission.tree) or "").split())
            fingerprints[path.name] = {
                number: behaviour(answer, cases[number])
                for function in functions
                for number, answer in wrong_answers(program, cases, function)
            }
            remembers = remembers or _passes_alone(program, cases, fingerprints[path.name])
        yield Mistake(id, hint, fingerprints, remembers)
    sandbox.stop()


def _passes_alone(program: Program, cases: tuple[Case, ...], seen: Fingerprint) -> bool:
    if not seen or seen[min(seen)] == "timeout":
        return False
    program.forget()
    return attempt(program, cases[min(seen)]).meets(cases[min(seen)])
