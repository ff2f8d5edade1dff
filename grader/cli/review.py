"""`grade review DIR` serves the web pages on which a teacher marks a class's work by hand."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from grader.cli import courses
from grader.cli.parser import Parser


def make_parser() -> Parser:
    parser = Parser("review", "Give points and comments in your browser.")
    parser.add_argument("out", type=Path, metavar="DIR", help="a folder that `grade batch` wrote")
    parser.add_server_options()
    return parser


def run(options: Namespace) -> int:
    from grader.classroom.planning import BatchRequest
    from grader.cli.serving import serve_until_interrupted
    from grader.judge.entry import count_cores
    from grader.web.review.pages import pages
    from grader.web.review.state import Review

    request = BatchRequest(
        None,
        options.out,
        courses.to_run(options.course) if options.course else None,
        partial(courses.to_read, None),
        courses.require_accepted,
        count_cores(),
    )
    review = Review(request)
    with review:
        serve_until_interrupted(pages(review), options, "Every change is saved as you make it.")
    return 0
