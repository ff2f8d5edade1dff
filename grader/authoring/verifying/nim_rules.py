"""Checks that an exercise's `play` has the rules of Nim that its reference follows."""

import contextlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from grader.authoring.findings import Finding
from grader.course.exercise import Exercise
from grader.course.play import Play
from grader.errors import UsageError
from grader.games import Nim
from grader.games.solved import winning_takes
from grader.judge.checks.player import Forfeit, Player
from grader.sandbox.base import Sandbox
from grader.sandbox.program.program import load_own
from grader.sandbox.program.sessions import PublicSession

_MOST_STICKS = 8


def check_nim_rules(exercise: Exercise, sandbox: Sandbox) -> Iterator[Finding]:
    """Whether the last stick wins must be the same for the reference, the game and the drawings."""
    file = exercise.yaml_file
    for play in exercise.spec.play:
        if not isinstance(game := play.make_game(), Nim):
            continue
        wins = game.last_stick_wins
        is_perfect = partial(_is_perfect, exercise, play, game.takes, sandbox)
        if not is_perfect(wins) and is_perfect(not wins):
            wins = not wins
            rule = f"the reference plays as if the last stick {'wins' if wins else 'loses'}"
            yield Finding(
                "play",
                file,
                f'{rule}. Under "play", write: game: {Nim(game.start[0], game.takes, wins)!r}',
            )
        if any(e.kind == "sticks" and e.last_stick_wins != wins for e in exercise.spec.drawings):
            fix = f"last_stick_wins: {str(wins).lower()}"
            yield Finding(
                "drawing",
                file,
                f'the drawing would mark a wrong move. Under "drawings", write: {fix}',
            )


def _is_perfect(
    exercise: Exercise, play: Play, takes: tuple[int, ...], sandbox: Sandbox, last_stick_wins: bool
) -> bool:
    """Whether the reference wins each small pile that it can, by this rule for the last stick."""
    with contextlib.suppress(Forfeit, UsageError):
        session = PublicSession(load_own(exercise.reference, exercise, sandbox))
        for sticks in range(1, _MOST_STICKS + 1):
            if winning := winning_takes(sticks, takes, last_stick_wins):
                small = replace(play, game=repr(Nim(sticks, takes, last_stick_wins)), start=())
                if Player(session, small, 1).explain((), with_values=False).move not in winning:
                    return False
        return True
    return False
