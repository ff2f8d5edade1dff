"""The keys that `exercise.yaml` may have. Each field of these dataclasses is one key.

Authors read the docstring of each field: `grade export schema` makes it the key's description,
which editors show. Keep each to one line. Stored digests include the repr of several of these
classes, so their names and their fields' names must not change.
"""

import keyword
import re
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import TYPE_CHECKING, Any, Literal, NewType

from grader.course.calls import Call
from grader.course.languages.java.outline import signature
from grader.course.play import Play, Rung
from grader.course.rules import Rule
from grader.errors import InvalidValue
from grader.games.counting import Work, first_counted
from grader.results import Isolation

if TYPE_CHECKING:
    from doctest import Example as Statement

FORMAT = 1
BLANK = "____"
MAX_SECONDS = 86400

Lines = NewType("Lines", str)
"""Text in exercise.yaml whose first line keeps its indentation, relative to the other lines."""


@dataclass(frozen=True)
class Value:
    """Any plain value in exercise.yaml. Wrapping it makes `returns: null` differ from no key."""

    data: Any


@dataclass(frozen=True)
class Limits:
    """The time, memory and output that a submission may use."""

    cpu_seconds: float = 2.0
    """The CPU time allowed for each check, and for each top-level statement while loading."""
    wait_seconds: float = 10.0
    """The time that each check may spend asleep or blocked."""
    total_seconds: float = 20.0
    """The time allowed for all checks together."""
    memory_mb: int = 512
    """The memory that the submission may use, in addition to the interpreter's own."""
    output_kb: int = 64
    """How much of the submission's output is kept."""

    def __post_init__(self) -> None:
        maximums = {"memory_mb": 2**20, "output_kb": 1024}
        for name in (each.name for each in fields(self)):
            maximum = maximums.get(name, MAX_SECONDS)
            if not 0 < getattr(self, name) <= maximum:
                raise InvalidValue(name, f'"{name}" must be above 0 and at most {maximum}.')

    def scaled(self, factor: float) -> "Limits":
        """Return a copy in which each time limit is multiplied by `factor`."""
        times = (self.cpu_seconds, self.wait_seconds, self.total_seconds)
        cpu, wait, total = (min(factor * each, MAX_SECONDS) for each in times)
        return Limits(cpu, wait, total, self.memory_mb, self.output_kb)

    @property
    def memory_bytes(self) -> int:
        return self.memory_mb * 2**20

    @property
    def output_bytes(self) -> int:
        return self.output_kb * 1024


@dataclass(frozen=True)
class Example:
    """A visible check: a call and its right answers, a doctest, or what a script prints."""

    call: Call | None = None
    """A call with literal arguments, such as f([1, 2], True)."""
    returns: Value | None = None
    """The value that the call must return."""
    any_of: tuple[Value, ...] = ()
    """Several right answers. The call must return one of them."""
    prints: tuple[Lines, ...] = ()
    """A line that the script must print, or a block (|) to print in order. A list means any one."""
    weight: Fraction | None = None
    """The points for this example. By default it gets an equal share of the points left."""
    at_most: Work = Work()  # noqa: RUF009  (it is frozen)
    """The most that the call may use the counted function, `{...}.get`, among its arguments."""
    # The digest of the practice data is made from this class's repr. That data does not depend on
    # the next three fields, so they are left out of the repr.
    doctest: str = field(default="", repr=False)
    """Statements that start with >>>, each followed by its result, as in Python's doctest."""
    input: tuple[str, ...] = field(default=(), repr=False)
    """With "prints": the lines that the script reads from standard input."""
    args: tuple[str, ...] = field(default=(), repr=False)
    """With "prints": the script's command-line arguments."""

    def __post_init__(self) -> None:
        if self.doctest:
            self._check_doctest()
        if self.has_script_input and not self.prints:
            key = "input" if self.input else "args"
            raise InvalidValue(
                key, f'"{key}" is for a script. Add "prints", with a line of its output.'
            )
        if self.at_most != Work() and not (self.call and first_counted(self.call.arguments()[0])):
            raise InvalidValue(
                "at_most", '"at_most" needs a call with a counted `{...}.get` in it.'
            )
        if self.prints and (self.call or self.returns or self.any_of):
            raise InvalidValue(
                "prints", '"prints" runs the whole file. Make it an example of its own.'
            )
        if not (self.prints or self.call or self.doctest):
            needs = 'an example needs "call", such as "call: negamax(4)", or "prints" or "doctest".'
            raise InvalidValue("", needs)
        if self.call and bool(self.returns) == bool(self.any_of):
            raise InvalidValue("call", 'give this call either "returns" or "any_of".')
        if self.weight is not None and self.weight < 0:
            raise InvalidValue("weight", '"weight" cannot be negative. Use 0 for no points.')

    @property
    def has_script_input(self) -> bool:
        """Whether this example runs the student's file as a script with input or arguments."""
        return bool(self.input or self.args)

    @property
    def has_block(self) -> bool:
        """Whether `prints` has a block of several lines."""
        return any("\n" in each for each in self.prints)

    def _check_doctest(self) -> None:
        if self.call or self.prints or self.returns or self.any_of:
            raise InvalidValue(
                "doctest", '"doctest" has its own results. Make it an example of its own.'
            )
        try:
            sources = [each.source for each in self.statements]
            for source in sources:
                compile(source, "<doctest>", "single", dont_inherit=True)
        except (ValueError, SyntaxError, RecursionError, MemoryError) as error:
            raise InvalidValue(
                "doctest", f"this doctest cannot be read ({error}). Correct it."
            ) from None
        if not sources:
            raise InvalidValue(
                "doctest", 'write "doctest: |", and below it lines that start with >>>.'
            )

    @property
    def statements(self) -> "list[Statement]":
        """The statements of the doctest, each with its expected output."""
        from doctest import DocTestParser

        return DocTestParser().get_examples(self.doctest)

    @property
    def statements_to_run(self) -> "list[Statement]":
        """The statements of the doctest, without those that it skips."""
        from doctest import SKIP

        return [each for each in self.statements if not each.options.get(SKIP)]

    @property
    def typed(self) -> str:
        """The text that the student's script gets on standard input in this example."""
        return "".join(f"{line}\n" for line in self.input)

    @property
    def answers(self) -> list[Any]:
        """Every right answer to the call, from `returns` or `any_of`."""
        values = [self.returns] if self.returns else self.any_of
        return [value.data for value in values]


