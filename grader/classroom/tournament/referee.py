"""Plays games between two players. This runs in a new judge, with a new host for each program."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from typing import Any

from grader.causes import Cause, Stopped, Uncrossable
from grader.classroom.tournament.entrants import Entrant
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected
from grader.course.play import Play
from grader.games import MAX, MIN
from grader.judge.checks.matches import Chooser, bot_chooser, play_game
from grader.judge.checks.player import Forfeit, ProgramPlayer
from grader.results import Attempt
from grader.sandbox.base import Sandbox
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import PublicSession

_MAX_MESSAGE_LENGTH = 500


@dataclass(frozen=True)
class GameOutcome:
    """The moves and the result of one game. The field names are stored as JSON."""

    moves: tuple[int, ...]
    """All moves of the game, starting with those of the random opening."""
    winner: int
    """MAX or MIN, or 0 if nobody won."""
    forfeit: str = ""
    """A short reason such as "An illegal move" if the game ended by forfeit, and otherwise empty.

    It contains no text from a student. If it is set and nobody won, both players forfeited.
    """
    message: str = ""
    """The details of a forfeit. Only the teacher sees them, as they may quote a student's code."""


def referee(
    exercise: Exercise,
    play: Play,
    game_seeds: Sequence[str],
    sides: Sequence[Entrant],
    sandboxes: Sequence[Sandbox],
    on_move: Callable[[], None],
) -> list[GameOutcome]:
    """Play two games for each of `game_seeds`, and return them in order.

    `sides[0]` plays MAX, the maximising side, in the first game of each two, and MIN in the second.
    Each side has its own sandbox. `on_move` is called before each move of a student's program.
    """
    one, other = (
        _make_chooser(entrant, exercise, play, sandbox, on_move)
        for entrant, sandbox in zip(sides, sandboxes, strict=True)
    )
    games = []
    try:
        for game_seed, side in product(game_seeds, (MAX, MIN)):
            moves, winner, forfeit = play_game(play, game_seed, {side: one, -side: other})
            if not forfeit:
                games.append(GameOutcome(moves, winner))
                continue
            message = forfeit.message[:_MAX_MESSAGE_LENGTH]
            games.append(GameOutcome(moves, winner, forfeit.heading, message))
            loser = 1 if winner == side else 0
            sandboxes[loser].stop()  # The loser's next game starts in a new host.
    finally:
        for each in sandboxes:
            each.stop()
    return games


def _make_chooser(
    entrant: Entrant, exercise: Exercise, play: Play, sandbox: Sandbox, on_move: Callable[[], None]
) -> Chooser:
    """Return a function that chooses a bot's or student's moves, and raises Forfeit on failure.

    A student's program is not loaded until its first move.
    """
    if entrant.bot:
        return bot_chooser(entrant.bot, play)

    @cache
    def player() -> ProgramPlayer:
        if entrant.submission is None:
            raise _forfeit_for_unusable_program(entrant.fault)
        return ProgramPlayer(PublicSession(Program(entrant.submission, exercise, sandbox)), play, 1)

    def choose(moves: Sequence[int], state: Any, game_seed: str) -> int:
        on_move()
        try:
            return player().choose(moves, state, game_seed)
        except Stopped as stopped:
            raise Forfeit(stopped.cause, Attempt("the file", "", "")) from None
        except (Rejected, Uncrossable) as fault:
            raise _forfeit_for_unusable_program(str(fault)) from None

    return choose


def _forfeit_for_unusable_program(reason: str) -> Forfeit:
    return Forfeit(Cause("not-run", advice=reason), Attempt("the file", "", ""))
