"""`grade serve`."""

from argparse import Namespace

from grader.cli import courses, serving
from grader.web.serve.live_workspace import LiveWorkspace
from grader.web.serve.pages import pages


def run(options: Namespace) -> int:
    with LiveWorkspace(courses.to_run(options.course)) as room:
        advice = "Write your code in your own editor. The page follows each time that you save."
        serving.until_interrupted(pages(room), options, advice)
    return 0
