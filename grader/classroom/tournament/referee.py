"""One meeting of two players. It runs in a new judge, with a new host for each program."""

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
from grader.judge.checks.matches import Chooser, as_chooser, play_game
from grader.judge.checks.player import Forfeit, Player
from grader.results import Attempt
from grader.sandbox.base import Sandbox
from grader.sandbox.program.program import Program
from grader.sandbox.program.sessions import PublicSession


@dataclass(frozen=True)
class PlayedGame:
    moves: tuple[int, ...]
    """With the random opening."""
    winner: int
    forfeit: str = ""
    """Its kind, in our own words. If nobody has won, then both have forfeited."""
    message: str = ""
    """It may hold the loser's text, so it is for the teacher alone."""


def referee(
    exercise: Exercise,
    play: Play,
    game_seeds: Sequence[str],
    sides: Sequence[Entrant],
    sandboxes: Sequence[Sandbox],
    on_move: Callable[[], None],
) -> list[PlayedGame]:
    """Two games for each of `game_seeds`. In the first of them, the first side plays MAX."""
    one, other = (
        _chooser(entrant, exercise, play, sandbox, on_move)
        for entrant, sandbox in zip(sides, sandboxes, strict=True)
    )
    games = []
    try:
        for game_seed, side in product(game_seeds, (MAX, MIN)):
            moves, winner, forfeit = play_game(play, game_seed, {side: one, -side: other})
            told = (forfeit.heading, forfeit.message[:500]) if forfeit else ()
            games.append(PlayedGame(moves, winner, *told))
            if forfeit:  # The loser's next game starts in a new host.
                sandboxes[winner == side].stop()
    finally:
        for each in sandboxes:
            each.stop()
    return games


def _chooser(
    entrant: Entrant, exercise: Exercise, play: Play, sandbox: Sandbox, on_move: Callable[[], None]
) -> Chooser:
    if entrant.bot:
        return as_chooser(entrant.bot, play)

    @cache
    def player() -> Player:
        if entrant.submission is None:
            raise _no_program(entrant.fault)
        return Player(PublicSession(Program(entrant.submission, exercise, sandbox)), play, 1)

    def choose(moves: Sequence[int], state: Any, game_seed: str) -> int:
        on_move()
        try:
            return player().choose(moves, state, game_seed)
        except Stopped as stopped:
            raise Forfeit(stopped.cause, Attempt("the file", "", "")) from None
        except (Rejected, Uncrossable) as fault:
            raise _no_program(str(fault)) from None

    return choose


def _no_program(why: str) -> Forfeit:
    return Forfeit(Cause("not-run", advice=why), Attempt("the file", "", ""))
