"""What an `exercise.yaml` may hold. These classes are the schema: a field is a key.

Each field's docstring becomes its description in the JSON Schema.
"""

import keyword
import re
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal

from grader.course.calls import Call
from grader.course.invalid import Invalid
from grader.course.languages.java.outline import signature
from grader.course.play import Play, Rung
from grader.course.rules import Rule
from grader.games.counting import Work, first_counted
from grader.results import Isolation

if TYPE_CHECKING:
    from doctest import Example as Statement

FORMAT = 1
BLANK = "____"
_MOST_SECONDS = 86400


@dataclass(frozen=True)
class Value:
    """Any plain value. The wrapper tells `returns: null` from no `returns` at all."""

    data: Any


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 2.0
    """CPU time for each check, and for each top-level statement while loading."""
    wait_seconds: float = 10.0
    """Time asleep or blocked, for each check."""
    total_seconds: float = 20.0
    """Time for all checks together."""
    memory_mb: int = 512
    """Memory for the submission, on top of the interpreter's."""
    output_kb: int = 64
    """How much output is kept."""

    def __post_init__(self) -> None:
        most = {"memory_mb": 2**20, "output_kb": 1024}
        for name in (each.name for each in fields(self)):
            top = most.get(name, _MOST_SECONDS)
            if not 0 < getattr(self, name) <= top:
                raise Invalid(name, f'"{name}" must be above 0 and at most {top}.')

    def scaled(self, factor: float) -> "Limits":
        """With that many times the time."""
        times = (self.cpu_seconds, self.wait_seconds, self.total_seconds)
        cpu, wait, total = (min(factor * each, _MOST_SECONDS) for each in times)
        return Limits(cpu, wait, total, self.memory_mb, self.output_kb)

    @property
    def memory_bytes(self) -> int:
        return self.memory_mb * 2**20

    @property
    def output_bytes(self) -> int:
        return self.output_kb * 1024


@dataclass(frozen=True)
class Example:
    """A visible check: a call and its answers, a doctest, or a line that the script prints."""

    call: Call | None = None
    """A call with literal arguments, such as f([1, 2], True)."""
    returns: Value | None = None
    """The right answer."""
    any_of: tuple[Value, ...] = ()
    """All the right answers."""
    prints: tuple[str, ...] = ()
    """Run as a script, the file must print one of these as a whole line."""
    weight: Fraction | None = None
    """Its points. Default: an equal share of what is left."""
    at_most: Work = Work()  # noqa: RUF009  (it is frozen)
    """How much the call may read of a counted function."""
    # Practice data does not depend on these three, and its digest is made from the others' text.
    doctest: str = field(default="", repr=False)
    """Statements after >>>, each with its result or exception, as doctest has them."""
    input: tuple[str, ...] = field(default=(), repr=False)
    """For prints: the lines that the script reads."""
    args: tuple[str, ...] = field(default=(), repr=False)
    """For prints: the script's arguments."""

    def __post_init__(self) -> None:
        if self.doctest:
            self._check_doctest()
        if self.feeds_script and not self.prints:
            key = "input" if self.input else "args"
            raise Invalid(key, f'"{key}" is for a script. Add "prints", with a line of its output.')
        if self.at_most != Work() and not (self.call and first_counted(self.call.arguments()[0])):
            raise Invalid("at_most", '"at_most" needs a call with a counted `{...}.get` in it.')
        if self.prints and (self.call or self.returns or self.any_of):
            raise Invalid("prints", '"prints" runs the whole file. Make it an example of its own.')
        if not (self.prints or self.call or self.doctest):
            needs = 'an example needs "call", such as "call: negamax(4)", or "prints" or "doctest".'
            raise Invalid("", needs)
        if self.call and bool(self.returns) == bool(self.any_of):
            raise Invalid("call", 'give this call either "returns" or "any_of".')
        if self.weight is not None and self.weight < 0:
            raise Invalid("weight", '"weight" cannot be negative. Use 0 for no points.')

    @property
    def feeds_script(self) -> bool:
        return bool(self.input or self.args)

    def _check_doctest(self) -> None:
        if self.call or self.prints or self.returns or self.any_of:
            raise Invalid(
                "doctest", '"doctest" has its own results. Make it an example of its own.'
            )
        try:
            sources = [each.source for each in self.statements]
            for source in sources:
                compile(source, "<doctest>", "single", dont_inherit=True)
        except (ValueError, SyntaxError, RecursionError, MemoryError) as error:
            raise Invalid(
                "doctest", f"this doctest cannot be read ({error}). Correct it."
            ) from None
        if not sources:
            raise Invalid("doctest", 'write "doctest: |", and below it lines that start with >>>.')

    @property
    def statements(self) -> "list[Statement]":
        from doctest import DocTestParser

        return DocTestParser().get_examples(self.doctest)

    @property
    def typed(self) -> str:
        return "".join(f"{line}\n" for line in self.input)

    @property
    def answers(self) -> list[Any]:
        return [value.data for value in ([self.returns] if self.returns else self.any_of)]


