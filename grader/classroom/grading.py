"""Grades a class's work on one exercise, reusing every stored result that still holds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from grader.classroom import concerns, digests
from grader.classroom.concerns import Concern
from grader.classroom.marks import Mark, Student
from grader.classroom.record.results import ResultCodec
from grader.classroom.record.store import Store
from grader.classroom.sorting import Work
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected, Source
from grader.course.submissions import answers, companions
from grader.course.submissions.files import File
from grader.course.submissions.model import Submission
from grader.course.submissions.typed import typed_text
from grader.errors import GraderError, LastingError, NoScore, describe_failure
from grader.feedback.grading import Grade
from grader.judge.entry import Judge, start_fresh_workers
from grader.lms.downloads import Sender
from grader.results import Result

_MOST_CODE = 50_000
"""How many characters of a student's files are kept for the teacher's page."""
_MOST_FOR_FORKS = 1000
"""With more submissions, the command is too large to fork workers from."""


class StudentWork(NamedTuple):
    student: Student
    sender: Sender | None
    work: Work

    def earlier(self) -> list["StudentWork"]:
        return [self._replace(work=each) for each in self.work.earlier]


class Graded(NamedTuple):
    work: Work
    latest: Mark
    earlier: list[Mark]


@dataclass
class Grader:
    course: Course
    store: Store
    seed: int
    jobs: int
    regrade: bool
    with_lines: bool
    advance: Callable[[], None]
    """Is called once for each student's work."""
    leave_out: Sequence[Path]
    """The batch's own files, which may lie inside the course's folder."""
    graded: int = 0
    reused: int = 0
    used_results: set[tuple[str, str]] = field(default_factory=set)
    """The key of each stored result that this run has used."""

    def grade(
        self, works: Mapping[str, Sequence[StudentWork]], may_do_better: Callable[[Mark], bool]
    ) -> Iterator[tuple[Exercise, Result, list[Graded]]]:
        """Each exercise, its blank result, and what each student has earned.

        Earlier attempts are graded only for a student who `may_do_better` with one.
        """
        exercises = [own[0].work.exercise for own in works.values()]
        for exercise in exercises[1:]:  # An invalid suite is found before anything is graded.
            with self._judge_for(exercise) as judge:
                _blank(exercise, judge)
        is_large = sum(map(len, works.values())) > _MOST_FOR_FORKS
        for exercise in exercises:
            if is_large:
                start_fresh_workers(self.jobs)
            with self._judge_for(exercise) as judge:
                blank, own = _blank(exercise, judge), works[exercise.id]
                suite = digests.of_suite(exercise, blank, self.seed, self.leave_out)
                if self.regrade:
                    self.store.forget_results(suite)
                latest = self._marks(own, judge, blank, suite, is_counted=True)
                pairs = zip(own, latest, strict=True)
                earlier = [
                    w.earlier() if w.work.earlier and may_do_better(m) else [] for w, m in pairs
                ]
                marks = iter(self._marks([*chain(*earlier)], judge, blank, suite, is_counted=False))
            rows = zip(own, latest, earlier, strict=True)
            yield exercise, blank, [Graded(w.work, m, [*islice(marks, len(e))]) for w, m, e in rows]

    def _judge_for(self, exercise: Exercise) -> Judge:
        return Judge(exercise, self.seed, self.jobs, leave_out=self.leave_out)

    def _marks(
        self,
        works: Sequence[StudentWork],
        judge: Judge,
        blank: Result,
        suite: str,
        is_counted: bool,
    ) -> list[Mark]:
        """In the order of `works`."""
        with_lines = self.with_lines and judge.exercise.spec.suspect_lines
        marks: dict[int, Mark] = {}
        codec = ResultCodec(blank)
        waiting: dict[str, list[int]] = {}
        """Those whose submission is being graded, by its digest. Students may share one."""

        def finish(number: int, result: Result) -> None:
            marks[number] = _with_result(marks[number], result)
            if is_counted:
                self.advance()

        def ungraded() -> Iterator[tuple[str, Grade]]:
            for number, work in enumerate(works):
                marks[number], found = self._take_in(work, blank, suite)
                if isinstance(found, Result) or blank.status == "grader_error":
                    finish(number, found if isinstance(found, Result) else blank)
                    continue
                key = digests.of_submission(found)
                self.used_results.add((suite, key))
                if stored := self._stored(suite, key, codec, with_lines):
                    self.reused += is_counted
                    finish(number, stored)
                elif key in waiting:
                    waiting[key].append(number)
                else:
                    waiting[key] = [number]
                    yield key, Grade(found, with_lines=with_lines)

        for key, result in judge.run_all(ungraded()):
            if isinstance(result, GraderError):
                result = _failure(blank, result)
            elif not result.differences:
                record = codec.write(result, with_lines)
                if result.score is not None:  # A newer JDK may be there the next time.
                    self.store.save_result(suite, key, record)
                result = codec.read(record)
            for number in waiting.pop(key):
                self.graded += is_counted
                finish(number, result)
        self.store.commit()
        return list(marks.values())

    def _stored(self, suite: str, key: str, codec: ResultCodec, with_lines: bool) -> Result | None:
        """None for a record that is damaged too, so that it is graded again."""
        try:
            result = codec.read(self.store.result(suite, key) or "", needs_line=with_lines)
        except ValueError:
            return None
        return replace(result, suspect=None) if result.suspect and not with_lines else result

    def _take_in(
        self, task: StudentWork, blank: Result, suite: str
    ) -> tuple[Mark, Submission | Result]:
        """A mark without what the code earns. And the submission, or why there is none."""
        student, sender, work = task
        found: Submission | Result
        sources: list[Source] = []
        typed: list[Source] = []
        files: list[File] = []
        doubts = [Concern("routing", doubt) for doubt in work.doubts]
        try:
            files = work.files(self.course)
            found = own = work.submission(files, self.course)
            sources = [own.main, *companions.imported(own.main, own.modules, work.exercise.parts)]
            doubts += (
                Concern("unread-file", f"{why} That may have cost points.")
                for why in own.unread[:1]
            )
        except Rejected as rejected:
            found = rejected.result(blank)
            sources = [rejected.source] if rejected.source else []
            typed = typed_text(files, rejected.file) if rejected.obstacle == "text-entry" else []
        except Exception as error:  # One student's files never stop the class.
            found = _failure(blank, error)
        result = answers.add_to(replace(blank, warnings=work.doubts), work.exercise, files)
        is_marked = any(reply.max_score for reply in result.questions)
        for fault in result.warnings[len(work.doubts) :]:
            doubts.append(
                Concern("unread-marked-answers" if is_marked else "unread-answers", fault)
            )
        code = self.store.save_code(_shortened(sources or typed)) if sources or typed else ""
        if not (delivery := work.delivery):
            return Mark(student, result, sender, suite, work=digests.digest()), found
        said = [reply.answer for reply in result.questions if reply.max_score and reply.answer]
        key = digests.digest([each.text for each in sources] or delivery.digest, said)
        mark = Mark(student, result, sender, suite, code, key, delivery.time, delivery.late)
        return replace(mark, concerns=tuple(doubts)), found


