"""What the parsers of all commands have in common."""

import argparse
from pathlib import Path
from typing import NoReturn

from grader.errors import UsageError

_STATUSES = """\
exit status: 0 full marks, or the command did its job; 1 less than full marks,
or verify found faults; 2 a wrong call or an invalid course; 3 the grader itself failed"""


class Parser(argparse.ArgumentParser):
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

    def add_exercises(self, meaning: str) -> None:
        self.add_argument(
            "-e", "--exercise", action="append", default=[], metavar="ID", help=meaning
        )

    def add_server(self) -> None:
        self.add_argument("--port", type=int, default=0, metavar="N", help="default: any free one")
        self.add_argument("--no-browser", action="store_true", help="only print the address")

    def add_no_lines(self) -> None:
        help = "do not search for the suspect line, which is faster"
        self.add_argument("--no-lines", action="store_true", help=help)

    def add_format(self, *others: str) -> None:
        self.add_argument(
            "--format", choices=("text", *others), default="text", help="default: text"
        )


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f'must be a whole number from 1 up, not "{text}"')
    return int(text)