@dataclass(frozen=True)
class Drawing:
    """How to draw a function's arguments in a counterexample."""

    function: str
    """The function's name."""
    kind: Literal["tree", "pruned-tree", "chance-tree", "sticks", "board", "game"]
    """What its first arguments are."""
    players: tuple[Value, ...] = (Value(True), Value(False))
    """For a tree: the second argument when MAX is to move, and when MIN is."""
    takes: tuple[int, ...] = (1, 2, 3)
    """For sticks: how many a move may take, unless the second argument lists them."""
    # Practice data does not depend on this, and its digest is made from the others' text.
    last_stick_wins: bool = field(default=True, repr=False)
    """For sticks: false where whoever takes the last one loses."""
    game: Literal["TicTacToe", "ConnectFour"] = "TicTacToe"
    """For a board: whose state the first argument is."""
    answer: Literal["value", "move"] = "value"
    """For a board or a game: whether to mark the answer on it."""

    def __post_init__(self) -> None:
        if len(self.players) != 2 or self.players[0] == self.players[1]:
            raise Invalid("players", '"players" needs two values, for MAX and MIN: [1, -1].')
        if not self.takes or min(self.takes) < 1:
            raise Invalid("takes", '"takes" needs numbers from 1 up, such as [1, 2, 3].')


@dataclass(frozen=True)
class Question:
    id: str
    """Its name in answers.yaml."""
    kind: Literal["choice", "blank", "match", "predict", "short"]
    """How it is answered."""
    ask: str
    """The question, as Markdown."""
    code: str = ""
    """Code to show with it."""
    terms: tuple[str, ...] = ()
    """For a match: what is to be matched."""
    choices: tuple[str, ...] = ()
    """For a choice or a match: what there is to choose from."""
    practice: bool = False
    """Whether a page may hold its key."""
    weight: Fraction = Fraction(0)
    """Points, on top of those of the exercise."""

    def __post_init__(self) -> None:
        has_choices = self.kind in ("choice", "match")
        if has_choices and len(set(self.choices)) < max(len(self.choices), 2):
            raise Invalid("choices", f'a {self.kind} needs two or more different "choices".')
        if self.choices and not has_choices:
            raise Invalid("choices", 'only a choice or a match has "choices".')
        if bool(self.terms) != (self.kind == "match"):
            raise Invalid("terms", 'a match needs "terms", and no other kind has them.')
        if self.kind == "predict" and not self.code:
            raise Invalid("kind", 'give the "code" whose output is to be predicted.')
        if self.kind == "blank" and self.code.count(BLANK) != 1:
            raise Invalid("code", f'a blank needs "code" with {BLANK} in one place.')
        if self.weight < 0 or (self.weight and self.practice):
            raise Invalid("weight", '"weight" must be above 0, on a question that is not practice.')


