"""The options of the commands for students."""

from collections.abc import Callable
from pathlib import Path

from grader.cli.parser import Parser


def _list() -> Parser:
    parser = Parser("list", "listing", "Show the exercises, and how far you are.")
    parser.add_format("json")
    return parser


def _init() -> Parser:
    parser = Parser("init", "init", "Make a folder of starters. No file is ever overwritten.")
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder to make or complete")
    parser.add_argument(
        "--language",
        type=str.lower,
        choices=("python", "java"),
        default="python",
        help="default: python",
    )
    return parser


def _about_one(name: str, description: str, takes_file: bool = False) -> Parser:
    parser = Parser(name, name, description)
    parser.add_argument("id", metavar="ID", help="the exercise")
    if takes_file:
        usual = "your code (default: exercises/ID/solution.py)"
        parser.add_argument("file", nargs="?", type=Path, metavar="FILE", help=usual)
    return parser


def _trace() -> Parser:
    parser = _about_one("trace", "Show each call that your code makes.", takes_file=True)
    default = "default: your smallest failing input, else the first example"
    parser.add_argument("--call", metavar="CALL", help=f'such as "negamax(4)" ({default})')
    parser.add_format("html")
    parser.add_no_lines()
    return parser


def _play() -> Parser:
    parser = _about_one("play", "Play a game against your own program.", takes_file=True)
    parser.add_argument("--game", metavar="NAME", help="if it plays several: nim, tic-tac-toe, ...")
    parser.add_argument("--second", action="store_true", help="let your program start")
    return parser


def _solution() -> Parser:
    parser = _about_one("solution", "Show the sample solution. Without full marks, it asks first.")
    parser.add_argument("-y", "--yes", action="store_true", help="show it without asking")
    return parser


def _watch() -> Parser:
    parser = Parser("watch", "watch", "Grade an exercise whenever you save its file.")
    where = "the exercise to start with (default: the first without full marks)"
    parser.add_argument("id", nargs="?", metavar="ID", help=where)
    return parser


def _serve() -> Parser:
    parser = Parser("serve", "serve", "Take the course in your browser, beside your own editor.")
    parser.add_server()
    return parser


def _site() -> Parser:
    parser = Parser("site", "site", "Write the lessons as pages that work offline.")
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder for the pages")
    parser.add_argument(
        "--with-solutions",
        action="store_true",
        help="let the pages of your own course step through its reference solutions",
    )
    return parser


def _quiz() -> Parser:
    parser = _about_one("quiz", "Answer a lesson's questions. Your answers are saved.")
    parser.add_argument(
        "--drill", action="store_true", help="ask new ones, for as long as you like"
    )
    return parser


def _update() -> Parser:
    parser = Parser("update", "update", "Bring a newer handout into this one. Your work stays.")
    parser.add_argument(
        "newer", type=Path, metavar="NEW", help="the newer handout, a folder or zip"
    )
    return parser


COMMANDS: dict[str, Callable[[], Parser]] = {
    "init": _init,
    "serve": _serve,
    "learn": lambda: _about_one("learn", "Read a lesson."),
    "site": _site,
    "watch": _watch,
    "quiz": _quiz,
    "hint": lambda: _about_one("hint", "Show one more hint."),
    "trace": _trace,
    "play": _play,
    "solution": _solution,
    "list": _list,
    "update": _update,
}
