"""The options of the commands for teachers and authors."""

from collections.abc import Callable
from pathlib import Path

from grader.cli.parser import Parser, positive

_SOURCE = "an LMS's download, or a folder or zip"


def _batch() -> Parser:
    parser = Parser(
        "batch",
        "batch",
        "Grade a class. DIR is the record of one assignment: a later run on it needs no\n"
        "option again, keeps earlier work, and grades only what has changed.\n\n"
        "example: grade batch submissions.zip --out marks --gradebook export.csv",
        "grade batch [SOURCE] --out DIR [options]",
    )
    add = parser.add_argument
    add(
        "source",
        nargs="?",
        type=Path,
        metavar="SOURCE",
        help=f"{_SOURCE} (default: the work that DIR has)",
    )
    add("--out", type=Path, metavar="DIR", required=True, help="where marks and reports go")
    parser.add_exercises("an exercise to grade; repeat for more (default: all that were handed in)")
    add("--gradebook", type=Path, metavar="FILE", help="the LMS's export, to fill in a copy of")
    add(
        "--column",
        action="append",
        default=[],
        metavar="NAME",
        help="the gradebook's column: one for the total, or one for each -e",
    )
    add("--jobs", type=positive, metavar="N", help="how many at once (default: one per core)")
    parser.add_seed(None, "replaces the private random seed that DIR keeps")
    parser.add_no_lines()
    add("--regrade", action="store_true", help="grade again what has not changed, too")
    add(
        "--forget",
        action="append",
        default=[],
        metavar="NAME",
        help="drop what DIR remembers of a student, a download, an exercise or a column",
    )
    for choice, help in (
        ("restore", "make again the review's edits that a spreadsheet has saved over"),
        ("drop", "give those edits up, and keep the lists as they are"),
    ):
        add(f"--{choice}-edits", action="store_const", const=choice, dest="lost_edits", help=help)
    add("--same-assignment", action="store_true", help="take work that looks like another's")
    add("--unconfined", action="store_true", help="grade even if code cannot be fully confined")
    parser.add_format("json")
    return parser


def _review() -> Parser:
    parser = Parser("review", "review", "Give points and comments in your browser.")
    parser.add_argument("out", type=Path, metavar="DIR", help="a folder that `grade batch` wrote")
    parser.add_server()
    return parser


def _compare() -> Parser:
    parser = Parser(
        "compare",
        "compare",
        "List the students whose work is much alike. It runs nothing, and changes no mark.\n\n"
        "example: grade compare submissions.zip -e 7 --format html > similar.html",
    )
    parser.add_argument("source", type=Path, metavar="SOURCE", help=_SOURCE)
    parser.add_exercises("an exercise to compare; repeat for more (default: all source files)")
    parser.add_argument(
        "--all", action="store_true", help="list the pairs that are not flagged too"
    )
    parser.add_format("json", "html")
    return parser


def _tournament() -> Parser:
    parser = Parser(
        "tournament",
        "tournament",
        "Let a class's programs play one another, and rate them. It changes no mark.\n\n"
        "example: grade tournament submissions.zip -e 15 --out contest",
    )
    add = parser.add_argument
    add("source", type=Path, metavar="SOURCE", help=_SOURCE)
    add("-e", "--exercise", required=True, metavar="ID", help="the exercise whose programs play")
    add("--out", type=Path, metavar="DIR", required=True, help="where the standings go")
    add("--game", metavar="NAME", help="if the exercise plays several (default: its first)")
    add("--games", type=positive, metavar="N", help="for each (default: as before, or 100)")
    add("--jobs", type=positive, metavar="N", help="games at once (default: one per core)")
    parser.add_seed(None, "chooses pairings and openings (default: a private one, kept in DIR)")
    parser.add_format("json")
    add("--forget", action="append", default=[], metavar="ID", help="drop a student's games")
    add("--unconfined", action="store_true", help="play even without full confinement")
    return parser


