"""A batch from start to end. Every fault in what the teacher gave is found before grading."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from grader.batch import attention
from grader.batch.gradebooks.columns import Targets, choose_targets, find_columns
from grader.batch.gradebooks.filling import Filled, fill, is_protected
from grader.batch.gradebooks.model import Gradebook
from grader.batch.gradebooks.reading import read_gradebook
from grader.batch.grading import Grader
from grader.batch.model import Mark, Notice, Outcome
from grader.batch.outputs import folder
from grader.batch.policy.applying import RULES, Policy, templates
from grader.batch.roster import Roster, take_roster
from grader.batch.sorting import Work, sort_work
from grader.batch.store import open_store
from grader.course.catalogue import Course
from grader.course.questions import read_keys, with_replies
from grader.errors import UsageError
from grader.results import Result
from grader.sandbox.choice import confinement_gaps
from grader.submissions.downloads.model import Download
from grader.submissions.downloads.reading import read_download


@dataclass(frozen=True)
class Request:
    source: Path
    out: Path
    course: Course
    exercises: Sequence[str]
    gradebook: Path | None
    columns: Sequence[str]
    jobs: int
    seed: int | None
    regrade: bool
    unconfined: bool


@dataclass(frozen=True)
class Summary:
    outcome: Outcome
    graded: int
    reused: int
    filled: Filled | None
    files: list[str]


def run_batch(request: Request, progress: Callable[[int], Callable[[], None]]) -> Summary:
    """`progress` is given the number of steps, and gives what to call after each."""
    out, course = request.out, request.course
    folder.check(out, request.source, request.gradebook)
    download = read_download(request.source, course, folder.all_in(request.source, out))
    book = read_gradebook(request.gradebook) if request.gradebook else None
    works, targets = _sort(request, download, book)
    roster = take_roster(download.deliveries, book, out)
    works = {id: _whole_class(own, roster) for id, own in works.items()}
    points = {id: own[0].exercise.spec.max_score for id, own in works.items()}
    for own in works.values():
        read_keys(own[0].exercise)
    policy = Policy(out, course, points, roster.students)
    if not request.unconfined:
        _require_confinement(course)

    folder.make(out)
    with open_store(out) as store:
        folder.add_missing(out, templates())
        seed = store.seed(request.seed)
        own_files = [path.absolute() for path in (request.source, out, request.gradebook) if path]
        advance = progress(sum(map(len, works.values())))
        grader = Grader(course, store, seed, request.jobs, request.regrade, advance, own_files)
        blanks, marks = grader.grade(works)
        marks = list(map(policy.apply, marks))
        marks.sort(key=lambda mark: (mark.student.id, mark.exercise))

        notices = [*roster.notices, *_about_marks(marks, works, roster, targets)]
        notices += [*sorted(policy.notices, key=repr), *policy.gaps(marks)]
        notices += attention.about_class(marks)
        notices += _about_download(download, blanks)
        filled = _fill(book, targets, roster, marks, policy, works) if book else None
        notices += filled.notices if filled else []
        blanks = {id: with_replies(blanks[id], works[id][0].exercise, {}) for id in works}
        outcome = Outcome(download.name, download.system, blanks, marks, notices)
        # Only now: each library in this process makes every fork of it slower.
        from grader.batch.outputs.listing import outputs

        files, moved = folder.publish(out, outputs(outcome, filled, store), store)
    outcome = replace(outcome, notices=[*notices, *moved])
    return Summary(outcome, grader.graded, grader.reused, filled, files)


def _sort(
    request: Request, download: Download, book: Gradebook | None
) -> tuple[dict[str, list[Work]], Targets]:
    if book is None:
        if request.columns:
            raise UsageError("--column names a column of a gradebook. Give --gradebook FILE too.")
        return sort_work(download, request.course, request.exercises, ()), {}
    given = find_columns(book, request.columns)
    columns = given or book.columns
    titles = [columns[0].title] if len(columns) == 1 else []
    works = sort_work(download, request.course, request.exercises, titles)
    return works, choose_targets(book, given, request.exercises, works, request.course)


def _whole_class(works: Sequence[Work], roster: Roster) -> list[Work]:
    named = [replace(work, student=roster.shown[work.student]) for work in works]
    return named + [
        Work(student, works[0].exercise, works[0].is_assigned) for student in roster.absent
    ]


def _require_confinement(course: Course) -> None:
    if gaps := confinement_gaps(course.private_folders):
        raise UsageError(
            f"Students' code cannot be fully confined here: {'; '.join(gaps)}. It could read the "
            "answers, and read or change your files. Grade on Linux (WSL 2 or a virtual machine "
            "will do), or accept that with --unconfined."
        )


def _about_marks(
    marks: Sequence[Mark], works: Mapping[str, Sequence[Work]], roster: Roster, targets: Targets
) -> list[Notice]:
    excused = {
        (student, id)
        for column, ids in targets.items()
        for person, student in roster.people.items()
        if is_protected(person.line[column.index])
        for id in ids
    }
    found = {(work.student, id): work for id, own in works.items() for work in own}
    return [
        notice
        for mark in marks
        for key in [(mark.student, mark.exercise)]
        for notice in attention.about(mark, found[key], key in excused)
    ]


def _about_download(download: Download, blanks: Mapping[str, Result]) -> list[Notice]:
    notices = []
    if ignored := download.ignored:
        listed = ", ".join(ignored[:10]) + (", ..." if len(ignored) > 10 else "")
        notices.append(Notice("files", f"These were taken to be nobody's work: {listed}."))
    if gaps := next(iter(blanks.values())).gaps:
        notices.append(Notice("doubtful", f"Code ran without full confinement: {'; '.join(gaps)}."))
    return notices


def _fill(
    book: Gradebook,
    targets: Targets,
    roster: Roster,
    marks: Sequence[Mark],
    policy: Policy,
    works: Mapping[str, Sequence[Work]],
) -> Filled:
    wants_zeros = policy.rules.missing == "zero"
    extras = {id for id, own in works.items() if not own[0].is_assigned}
    filled = fill(book, targets, roster.people, marks, extras, wants_zeros and roster.all_matched)
    if wants_zeros and not roster.all_matched:
        held = f"{RULES} asks for zeros for missing work. They wait until all work is matched."
        filled.notices.append(Notice("gradebook", held))
    return filled
