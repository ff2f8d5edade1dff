"""Adds a counterexample and the names of mistakes to a result. Neither ever changes a mark."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from grader.causes import Stopped, Uncrossable
from grader.course.exercise import Exercise
from grader.course.practice import Mistake, Practice
from grader.course.submissions.model import Submission
from grader.feedback.counterexamples import confirm
from grader.feedback.diagnosis import diagnose, diagnose_two, explains
from grader.feedback.observing import behaviour
from grader.judge.checks.practice import wrong_answers
from grader.results import Counterexample, Diagnosis, Practised
from grader.sandbox.base import Sandbox
from grader.sandbox.program.answers import Answer
from grader.sandbox.program.loading import LoadSettings
from grader.sandbox.program.program import Program

_SPARE_FAILURES = 3
"""How many failures are collected when no known mistake can explain the first."""


class Advice(NamedTuple):
    counterexample: Counterexample | None = None
    diagnoses: tuple[Diagnosis, ...] = ()
    practised: Practised = ""


def advice_for(
    submission: Submission,
    exercise: Exercise,
    sandbox: Sandbox,
    settings: LoadSettings,
    practice: Practice,
) -> Advice:
    try:
        return advise(Program(submission, exercise, sandbox, settings), practice)
    except (Stopped, Uncrossable):
        return Advice()


def advise(program: Program, practice: Practice) -> Advice:
    """A function is passed over if it needs one that fails, since it would only show that fault."""
    needs = _needs(program, practice.functions)
    failing: dict[str, Counterexample | None] = {}
    named: dict[str, Sequence[Mistake]] = {}
    for function in sorted(needs, key=lambda name: len(needs[name])):
        if not needs[function].isdisjoint(failing) or _shows_in(function, practice, named):
            continue
        wrong, mistakes = examine(program, practice, function)
        if wrong:
            found = failing[function] = confirm(program, practice.cases, wrong)
            if mistakes and not (found and bool(found.before) != mistakes[0].remembers):
                named[function] = mistakes  # Else it only looks like them.
        if any(answer.trial.cause for answer in wrong.values()):
            break  # Another function could take as long again.
    found = next(filter(None, (failing[name] for name in (*named, *failing))), None)
    if found:
        function = found.attempt.function
        found = replace(found, needed_by=tuple(name for name in needs if function in needs[name]))
    elif practice.extra and not failing:
        found = _among_extra(program, practice)
    is_public = any(case.public for case in practice.cases)
    practised: Practised = "" if found or not is_public else "unsteady" if failing else "right"
    return Advice(found, _diagnoses(m for each in named.values() for m in each), practised)


def name_mistakes(
    programs: Sequence[Submission], exercise: Exercise, sandbox: Sandbox, practice: Practice
) -> tuple[Diagnosis, ...]:
    """Those of versions of one program, each of which has only some of its faults left."""
    found: list[Diagnosis] = []
    for each in programs:
        try:
            found += advise(Program(each, exercise, sandbox), replace(practice, extra=())).diagnoses
        except (Stopped, Uncrossable):
            continue
    return tuple(dict.fromkeys(found))


def examine(
    program: Program, practice: Practice, function: str
) -> tuple[dict[int, Answer], Sequence[Mistake]]:
    """The cases of one function that the program gets wrong, and the mistakes that they show."""
    cases = practice.cases
    wrong: dict[int, Answer] = {}
    seen: dict[int, str] = {}
    suspects = list(practice.mistakes)
    for number, answer in wrong_answers(program, cases, function):
        wrong[number], seen[number] = answer, behaviour(answer, cases[number])
        if len(seen) == 1:
            suspects = [each for each in suspects if explains(each, number, seen[number])]
        if not suspects and len(seen) >= _SPARE_FAILURES:
            return wrong, ()
    own = {number for number, case in enumerate(cases) if case.call.function == function}
    if mistake := diagnose(seen, own, suspects):
        return wrong, [mistake]
    return wrong, diagnose_two(seen, own, suspects, practice.mistakes)


def _needs(program: Program, functions: Sequence[str]) -> dict[str, set[str]]:
    """For each function, those of the others that it leads to, and that do not lead back to it."""
    if len(functions) < 2:
        return {name: set() for name in functions}
    uses: dict[str, set[str]] = {}
    for source in program.sources.values():
        uses |= source.language.uses(source.text)
    reached = {}
    for name in functions:
        found = [name]
        for each in found:
            found += sorted(uses.get(each, set()) - set(found))
        reached[name] = set(found) & set(functions)
    return {name: {e for e in reached[name] if name not in reached[e]} for name in functions}


def _shows_in(function: str, practice: Practice, named: Mapping[str, Sequence[Mistake]]) -> bool:
    """Whether a mistake that is named already makes this function fail too."""
    prints = (seen for each in named.values() for m in each for seen in m.fingerprints.values())
    return any(practice.cases[n].call.function == function for seen in prints for n in seen)


def _among_extra(program: Program, practice: Practice) -> Counterexample | None:
    for function in Practice(practice.extra).functions:
        for number, answer in wrong_answers(program, practice.extra, function):
            return confirm(program, practice.extra, {number: answer})
    return None


def _diagnoses(mistakes: Iterable[Mistake]) -> tuple[Diagnosis, ...]:
    return tuple(dict.fromkeys(Diagnosis(each.id, each.hint) for each in mistakes))
