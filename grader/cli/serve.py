"""`grade serve` serves the course as web pages, which regrade a student's file when it is saved."""

from argparse import Namespace

from grader.cli import courses
from grader.cli.parser import Parser


def make_parser() -> Parser:
    parser = Parser("serve", "Take the course in your browser, and write code in your own editor.")
    parser.add_server_options()
    return parser


def run(options: Namespace) -> int:
    from grader.cli.serving import serve_until_interrupted
    from grader.web.serve.live_workspace import LiveWorkspace
    from grader.web.serve.pages import pages

    with LiveWorkspace(courses.to_run(options.course)) as workspace:
        advice = "Write your code in your own editor. The page updates each time you save."
        serve_until_interrupted(pages(workspace), options, advice)
    return 0