def _paper() -> Parser:
    parser = Parser(
        "paper",
        "paper",
        "Write a page of different questions for each student, to print, and their key.\n\n"
        "example: grade paper quiz-1 --roster class.csv -e 1 -e 6",
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="where the pages and key.csv go")
    add("--roster", type=Path, metavar="FILE", required=True, help="a gradebook, or a CSV list")
    parser.add_exercises("an exercise to ask about; repeat for more")
    add("--questions", type=positive, metavar="N", help="for each (default: as before, or 4)")
    parser.add_seed(None, "chooses the questions (default: a private one, kept in DIR)")
    return parser


def _verify() -> Parser:
    parser = Parser("verify", "verify", "Check that a course's exercises grade fairly.")
    parser.add_argument("id", nargs="?", metavar="ID", help="the exercise (default: all)")
    parser.add_seed(0, "the first seed to try (default: 0)")
    parser.add_argument(
        "--seeds", type=positive, default=3, metavar="N", help="how many to try (default: 3)"
    )
    parser.add_format("json")
    return parser


def _new() -> Parser:
    parser = Parser(
        "new",
        "new",
        "Write a small working exercise, or make one from existing files.\n"
        "It goes in the course around this folder, else in a new course here.\n\n"
        "example: grade new clock --tests test_clock.py --solution clock.py --course my-course",
    )
    add = parser.add_argument
    add("id", metavar="ID", help="the new exercise's id, such as word-count")
    add(
        "--from", dest="origin", metavar="ID", help="copy this built-in exercise, to keep or change"
    )
    for option, meaning in (
        ("--solution", "your answer to a file that students write; repeat for each"),
        ("--tests", "hidden tests: pytest, unittest or doctest; repeat, or give a folder"),
        ("--visible-tests", "tests that students get too, likewise"),
        ("--starter", "your own starter (default: one is made from the solution)"),
        ("--extra", "a file or folder that is only handed out"),
    ):
        add(option, type=Path, action="append", default=[], metavar="FILE", help=meaning)
    add(
        "--isolation",
        choices=("separate", "shared"),
        help="shared runs any suite, and lets a submission read it (default: ask if needed)",
    )
    return parser


def _handout() -> Parser:
    parser = Parser("handout", "handout", "Copy a course for students, without the solutions.")
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder to make or update")
    parser.add_exercises("an exercise to hand out; repeat for more (default: all)")
    return parser


def _total() -> Parser:
    parser = Parser(
        "total",
        "total",
        "Print a term's marks as a CSV table.\n\nexample: grade total week-1 week-2 > term.csv",
    )
    parser.add_argument(
        "folders", type=Path, nargs="+", metavar="DIR", help="a folder that `grade batch` wrote"
    )
    return parser


def _export() -> Parser:
    parser = Parser(
        "export",
        "export",
        "Make an autograder zip for Gradescope, or print the JSON Schema of exercise.yaml.",
        "grade export gradescope ID... [options] | grade export schema",
    )
    add = parser.add_argument
    add("what", choices=("gradescope", "schema"), help="what to make")
    add("ids", nargs="*", metavar="ID", help="the exercises of one assignment")
    add("--out", type=Path, metavar="FILE", help="default: ID-gradescope.zip, or standard output")
    add(
        "--hidden",
        choices=("after_published", "after_due_date", "visible", "hidden"),
        default="after_published",
        metavar="WHEN",
        help="when students see the hidden checks' outcomes: after_published (the default), "
        "after_due_date, visible or hidden",
    )
    parser.add_seed(None, "the marking seed (default: a private random one)")
    return parser


COMMANDS: dict[str, Callable[[], Parser]] = {
    "batch": _batch,
    "review": _review,
    "compare": _compare,
    "tournament": _tournament,
    "paper": _paper,
    "total": _total,
    "new": _new,
    "verify": _verify,
    "handout": _handout,
    "export": _export,
}