@dataclass(frozen=True)
class Spec:
    title: str
    """The exercise's name, as students see it."""
    format: int = FORMAT
    """The version of this file's format."""
    task: str = ""
    """All that is graded, as Markdown."""
    file: tuple[str, ...] = ("solution.py",)
    """The files that the student edits. Each has a starter and a reference. Default: solution.py"""
    isolation: Isolation = "separate"
    """Whether the hidden tests run apart from the submission, or in one process with it."""
    points: Fraction = Fraction(10)
    """Full marks."""
    examples: tuple[Example, ...] = ()
    """The visible checks."""
    rules: tuple[Rule, ...] = ()
    """Demands on how the code is written."""
    packages: tuple[str, ...] = ()
    """Installed packages that submissions may import, such as numpy."""
    files: tuple[str, ...] = ()
    """Data files, folders and modules that every submission has beside it."""
    suite_files: tuple[str, ...] = ()
    """Files and folders elsewhere in the course that the suite needs, by their paths from there."""
    visible_tests: tuple[str, ...] = ()
    """Test files that are handed out, and whose failures are shown in full."""
    extras: tuple[str, ...] = ()
    """Files and folders that are handed out, and are no part of grading."""
    java: tuple[str, ...] = ()
    """Allows Java. Each function's signature there, such as static int bestMove(int sticks)."""
    hints: tuple[str, ...] = ()
    """From gentle to strong."""
    drawings: tuple[Drawing, ...] = ()
    """How counterexamples are drawn."""
    questions: tuple[Question, ...] = ()
    """The lesson's questions. Their key is in answers.yaml."""
    play: tuple[Play, ...] = ()
    """The games that `grade play` offers."""
    ladder: tuple[Rung, ...] = ()
    """Matches against our own players, which earn points."""
    based_on: str = ""
    """The built-in exercise that this is a copy of."""
    suspect_lines: bool = True
    """Whether a wrong program is searched for the line that is at fault."""
    quick_timeouts: bool = False
    """It has no effect. Every check has its stated limit."""
    limits: Limits = Limits()
    """Time, memory and output."""

    @property
    def max_score(self) -> Fraction:
        return sum((question.weight for question in self.questions), self.points)

    def __post_init__(self) -> None:
        if len({question.id for question in self.questions}) < len(self.questions):
            raise Invalid("questions", "two questions have the same id. Rename one.")
        if not self.title.strip():
            raise Invalid("title", 'the title is empty. Write one, such as "title: Minimax".')
        self._check_own_files()
        if self.ladder and not self.play:
            raise Invalid("ladder", 'a "ladder" needs "play", which says how a move is chosen.')
        if len({rung.against for rung in self.ladder}) < len(self.ladder):
            raise Invalid("ladder", "two matches are against the same player. Keep one.")
        if self.points <= 0:
            raise Invalid("points", '"points" must be above 0.')
        if self.java and self.rules:
            raise Invalid("rules", '"rules" are judged on Python only. Remove them, or "java".')
        if self.java and (key := self._needs_python()):
            raise Invalid("java", f'{key} is for Python only. Remove it, or "java".')
        for text in self.java:
            if signature(text) is None:
                fix = 'Write one on each "-" line, such as: static int add(int a, int b)'
                raise Invalid("java", f'"{text}" is not a signature. {fix}')
        for name in self.packages:
            if not name.isidentifier() or name == "grader":
                fix = "Give the name that is imported, with no version, as in [numpy, yaml]."
                raise Invalid("packages", f'"{name}" cannot be one of the "packages". {fix}')
        for name in self.suite_files:
            if not _is_path_below(name):
                fix = "Give a path from the course's folder, such as common/words.txt."
                raise Invalid("suite_files", f'"{name}" cannot be one of the "suite_files". {fix}')
        taken = set(self.file)
        for key in ("files", "visible_tests", "extras"):
            for name in getattr(self, key):
                if not _is_path_below(name) or name in self.file:
                    fix = "Give a path inside the exercise's folder, such as data/words.txt."
                    raise Invalid(key, f'"{name}" cannot be one of the "{key}". {fix}')
                if name in taken:
                    raise Invalid(key, f'"{name}" is listed under two keys. Keep only one.')
            taken |= {*getattr(self, key)}

    def _check_own_files(self) -> None:
        if not self.file or len({name.lower() for name in self.file}) < len(self.file):
            raise Invalid("file", '"file" needs one or more different names, as in [a.py, b.py].')
        for name in self.file:
            *folders, stem = steps = name.removesuffix(".py").split("/")
            is_importable = all(e.isidentifier() and not keyword.iskeyword(e) for e in steps)
            is_script = self.isolation == "shared" and re.fullmatch(r"[\w-]+(/[\w-]+)*\.py", name)
            if not (name.endswith(".py") and (is_importable or is_script)):
                fix = '"file" must be a name that Python can import, such as nim.py.'
                raise Invalid("file", fix)
            if stem == "conftest" or (stem.startswith("test_") and self.isolation != "shared"):
                raise Invalid("file", f'pytest would take "{name}" for a test. Rename it.')
            if folders[:1] in (["right"], ["wrong"]):
                raise Invalid("file", f"{folders[0]}/ is for the author's programs. Rename it.")
            if folders and self.isolation != "shared":
                raise Invalid("file", f'"{name}" is in a folder, which needs "isolation: shared".')

    def _needs_python(self) -> str:
        used = {
            'more than one "file"': len(self.file) > 1,
            '"isolation: shared"': self.isolation == "shared",
            '"gives: evaluation"': any(each.gives == "evaluation" for each in self.play),
            '"visible_tests"': self.visible_tests,
            '"doctest"': any(each.doctest for each in self.examples),
            '"input" or "args"': any(each.feeds_script for each in self.examples),
        }
        return next((words for words, is_used in used.items() if is_used), "")


def _is_path_below(name: str) -> bool:
    parts = name.rstrip("/").split("/")
    return {"", ".", ".."}.isdisjoint(parts) and set("\\:*\0").isdisjoint(name)
