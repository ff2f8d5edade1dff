"""`grade play ID`."""

from argparse import Namespace
from typing import Any

from grader.cli import console, courses
from grader.feedback.drawings.positions import board
from grader.games import MAX, ConnectFour, Game, Nim
from grader.judge.checks.player import Forfeit, Player, game_to_play
from grader.reports import boards, pictures
from grader.sandbox.choice import open_sandbox
from grader.sandbox.program.sessions import PublicSession
from grader.student import own_work


def run(options: Namespace) -> int:
    course, exercise = courses.exercise_to_run(options)
    play = game_to_play(exercise, options.game)
    game, state, moves = play.make_game(), play.after(()), list[int]()
    you = game.to_move(state) * (-1 if options.second else 1)
    with open_sandbox(course.private_folders, exercise.needs) as sandbox:
        player = Player(PublicSession(own_work.load(options.file, exercise, course, sandbox)), play)
        mark = f"You are {'X' if you == MAX else 'O'}."
        rules = boards.rule_of(game) if isinstance(game, Nim) else mark
        console.say(f"{play.title} against your own program. {rules} Type q to stop.")
        try:
            while game.moves(state):
                if game.to_move(state) == you:
                    _show(game, state)
                    move = _listen(game, state)
                else:
                    move = player.choose(moves, state)
                    console.say(
                        f"Your program {'takes' if isinstance(game, Nim) else 'plays'} {move}."
                    )
                moves.append(move)
                state = game.play(state, move)
        except EOFError:
            console.say("Stopped.")
            return 0
        except Forfeit as forfeit:
            console.tell(f"{forfeit.message} `grade {exercise.id}` shows what is wrong.")
            return 1
    _show(game, state)
    console.say({you: "You win.", -you: "Your program wins.", 0: "A draw."}[game.winner(state)])
    return 0


def _show(game: Game, state: Any) -> None:
    if isinstance(game, Nim):
        lines = [f"{game.show(state)}  ({state[0]} left)".strip()]
    elif isinstance(game, ConnectFour):
        lines = ["  ".join(row) for row in (*game.show(state).split(), "-" * 7, "1234567")]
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
