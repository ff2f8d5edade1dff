"""Reads one student's work into a mark, and adds the result of grading it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from grader.classroom import digests
from grader.classroom.intake.model import ExerciseWork
from grader.classroom.marks import Mark, Student
from grader.classroom.needs_attention import Concern, ConcernKind, concerns_about
from grader.classroom.record.store import Store
from grader.course.catalogue import Course
from grader.course.languages.source import Rejected, Source
from grader.course.submissions import answers, companions
from grader.course.submissions.files import File
from grader.course.submissions.model import Submission
from grader.course.submissions.text_entry import typed_text
from grader.errors import PermanentError, describe_failure
from grader.lms.downloads import Sender
from grader.results import Result

_MAX_CODE_LENGTH = 50_000
"""How many characters of a student's files are kept for the teacher's page."""


class StudentWork(NamedTuple):
    """One student's work for one exercise. `sender` is None if they handed in nothing."""

    student: Student
    sender: Sender | None
    work: ExerciseWork

    def earlier(self) -> list["StudentWork"]:
        """Return the student's earlier attempts, the latest first."""
        return [self._replace(work=each) for each in self.work.earlier]


def read_work(
    student_work: StudentWork, blank: Result, suite: str, course: Course, store: Store
) -> tuple[Mark, Submission | Result]:
    """Read a student's code and their answers to any questions, and store a copy of the code.

    Return a mark that still lacks the code's result, and the submission to grade. If there is
    nothing to grade, the second value is a result that says why.
    """
    student, sender, work = student_work
    found: Submission | Result
    sources: list[Source] = []
    typed: list[Source] = []
    files: list[File] = []
    concerns = [Concern("routing", doubt) for doubt in work.doubts]
    try:
        files = work.files(course)
        found = work.submission(files, course)
        imported = companions.imported(found.main, found.modules, work.exercise.parts)
        sources = [found.main, *imported]
        concerns += (Concern("replaced-answer", e) for own in sources for e in own.doubts)
        if found.unread:
            message = f"{found.unread[0]} That may have cost points."
            concerns.append(Concern("unread-file", message))
    except Rejected as rejected:
        found = rejected.result(blank)
        sources = [rejected.source] if rejected.source else []
        typed = typed_text(files, rejected.file) if rejected.obstacle == "text-entry" else []
    except Exception as error:  # One student's files must never stop the whole batch.
        found = failure_result(blank, error)

    result = answers.add_to(replace(blank, warnings=work.doubts), work.exercise, files)
    has_points = any(reply.max_score for reply in result.questions)
    kind: ConcernKind = "unread-marked-answers" if has_points else "unread-answers"
    concerns += (Concern(kind, warning) for warning in result.warnings[len(work.doubts) :])

    code = store.save_code(_shortened(sources or typed)) if sources or typed else ""
    delivery = work.delivery
    if not delivery:
        return Mark(student, result, sender, suite, work=digests.digest()), found
    replies = [reply.answer for reply in result.questions if reply.max_score and reply.answer]
    texts = [each.text for each in sources]
    texts += (each.layout.prose for each in sources if each.layout)  # Answers in words.
    work_digest = digests.digest(texts or delivery.digest, replies)
    mark = Mark(student, result, sender, suite, code, work_digest, delivery.time, delivery.late)
    deliveries = (*delivery.joined, delivery.digest)
    return replace(mark, concerns=tuple(concerns), deliveries=deliveries), found


def with_result(mark: Mark, result: Result) -> Mark:
    """Return the mark with its code's result, and with any warnings for the teacher about that.

    A warning that one of the student's files could not be read is dropped if every check passed
    without that file.
    """
    known = mark.result
    result = replace(result, warnings=(*known.warnings, *result.warnings))
    result = replace(result, questions=known.questions, max_score=known.max_score)
    own = [each for each in mark.concerns if each.kind != "unread-file" or not result.all_passed]
    return replace(mark, result=result, concerns=(*concerns_about(result), *own))


def failure_result(blank: Result, error: Exception) -> Result:
    """Return a result without a score, which tells the teacher how the grader failed."""
    again = (
        "" if isinstance(error, PermanentError) else " There is no score. Run the command again."
    )
    message = describe_failure(error) + again
    return Result.of_failure(blank.exercise, blank.title, blank.max_score, message)


def _shortened(sources: Sequence[Source]) -> dict[str, str]:
    """Return each file's text by its name, cut so that all of them fit in `_MAX_CODE_LENGTH`."""
    files, room = {}, _MAX_CODE_LENGTH
    for source in sources:
        cut = "\n[... the rest is left out ...]" if len(source.text) > room else ""
        files[source.name] = source.text[:room] + cut
        room = max(room - len(source.text), 0)
    return files
