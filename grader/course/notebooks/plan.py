"""`Plan`: the cells of a notebook exercise's starter, and the tests that run among them."""

import hashlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from grader.course.notebooks.cells import Cell
from grader.errors import UsageError

Role = Literal["given", "answer", "fixed", "test"]
Style = Literal["cell", "doctest", "function"]
"""How a test's code is run and judged.

- "cell" runs in the student's globals, and passes unless it raises. That is nbgrader's way.
- "doctest" runs in a copy of the globals, and must show what it showed in the master.
- "function" defines a function, which is called with the student's globals of the same names.
"""


class Snippet(NamedTuple):
    """The code of one of the master's test cells."""

    code: str
    style: Style = "cell"
    expected: str = ""
    """For a doctest: what the code must print or show."""


@dataclass(frozen=True)
class NotebookTest:
    """One check of a notebook exercise. It passes if all of its snippets do."""

    name: str
    points: Fraction
    is_hidden: bool
    snippets: tuple[Snippet, ...]
    hint: str = ""
    part_of: str = ""
    """For the part of a hidden test that students may see: that test's name. It has no points."""


@dataclass(frozen=True)
class Place:
    """One cell of the starter, or a point between two cells at which tests run."""

    role: Role
    """What becomes of a student's copy of the cell.

    An "answer" is for the student to fill in, and a "given" cell may be changed too. If a "fixed"
    cell has been changed, the teacher's `code` runs in its place. The copy of a "test" never runs.
    """
    keys: tuple[str, ...] = ()
    """The values by which a copy is recognised, from `keys_of`."""
    texts: tuple[str, ...] = ()
    """The digests of the texts that an unchanged copy can have."""
    code: str = ""
    tests: tuple[NotebookTest, ...] = ()
    """The tests that run just after this cell."""
    criterion: str = ""
    """The name under `by_hand` in exercise.yaml, if the cell is marked by hand."""


class Seed(NamedTuple):
    """A random seed that is set before each cell, as Otter can do."""

    value: int
    variable: str = ""
    """The global that gets the value. If this is empty, `random` and NumPy are seeded."""


@dataclass(frozen=True)
class Plan:
    """All that is needed to grade a student's copy of a notebook."""

    places: tuple[Place, ...]
    seed: Seed | None = None

    @property
    def tests(self) -> list[NotebookTest]:
        return [test for place in self.places for test in place.tests]

    def public_part(self) -> "Plan":
        """Return a copy without what students may not see: the hidden tests and the seed."""
        places = (
            replace(
                each,
                texts=each.texts[:1],
                tests=tuple(replace(e, part_of="") for e in each.tests if not e.is_hidden),
            )
            for each in self.places
        )
        return Plan(tuple(places))

    def to_json_data(self) -> list[Any]:
        """Return the public part as JSON data, for handout.json."""
        rows = []
        for each in self.public_part().places:
            tests = [[e.name, str(e.points), e.snippets, e.hint] for e in each.tests]
            rows.append([each.role, each.keys, each.texts, each.code, tests, each.criterion])
        return rows

    @classmethod
    def from_json_data(cls, rows: Any) -> "Plan":
        places = []
        for role, keys, texts, code, listed, criterion in rows:
            tests = tuple(
                NotebookTest(name, Fraction(points), False, tuple(Snippet(*e) for e in own), hint)
                for name, points, own, hint in listed
            )
            places.append(Place(role, tuple(keys), tuple(texts), code, tests, criterion))
        return cls(tuple(places))


@dataclass(frozen=True)
class Master:
    """What has been read from a teacher's notebook."""

    plan: Plan
    starter: Sequence[Cell]
    """The cells that students get. Their `data` may still have the master's outputs."""
    by_hand: dict[str, Fraction]
    """The points for each answer that is marked by hand, by its name."""
    points: Fraction | None = None
    """The total to which the tests' points are scaled, if the master sets one."""
    public_files: Sequence[str] = ()
    private_files: Sequence[str] = ()
    """These two are the paths that the master lists for students, and for grading only."""
    notes: Sequence[str] = ()
    """Sentences for the teacher about how the master was understood."""

    @property
    def total(self) -> Fraction:
        """The points that all the tests together can earn."""
        return self.points or sum((test.points for test in self.plan.tests), Fraction(0))


class BadMaster(UsageError):
    """Raised for a master that is malformed, or uses a feature that Plygrade does not support."""

    def __init__(self, cell: Cell | None, problem: str) -> None:
        super().__init__(f", cell {cell.number}: {problem}" if cell else f": {problem}")


def keys_of(cell: Cell) -> Iterator[str]:
    """Yield the values in a cell's metadata that identify it, the most reliable first."""
    values = {
        "nbgrader": cell.metadata("nbgrader", "grade_id"),
        "plygrade": cell.metadata("plygrade"),
        "id": cell.data.get("id"),
    }
    yield from (f"{kind}:{value}" for kind, value in values.items() if isinstance(value, str))


def check_key(question: str) -> str:
    """Return the key of the cell after which Otter runs a question's tests."""
    return f"check:{question}"


def digest_of(text: str) -> str:
    """Return a short digest of a cell's text, or "" if it is blank.

    White space does not count. Nor do the comments that Otter adds around a question.
    """
    plain = "".join(re.sub(r"<!-- (BEGIN|END) QUESTION -->", "", text).split())
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:16] if plain else ""


def parse_points(cell: Cell, value: object) -> Fraction:
    """Return a number of points that a master gives. Raise BadMaster if it is not one."""
    try:
        if not isinstance(value, bool) and 0 <= (points := Fraction(str(value))) <= 10**6:
            return points
    except (ValueError, ZeroDivisionError):
        pass
    raise BadMaster(cell, f"the points must be a number from 0 up, not {value!r:.40}.")
