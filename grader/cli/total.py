"""`grade total DIR...`."""

import sys
from argparse import Namespace

from grader.classroom.term import add_up
from grader.cli import console
from grader.lms.csv_writing import as_csv


def run(options: Namespace) -> int:
    term = add_up(options.folders)
    sys.stdout.buffer.write(as_csv(term.headings, term.rows))
    for note in term.notes:
        console.complain(note)
    return 0
