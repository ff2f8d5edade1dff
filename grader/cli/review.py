"""`grade review DIR`."""

from argparse import Namespace
from functools import partial

from grader.classroom.planning import BatchRequest
from grader.cli import courses, serving
from grader.judge.entry import processors
from grader.web.review.pages import pages
from grader.web.review.state import Review


def run(options: Namespace) -> int:
    named = courses.to_run(options.course) if options.course else None
    found = partial(courses.to_read, None)
    review = Review(
        BatchRequest(None, options.out, named, found, courses.require_accepted, processors())
    )
    with review:
        serving.until_interrupted(pages(review), options, "Every change is saved as you make it.")
    return 0
