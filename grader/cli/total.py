"""`grade total DIR...` adds up the marks of several assignments, and prints them as CSV."""

import sys
from argparse import Namespace
from pathlib import Path

from grader.cli import console
from grader.cli.parser import Parser


def make_parser() -> Parser:
    parser = Parser(
        "total",
        "Print a term's marks as a CSV table.\n\nexample: grade total week-1 week-2 > term.csv",
    )
    parser.add_argument(
        "folders", type=Path, nargs="+", metavar="DIR", help="a folder that `grade batch` wrote"
    )
    return parser


def run(options: Namespace) -> int:
    from grader.classroom.term_totals import make_term_table
    from grader.lms.tables import as_csv

    term = make_term_table(options.folders)
    sys.stdout.buffer.write(as_csv(term.headings, term.rows))
    for note in term.notes:
        console.print_error(note)
    return 0
