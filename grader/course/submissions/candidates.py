"""Which of a student's files answers an exercise. It is never a silent guess."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from grader.course.catalogue import Course, number_of
from grader.course.exercise import Exercise
from grader.course.languages.base import Definitions
from grader.course.languages.source import Rejected, Source
from grader.course.submissions.files import CODE_SUFFIXES, File, refuse
from grader.course.submissions.sources import read_source
from grader.errors import nearest

MAX_FILES_READ = 500
MAX_TEXT_READ = 8 * 2**20
_WORTH_A_LOOK = re.compile(r"(?i).*\.(py[w3]?|ipynb|java|txt|rar|7z)|[^.]*")
_OF_A_TEST = re.compile(r"(test_.*|.*_test|tests?|conftest)\.py")
_NUMBERED = re.compile(r"(?i)(?<![a-z])ex(?:ercise)?[-_ ]?(\d{1,3})(?!\d)")


@dataclass(frozen=True)
class Candidate:
    file: File
    source: Source
    exercise: Exercise

    @cached_property
    def defined(self) -> set[str]:
        return self.source.language.names_defined(self.source.text)

    @cached_property
    def _read(self) -> tuple[Source, Definitions]:
        try:
            return self.source.language.read(self.source, self.exercise.wanted)
        except Rejected:
            return self.source, {}

    @cached_property
    def _answers(self) -> Definitions:
        return {name: each for name, each in self._read[1].items() if name in self.exercise.wanted}

    @property
    def content(self) -> str:
        """The same for two files that differ only in comments and layout."""
        return self.source.language.normalised(self._read[0].text)

    @property
    def has_expected_name(self) -> bool:
        names = self.file.name.lower(), self.file.original.lower()
        return any(_name_of(form).lower() in names for form in self.exercise.forms.values())

    @property
    def answers(self) -> bool:
        wanted = self.exercise.wanted
        if self.defined & wanted.keys():
            return True
        # The file with the expected name may take its functions from a helper.
        mentioned = set(re.findall(r"\w+|import \*", self.source.text))
        return self.has_expected_name and bool(mentioned & {*wanted, "import *"})

    @property
    def nearly_answers(self) -> bool:
        return any(nearest(name, self.defined) for name in self.exercise.wanted)

    @property
    def is_started(self) -> bool:
        return not self._answers or not all(each.stub for each in self._answers.values())

    @property
    def fits(self) -> bool:
        """Whether its functions take the arguments that this exercise passes."""
        wanted = self.exercise.wanted
        return all(each.accepts(wanted[name].required) for name, each in self._answers.items())


def exercises_named(path: str, course: Course) -> set[str]:
    """The exercises that the innermost telling part of a path names: `ex03.py`, `exercise-03/`."""
    for part in reversed(path.split("/")):
        numbers = {int(digits) for digits in _NUMBERED.findall(part)}
        stems = words_of(part), words_of(part.partition(".")[0])
        named = {id for id in course.ids if words_of(id) in stems or number_of(id) in numbers}
        if named:
            return named
    return set()


@lru_cache(maxsize=1024)
def words_of(name: str) -> str:
    """The same for `word-count`, `word_count` and `Word Count`."""
    return re.sub(r"[-_ ]+", " ", name.lower())


def own_work(files: Sequence[File], course: Course) -> list[File]:
    """Without the course's `solutions/`, which comes along when a student zips a whole clone."""
    suites = tuple(
        {
            found[1]
            for file in files
            if (found := re.fullmatch(r"((?:.*/)?solutions/([^/]+)/)test_[^/]*\.py", file.path))
            and found[2] in course.ids
        }
    )
    return [file for file in files if not file.path.startswith(suites)]


@dataclass(frozen=True)
class ChosenFile:
    candidate: Candidate
    warnings: list[str]
    """That there were others that could have been meant."""
    unread: list[Rejected]
    """Files that could not be looked into, and so may be the answer instead."""


def choose(files: Sequence[File], exercise: Exercise, course: Course) -> ChosenFile:
    files = _without_given_files(files, exercise)
    named = {file.path: exercises_named(file.path, course) for file in files}
    ours = [file for file in files if exercise.id in named[file.path]]
    unnamed = [file for file in files if not named[file.path]]
    sources, refusals = read_sources([*ours, *unnamed] or files, {_name_of(exercise)})
    read = [Candidate(file, source, exercise) for file, source in sources]
    found = (
        [each for each in read if each.answers]
        or [each for each in read if each.nearly_answers]
        or [each for each in read if each.has_expected_name]
    )
    if not found:
        python = [each for each in read if each.file.name.lower().endswith(CODE_SUFFIXES)]
        if len(python) != 1 or refusals:
            raise _nothing_found(files, refusals, exercise)
        found = python
    found = _prefer(found, lambda each: each.source.language in exercise.forms)
    if len(found) == 1:
        return ChosenFile(found[0], [], unread(refusals))
    # Started work that is named for the exercise gives way only to a file that is later.
    orders = [each.file.order for each in found if each.file in ours and each.is_started]
    last = max(orders, default=-1)
    rivals = [each for each in found if each.file in ours or each.file.order > last]
    return ChosenFile(*_settle(rivals), unread(refusals))