def _with_result(mark: Mark, result: Result) -> Mark:
    """A file that could not be read is of no concern if nothing failed without it."""
    known = mark.result
    result = replace(result, warnings=(*known.warnings, *result.warnings))
    result = replace(result, questions=known.questions, max_score=known.max_score)
    own = [each for each in mark.concerns if each.kind != "unread-file" or not result.all_passed]
    return replace(mark, result=result, concerns=(*concerns.about(result), *own))


def _blank(exercise: Exercise, judge: Judge) -> Result:
    """If the suite can give no score to anyone, this is a result that says why."""
    try:
        return judge.blank
    except NoScore as refusal:
        failure = Result.of_failure(
            exercise.id, exercise.spec.title, exercise.spec.points, str(refusal)
        )
        return replace(failure, gaps=())


def _failure(blank: Result, error: Exception) -> Result:
    again = "" if isinstance(error, LastingError) else " There is no score. Run the command again."
    message = describe_failure(error) + again
    return Result.of_failure(blank.exercise, blank.title, blank.max_score, message)


def _shortened(sources: Sequence[Source]) -> dict[str, str]:
    files, room = {}, _MOST_CODE
    for source in sources:
        cut = "\n[... the rest is left out ...]" if len(source.text) > room else ""
        files[source.name] = source.text[:room] + cut
        room = max(room - len(source.text), 0)
    return files