@dataclass(frozen=True)
class Drawing:
    """How to draw a function's arguments in a counterexample."""

    function: str
    """The name of the function whose arguments are drawn."""
    kind: Literal["tree", "pruned-tree", "chance-tree", "sticks", "board", "game"]
    """What the function's first arguments represent."""
    players: tuple[Value, ...] = (Value(True), Value(False))
    """For a tree: the value of the second argument when MAX is to move, and when MIN is."""
    takes: tuple[int, ...] = (1, 2, 3)
    """For sticks: how many sticks a move may take, unless the second argument lists that."""
    # The digest of the practice data is made from this class's repr. That data does not depend on
    # the next field, so it is left out of the repr.
    last_stick_wins: bool = field(default=True, repr=False)
    """For sticks: false if the player who takes the last stick loses."""
    game: Literal["TicTacToe", "ConnectFour"] = "TicTacToe"
    """For a board: the game whose state is the first argument."""
    answer: Literal["value", "move"] = "value"
    """For a board or a game: "move" if the answer is a move, to be shown on the board."""

    def __post_init__(self) -> None:
        if len(self.players) != 2 or self.players[0] == self.players[1]:
            raise InvalidValue("players", '"players" needs two values, for MAX and MIN: [1, -1].')
        if not self.takes or min(self.takes) < 1:
            raise InvalidValue("takes", '"takes" needs numbers from 1 up, such as [1, 2, 3].')


@dataclass(frozen=True)
class Question:
    """One question in an exercise's lesson."""

    id: str
    """The name that identifies this question in answers.yaml."""
    kind: Literal["choice", "blank", "match", "predict", "short"]
    """The type of question, which decides how it is answered."""
    ask: str
    """The text of the question, in Markdown."""
    code: str = ""
    """Code to show with the question."""
    terms: tuple[str, ...] = ()
    """For a match: the terms that must each be matched with a choice."""
    choices: tuple[str, ...] = ()
    """For a choice or a match: the options to choose from."""
    practice: bool = False
    """Whether the question is only for practice, so that pages may contain its answer."""
    weight: Fraction = Fraction(0)
    """The points for this question, in addition to the exercise's own points."""

    def __post_init__(self) -> None:
        has_choices = self.kind in ("choice", "match")
        if has_choices and len(set(self.choices)) < max(len(self.choices), 2):
            raise InvalidValue("choices", f'a {self.kind} needs two or more different "choices".')
        if self.choices and not has_choices:
            raise InvalidValue("choices", 'only a choice or a match has "choices".')
        if bool(self.terms) != (self.kind == "match"):
            raise InvalidValue("terms", 'a match needs "terms", and no other kind has them.')
        if self.kind == "predict" and not self.code:
            raise InvalidValue("kind", 'give the "code" whose output is to be predicted.')
        if self.kind == "blank" and self.code.count(BLANK) != 1:
            raise InvalidValue("code", f'a blank needs "code" with {BLANK} in one place.')
        if self.weight < 0 or (self.weight and self.practice):
            raise InvalidValue(
                "weight", '"weight" must be above 0, on a question that is not practice.'
            )


