"""The `play` and `ladder` keys of `exercise.yaml`: how a submission plays a game, and against whom.

As in `model.py`, each field's docstring is shown to authors as the description of its key.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, Literal

from grader.course.calls import Call
from grader.errors import InvalidValue
from grader.games import Game, Graph, Nim
from grader.games.bots import BotName

_MAX_DEPTH = 4
_MAX_GAMES = 1000


@dataclass(frozen=True)
class Play:
    """How to ask a submission for its move in one game."""

    game: str
    """The game to play, such as Nim(15) or TicTacToe()."""
    call: str
    """The call to make for each move. It may use $game, $state, $sticks, $moves or $playout."""
    gives: Literal["move", "value", "max-value", "evaluation"] = "move"
    """The call's result: a move, a value for the player to move or for MAX, or an evaluation."""
    depth: int = 2
    """For an evaluation: how many moves Plygrade's own search looks ahead with it."""
    shows: str = ""
    """A second call that returns a state's value for MAX. The value is only displayed."""
    start: tuple[int, ...] = ()
    """The moves that have already been made when the game begins."""

    def __post_init__(self) -> None:
        try:
            game = self.make_game()
        except ValueError:
            raise InvalidValue(
                "game", '"game" must be one such as Nim(15) or TicTacToe().'
            ) from None
        try:
            legal_moves = game.moves(self.after(()))
        except ValueError:
            legal_moves = []
        if not legal_moves:
            raise InvalidValue("start", '"start" must list legal moves that do not end the game.')
        if self.gives == "evaluation" and self.call.replace(" ", "") != f"{self.function}($state)":
            raise InvalidValue("call", 'an evaluation is called with the state alone: "f($state)".')
        if not 1 <= self.depth <= _MAX_DEPTH:
            raise InvalidValue("depth", f'"depth" must be from 1 to {_MAX_DEPTH}.')
        keys = ("call", "shows") if self.shows else ("call",)
        for key in keys:
            try:
                self.call_for(getattr(self, key), ())
            except ValueError:
                raise InvalidValue(
                    key, f'"{key}" must be a call such as "best_move($state)".'
                ) from None

    @property
    def function(self) -> str:
        """The name of the student's function that is called."""
        return self.call.partition("(")[0].strip()

    @property
    def name(self) -> str:
        """The name of the game's class, such as "TicTacToe"."""
        return type(self.make_game()).__name__

    @property
    def title(self) -> str:
        """The game's name for display, such as "Tic-tac-toe"."""
        return {"TicTacToe": "Tic-tac-toe", "ConnectFour": "Connect Four"}.get(self.name, self.name)

    def make_game(self) -> Game:
        return parse_game(self.game)

    def after(self, moves: Sequence[int]) -> Any:
        """Return the game's state after the author's opening moves (`start`) and then `moves`.

        Raise ValueError for an illegal move.
        """
        game = self.make_game()
        state = game.start
        for move in (*self.start, *moves):
            if type(move) is not int or move not in game.moves(state):
                raise ValueError("not a legal move")
            state = game.play(state, move)
        return state

    def call_for(self, pattern: str, moves: Sequence[int]) -> Call:
        """Return the call of the student's function for the position that `moves` lead to.

        `pattern` is a call with placeholders, such as `best_move($state)`, which are filled in.
        """
        game, state = self.make_game(), self.after(moves)
        values = {
            "$game": game,
            "$state": state,
            "$sticks": state[0] if isinstance(game, Nim) else 0,
            "$moves": "".join(map(str, (*self.start, *moves))),
        }
        pattern = pattern.replace("$playout", "RandomPlayout($game)")
        for name, value in values.items():
            pattern = pattern.replace(name, repr(value))
        return Call.parse(pattern)


@dataclass(frozen=True)
class Rung:
    """A match for points against a built-in player: one entry under `ladder` in exercise.yaml.

    The game is the first one that is listed under `play`.
    """

    against: BotName
    """The built-in player to play against."""
    lead: int
    """How many more wins than losses earn full points. The match ends when one side has this."""
    games: int
    """The maximum number of games in the match."""
    weight: Fraction | None = None
    """The points for this match. By default it gets an equal share of the points left."""
    hint: str = ""
    """A hint for a student whose program does not reach the lead."""

    def __post_init__(self) -> None:
        if not 0 < self.lead <= self.games <= _MAX_GAMES:
            raise InvalidValue(
                "lead", f'"lead" must be from 1 to "games", and that {_MAX_GAMES} at most.'
            )
        if self.weight is not None and self.weight < 0:
            raise InvalidValue("weight", '"weight" cannot be negative. Use 0 for no points.')


@cache
def parse_game(text: str) -> Game:
    """Return the game for a text such as `Nim(15)`. Raise ValueError if it is not playable."""
    (game,), _ = Call.parse(f"f({text})").arguments()
    if not isinstance(game, Game) or isinstance(game, Graph):
        raise ValueError("not a game to play")
    return game
