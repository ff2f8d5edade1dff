"""`grade total DIR...`."""

import sys
from argparse import Namespace

from grader.batch.csv_writing import as_csv
from grader.batch.term import add_up
from grader.cli import console


def run(options: Namespace) -> int:
    term = add_up(options.folders)
    sys.stdout.buffer.write(as_csv(term.headings, term.rows))
    for note in term.notes:
        console.complain(note)
    return 0
