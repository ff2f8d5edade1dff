"""Turns a student's program into a player that chooses moves in a game."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

from grader.causes import Cause
from grader.course.calls import Call
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.play import Play
from grader.errors import UsageError, nearest, suggest
from grader.games import Nim, bots
from grader.judge.checks.explaining import cause_of, last_attempt
from grader.results import Attempt
from grader.sandbox.program.display import show
from grader.sandbox.program.sessions import PublicSession

_INTERACTIVE_TIME_FACTOR = 10
"""The multiple of a check's time limit that a move may take against a person.

Searching a whole game is slow.
"""


class Forfeit(Exception):
    """Raised when the program fails to make a legal move, and so loses the game."""

    def __init__(self, cause: Cause, attempt: Attempt) -> None:
        super().__init__(cause, attempt)
        self.cause, self.attempt = cause, attempt

    @property
    def heading(self) -> str:
        """Return a short title for why the program lost the game, such as "An illegal move".

        It contains no text from the program.
        """
        if self.cause.outcome == "timeout":
            return "No answer in time"
        headings = {"illegal-move": "An illegal move", "no-number": "No value"}
        return headings.get(self.cause.kind, "An error")

    @property
    def message(self) -> str:
        call, actual = self.attempt.call, self.attempt.actual
        if self.cause.kind in ("illegal-move", "no-number"):
            return f"{call} gave {actual}, which is not {self.attempt.expected}."
        return f"In {call}: {self.cause}"


class MoveValue(NamedTuple):
    """The value that the program gives to one possible move."""

    move: int
    call: str
    """The call that produced the value, or "" if the move ends the game and needs no call."""
    shown: str
    """The value as it is shown to the student."""
    worth: float
    """The value for the player who makes the move. Higher is better."""


class ExplainedMove(NamedTuple):
    """The move that a program chose, with the call that was made and its rating of each move."""

    move: int
    call: str
    values: list[MoveValue]
    """The value of each possible move. This is empty if the program returns only a move."""


class ProgramPlayer:
    """Asks a student's program for its moves in a game.

    An entry under `play` in exercise.yaml says how to call the program, and what it returns.
    """

    def __init__(
        self, session: PublicSession, play: Play, time_factor: float = _INTERACTIVE_TIME_FACTOR
    ) -> None:
        """Create a player whose time for each call is `time_factor` times the limit of a check."""
        self._session = session
        self._play = play
        self._game = play.make_game()
        self._seconds = session.program.limits.cpu_seconds * time_factor

    def choose(self, moves: Sequence[int], state: Any, game_seed: str = "") -> int:
        """Return the program's move in `state`, which `moves` have led to.

        Raise Forfeit if the program fails to give a legal move.
        """
        if self._play.gives != "evaluation":
            return self.explain(moves, with_values=False).move
        worths = self._search(state)
        return int(max(bots.shuffled_moves(self._game, state, game_seed), key=worths.__getitem__))

    def explain(self, moves: Sequence[int], with_values: bool = True) -> ExplainedMove:
        """Return the program's move after `moves`, with the call made and its rating of each move.

        If the program returns moves directly, ratings take extra calls, which are made only if
        `with_values` is true. Raise Forfeit if the program fails to give a legal move.
        """
        play = self._play
        state = play.after(moves)
        if play.gives != "move":
            if play.gives == "evaluation":
                values = self._searched_values(moves, state)
            else:
                values = self._values(play.call, play.gives == "max-value", moves)
            return ExplainedMove(max(values, key=lambda each: each.worth).move, "", values)
        call = play.call_for(play.call, moves)
        move = self._ask(call)
        if type(move) not in (int, float) or move not in self._game.moves(state):
            raise Forfeit(Cause("illegal-move"), Attempt(call.text, "a legal move", show(move)))
        values = []
        if with_values and play.shows:
            with contextlib.suppress(Forfeit):  # These values are only for display.
                values = self._values(play.shows, True, moves)
        return ExplainedMove(int(move), call.text, values)

    def _values(self, pattern: str, is_for_max: bool, moves: Sequence[int]) -> list[MoveValue]:
        """Ask the program for the value of the position after each possible move.

        `pattern` is the template of the call to make, and `moves` are the moves so far. If
        `is_for_max` is true, the program's values are from the view of MAX, the maximizing player.
        Otherwise they are from the view of the player whose turn it is in that position.
        """
        game = self._game
        state = self._play.after(moves)
        values = []
        for move in game.moves(state):
            after = game.play(state, move)
            if not (is_for_max or isinstance(game, Nim) or game.moves(after)):
                ending = ("a loss", math.inf) if game.winner(after) else ("a draw", 0)
                values.append(MoveValue(move, "", *ending))
                continue
            call = self._play.call_for(pattern, [*moves, move])
            value = self._ask(call)
            sign = game.to_move(state) if is_for_max else -1
            worth = sign * _as_number(value, call.text)
            values.append(MoveValue(move, call.text, show(value), worth))
        return values

    def _searched_values(self, moves: Sequence[int], state: Any) -> list[MoveValue]:
        """Rate each possible move by a game-tree search, and return the ratings ready for display.

        Plygrade does the search, and the student's program only evaluates the positions at its end.
        """
        game, play = self._game, self._play
        values = []
        for move, worth in self._search(state).items():
            value = game.to_move(state) * worth
            if abs(value) > bots.LARGEST_GUESS:
                shown = "a win" if value > 0 else "a loss"
            else:
                shown = f"{value + 0:g}"  # Adding 0 turns -0.0 into 0.0.
            goes_on = game.moves(game.play(state, move))
            call = play.call_for(play.call, [*moves, move]).text if goes_on else ""
            values.append(MoveValue(move, call, shown, worth))
        return values

    def _search(self, state: Any) -> dict[int, float]:
        """Search the game tree to a fixed depth, and return how good each move is for its player.

        The student's program only evaluates the states at that depth. They are all sent to its host
        in one message.
        """
        game, depth, name = self._game, self._play.depth, self._play.function
        states = bots.horizon(game, state, depth)
        values, failure = self._session.map_over(name, states, self._seconds)
        if failure and states:
            # Ask about the states one by one, to find the one that fails.
            for each in states if failure.raised else states[:1]:
                self._ask(Call.of(name, each))
            cause = cause_of(self._session.program, failure)
            raise Forfeit(cause, Attempt(Call.of(name, states[0]).text, "", "no answer for a move"))
        guesses = {
            each: _as_number(value, f"{name}({each!r})")
            for each, value in zip(states, values, strict=True)
        }
        return {
            move: bots.worth(game, state, move, depth, guesses.__getitem__)
            for move in game.moves(state)
        }

    def _ask(self, call: Call) -> Any:
        """Call the student's program, and return its value. Raise Forfeit if it does not return."""
        program = self._session.program
        answer = self._session.ask(call, cpu=self._seconds)
        if not answer.returned:
            attempt = last_attempt(program, answer) or Attempt("", "", "no answer")
            raise Forfeit(cause_of(program, answer), replace(attempt, call=call.text))
        return answer.value


