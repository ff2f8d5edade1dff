"""A student's program as a player."""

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

PATIENCE = 10
"""Against a person, a move may take so many times a check's time. A whole game's search is slow."""


class Forfeit(Exception):
    """The program made no legal move."""

    def __init__(self, cause: Cause, attempt: Attempt) -> None:
        super().__init__(cause, attempt)
        self.cause, self.attempt = cause, attempt

    @property
    def heading(self) -> str:
        """It holds nothing that the program wrote."""
        words = {"illegal-move": "An illegal move", "no-number": "No value"}
        is_slow = self.cause.outcome == "timeout"
        return "No answer in time" if is_slow else words.get(self.cause.kind, "An error")

    @property
    def message(self) -> str:
        call, actual = self.attempt.call, self.attempt.actual
        if self.cause.kind in ("illegal-move", "no-number"):
            return f"{call} gave {actual}, which is not {self.attempt.expected}."
        return f"In {call}: {self.cause}"


class Valued(NamedTuple):
    move: int
    call: str
    """Empty for a move that ends the game, which needs none."""
    shown: str
    worth: float
    """For the player who makes the move."""


class ExplainedMove(NamedTuple):
    move: int
    call: str
    values: list[Valued]
    """Empty if the program has none."""


class Player:
    def __init__(self, session: PublicSession, play: Play, patience: float = PATIENCE) -> None:
        self._session, self._play, self._game = session, play, play.make_game()
        self._seconds = session.program.limits.cpu_seconds * patience

    def choose(self, moves: Sequence[int], state: Any, game_seed: str = "") -> int:
        """Its move in `state`, which `moves` have led to. Raises Forfeit."""
        if self._play.gives != "evaluation":
            return self.explain(moves, with_values=False).move
        worths = self._search(state)
        return int(max(bots.shuffled_moves(self._game, state, game_seed), key=worths.__getitem__))

    def explain(self, moves: Sequence[int], with_values: bool = True) -> ExplainedMove:
        """The same, with how it came about."""
        play, state = self._play, self._play.after(moves)
        if play.gives != "move":
            values = (
                self._searched_values(moves, state)
                if play.gives == "evaluation"
                else self._values(play.call, play.gives == "max-value", moves)
            )
            return ExplainedMove(max(values, key=lambda each: each.worth).move, "", values)
        move = self._ask(call := play.call_for(play.call, moves))
        if type(move) not in (int, float) or move not in self._game.moves(state):
            raise Forfeit(Cause("illegal-move"), Attempt(call.text, "a legal move", show(move)))
        values = []
        with contextlib.suppress(Forfeit):
            values = self._values(play.shows, True, moves) if with_values and play.shows else []
        return ExplainedMove(int(move), call.text, values)

    def _values(self, pattern: str, is_for_max: bool, moves: Sequence[int]) -> list[Valued]:
        game, state, values = self._game, self._play.after(moves), []
        for move in game.moves(state):
            after = game.play(state, move)
            if not (is_for_max or isinstance(game, Nim) or game.moves(after)):
                ending = ("a loss", math.inf) if game.winner(after) else ("a draw", 0)
                values.append(Valued(move, "", *ending))
                continue
            value = self._ask(call := self._play.call_for(pattern, [*moves, move]))
            sign = game.to_move(state) if is_for_max else -1
            values.append(Valued(move, call.text, show(value), sign * _number(value, call.text)))
        return values

    def _searched_values(self, moves: Sequence[int], state: Any) -> list[Valued]:
        game, play, values = self._game, self._play, []
        for move, worth in self._search(state).items():
            value = game.to_move(state) * worth
            is_sure = abs(value) > bots.LARGEST_GUESS
            shown = ("a win" if value > 0 else "a loss") if is_sure else f"{value + 0:g}"
            goes_on = game.moves(game.play(state, move))
            call = play.call_for(play.call, [*moves, move]).text if goes_on else ""
            values.append(Valued(move, call, shown, worth))
        return values

    def _search(self, state: Any) -> dict[int, float]:
        """The search is ours. The program only gets, in one message, the states at its horizon."""
        game, depth, name = self._game, self._play.depth, self._play.function
        states = bots.horizon(game, state, depth)
        values, failure = self._session.ask_of_each(name, states, self._seconds)
        if failure and states:
            # Which state it was shows only when they are asked one by one.
            for each in states if failure.raised else states[:1]:
                self._ask(Call.of(name, each))
            cause = cause_of(self._session.program, failure)
            raise Forfeit(cause, Attempt(Call.of(name, states[0]).text, "", "no answer for a move"))
        guesses = {
            each: _number(value, f"{name}({each!r})")
            for each, value in zip(states, values, strict=True)
        }
        return {
            m: bots.worth(game, state, m, depth, guesses.__getitem__) for m in game.moves(state)
        }

    def _ask(self, call: Call) -> Any:
        answer, program = self._session.ask(call, cpu=self._seconds), self._session.program
        if not answer.returned:
            made = last_attempt(program, answer) or Attempt("", "", "no answer")
            raise Forfeit(cause_of(program, answer), replace(made, call=call.text))
        return answer.value


def game_to_play(exercise: Exercise, name: str | None) -> Play:
    games = {play.name: play for play in exercise.spec.play}
    if not games:
        others = [
            id for id in Course(exercise.root).ids if Exercise.load(exercise.root, id).spec.play
        ]
        advice = f" These do: {', '.join(others)}." if others else ""
        raise UsageError(f"{exercise.id} plays no game.{advice}")
    if name and not (meant := nearest(name.replace(" ", ""), games, likeness=1)):
        raise UsageError(f'{exercise.id} does not play "{name}". {suggest(name, games)}')
    return games[meant] if name and meant else exercise.spec.play[0]


def _number(value: Any, call: str) -> float:
    """Raises Forfeit for anything else."""
    if type(value) is Decimal:
        value = math.nan if value.is_nan() else float(value)
    if not ((type(value) in (int, float) or issubclass(type(value), Real)) and value == value):
        raise Forfeit(Cause("no-number"), Attempt(call, "a number", show(value)))
    return float(max(-bots.LARGEST_GUESS, min(value, bots.LARGEST_GUESS)))
