"""Practice inputs with their right answers, and how each known mistake answers them.

All of it is plain data: using it needs no reference, no wrong program and no suite.
"""

import re
from collections.abc import Mapping
from dataclasses import astuple, dataclass, replace
from typing import Any

from grader.course.calls import Call, literal
from grader.games.counting import Work

Fingerprint = Mapping[int, str]
"""For each case that a program gets wrong, by number: what it does instead."""


def in_whole_numbers(shown: str) -> str:
    """Programs with one mistake may still differ in whether a total is 1 or 1.0."""
    return re.sub(r"(?<=\d)\.0\b", "", shown)


@dataclass(frozen=True)
class Case:
    call: Call
    answers: tuple[Any, ...]
    public: bool = True
    """False for a call taken from the hidden suite. It helps to diagnose, and is never shown."""
    at_most: Work = Work()  # noqa: RUF009  (it is frozen)


@dataclass(frozen=True)
class Mistake:
    id: str
    hint: str
    fingerprints: Mapping[str, Fingerprint]
    """By the name of the file in `wrong/`."""
    remembers: bool = False
    """Whether it shows only after other calls."""


@dataclass(frozen=True)
class Practice:
    cases: tuple[Case, ...] = ()
    """Smallest first."""
    mistakes: tuple[Mistake, ...] = ()
    extra: tuple[Case, ...] = ()
    """Tried only for a counterexample, and only if all of `cases` are answered rightly."""

    def in_public(self) -> "Practice":
        """Without the suite's own calls, the extra ones, or the names of the wrong programs."""
        public = [number for number, case in enumerate(self.cases) if case.public]
        mistakes = []
        for mistake in self.mistakes:
            fingerprints = (
                {new: seen[old] for new, old in enumerate(public) if old in seen}
                for seen in mistake.fingerprints.values()
            )
            if kept := {str(n): seen for n, seen in enumerate(fingerprints) if seen}:
                mistakes.append(replace(mistake, fingerprints=kept))
        return Practice(tuple(self.cases[number] for number in public), tuple(mistakes))

    @property
    def functions(self) -> list[str]:
        return list(dict.fromkeys(case.call.function for case in self.cases))


def from_body(body: dict[str, Any]) -> Practice:
    """Handouts hold such a body too, so every release must go on reading this one."""
    found: dict[str, Any] = {}
    for id, hint, remembers, file, seen in body["mistakes"]:
        mistake = found.setdefault(id, Mistake(id, hint, {}, remembers))
        mistake.fingerprints[file] = {int(n): in_whole_numbers(does) for n, does in seen.items()}
    return Practice(_cases(body["cases"]), tuple(found.values()), _cases(body.get("extra", [])))


def _cases(rows: list[Any]) -> tuple[Case, ...]:
    return tuple(
        Case(Call.named(call), tuple(map(literal, answers)), public, Work(*most))
        for call, answers, public, *most in rows
    )


def to_body(practice: Practice) -> dict[str, list[Any]]:
    return {
        "cases": list(map(_row, practice.cases)),
        "mistakes": [
            [
                mistake.id,
                mistake.hint,
                mistake.remembers,
                file,
                {str(n): does for n, does in seen.items()},
            ]
            for mistake in practice.mistakes
            for file, seen in mistake.fingerprints.items()
        ],
        **({"extra": list(map(_row, practice.extra))} if practice.extra else {}),
    }


def _row(case: Case) -> list[Any]:
    most = astuple(case.at_most) if case.at_most != Work() else ()
    return [case.call.text, list(map(repr, case.answers)), case.public, *most]