def game_to_play(exercise: Exercise, name: str | None) -> Play:
    """Return the exercise's game with this name, or its first game if no name is given.

    Raise UsageError if there is no such game.
    """
    games = {play.name: play for play in exercise.spec.play}
    if not games:
        others = [
            id for id in Course(exercise.root).ids if Exercise.load(exercise.root, id).spec.play
        ]
        advice = f" These do: {', '.join(others)}." if others else ""
        raise UsageError(f"{exercise.id} plays no game.{advice}")
    if not name:
        return exercise.spec.play[0]
    if not (meant := nearest(name.replace(" ", ""), games, min_similarity=1)):
        raise UsageError(f'{exercise.id} does not play "{name}". {suggest(name, games)}')
    return games[meant]


def _as_number(value: Any, call: str) -> float:
    """Return the program's rating of a position as a float. Raise Forfeit if it is no number.

    It is clamped to the range that Plygrade's game-tree search allows for estimates. `call` is the
    text of the call that gave it, for the error message.
    """
    if type(value) is Decimal:
        value = math.nan if value.is_nan() else float(value)
    is_real = type(value) in (int, float) or issubclass(type(value), Real)
    if not (is_real and value == value):  # NaN is not equal to itself.
        raise Forfeit(Cause("no-number"), Attempt(call, "a number", show(value)))
    return float(max(-bots.LARGEST_GUESS, min(value, bots.LARGEST_GUESS)))
