"""Reads one of Otter's master notebooks. Raw cells divide it into questions and their blocks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from grader.course.notebooks import otter_text
from grader.course.notebooks.cells import Cell, nested
from grader.course.notebooks.otter_tests import OtterTest, checks_for, read_case, settings_in
from grader.course.notebooks.plan import (
    BadMaster,
    Master,
    Place,
    Plan,
    Role,
    Seed,
    check_key,
    digest_of,
    keys_of,
    parse_points,
)

_TEXT_STUB = "_Type your answer here, replacing this text._"
_UNSUPPORTED = {
    ("plugins",): "Remove it",
    ("config_file",): "Copy that file's settings into this cell",
    ("generate", "plugins"): "Remove it",
    ("generate", "score_threshold"): "Remove it, and apply the threshold in your gradebook",
    ("generate", "grade_from_log"): "Remove it, so that the notebooks themselves are run",
}
"""The assignment's settings that would change scores and are not supported, with their fixes."""
_QUESTION_KEYS = ("name", "manual", "points", "check_cell", "export", "all_or_nothing")


@dataclass
class _Question:
    """What has been read of the current question so far."""

    cell: Cell
    settings: Mapping[str, Any]
    first_place: int
    """The index of the question's first cell among the places."""
    cases: list[OtterTest] = field(default_factory=list)
    has_prompt: bool = False
    """Whether students have been given a cell for an answer in words."""

    @property
    def name(self) -> str:
        return str(self.settings["name"])


def read(cells: Sequence[Cell]) -> Master:
    """Return the plan and the starter of a master. Raise BadMaster if it is invalid."""
    cells = [each for each in otter_text.with_raw_cells(cells) if not otter_text.is_ignored(each)]
    return _Reader(cells).read()


