"""The commands and their options."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from grader import __version__
from grader.errors import UsageError

COMMANDS = ("list", "init", "batch", "verify")
FORMATS = ("text", "json", "html", "junit")

_OVERVIEW = """\
Plygrade: a course in game-tree search that grades itself.

commands:
  grade ID [FILE]   grade an exercise, as in `grade exercise-03` or `grade 3`
  grade list        show the exercises, and which you have started
  grade init DIR    make a folder of starters to work in
  grade batch ...   grade a class's download, and fill in the gradebook
  grade verify [ID] check that a course's exercises grade fairly

`grade COMMAND --help` describes a command."""
_STATUSES = """\
exit status: 0 full marks, or the command did its job; 1 less than full marks,
or verify found faults; 2 a wrong call or an invalid course; 3 the grader itself failed"""


class _Parser(argparse.ArgumentParser):
    def __init__(self, name: str, module: str, description: str, usage: str | None = None) -> None:
        super().__init__(
            prog=f"grade {name}".strip(),
            usage=usage,
            description=description,
            epilog=_STATUSES,
            allow_abbrev=False,  # Or a new option could change what an old call means.
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        self.set_defaults(module=module)
        self.add_argument(
            "--course",
            type=Path,
            metavar="DIR",
            help="the course (default: the one around this folder, else the built-in one)",
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}. See `{self.prog} --help`.")

    def add_seed(self, default: int | None, meaning: str) -> None:
        self.add_argument("--seed", type=int, default=default, metavar="N", help=meaning)

    def add_format(self, choices: Sequence[str]) -> None:
        self.add_argument("--format", choices=choices, default="text", help="default: text")


def parse(words: Sequence[str]) -> argparse.Namespace:
    if words and words[0] in COMMANDS:
        parsers = {"list": _list, "init": _init, "batch": _batch, "verify": _verify}
        return parsers[words[0]]().parse_args(words[1:])
    options = _grade().parse_intermixed_args(["--help"] if words == ["help"] else words)
    if options.id is None:
        options.module = "welcome"
    return options


def _grade() -> _Parser:
    parser = _Parser("", "grade", _OVERVIEW, "grade ID [FILE] [options] | grade COMMAND ...")
    parser.add_argument("id", nargs="?", metavar="ID", help="the exercise")
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="a Python file, notebook, zip or folder (default: exercises/ID/solution.py)",
    )
    parser.add_seed(0, "chooses the hidden checks' random cases (default: 0)")
    parser.add_format(FORMATS)
    parser.add_argument(
        "--teacher", action="store_true", help="also show the inputs of hidden checks that fail"
    )
    parser.add_argument("--version", action="version", version=f"plygrade {__version__}")
    return parser


def _list() -> _Parser:
    parser = _Parser("list", "listing", "Show the exercises, and which you have started.")
    parser.add_format(FORMATS[:2])
    return parser


def _init() -> _Parser:
    parser = _Parser("init", "init", "Make a folder of starters. No file is ever overwritten.")
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder to make or complete")
    return parser


def _batch() -> _Parser:
    parser = _Parser(
        "batch",
        "batch",
        "Grade a class. Running it again grades only what has changed.\n\n"
        "example: grade batch submissions.zip --out marks --gradebook export.csv",
        "grade batch SOURCE --out DIR [options]",
    )
    add = parser.add_argument
    add("source", type=Path, metavar="SOURCE", help="an LMS's download, or a folder or zip")
    add("--out", type=Path, metavar="DIR", required=True, help="where marks and reports go")
    add(
        "-e",
        "--exercise",
        action="append",
        default=[],
        metavar="ID",
        help="an exercise to grade; repeat for more (default: all that were handed in)",
    )
    add("--gradebook", type=Path, metavar="FILE", help="the LMS's export, to fill in a copy of")
    add(
        "--column",
        action="append",
        default=[],
        metavar="NAME",
        help="the gradebook's column: one for the total, or one for each -e",
    )
    add("--jobs", type=_positive, metavar="N", help="how many at once (default: one per core)")
    parser.add_seed(None, "replaces the private random seed that DIR keeps")
    add("--regrade", action="store_true", help="grade again what has not changed, too")
    add("--unconfined", action="store_true", help="grade even if code cannot be fully confined")
    parser.add_format(FORMATS[:2])
    return parser


def _verify() -> _Parser:
    parser = _Parser("verify", "verify", "Check that a course's exercises grade fairly.")
    parser.add_argument("id", nargs="?", metavar="ID", help="the exercise (default: all)")
    parser.add_seed(0, "the first seed to try (default: 0)")
    parser.add_argument(
        "--seeds", type=_positive, default=3, metavar="N", help="how many to try (default: 3)"
    )
    parser.add_format(FORMATS[:2])
    return parser


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'must be a whole number from 1 up, not "{text}"')
    return int(text)
