"""A student's program as a player."""

from typing import Any

from grader.course.calls import Call
from grader.course.model import Play
from grader.games import Game, Nim
from grader.program.display import show
from grader.program.explaining import cause_of
from grader.program.sessions import PublicSession

_PATIENCE = 10
"""How many times a check's allowance a move may take. A plain search of a whole game is slow."""


class Forfeit(Exception):
    """The program made no legal move. The message says what it did instead."""


def choose(session: PublicSession, play: Play, game: Game, state: Any) -> Any:
    moves = game.moves(state)
    if play.gives == "value":
        values = [_ask(session, play, game, game.play(state, move))[1] for move in moves]
        if not all(isinstance(value, (int, float)) for value in values):
            raise Forfeit(f"Your code gave {show(values)} for the moves {moves}, and not numbers.")
        return moves[values.index(min(values))]  # The worst for whoever moves next.
    call, move = _ask(session, play, game, state)
    if type(move) not in (int, float) or move not in moves:
        raise Forfeit(f"{call.text} gave {show(move)}, which is not a legal move.")
    return int(move)


def _ask(session: PublicSession, play: Play, game: Game, state: Any) -> tuple[Call, Any]:
    call = play.call_for(game, state, state[0] if isinstance(game, Nim) else 0)
    answer = session.ask(call, cpu=session.program.limits.cpu_seconds * _PATIENCE)
    if not answer.returned:
        raise Forfeit(f"In {call.text}: {cause_of(session.program, answer)}")
    return call, answer.value
