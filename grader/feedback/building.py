"""Computes an exercise's practice data, by running its reference and its programs in `wrong/`.

The practice data is the practice inputs with their right answers, and a record of how the programs
in `wrong/`, which each have a known mistake, answer them.
"""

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
from grader.feedback.behaviours import describe_behaviour
from grader.games.counting import Work
from grader.host.protocol.wire import MAX_BYTES
from grader.judge.checks.practice import wrong_answers
from grader.sandbox.base import Sandbox
from grader.sandbox.program.display import show
from grader.sandbox.program.program import Program, load_author_program
from grader.sandbox.program.sessions import HiddenSession, PublicSession

MAX_CASES = 2000


class PracticeCall(NamedTuple):
    """A call that is to become a practice input, before the reference has answered it."""

    call: Call
    answers: list[Any] | None = None
    """All the right answers, or None if only the reference's answer is right."""
    at_most: Work = Work()
    """The limits on how many values, such as a game tree's leaves, the call may look up."""


def needs_suite_calls(exercise: Exercise) -> bool:
    """Return whether to use the calls that the suite makes as inputs for telling mistakes apart.

    They are needed if the exercise has programs in `wrong/`, but no `practice.py` to supply inputs.
    """
    return bool(exercise.wrong) and not exercise.practice_file.is_file()


def build(exercise: Exercise, sandbox: Sandbox, suite_calls: Sequence[Call]) -> Practice:
    """Compute the right answer to each practice input, and how each program in `wrong/` answers it.

    The inputs that a student may see come from `practice.py`, if there is one, and from the
    exercise's examples. `suite_calls` are calls that the hidden tests make. They become private
    inputs, which help to diagnose a mistake and are never shown.
    """
    calls, extra_calls = _read_practice_file(exercise)
    for example in exercise.spec.examples:
        if example.call:
            calls.append(PracticeCall(example.call, example.answers, example.at_most))
    by_call = cases_from_reference(exercise, sandbox, _with_subtrees(exercise, calls), public=True)
    if private_calls := [PracticeCall(call) for call in suite_calls if call not in by_call]:
        by_call |= cases_from_reference(exercise, sandbox, private_calls, public=False)
    cases = tuple(by_call.values())
    extra = cases_from_reference(exercise, sandbox, extra_calls, public=True) if extra_calls else {}
    return Practice(cases, tuple(_mistakes(exercise, sandbox, cases)), tuple(extra.values()))


def _with_subtrees(exercise: Exercise, calls: Iterable[PracticeCall]) -> Iterable[PracticeCall]:
    """Return the calls without duplicates, adding a call for each subtree of a game tree argument.

    This applies to a function whose argument the exercise draws as a tree, because the picture
    shows the right answer at each node. The call for a subtree comes before the call for its
    parent.
    """
    merged: dict[Call, PracticeCall] = {}

    def add(call: Call) -> None:
        if call not in merged:
            for child in drawings.calls_for_children(exercise, call):
                add(child)
            merged[call] = PracticeCall(call)

    for call, answers, at_most in calls:
        add(call)
        # If a call is listed twice, the first answers and the first limits are kept.
        earlier = merged[call]
        if earlier.at_most != Work():
            at_most = earlier.at_most
        merged[call] = PracticeCall(call, earlier.answers or answers, at_most)
    return merged.values()


def _read_practice_file(exercise: Exercise) -> tuple[list[PracticeCall], list[PracticeCall]]:
    """Run `practice.py`, and return what its `calls()` and its `extra_calls()` yield.

    Both lists are empty if the exercise has no such file.
    """
    path = exercise.practice_file
    if not path.is_file():
        return [], []
    with running_authors_code(path, 'Its calls() must yield texts such as "negamax(4)".'):
        namespace: dict[str, Any] = {"__file__": str(path), "__name__": "practice"}
        exec(compile(decode(path.read_bytes()).text, path, "exec"), namespace)
        if "calls" not in namespace:
            raise ValueError("there is no function calls()")
        calls = _parse_entries(namespace["calls"]())
        if "extra_calls" not in namespace:
            return calls, []
        return calls, _parse_entries(namespace["extra_calls"]())


