"""`grade play ID` lets a student play a game against their own program, in the terminal."""

from argparse import Namespace
from typing import TYPE_CHECKING, Any

from grader.cli import console, courses
from grader.cli.parser import Parser

if TYPE_CHECKING:
    from grader.course.play import Play
    from grader.games import Game
    from grader.judge.checks.player import ProgramPlayer


def make_parser() -> Parser:
    parser = Parser("play", "Play a game against your own program.")
    parser.add_exercise_id()
    parser.add_code_file()
    parser.add_argument(
        "--game", metavar="NAME", help="the game, if there are several: nim, tic-tac-toe, ..."
    )
    parser.add_argument("--second", action="store_true", help="let your program move first")
    return parser


def run(options: Namespace) -> int:
    from grader.judge.checks.player import Forfeit, ProgramPlayer, game_to_play
    from grader.sandbox.choice import open_sandbox
    from grader.sandbox.program.sessions import PublicSession
    from grader.student import own_work

    course, exercise = courses.exercise_to_run(options)
    play = game_to_play(exercise, options.game)
    with open_sandbox(course.private_folders, exercise.needs) as sandbox:
        program = own_work.load(options.file, exercise, course, sandbox)
        try:
            _play_game(
                play, ProgramPlayer(PublicSession(program), play), user_starts=not options.second
            )
        except EOFError:
            console.print_text("Stopped.")
        except Forfeit as forfeit:
            console.print_wrapped(f"{forfeit.message} `grade {exercise.id}` shows what is wrong.")
            return 1
    return 0


def _play_game(play: "Play", opponent: "ProgramPlayer", user_starts: bool) -> None:
    """Play one game between the user and their program, and print who won.

    Raise EOFError if the user stops, and Forfeit if the program fails to make a legal move.
    """
    from grader.games import MAX, Nim
    from grader.reports import boards

    game = play.make_game()
    state = play.after(())
    user = game.to_move(state) if user_starts else -game.to_move(state)
    if isinstance(game, Nim):
        verb, rules = "Take", boards.rule_of(game)
    else:
        verb, rules = "Play", "You are X." if user == MAX else "You are O."
    console.print_text(f"{play.title} against your own program. {rules} Type q to stop.")

    moves: list[int] = []
    while game.moves(state):
        if game.to_move(state) == user:
            _print_position(game, state)
            move = _ask_for_move(game, state, verb)
        else:
            move = opponent.choose(moves, state)
            console.print_text(f"Your program {verb.lower()}s {move}.")
        moves.append(move)
        state = game.play(state, move)
    _print_position(game, state)
    endings = {user: "You win.", -user: "Your program wins.", 0: "A draw."}
    console.print_text(endings[game.winner(state)])


def _print_position(game: "Game", state: Any) -> None:
    from grader.feedback.drawings.positions import board
    from grader.games import ConnectFour, Nim
    from grader.reports import pictures

    if isinstance(game, Nim):
        lines = [f"{game.show(state)}  ({state[0]} left)".strip()]
    elif isinstance(game, ConnectFour):
        rows = [*game.show(state).split(), "-------", "1234567"]
        lines = ["  ".join(row) for row in rows]
    else:
        lines = pictures.lines(board(game, state))
    console.print_text("\n".join(["", *(f"  {line}" for line in lines), ""]))


def _ask_for_move(game: "Game", state: Any, verb: str) -> Any:
    """Ask until the user types a legal move, and return it. Raise EOFError if they want to stop."""
    moves = {str(move): move for move in game.moves(state)}
    while True:
        text = console.ask(f"{verb} ({', '.join(moves)}): ").lower()
        if text in moves:
            return moves[text]
        if text in ("q", "quit"):
            raise EOFError
        console.print_text("That is not a legal move. Type one of the numbers, or q to stop.")
