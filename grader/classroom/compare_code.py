"""Collects each student's code, and has `similarity/` compare it to find possible copies.

No student's code is run.
"""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from pathlib import Path

from grader import writing
from grader.classroom.intake.model import BatchScope, ExerciseWork
from grader.classroom.intake.sorter import Sorter
from grader.classroom.outputs import folder
from grader.classroom.similarity.pairs import Author, Pair, compare
from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.source import Rejected, Source
from grader.course.submissions import candidates, companions
from grader.course.submissions.files import CODE_SUFFIXES
from grader.course.submissions.intake import expand_archives
from grader.decoding import decode
from grader.errors import UsageError
from grader.lms.downloads import Delivery, Sender
from grader.lms.reading import read_download
from grader.lms.systems import system_named


def compare_download(
    source: Path, course: Course, ids: Sequence[str], with_all: bool
) -> tuple[list[Pair], list[Sender]]:
    """Compare the students' code in a download.

    Return the pairs that are flagged as possible copies, the most similar first, and the students
    or teams who have no readable code. `with_all` includes all other pairs too. If `ids` names
    exercises, the answers to each are compared separately. Otherwise each student's code is
    compared as a whole.
    """
    if folder.is_marks_folder(Path(os.path.realpath(source))):
        raise UsageError(f"{source} is a folder of marks. Name the students' work in its place.")
    download = read_download(source, course, folder.output_folders_in(source, source)[1:])
    pairs: list[Pair] = []
    with_code: set[str] = set()
    if ids:
        sorter = Sorter(course, BatchScope.named(ids), ())
        for id, works in sorter.sort(download).works.items():
            authors = [
                make_author(
                    sender.id, sender.name, sender, work.delivery.time, _answer(work, course)
                )
                for sender, work in works.items()
                if work.delivery
            ]
            pairs += compare_exercise(sorter.exercises[id], authors, with_all)
            with_code |= {each.id for each in authors if each.sources}
    else:
        authors = [
            make_author(sender.id, sender.name, sender, own[0].time, _all_code(own, course))
            for sender, own in download.deliveries.items()
        ]
        authors = sorted((each for each in authors if each.sources), key=lambda each: each.id)
        pairs += compare("", authors, list(_all_starters(course)), (), with_all)
        with_code |= {each.id for each in authors}
    return sort_pairs(pairs), [each for each in download.deliveries if each.id not in with_code]


def make_author(
    id: str, name: str, sender: Sender, time: datetime | None, sources: Sequence[Source]
) -> Author:
    """Return a student's code as an `Author`, with a key that all members of their team share.

    The key shows that equal code is teamwork and not a copy. It is the id of `sender`, the student
    or team who handed the work in. If the LMS lists a team's work under each member, the key is the
    submission time and the files' texts instead.
    """
    if system_named(sender.system).names_each_member:
        return Author(id, name, sources, (time, [each.text for each in sources]))
    return Author(id, name, sources, sender.id)


def compare_exercise(
    exercise: Exercise, authors: Iterable[Author], with_all: bool = False
) -> list[Pair]:
    """Return the pairs of answers to one exercise that may be copies, or all pairs if `with_all`.

    The comparison is also given the exercise's starters and references, so that sharing their code
    does not count against students.
    """
    students = sorted((each for each in authors if each.sources), key=lambda each: each.id)
    forms = exercise.forms.values()
    references = [_sources(form.private / part for part in form.parts) for form in forms]
    # The other right programs of the built-in course are as public as its references.
    references += ([each] for each in _sources(sorted(exercise.private.glob("right/*.py"))))
    given = [
        *_starters(exercise),
        *_sources(p for p in exercise.files.values() if p.suffix in CODE_SUFFIXES),
    ]
    return list(compare(exercise.id, students, given, list(filter(None, references)), with_all))


def sort_pairs(pairs: Iterable[Pair]) -> list[Pair]:
    """Return the pairs sorted with the most similar first, and then by exercise and ids."""
    by_name = sorted(pairs, key=lambda each: (each.exercise, each.a.id, each.b.id))
    return sorted(by_name, key=lambda each: each.rank, reverse=True)


def _answer(work: ExerciseWork, course: Course) -> list[Source]:
    """Return the source files of this work that would be graded, even if they do not compile."""
    try:
        own = work.submission(work.files(course), course)
    except Rejected as rejected:
        return [rejected.source] if rejected.source else []
    return [own.main, *companions.imported(own.main, own.modules, work.exercise.parts)]


def _all_code(deliveries: Sequence[Delivery], course: Course) -> list[Source]:
    """Return all the source files of a student's latest attempt that has any."""
    for delivery in deliveries:
        with contextlib.suppress(Rejected):
            files = expand_archives(delivery.files(), course)
            code = [
                each
                for each in files
                if len(files) == 1 or each.name.lower().endswith(CODE_SUFFIXES)
            ]
            if found := candidates.read_sources(code, ())[0]:
                return sorted((source for _, source in found), key=lambda each: each.name)
    return []


def _starters(exercise: Exercise) -> list[Source]:
    return _sources(form.public / part for form in exercise.forms.values() for part in form.parts)


def _all_starters(course: Course) -> Iterator[Source]:
    for id in course.ids:
        with contextlib.suppress(UsageError):
            yield from _starters(Exercise.load(course.root, id))


def _sources(paths: Iterable[Path]) -> list[Source]:
    return [Source(path.name, decode(data).text) for path in paths if (data := writing.read(path))]
