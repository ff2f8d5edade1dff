"""Checks that an exercise uses the same rule of Nim everywhere: whether the last stick wins.

The rule is in the reference, and under the keys `play` (the game) and `drawings` (the pictures in
reports) of exercise.yaml. A teacher who changes the reference so that the last stick loses can
easily forget the other two.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import replace

from grader.authoring.verifying.findings import Finding
from grader.course.exercise import Exercise
from grader.course.play import Play
from grader.errors import UsageError
from grader.games import Nim
from grader.games.solved import winning_takes
from grader.judge.checks.player import Forfeit, ProgramPlayer
from grader.sandbox.base import Sandbox
from grader.sandbox.program.program import load_author_program
from grader.sandbox.program.sessions import PublicSession

_MAX_STICKS = 8


def check_nim_rules(exercise: Exercise, sandbox: Sandbox) -> Iterator[Finding]:
    """Yield a fault if exercise.yaml and the reference disagree on whether Nim's last stick wins.

    exercise.yaml states the rule under `play`, for the game, and under `drawings`, for the pictures
    in reports.
    """
    for play in exercise.spec.play:
        game = play.make_game()
        if not isinstance(game, Nim):
            continue
        last_stick_wins = _rule_of_reference(exercise, play, game, sandbox)
        if last_stick_wins != game.last_stick_wins:
            corrected = Nim(game.start[0], game.takes, last_stick_wins)
            outcome = "wins" if last_stick_wins else "loses"
            message = (
                f"the reference plays as if the last stick {outcome}. "
                f'Under "play", write: game: {corrected!r}'
            )
            yield Finding("play", exercise.yaml_file, message)
        drawings = [each for each in exercise.spec.drawings if each.kind == "sticks"]
        if any(drawing.last_stick_wins != last_stick_wins for drawing in drawings):
            message = (
                "the drawing would mark a wrong move. "
                f'Under "drawings", write: last_stick_wins: {str(last_stick_wins).lower()}'
            )
            yield Finding("drawing", exercise.yaml_file, message)


def _rule_of_reference(exercise: Exercise, play: Play, game: Nim, sandbox: Sandbox) -> bool:
    """Return whether the reference plays as if taking the last stick wins.

    Return the game's own rule unless the reference plays perfectly only by the opposite rule.
    """
    for last_stick_wins in (game.last_stick_wins, not game.last_stick_wins):
        if _plays_perfectly(exercise, play, game.takes, sandbox, last_stick_wins):
            return last_stick_wins
    return game.last_stick_wins


def _plays_perfectly(
    exercise: Exercise, play: Play, takes: tuple[int, ...], sandbox: Sandbox, last_stick_wins: bool
) -> bool:
    """Return whether the reference finds a winning move of Nim in every small pile that has one.

    `takes` are the numbers of sticks that a move may take.
    """
    with contextlib.suppress(Forfeit, UsageError):
        session = PublicSession(load_author_program(exercise.reference, exercise, sandbox))
        for sticks in range(1, _MAX_STICKS + 1):
            if winning := winning_takes(sticks, takes, last_stick_wins):
                small = replace(play, game=repr(Nim(sticks, takes, last_stick_wins)), start=())
                if (
                    ProgramPlayer(session, small, 1).explain((), with_values=False).move
                    not in winning
                ):
                    return False
        return True
    return False
