"""Practice data: inputs with their right answers, and the wrong answers of each known mistake.

Feedback uses it to find a counterexample and to recognise a mistake. It is all plain data, so using
it needs no reference, wrong program or suite.
"""

import re
from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace
from typing import Any

from grader.course.calls import Call, literal
from grader.games.counting import Work

Fingerprint = Mapping[int, str]
"""What a wrong program does on each practice input that it fails, by that input's index."""


def strip_point_zero(shown: str) -> str:
    """Remove ".0" from the numbers in a text.

    Two programs with the same mistake may differ in whether they return 1 or 1.0.
    """
    return re.sub(r"(?<=\d)\.0\b", "", shown)


@dataclass(frozen=True)
class Case:
    """One practice input: a call, and every answer to it that is right."""

    call: Call
    answers: tuple[Any, ...]
    public: bool = True
    """False for a call from the hidden suite. Such a call helps to diagnose, but is never shown."""
    at_most: Work = Work()  # noqa: RUF009  (it is frozen)


@dataclass(frozen=True)
class Mistake:
    """A mistake that the author has foreseen, with its hint and the way to recognise it."""

    id: str
    hint: str
    fingerprints: Mapping[str, Fingerprint]
    """What each of the author's programs with this mistake does on the inputs that it fails.

    The keys are the names of the programs' files in `wrong/`.
    """
    remembers: bool = False
    """Whether the mistake shows only after earlier calls, because the program keeps state."""


@dataclass(frozen=True)
class Practice:
    """One exercise's practice inputs with their right answers, and its known mistakes."""

    cases: tuple[Case, ...] = ()
    """The practice inputs, ordered from the smallest to the largest."""
    mistakes: tuple[Mistake, ...] = ()
    extra: tuple[Case, ...] = ()
    """More inputs to try for a counterexample, if a program gets all of `cases` right."""

    def public_part(self) -> "Practice":
        """Return a copy that students may have.

        It leaves out the inputs that come from the suite, the reserve inputs in `extra`, and the
        file names of the author's wrong programs.
        """
        public = [number for number, case in enumerate(self.cases) if case.public]
        mistakes = []
        for mistake in self.mistakes:
            fingerprints = {}
            for index, fingerprint in enumerate(mistake.fingerprints.values()):
                renumbered = {
                    new: fingerprint[old] for new, old in enumerate(public) if old in fingerprint
                }
                if renumbered:
                    fingerprints[str(index)] = renumbered
            if fingerprints:
                mistakes.append(replace(mistake, fingerprints=fingerprints))
        return Practice(tuple(self.cases[number] for number in public), tuple(mistakes))

    @property
    def functions(self) -> list[str]:
        """The names of the functions that the practice inputs call, without duplicates."""
        return list(dict.fromkeys(case.call.function for case in self.cases))


def from_json_data(body: dict[str, Any]) -> Practice:
    """Read practice data from its JSON form.

    Handouts contain this form too, so every future release must still be able to read it.
    """
    mistakes: dict[str, Any] = {}
    for id, hint, remembers, file, fingerprint in body["mistakes"]:
        mistake = mistakes.setdefault(id, Mistake(id, hint, {}, remembers))
        mistake.fingerprints[file] = {
            int(number): strip_point_zero(behaviour) for number, behaviour in fingerprint.items()
        }
    cases = tuple(map(_case_from_row, body["cases"]))
    extra = tuple(map(_case_from_row, body.get("extra", [])))
    return Practice(cases, tuple(mistakes.values()), extra)


def to_json_data(practice: Practice) -> dict[str, list[Any]]:
    """Convert practice data to the JSON form that `practice.json` and `handout.json` store."""
    mistakes = []
    for mistake in practice.mistakes:
        for file, fingerprint in mistake.fingerprints.items():
            by_number = {str(number): behaviour for number, behaviour in fingerprint.items()}
            mistakes.append([mistake.id, mistake.hint, mistake.remembers, file, by_number])
    body = {"cases": list(map(_case_to_row, practice.cases)), "mistakes": mistakes}
    if practice.extra:
        body["extra"] = list(map(_case_to_row, practice.extra))
    return body


def _case_from_row(row: list[Any]) -> Case:
    call, answers, public, *at_most = row
    return Case(Call.named(call), tuple(map(literal, answers)), public, Work(*at_most))


def _case_to_row(case: Case) -> list[Any]:
    at_most = astuple(case.at_most) if case.at_most != Work() else ()
    return [case.call.text, list(map(repr, case.answers)), case.public, *at_most]