class _Reader:
    """Goes through a master's cells in order, and keeps track of the blocks that are open."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self._cells = cells
        self._config_cell = next(filter(otter_text.is_config, cells), Cell(0, "raw", ""))
        self._config = settings_in(self._config_cell, self._config_cell.text)
        self._places: list[Place] = []
        self._starter: list[Cell] = []
        self._by_hand: dict[str, Fraction] = {}
        self._notes: list[str] = []
        self._questions: list[_Question] = []
        self._open: list[tuple[str, Cell]] = []
        """The kind and the first cell of each block that is open, the outermost first."""

    def read(self) -> Master:
        for keys, fix in _UNSUPPORTED.items():
            if nested(self._config, *keys):
                raise BadMaster(self._config_cell, f"`{keys[-1]}` is not supported. {fix}.")
        for cell in self._cells:
            match otter_text.boundary_of(cell):
                case "begin", kind:
                    self._begin(kind, cell)
                case "end", kind:
                    self._end(kind, cell)
                case _ if not otter_text.is_config(cell):
                    self._add(cell)
        if self._open:
            kind, cell = self._open[-1]
            raise BadMaster(cell, f"this block has no cell `# END {kind.upper()}`. Add one.")
        total = nested(self._config, "generate", "points_possible")
        return Master(
            Plan(tuple(self._places), self._seed()),
            self._starter,
            self._by_hand,
            None if total is None else parse_points(self._config_cell, total),
            self._paths("files"),
            self._paths("autograder_files"),
            self._notes,
        )

    def _begin(self, kind: str, cell: Cell) -> None:
        if len(self._open) != (0 if kind == "question" else 1):
            where = f"inside a {self._open[-1][0]} block" if self._open else "outside a question"
            raise BadMaster(cell, f"`# BEGIN {kind.upper()}` cannot stand {where}. Move it.")
        self._open.append((kind, cell))
        if kind == "prompt":
            self._questions[-1].has_prompt = True
        elif kind == "question":
            question = _Question(cell, settings_in(cell, cell.text), len(self._places))
            if question.settings.get("name") is None:
                raise BadMaster(cell, 'this question has no name. Add a line such as "name: q1".')
            if question.name in (each.name for each in self._questions):
                raise BadMaster(cell, f'an earlier question is also "{question.name}". Rename one.')
            for key in sorted(map(str, question.settings.keys() - _QUESTION_KEYS)):
                self._notes.append(f"Cell {cell.number}: `{key}` has no effect, here or in Otter.")
            self._questions.append(question)

    def _end(self, kind: str, cell: Cell) -> None:
        if not self._open or self._open[-1][0] != kind:
            first = f"`# END {self._open[-1][0].upper()}`" if self._open else "its BEGIN cell"
            raise BadMaster(cell, f"`# END {kind.upper()}` needs {first} above it. Add that.")
        self._open.pop()
        if kind != "question":
            return
        question = self._questions[-1]
        if question.settings.get("manual"):
            self._mark_by_hand(question)
        if not question.cases:
            return
        for number, case in enumerate(question.cases, start=1):
            if not case.is_hidden:
                self._hand_out(_test_for_students(f"{question.name} - {number}", case), "test")
        checks = checks_for(question.cell, question.settings, question.cases)
        self._places.append(Place("given", (check_key(question.name),), tests=tuple(checks)))

    def _add(self, cell: Cell) -> None:
        """Take in a cell that is none of Otter's own."""
        block = self._open[-1][0] if self._open else ""
        if block == "tests":
            if cell.type != "code":
                raise BadMaster(cell, "only code cells may stand among the tests. Move it.")
            is_doctest = nested(self._config, "tests", "ok_format") is not False
            self._questions[-1].cases.append(read_case(cell, is_doctest))
            return
        if re.search(r"(?m)^[ \t]*# BEGIN PLUGIN|^[ \t]*otter\.assign\.\w", cell.text):
            raise BadMaster(cell, "Otter's plugins are not supported. Remove this call of one.")
        cell = otter_text.without_ignored_lines(cell)
        is_answer = block in ("solution", "prompt")
        if cell.type == "code":
            text = self._with_students_seed(otter_text.without_solutions(cell))
            is_answer = is_answer or "SOLUTION" in cell.text
            cell = replace(cell, text=text)
        elif block == "solution" and "otter_include" not in str(cell.metadata("tags")):
            question = self._questions[-1]
            if question.has_prompt or not question.settings.get("manual"):
                return
            question.has_prompt = True
            cell = replace(cell, type="markdown", text=_TEXT_STUB)
        if is_answer:
            key = f"{self._questions[-1].name if self._questions else 'cell'} {len(self._places)}"
            cell = replace(cell, data={**cell.data, "metadata": {"plygrade": key}})
        self._hand_out(cell, "answer" if is_answer else "given")

    def _hand_out(self, cell: Cell, role: Role) -> None:
        self._starter.append(cell)
        self._places.append(Place(role, tuple(keys_of(cell)), (digest_of(cell.text),)))

    def _mark_by_hand(self, question: _Question) -> None:
        """Give a manual question its points, and tie them to the cell of its answer."""
        if question.settings.get("points") is None:
            points = Fraction(1)
            self._notes.append(f"{question.name} is marked by hand and has no points, so it got 1.")
        else:
            points = parse_points(question.cell, question.settings["points"])
        if not points:
            return
        self._by_hand[question.name] = points
        own = range(question.first_place, len(self._places))
        answers = [index for index in own if self._places[index].role == "answer"]
        for index in answers[:1] or own[-1:]:
            self._places[index] = replace(self._places[index], criterion=question.name)

    def _seed(self) -> Seed | None:
        """Return the seed that the master wants for grading, if any."""
        config = self._config
        variable = nested(config, "seed", "variable") or nested(config, "generate", "seed_variable")
        values = nested(config, "seed", "autograder_value"), nested(config, "generate", "seed")
        value = next((each for each in values if each is not None), None)
        if value is None:
            return None
        if type(value) is not int or not str(variable or "x").isidentifier():
            raise BadMaster(self._config_cell, "a seed needs a whole number and a variable's name.")
        return Seed(value, variable or "")

    def _with_students_seed(self, code: str) -> str:
        """Return the code with the students' value in each assignment of the seed's variable."""
        variable = nested(self._config, "seed", "variable")
        if not variable:
            return code
        value = nested(self._config, "seed", "student_value")
        pattern = rf"(?m)^([ \t]*{re.escape(str(variable))})[ \t]*=(?!=).*"
        return re.sub(pattern, lambda found: f"{found[1]} = {value}", code)

    def _paths(self, key: str) -> list[str]:
        paths = self._config.get(key) or []
        if not isinstance(paths, list):
            raise BadMaster(self._config_cell, f"`{key}` must be a list, such as [data.csv].")
        return list(map(str, paths))


def _test_for_students(name: str, case: OtterTest) -> Cell:
    """Return a cell with which a student can run a visible test, without having Otter."""
    lines = [f"# Test {name}"]
    if expected := case.snippet.expected.strip("\n"):
        lines[0] += ", which must show:"
        lines += [f"#     {line}" for line in expected.split("\n")]
    metadata = {"plygrade": name, "editable": False, "deletable": False}
    text = "\n".join([*lines, case.snippet.code])
    return Cell(case.cell.number, "code", text, {"metadata": metadata})
