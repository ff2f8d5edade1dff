"""`grade play ID`."""

from argparse import Namespace
from typing import Any

from grader.cli import console, own
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.model import Play
from grader.errors import UsageError, nearest, suggest
from grader.feedback.drawings.positions import board
from grader.games import MAX, MIN, Game, Nim
from grader.lessons import opponent
from grader.program.sessions import PublicSession
from grader.reports import pictures
from grader.sandbox.choice import open_sandbox


def run(options: Namespace) -> int:
    course, exercise = own.exercise_of(options)
    play = _choose_game(exercise, course, options.game)
    game, you = play.make_game(), MIN if options.second else MAX
    state = game.start
    with open_sandbox(course.private_folders) as sandbox:
        session = PublicSession(own.load(options.file, exercise, course, sandbox))
        mark = f"You are {'X' if you == MAX else 'O'}."
        rules = "Whoever cannot move loses." if isinstance(game, Nim) else mark
        console.say(f"{type(game).__name__} against your own program. {rules} Type q to stop.")
        try:
            while game.moves(state):
                if game.to_move(state) == you:
                    _show(game, state)
                    move = _listen(game, state)
                else:
                    move = opponent.choose(session, play, game, state)
                    console.say(
                        f"Your program {'takes' if isinstance(game, Nim) else 'plays'} {move}."
                    )
                state = game.play(state, move)
        except EOFError:
            console.say("Stopped.")
            return 0
        except opponent.Forfeit as forfeit:
            console.tell(f"{forfeit} `grade {exercise.id}` shows what is wrong.")
            return 1
    _show(game, state)
    console.say({you: "You win.", -you: "Your program wins.", 0: "A draw."}[game.winner(state)])
    return 0


def _choose_game(exercise: Exercise, course: Course, name: str | None) -> Play:
    games = {type(play.make_game()).__name__: play for play in exercise.spec.play}
    if not games:
        others = [id for id in course.ids if Exercise.load(course.root, id).spec.play]
        advice = f" These do: {', '.join(others)}." if others else ""
        raise UsageError(f"{exercise.id} plays no game.{advice}")
    if name and not (meant := nearest(name, games, likeness=1)):
        raise UsageError(f'{exercise.id} does not play "{name}". {suggest(name, games)}')
    return games[meant] if name and meant else exercise.spec.play[0]


def _show(game: Game, state: Any) -> None:
    if isinstance(game, Nim):
        lines = [f"{game.show(state)}  ({state[0]} left)".strip()]
    else:
        lines = pictures.lines(board(game, state))
    console.say("\n".join(["", *(f"  {line}" for line in lines), ""]))


def _listen(game: Game, state: Any) -> Any:
    """Raises EOFError to stop."""
    moves = {str(move): move for move in game.moves(state)}
    verb = "Take" if isinstance(game, Nim) else "Play"
    while (text := console.ask(f"{verb} ({', '.join(moves)}): ").lower()) not in moves:
        if text in ("q", "quit"):
            raise EOFError
        console.say("That is not a legal move. Type one of the numbers, or q to stop.")
    return moves[text]
