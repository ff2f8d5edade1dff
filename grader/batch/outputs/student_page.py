"""A student's report, safe to send: no hidden input, seed, teacher's note or other student."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from grader.batch.model import Mark
from grader.reports.page import environment
from grader.submissions.downloads.model import Student

TEMPLATES = Path(__file__).with_name("templates")
_OUR_FAULT = "This is no fault of yours, and it is not a zero. Ask your teacher to grade it again."


def render(student: Student, marks: Sequence[Mark]) -> bytes:
    template = environment(TEMPLATES).get_template("student.html")
    return template.render(student=student, marks=list(map(_for_student, marks))).encode()


def _for_student(mark: Mark) -> Mark:
    result = mark.result.for_student()
    if result.status == "grader_error":  # The real message may name the teacher's files.
        result = replace(result, message=_OUR_FAULT)
    return replace(mark, result=result, note="")
