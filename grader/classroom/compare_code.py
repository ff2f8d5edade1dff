"""Collects each student's code, and has `similarity/` compare it to find possible copies.

No student's code is run.
"""

import contextlib
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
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
from grader.lms.downloads import Delivery, Download, Sender, Upload
from grader.lms.reading import read_download
from grader.lms.systems import system_named


def compare_download(
    source: Path, course: Course, ids: Sequence[str], with_all: bool, earlier: Sequence[Path] = ()
) -> tuple[list[Pair], list[Sender]]:
    """Compare the students' code in a download, in all of their attempts.

    Return the pairs that are flagged as possible copies, the most similar first, and the students
    or teams who have no readable code. `with_all` includes all other pairs too. If `ids` names
    exercises, the answers to each are compared separately. Otherwise each student's code is
    compared as a whole. `earlier` has the downloads of earlier classes, to compare this one with.
    """
    download = _read(source, course)
    by_exercise = _authors(download, course, ids)
    with_code = {each.id for authors in by_exercise.values() for each in authors if each.sources}
    for path in earlier:
        if os.path.realpath(path) == os.path.realpath(source):
            raise UsageError(f"{path} is this class. Give --earlier another class's download.")
        for id, authors in _authors(_read(path, course), course, ids).items():
            by_exercise[id] += (replace(each, earlier_class=str(path)) for each in authors)
    pairs: list[Pair] = []
    for id, authors in by_exercise.items():
        if id:
            pairs += compare_exercise(Exercise.load(course.root, id), authors, with_all)
        else:
            pairs += compare("", with_sources(authors), list(_all_starters(course)), (), with_all)
    return sort_pairs(pairs), [each for each in download.deliveries if each.id not in with_code]


def _read(source: Path, course: Course) -> Download:
    if folder.is_marks_folder(Path(os.path.realpath(source))):
        raise UsageError(f"{source} is a folder of marks. Name the students' work in its place.")
    return read_download(source, course, folder.output_folders_in(source, source)[1:])


def _authors(download: Download, course: Course, ids: Sequence[str]) -> dict[str, list[Author]]:
    """Return the code of every attempt in a download by exercise, or all of it under ""."""
    if not ids:
        authors: list[Author] = []
        for sender, deliveries in download.deliveries.items():
            sent = (each for delivery in deliveries for each in _attempts_within(delivery))
            attempts = [(each.time, code) for each in sent if (code := _code(each, course))]
            authors += make_authors(sender.id, sender.name, sender, attempts)
        return {"": authors}
    found: dict[str, list[Author]] = {id: [] for id in ids}
    for id, works in Sorter(course, BatchScope.named(ids), ()).sort(download).works.items():
        for sender, work in works.items():
            own = (work, *work.earlier)
            attempts = [(e.delivery.time, _answer(e, course)) for e in own if e.delivery]
            found[id] += make_authors(sender.id, sender.name, sender, attempts)
    return found


def make_authors(
    id: str, name: str, sender: Sender, attempts: Sequence[tuple[datetime | None, Sequence[Source]]]
) -> Iterator[Author]:
    """Yield an `Author` for each different attempt of a student's, given as its time and its code.

    `attempts` has the latest first. All members of a team get one key, which shows that their equal
    code is teamwork and not a copy. It is the id of `sender`, who handed the work in. If the LMS
    lists a team's work under each member, the key is the latest attempt's time and texts instead.
    """
    team: object = sender.id
    if attempts and system_named(sender.system).names_each_member:
        team = attempts[0][0], [each.text for each in attempts[0][1]]
    seen = set()
    for index, (time, sources) in enumerate(attempts):
        if (texts := tuple(each.text for each in sources)) not in seen:
            seen.add(texts)
            which = f"{time:%Y-%m-%d %H:%M}" if time else f"number {len(attempts) - index}"
            yield Author(id, name, sources, team, which if index else "")


def with_sources(authors: Iterable[Author]) -> list[Author]:
    """Return the authors who have any code, sorted by id."""
    return sorted((each for each in authors if each.sources), key=lambda each: each.id)


def compare_exercise(
    exercise: Exercise, authors: Iterable[Author], with_all: bool = False
) -> list[Pair]:
    """Return the pairs of answers to one exercise that may be copies, or all pairs if `with_all`.

    The comparison is also given the exercise's starters and references, so that sharing their code
    does not count against students.
    """
    forms = exercise.forms.values()
    references = [_sources(form.private / part for part in form.parts) for form in forms]
    # The other right programs of the built-in course are as public as its references.
    references += ([each] for each in _sources(sorted(exercise.private.glob("right/*.py"))))
    students, given = with_sources(authors), given_sources(exercise)
    return list(compare(exercise.id, students, given, list(filter(None, references)), with_all))


def given_sources(exercise: Exercise) -> list[Source]:
    """Return the code that all students were given: the starters, and the files to import."""
    modules = (path for path in exercise.files.values() if path.suffix in CODE_SUFFIXES)
    return [*_starters(exercise), *_sources(modules)]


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


def _attempts_within(delivery: Delivery) -> list[Delivery]:
    """Return the attempts among files that seem to be handed in at once, the latest first.

    If a download has no times, a file with the name of an earlier one replaces it.
    """
    attempts = []
    current: dict[object, Upload] = {}
    for number, upload in enumerate(sorted(delivery.uploads, key=lambda each: each.order)):
        name = upload.original or number
        if name in current:
            attempts.append(replace(delivery, uploads=tuple(current.values())))
        current[name] = upload
    return [replace(delivery, uploads=tuple(current.values())), *reversed(attempts)]


def _code(delivery: Delivery, course: Course) -> list[Source]:
    """Return all the source files of one attempt."""
    with contextlib.suppress(Rejected):
        files = expand_archives(delivery.files(), course)
        code = [e for e in files if len(files) == 1 or e.name.lower().endswith(CODE_SUFFIXES)]
        found = candidates.read_sources(code, ())[0]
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
