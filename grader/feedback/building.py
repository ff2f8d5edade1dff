"""Works out an exercise's practice data, by running its reference and wrong programs."""

import ast
import contextlib
import io
import sys
import traceback
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from grader.causes import Stopped
from grader.course.calls import Call, literal
from grader.course.exercise import Exercise
from grader.course.languages.python.parsing import parse_or_empty
from grader.course.practice import Case, Fingerprint, Mistake, Practice
from grader.decoding import decode
from grader.errors import UsageError
from grader.feedback import drawings
from grader.feedback.observing import behaviour
from grader.games.counting import Work
from grader.host.protocol.wire import MAX_BYTES
from grader.judge.checks.practice import wrong_answers
from grader.sandbox.base import Sandbox
from grader.sandbox.program.display import show
from grader.sandbox.program.program import Program, load_own
from grader.sandbox.program.sessions import HiddenSession, PublicSession

MAX_CASES = 2000


class PracticeCall(NamedTuple):
    call: Call
    answers: list[Any] | None = None
    """All the right ones, or None for the reference's alone."""
    at_most: Work = Work()


def needs_suite_calls(exercise: Exercise) -> bool:
    return bool(exercise.wrong) and not exercise.practice_file.is_file()


def build(exercise: Exercise, sandbox: Sandbox, suite_calls: Sequence[Call]) -> Practice:
    """Without a `practice.py`, the examples stand in, and the suite's calls help to diagnose."""
    listed, extra = _from_file(exercise) if exercise.practice_file.is_file() else ([], [])
    listed += [PracticeCall(e.call, e.answers, e.at_most) for e in exercise.spec.examples if e.call]
    cases = answered(exercise, sandbox, _with_subtrees(exercise, listed), public=True)
    if calls := [PracticeCall(call) for call in suite_calls if call not in cases]:
        cases |= answered(exercise, sandbox, calls, public=False)
    ordered = tuple(cases.values())
    further = answered(exercise, sandbox, extra, public=True) if extra else {}
    return Practice(ordered, tuple(_mistakes(exercise, sandbox, ordered)), (*further.values(),))


def _with_subtrees(exercise: Exercise, listed: Iterable[PracticeCall]) -> Iterable[PracticeCall]:
    """Each call once, and before a tree that is drawn, the call for each of its children."""
    complete: dict[Call, PracticeCall] = {}

    def add(call: Call) -> None:
        if call not in complete:
            for part in drawings.parts(exercise, call):
                add(part)
            complete[call] = PracticeCall(call)

    for call, answers, at_most in listed:
        add(call)
        known = complete[call]
        at_most = at_most if known.at_most == Work() else known.at_most
        complete[call] = PracticeCall(call, known.answers or answers, at_most)
    return complete.values()


def _from_file(exercise: Exercise) -> tuple[list[PracticeCall], list[PracticeCall]]:
    """What its `calls` and its `extra_calls` yield."""
    path = exercise.practice_file
    with authors_code(path, 'Its calls() must yield texts such as "negamax(4)".'):
        namespace: dict[str, Any] = {"__file__": str(path), "__name__": "practice"}
        exec(compile(decode(path.read_bytes()).text, path, "exec"), namespace)
        if "calls" not in namespace:
            raise ValueError("there is no function calls()")
        return _listed(namespace["calls"]()), _listed(namespace.get("extra_calls", tuple)())


def _listed(entries: Iterable[Any]) -> list[PracticeCall]:
    listed: list[PracticeCall] = []
    for entry in entries:
        text, answers, *most = (entry, None) if isinstance(entry, str) else entry
        try:
            call = Call.parse(text)
        except ValueError:
            raise ValueError(f"{text!r} is not a call with plain values") from None
        answers = answers and [literal(repr(answer)) for answer in answers]
        listed.append(PracticeCall(call, answers, Work(**dict(*most))))
        if len(listed) > MAX_CASES:
            raise ValueError(f"there are more than {MAX_CASES} calls")
    return listed


@contextlib.contextmanager
def authors_code(path: Path, advice: str) -> Iterator[None]:
    """While a file of the course runs. Any exception becomes a UsageError with its line."""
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
        raise UsageError(f"{path}{line}: {type(error).__name__}: {error}. {advice}") from error
    finally:
        sys.path.remove(str(path.parent))
        sys.dont_write_bytecode = bytecode


def answered(
    exercise: Exercise,
    sandbox: Sandbox,
    calls: Iterable[PracticeCall],
    public: bool,
) -> dict[Call, Case]:
    reference = load_own(exercise.reference, exercise, sandbox)
    session = PublicSession(reference) if public else HiddenSession(PublicSession(reference))
    cases = {}
    for call, answers, at_most in calls:
        answer = session.ask(call)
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


def _mistakes(exercise: Exercise, sandbox: Sandbox, cases: tuple[Case, ...]) -> Iterator[Mistake]:
    functions = Practice(cases).functions
    for id, paths in exercise.wrong.items():
        hint, remembers = "", False
        fingerprints: dict[str, Fingerprint] = {}
        for path in paths:
            program = load_own(path, exercise, sandbox)
            docstring = ast.get_docstring(parse_or_empty(decode(path.read_bytes()).text))
            hint = hint or " ".join((docstring or "").split())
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
    first = cases[min(seen)]
    return HiddenSession(PublicSession(program)).ask(first.call).meets(first)