def _parse_entries(entries: Iterable[Any]) -> list[PracticeCall]:
    """Parse the entries that `practice.py` yields.

    An entry is a call's text, or a tuple (text, answers), or a tuple (text, answers, limits).
    """
    calls: list[PracticeCall] = []
    for entry in entries:
        text, answers, *limits = (entry, None) if isinstance(entry, str) else entry
        try:
            call = Call.parse(text)
        except ValueError:
            raise ValueError(f"{text!r} is not a call with plain values") from None
        if answers:
            answers = [literal(repr(answer)) for answer in answers]
        calls.append(PracticeCall(call, answers, Work(**dict(*limits))))
        if len(calls) > MAX_CASES:
            raise ValueError(f"there are more than {MAX_CASES} calls")
    return calls


@contextlib.contextmanager
def running_authors_code(path: Path, advice: str) -> Iterator[None]:
    """Set up a `with` block that runs the course author's Python file at `path`.

    The file can import its neighbours, and its output is discarded. Any exception becomes a
    UsageError that names the line and ends with `advice`.
    """
    dont_write_bytecode = sys.dont_write_bytecode
    sys.dont_write_bytecode = True
    sys.path.append(str(path.parent))
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            yield
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == str(path)]
        place = f"{path}:{lines[-1]}" if lines else path
        raise UsageError(f"{place}: {type(error).__name__}: {error}. {advice}") from error
    finally:
        sys.path.remove(str(path.parent))
        sys.dont_write_bytecode = dont_write_bytecode


def cases_from_reference(
    exercise: Exercise,
    sandbox: Sandbox,
    calls: Iterable[PracticeCall],
    public: bool,
) -> dict[Call, Case]:
    """Run the reference on each call, and return a `Case` with the right answers for each.

    `public` says whether a student may see these calls. If the reference has no usable answer to a
    call, raise UsageError if they are public, and otherwise skip the call.
    """
    reference = load_author_program(exercise.reference, exercise, sandbox)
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
        elif public:
            raise UsageError(
                f"{exercise.reference}: the reference gives no "
                f"{'listed' if answers else 'plain'} answer to {call.text}. "
                "Correct the reference or the practice input."
            )
        elif reference.spent > exercise.spec.limits.cpu_seconds:
            break
    return cases


def _mistakes(exercise: Exercise, sandbox: Sandbox, cases: tuple[Case, ...]) -> Iterator[Mistake]:
    """Run each program in `wrong/` on the practice inputs, and yield each known mistake.

    A mistake has a "fingerprint" for each of its programs: the inputs that the program gets wrong,
    and what it does for each.
    """
    functions = Practice(cases).functions
    for id, paths in exercise.wrong.items():
        hint = ""
        remembers = False
        fingerprints: dict[str, Fingerprint] = {}
        for path in paths:
            program = load_author_program(path, exercise, sandbox)
            if not hint:
                docstring = ast.get_docstring(parse_or_empty(decode(path.read_bytes()).text))
                hint = " ".join((docstring or "").split())
            fingerprints[path.name] = {
                number: describe_behaviour(answer, cases[number])
                for function in functions
                for number, answer in wrong_answers(program, cases, function)
            }
            if not remembers:
                remembers = _fails_only_after_other_calls(program, cases, fingerprints[path.name])
        yield Mistake(id, hint, fingerprints, remembers)
    sandbox.stop()


def _fails_only_after_other_calls(
    program: Program, cases: tuple[Case, ...], fingerprint: Fingerprint
) -> bool:
    """Return whether a program passes the first practice input that it failed, if run alone.

    `fingerprint` describes the program's wrong answers, by their index in `cases`.
    """
    if not fingerprint or fingerprint[min(fingerprint)] == "timeout":
        return False
    first = cases[min(fingerprint)]
    return HiddenSession(PublicSession(program)).ask(first.call).meets(first)
