"""Describes a game's positions as plain data, for `templates/boards.js` and the HTML templates."""

from typing import Any

from grader.course.play import parse_game
from grader.games import ConnectFour, Game, Nim
from grader.results import Match


def view(game: Game, state: Any) -> dict[str, Any]:
    """Return a game position as JSON data: legal moves, player to move, winner, and what to draw.

    What to draw is the rows of the board or, for Nim, the number of sticks and the rule for
    winning.
    """
    shown = {
        "moves": game.moves(state),
        "toMove": game.to_move(state),
        "winner": game.winner(state),
    }
    if isinstance(game, Nim):
        return shown | {"kind": "pile", "sticks": state[0], "rule": rule_of(game)}
    kind = "columns" if isinstance(game, ConnectFour) else "squares"
    return shown | {"kind": kind, "rows": game.show(state).split()}


def rule_of(game: Nim) -> str:
    """Return a sentence that says who wins this variant of Nim."""
    return f"Whoever cannot move {'loses' if game.last_stick_wins else 'wins'}."


def replay(match: Match) -> list[dict[str, Any]]:
    """Return the positions of the game that the student's program lost in a match against a bot.

    There is one position after each move, as JSON data that includes that move.
    """
    game = parse_game(match.game)
    state = game.start
    views = []
    for move in match.lost_moves:
        state = game.play(state, move)
        views.append(view(game, state) | {"move": move, "text": game.show(state)})
    return views