def _name_of(exercise: Exercise) -> str:
    return exercise.file.rpartition("/")[2]


def _without_given_files(files: Sequence[File], exercise: Exercise) -> Sequence[File]:
    """Tests are left out too. But beginners do put their answer in `test.py`."""
    own = [file for file in files if not _is_beside_the_work(file, exercise)]
    if not any(file.name.lower().endswith(CODE_SUFFIXES) for file in own):
        own += (file for file in files if file.name in ("test.py", "tests.py"))
    return own or files


def _is_beside_the_work(file: File, exercise: Exercise) -> bool:
    """Whether it is a test, or was handed out for another purpose than to be filled in."""
    spec, name = exercise.spec, file.original or file.name
    given = (*spec.files, *spec.visible_tests, *spec.extras)
    is_given = any(f"/{file.path}".endswith(f"/{each}") or each == name for each in given)
    return name != _name_of(exercise) and bool(is_given or _OF_A_TEST.fullmatch(name))


def unread(refusals: Sequence[Rejected]) -> list[Rejected]:
    """The refusals of files that may hold the answer: all but empty ones and wrong formats."""
    return [each for each in refusals if each.obstacle not in ("wrong-format", "empty")]


def _settle(found: list[Candidate]) -> tuple[Candidate, list[str]]:
    distinct: dict[str, Candidate] = {}
    found = sorted(found, key=lambda e: (-e.file.order, not e.has_expected_name, e.file.path))
    for each in found:
        distinct.setdefault(each.content, each)
    rivals = list(distinct.values())
    best = _prefer(rivals, lambda each: each.is_started)
    latest = best[0].file.order
    best = _prefer(best, lambda each: each.file.order == latest)
    best = _prefer(best, lambda each: each.has_expected_name)
    best = _prefer(best, lambda each: each.file.name.lower().endswith(CODE_SUFFIXES))  # Over notes.
    best = _prefer(best, lambda each: each.fits)
    if not best[0].is_started:  # Untouched starters, one for each language.
        return min(best, key=lambda each: each.source.language != each.exercise.language), []
    if len(best) > 1:
        raise Rejected(
            "rival-files",
            f"These files differ, and each could be the answer: {_listed([e.file for e in best])}. "
            f"Hand in only one, or name the right one {best[0].exercise.spec.file[0]}.",
        )
    others = [each.file for each in rivals if each is not best[0]]
    return best[0], [f"Graded {best[0].file.path}, and not {_listed(others)}."] if others else []


def _prefer(found: list[Candidate], test: Callable[[Candidate], bool]) -> list[Candidate]:
    return list(filter(test, found)) or found


def read_sources(
    files: Sequence[File], expected: Collection[str]
) -> tuple[list[tuple[File, Source]], list[Rejected]]:
    """The files that hold text, those with `expected` names first. And why others do not."""
    read, refusals = [], []
    likely = [file for file in files if len(files) == 1 or _WORTH_A_LOOK.fullmatch(file.name)]
    likely.sort(key=lambda file: (file.name not in expected, file.path.count("/"), file.size))
    room = MAX_TEXT_READ
    for count, file in enumerate(likely):
        is_code = file.name.lower().endswith(CODE_SUFFIXES) and file.name != "__init__.py"
        try:
            if room < 0 or count >= MAX_FILES_READ:
                refuse(file.path, "is one of too many files to search. Hand in fewer", "past-limit")
            read.append((file, source := read_source(file)))
            room -= len(source.text)
        except Rejected as refusal:
            if is_code or file.name.lower().endswith((".rar", ".7z")):
                refusals.append(refusal)
    return read, refusals


def _nothing_found(files: Sequence[File], refusals: list[Rejected], exercise: Exercise) -> Rejected:
    if refusals:
        return (unread(refusals) or refusals)[0]
    if not files:
        return Rejected("missing", f"There is no file here. Hand in {exercise.spec.file[0]}.")
    if not any(file.name.lower().endswith((".py", ".java")) for file in files):
        for file in files[:20]:
            try:
                read_source(file)
            except Rejected as refusal:
                refusals.append(refusal)
        if refusals:
            return (unread(refusals) or refusals)[0]
    wanted = " or ".join(exercise.wanted) or "the answer"
    return Rejected(
        "no-answer",
        f"No file defines {wanted}. Found {_listed(files)}. Hand in {exercise.spec.file[0]}.",
    )


def _listed(files: Sequence[File]) -> str:
    more = f" and {len(files) - 5} more" if len(files) > 5 else ""
    return ", ".join(file.path for file in files[:5]) + more
