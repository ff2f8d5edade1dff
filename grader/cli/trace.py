"""`grade trace ID`."""

import os
import re
import sys
from argparse import Namespace

from grader.cli import console, courses
from grader.reports import text as text_report
from grader.student.grading import result_of
from grader.student.lessons import call_tree
from grader.student.stepping import follow


def run(options: Namespace) -> int:
    course, exercise = courses.exercise_to_run(options)
    file, text = options.file, options.call
    if file and not text and not os.path.exists(file) and re.search(r"\w\(.*\)$", str(file)):
        file, text = None, str(file)
    title, trace, _ = followed = follow(course, exercise, file, text or "")
    if options.format == "text":
        lines = call_tree.lines(trace, console.is_unicode())
        console.say("\n".join([f"Tracing {title}", "", *lines, "", trace.ending]))
        sys.stdout.flush()
    is_settled = text and trace.is_whole and all(each.is_right for each in trace.calls.inner)
    result = None
    if exercise.spec.suspect_lines and not (is_settled or options.no_lines):
        result = result_of(course, exercise.id, file, seed=0).for_student()
    if options.format == "html":
        from grader.student.lessons.pages import trace_page

        sys.stdout.write(
            trace_page(title, trace, result, followed.place_of(result.suspect if result else None))
        )
    elif result and result.suspect:
        print(f"\n{text_report.suspect(result, console.wants_colour())}")
    return 0
