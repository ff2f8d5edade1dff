"""What an `exercise.yaml` may hold. These classes are the schema: a field is a key."""

import keyword
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, Literal

from grader.course.calls import Call
from grader.games import Game, Graph
from grader.games.counting import Work, first_counted

FORMAT = 1
BLANK = "____"


class Invalid(Exception):
    """A value of the right type that makes no sense. The reader adds the file and line."""

    def __init__(self, key: str, message: str) -> None:
        super().__init__(message)
        self.key = key


@dataclass(frozen=True)
class Value:
    """Any plain value. The wrapper tells `returns: null` from no `returns` at all."""

    data: Any


@dataclass(frozen=True)
class Limits:
    cpu_seconds: float = 2.0
    wait_seconds: float = 10.0
    total_seconds: float = 20.0
    memory_mb: int = 512
    output_kb: int = 64

    def __post_init__(self) -> None:
        most = {"memory_mb": 2**20, "output_kb": 1024}
        for field in fields(self):
            top = most.get(field.name, 86400)
            if not 0 < getattr(self, field.name) <= top:
                raise Invalid(field.name, f'"{field.name}" must be above 0 and at most {top}.')

    @property
    def memory_bytes(self) -> int:
        return self.memory_mb * 2**20


@dataclass(frozen=True)
class Example:
    """A visible check: a call and its right answers, or a line that the script prints."""

    call: Call | None = None
    returns: Value | None = None
    any_of: tuple[Value, ...] = ()
    prints: tuple[str, ...] = ()
    weight: Fraction | None = None
    at_most: Work = Work()  # noqa: RUF009  (it is frozen)

    def __post_init__(self) -> None:
        if self.at_most != Work() and not (self.call and first_counted(self.call.arguments()[0])):
            raise Invalid("at_most", '"at_most" needs a call with a counted `{...}.get` in it.')
        if self.prints and (self.call or self.returns or self.any_of):
            raise Invalid("prints", '"prints" runs the whole file. Make it an example of its own.')
        if not self.prints and self.call is None:
            raise Invalid("", 'an example needs "call", such as "call: negamax(4)", or "prints".')
        if self.call and bool(self.returns) == bool(self.any_of):
            raise Invalid("call", 'give this call either "returns" or "any_of".')
        if self.weight is not None and self.weight < 0:
            raise Invalid("weight", '"weight" cannot be negative. Use 0 for no points.')

    @property
    def answers(self) -> list[Any]:
        return [value.data for value in ([self.returns] if self.returns else self.any_of)]


@dataclass(frozen=True)
class Drawing:
    """How to draw a function's arguments in a counterexample."""

    function: str
    kind: Literal["tree", "pruned-tree", "chance-tree", "sticks", "board", "game"]
    players: tuple[Value, ...] = (Value(True), Value(False))
    """For a tree: the second argument when MAX is to move, and when MIN is."""
    takes: tuple[int, ...] = (1, 2, 3)
    """For sticks: how many a move may take, unless the second argument lists them."""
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
    kind: Literal["choice", "blank", "match", "predict", "short"]
    ask: str
    code: str = ""
    terms: tuple[str, ...] = ()
    choices: tuple[str, ...] = ()
    practice: bool = False
    """Whether a page may hold its key."""
    weight: Fraction = Fraction(0)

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
class Play:
    """How `grade play` lets the submission choose a move."""

    game: str
    call: str
    gives: Literal["move", "value"] = "move"

    def __post_init__(self) -> None:
        try:
            game = self.make_game()
        except ValueError:
            raise Invalid("game", '"game" must be one such as Nim(15) or TicTacToe().') from None
        try:
            self.call_for(game, game.start, 0)
        except ValueError:
            raise Invalid("call", '"call" must be one such as "best_move($state)".') from None

    def make_game(self) -> Game:
        (game,), _ = Call.parse(f"f({self.game})").arguments()
        if not isinstance(game, Game) or isinstance(game, Graph):
            raise ValueError("not a game to play")
        return game

    def call_for(self, game: Game, state: Any, sticks: int) -> Call:
        text = self.call.replace("$game", repr(game)).replace("$state", repr(state))
        return Call.parse(text.replace("$sticks", str(sticks)))


@dataclass(frozen=True)
class Spec:
    title: str
    format: int = FORMAT
    task: str = ""
    file: str = "solution.py"
    points: Fraction = Fraction(10)
    examples: tuple[Example, ...] = ()
    hints: tuple[str, ...] = ()
    drawings: tuple[Drawing, ...] = ()
    questions: tuple[Question, ...] = ()
    play: tuple[Play, ...] = ()
    limits: Limits = Limits()

    @property
    def max_score(self) -> Fraction:
        return sum((question.weight for question in self.questions), self.points)

    def __post_init__(self) -> None:
        if len({question.id for question in self.questions}) < len(self.questions):
            raise Invalid("questions", "two questions have the same id. Rename one.")
        if not self.title.strip():
            raise Invalid("title", 'the title is empty. Write one, such as "title: Minimax".')
        stem = self.file.removesuffix(".py")
        if stem == self.file or not stem.isidentifier() or keyword.iskeyword(stem):
            raise Invalid("file", '"file" must be a name that Python can import, such as nim.py.')
        if stem == "conftest" or stem.startswith("test_"):
            raise Invalid("file", f'pytest would take "{self.file}" for a test. Rename it.')
        if self.points <= 0:
            raise Invalid("points", '"points" must be above 0.')
