"""From the words of a call to its command and options."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from grader import __version__
from grader.cli.arguments import students, teachers
from grader.cli.parser import Parser

COMMANDS = students.COMMANDS | teachers.COMMANDS
_OVERVIEW = """\
Plygrade: a course in game-tree search that grades itself.

for students:
  grade init DIR         make a folder of starters to work in
  grade serve            take the course in your browser
  grade learn ID         read a lesson
  grade site DIR         write the lessons as pages, with step-throughs and demos
  grade ID [FILE]        grade an exercise, as in `grade exercise-03` or `grade 3`
  grade watch            grade whenever you save
  grade quiz ID          answer a lesson's questions
  grade hint ID          get one more hint
  grade trace ID [FILE]  see each call that your code makes
  grade play ID [FILE]   play a game against your own program
  grade solution ID      see the sample solution
  grade list             show the exercises, and how far you are
  grade update NEW       bring a newer handout in, and keep your work

for teachers:
  grade batch ...        grade a class's download, and fill in the gradebook
  grade review DIR       give points and comments in your browser
  grade compare SOURCE   list the work that is much alike
  grade tournament ...   let a class's programs play one another
  grade paper DIR ...    print different questions for each student
  grade total DIR...     add up the marks of a term
  grade new ID           start an exercise, or make one from your tests and solution
  grade verify [ID]      check that a course's exercises grade fairly
  grade handout DIR      copy a course for students, without the solutions
  grade export ...       make a Gradescope autograder, or the schema of exercise.yaml

`grade COMMAND --help` describes a command."""


def parse(words: Sequence[str]) -> argparse.Namespace:
    if words and words[0] in COMMANDS:
        return COMMANDS[words[0]]().parse_intermixed_args(words[1:])
    options = _grade().parse_intermixed_args(["--help"] if words == ["help"] else words)
    if options.id is None:
        options.module = "welcome"
    return options


def _grade() -> Parser:
    parser = Parser("", "grade", _OVERVIEW, "grade ID [FILE] [options] | grade COMMAND ...")
    parser.add_argument("id", nargs="?", metavar="ID", help="the exercise")
    parser.add_argument(
        "file",
        nargs="?",
        type=Path,
        metavar="FILE",
        help="a source file, notebook, zip or folder (default: exercises/ID/solution.py)",
    )
    parser.add_seed(0, "chooses the hidden checks' random cases (default: 0)")
    parser.add_format("json", "html", "junit")
    parser.add_argument(
        "--teacher", action="store_true", help="also show the inputs of hidden checks that fail"
    )
    parser.add_no_lines()
    parser.add_argument("--version", action="version", version=f"plygrade {__version__}")
    return parser