@dataclass(frozen=True)
class HandCriterion:
    """Something that the teacher marks by hand, such as an answer in words."""

    name: str
    """The criterion's name. In a notebook, it is the id of the answer's cell or question."""
    points: Fraction
    """The most that it can earn, in addition to the exercise's own points."""

    def __post_init__(self) -> None:
        if not 0 < self.points <= 10**6:
            raise InvalidValue("points", '"points" must be above 0, and at most 1000000.')
        if self.name.strip().casefold() in ("", "seen"):
            raise InvalidValue(
                "name", f'a criterion cannot be called "{self.name}". Choose another name.'
            )


@dataclass(frozen=True)
class Spec:
    """The contents of one `exercise.yaml`."""

    title: str
    """The exercise's name, as students see it."""
    format: int = FORMAT
    """The version of this file's format."""
    task: str = ""
    """The task, in Markdown. It should state everything that is graded."""
    file: tuple[str, ...] = ("solution.py",)
    """The files that the student edits. Each has a starter and a reference. Default: solution.py"""
    isolation: Isolation = "separate"
    """Whether the hidden tests run in a separate process, or share one with the submission."""
    points: Fraction = Fraction(10)
    """The points for a fully right submission, not counting the questions."""
    by_hand: tuple[HandCriterion, ...] = ()
    """What the teacher marks by hand in `grade review`."""
    examples: tuple[Example, ...] = ()
    """The checks that students can see."""
    rules: tuple[Rule, ...] = ()
    """Requirements for how the code is written, such as that it must use recursion."""
    packages: tuple[str, ...] = ()
    """Installed packages that submissions may import, such as numpy."""
    files: tuple[str, ...] = ()
    """Data files, folders and modules that every submission has beside it."""
    suite_files: tuple[str, ...] = ()
    """Other files and folders that the suite needs, by their paths in the course's folder."""
    visible_tests: tuple[str, ...] = ()
    """Test files that are handed out, and whose failures are shown in full."""
    shown_tests: tuple[str, ...] = ()
    """Hidden tests that students see too, such as test_clock.py::test_wraps."""
    shown_files: tuple[str, ...] = ()
    """The students' copies of the "shown_tests", and the files that those need."""
    extras: tuple[str, ...] = ()
    """Files and folders that are handed out, but are not used in grading."""
    java: tuple[str, ...] = ()
    """To allow Java, each function's Java signature, such as static int bestMove(int sticks)."""
    hints: tuple[str, ...] = ()
    """Hints for the student, ordered from the gentlest to the strongest."""
    drawings: tuple[Drawing, ...] = ()
    """How counterexamples are drawn."""
    questions: tuple[Question, ...] = ()
    """The lesson's questions. Their answers are in answers.yaml."""
    play: tuple[Play, ...] = ()
    """The games that `grade play` offers."""
    ladder: tuple[Rung, ...] = ()
    """Matches against Plygrade's own players, which earn points."""
    based_on: str = ""
    """The id of the built-in exercise that this exercise is a copy of."""
    tests_from: str = ""
    """The tool whose scores the suite keeps, even where it is lenient. This changes no score."""
    suspect_lines: bool = True
    """Whether to search a wrong program for the line that is at fault."""
    quick_timeouts: bool = False
    """This key is still accepted, but has no effect. Every check gets its full time limit."""
    limits: Limits = Limits()
    """The time, memory and output that a submission may use."""

    @property
    def max_score(self) -> Fraction:
        """The exercise's points, plus those of its questions."""
        return sum((question.weight for question in self.questions), self.points)

    def __post_init__(self) -> None:
        if len({question.id for question in self.questions}) < len(self.questions):
            raise InvalidValue("questions", "two questions have the same id. Rename one.")
        if not self.title.strip():
            raise InvalidValue("title", 'the title is empty. Write one, such as "title: Minimax".')
        self._check_file()
        if self.ladder and not self.play:
            raise InvalidValue(
                "ladder", 'a "ladder" needs "play", which says how a move is chosen.'
            )
        if len({rung.against for rung in self.ladder}) < len(self.ladder):
            raise InvalidValue("ladder", "two matches are against the same player. Keep one.")
        if self.points < 0 or not (self.points or (self.by_hand and self.is_notebook)):
            raise InvalidValue("points", '"points" must be above 0.')
        if len({each.name.strip().casefold() for each in self.by_hand}) < len(self.by_hand):
            raise InvalidValue("by_hand", "two criteria have the same name. Rename one.")
        self._check_java()
        self._check_lists()

    def _check_java(self) -> None:
        if self.java and self.rules:
            raise InvalidValue(
                "rules", '"rules" are judged on Python only. Remove them, or "java".'
            )
        if self.java and (key := self._python_only_setting()):
            raise InvalidValue("java", f'{key} is for Python only. Remove it, or "java".')
        for text in self.java:
            if signature(text) is None:
                fix = 'Write one on each "-" line, such as: static int add(int a, int b)'
                raise InvalidValue("java", f'"{text}" is not a signature. {fix}')

    def _check_lists(self) -> None:
        for name in self.packages:
            if not name.isidentifier() or name == "grader":
                fix = "Give the name that is imported, with no version, as in [numpy, yaml]."
                raise InvalidValue("packages", f'"{name}" cannot be one of the "packages". {fix}')
        for name in self.suite_files:
            if not _is_path_inside_folder(name):
                fix = "Give a path from the course's folder, such as common/words.txt."
                raise InvalidValue(
                    "suite_files", f'"{name}" cannot be one of the "suite_files". {fix}'
                )
        if bool(self.shown_tests) != bool(self.shown_files):
            key = "shown_tests" if self.shown_tests else "shown_files"
            raise InvalidValue(key, '"shown_tests" and "shown_files" belong together. Give both.')
        taken = set(self.file)
        for key in ("files", "visible_tests", "shown_files", "extras"):
            for name in getattr(self, key):
                if not _is_path_inside_folder(name) or name in self.file:
                    fix = "Give a path inside the exercise's folder, such as data/words.txt."
                    raise InvalidValue(key, f'"{name}" cannot be one of the "{key}". {fix}')
                if name in taken:
                    raise InvalidValue(key, f'"{name}" is listed under two keys. Keep only one.')
            taken |= {*getattr(self, key)}

    def _check_file(self) -> None:
        if not self.file or len({name.lower() for name in self.file}) < len(self.file):
            raise InvalidValue(
                "file", '"file" needs one or more different names, as in [a.py, b.py].'
            )
        if self.is_notebook:
            self._check_notebook()
            return
        for name in self.file:
            steps = name.removesuffix(".py").split("/")
            *folders, stem = steps
            is_importable = all(
                step.isidentifier() and not keyword.iskeyword(step) for step in steps
            )
            is_script = self.isolation == "shared" and re.fullmatch(r"[\w-]+(/[\w-]+)*\.py", name)
            if not (name.endswith(".py") and (is_importable or is_script)):
                fix = '"file" must be a name that Python can import, such as nim.py.'
                raise InvalidValue("file", fix)
            if stem == "conftest" or (stem.startswith("test_") and self.isolation != "shared"):
                raise InvalidValue("file", f'pytest would take "{name}" for a test. Rename it.')
            if folders and folders[0] in ("right", "wrong"):
                raise InvalidValue(
                    "file", f"{folders[0]}/ is for the author's programs. Rename it."
                )
            if folders and self.isolation != "shared":
                raise InvalidValue(
                    "file", f'"{name}" is in a folder, which needs "isolation: shared".'
                )

    @property
    def is_notebook(self) -> bool:
        """Whether students work in a notebook, and the reference is a master with the tests."""
        return any(name.endswith(".ipynb") for name in self.file)

    def _check_notebook(self) -> None:
        if len(self.file) > 1 or "/" in self.file[0] or not _is_path_inside_folder(self.file[0]):
            raise InvalidValue("file", 'a notebook must be the only "file", and in no folder.')
        if self.isolation != "shared":
            raise InvalidValue("file", 'a notebook needs "isolation: shared". Add that line.')
        if self.visible_tests or self.shown_tests:
            raise InvalidValue("file", "a notebook's visible tests are cells of its own.")

    def _python_only_setting(self) -> str:
        """Describe the first setting in use that does not work with Java, or return ""."""
        used = {
            'more than one "file"': len(self.file) > 1,
            '"isolation: shared"': self.isolation == "shared",
            '"gives: evaluation"': any(each.gives == "evaluation" for each in self.play),
            '"visible_tests"': self.visible_tests,
            '"shown_tests"': self.shown_tests,
            '"doctest"': any(each.doctest for each in self.examples),
            '"input" or "args"': any(each.has_script_input for each in self.examples),
        }
        return next((words for words, is_used in used.items() if is_used), "")


def _is_path_inside_folder(name: str) -> bool:
    """Return whether a path is relative and portable, and has no "..", "." or wildcard."""
    parts = name.rstrip("/").split("/")
    return {"", ".", ".."}.isdisjoint(parts) and set("\\:*\0").isdisjoint(name)
