"""The argument parser that every command uses, with the options that several commands share."""

import argparse
from pathlib import Path
from typing import NoReturn

from grader.errors import UsageError

SOURCE_HELP = "the students' work: a download from your LMS, or any folder or zip"
_EXIT_STATUSES = """\
exit status:
  0  full marks, or the command did its job
  1  less than full marks, or verify found faults
  2  a mistake in the command, or an invalid course
  3  the grader itself failed"""


class Parser(argparse.ArgumentParser):
    """The argument parser of one command. Every command has the option `--course`."""

    def __init__(self, name: str, description: str, usage: str | None = None) -> None:
        super().__init__(
            prog=f"grade {name}".strip(),
            usage=usage,
            description=description,
            epilog=_EXIT_STATUSES,
            # With abbreviations, a new option could change what an existing command line means.
            allow_abbrev=False,
            formatter_class=argparse.RawDescriptionHelpFormatter,
        )
        self.add_argument(
            "--course",
            type=Path,
            metavar="DIR",
            help="the course's folder (default: the course you are in, or else the built-in one)",
        )

    def error(self, message: str) -> NoReturn:
        """Raise UsageError for a mistake in the arguments. Plain argparse would exit instead."""
        raise UsageError(f"{message}. See `{self.prog} --help`.")

    def add_exercise_id(self) -> None:
        """Add the required argument ID, which names one exercise."""
        self.add_argument("id", metavar="ID", help="the exercise")

    def add_code_file(self) -> None:
        """Add the optional argument FILE, which names the student's code."""
        self.add_argument(
            "file",
            nargs="?",
            type=Path,
            metavar="FILE",
            help="your code (default: exercises/ID/solution.py)",
        )

    def add_exercises(self, help: str) -> None:
        """Add the option `-e ID`, which can be repeated to choose several exercises."""
        self.add_argument("-e", "--exercise", action="append", default=[], metavar="ID", help=help)

    def add_seed(self, default: int | None, help: str) -> None:
        self.add_argument("--seed", type=int, default=default, metavar="N", help=help)

    def add_server_options(self) -> None:
        """Add `--port` and `--no-browser`, for a command that runs a local web server."""
        self.add_argument(
            "--port", type=int, default=0, metavar="N", help="the port (default: any free port)"
        )
        self.add_argument(
            "--no-browser", action="store_true", help="print the address, but do not open a browser"
        )

    def add_no_lines(self) -> None:
        """Add `--no-lines`, which turns off the search for the suspect line."""
        self.add_argument(
            "--no-lines",
            action="store_true",
            help="save time: do not search for the line that is probably wrong",
        )

    def add_format(self, *other_formats: str) -> None:
        """Add `--format`. Its choices are "text", which is the default, and `other_formats`."""
        self.add_argument(
            "--format",
            choices=("text", *other_formats),
            default="text",
            help="the format of the output (default: text)",
        )


def positive_int(text: str) -> int:
    """Parse an option's value as a whole number of at least 1. Use this as an argparse `type`."""
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'must be a whole number from 1 up, not "{text}"')
    return int(text)
