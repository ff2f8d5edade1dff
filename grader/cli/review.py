"""`grade review DIR` serves the web pages on which a teacher marks a class's work by hand."""

from argparse import Namespace
from pathlib import Path

from grader.cli.marking import marker_name, request_for
from grader.cli.parser import Parser


def make_parser() -> Parser:
    parser = Parser("review", "Give points and comments in your browser. No code is run.")
    parser.add_argument(
        "out", type=Path, metavar="DIR", help="a folder that `grade batch` wrote, or a pack"
    )
    parser.add_argument(
        "--marker", type=marker_name, metavar="NAME", help="your name, to put on your rows"
    )
    parser.add_server_options()
    return parser


def run(options: Namespace) -> int:
    from grader.cli.serving import serve_until_interrupted
    from grader.web.review.pages import pages
    from grader.web.review.state import Review

    review = Review(request_for(options.out, options), options.marker or "")
    summary = review.current().run.summary
    notes = [summary.stored_note, *(each.message for each in summary.stored_warnings)]
    advice = " ".join([*notes, "Every change is saved as you make it."]).strip()
    with review:
        serve_until_interrupted(pages(review), options, advice)
    return 0
