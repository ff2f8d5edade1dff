"""Chooses which of a student's files is their answer to an exercise.

The choice is never a silent guess. If different files could each be the answer, the student is told
which one was graded, or the work is rejected.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from grader.course.catalogue import Course, number_of
from grader.course.exercise import Exercise
from grader.course.languages import language_of
from grader.course.languages.base import Definitions, Language
from grader.course.languages.source import Rejected, Source
from grader.course.notebooks.layout import laid_out, likeness
from grader.course.submissions.files import CODE_SUFFIXES, File, refuse
from grader.course.submissions.sources import read_source
from grader.errors import nearest

MAX_FILES_READ = 500
MAX_TEXT_READ = 8 * 2**20
_MAX_FILES_DIAGNOSED = 20
_MAX_PATHS_SHOWN = 5
_NEARLY_AS_ALIKE = 0.7
"""Another notebook of the same course may share some cells, such as a header, but not so many."""
_MAY_BE_CODE = re.compile(r"(?i).*\.(py[w3]?|ipynb|java|txt|rar|7z)|[^.]*")
_TEST_FILE = re.compile(r"(test_.*|.*_test|tests?|conftest)\.py")
_EXERCISE_NUMBER = re.compile(r"(?i)(?<![a-z])ex(?:ercise)?[-_ ]?(\d{1,3})(?!\d)")


@dataclass(frozen=True)
class Candidate:
    """A file that may be the student's answer to an exercise."""

    file: File
    source: Source
    exercise: Exercise

    @cached_property
    def language(self) -> Language:
        return language_of(self.source)

    @cached_property
    def defined(self) -> set[str]:
        """The names of the functions and classes in the file, even if it has a syntax error."""
        return self.language.names_defined(self.source.text)

    @cached_property
    def _parsed(self) -> tuple[Source, Definitions]:
        """The file's source, and the functions and classes in it (none if it cannot be parsed)."""
        try:
            if self.exercise.spec.is_notebook:
                return self.language.read(laid_out(self.source, self.exercise.plan), {})
            return self.language.read(self.source, self.exercise.wanted)
        except Rejected:
            return self.source, {}

    @cached_property
    def _wanted_definitions(self) -> Definitions:
        return {
            name: each for name, each in self._parsed[1].items() if name in self.exercise.wanted
        }

    @property
    def content(self) -> str:
        """A text that is equal for two Python files which differ only in comments and layout."""
        source = self._parsed[0]
        return self.language.normalised(source.text) + (
            source.layout.prose if source.layout else ""
        )

    @property
    def likeness(self) -> float:
        """In a notebook exercise, the share of the starter's cells that the file has, or else 0."""
        return likeness(self.source, self.exercise.plan) if self.exercise.spec.is_notebook else 0

    @property
    def has_expected_name(self) -> bool:
        names = self.file.name.lower(), self.file.original.lower()
        return any(_expected_name(form).lower() in names for form in self.exercise.forms.values())

    @property
    def has_code_suffix(self) -> bool:
        return self.file.name.lower().endswith(CODE_SUFFIXES)

    @property
    def is_answer(self) -> bool:
        """Whether the file defines, or seems to import, something that the exercise asks for."""
        wanted = self.exercise.wanted
        if self.defined & wanted.keys():
            return True
        # A file with the expected name may import its functions from a helper module.
        mentioned = set(re.findall(r"\w+|import \*", self.source.text))
        return self.has_expected_name and bool(mentioned & {*wanted, "import *"})

    @property
    def is_misspelt_answer(self) -> bool:
        """Whether the file defines a name that is close to one that the exercise asks for."""
        return any(nearest(name, self.defined) for name in self.exercise.wanted)

    @property
    def is_started(self) -> bool:
        """False if the file has functions that the exercise asks for, and they are all stubs."""
        if layout := self._parsed[0].layout:
            return layout.is_started
        definitions = self._wanted_definitions.values()
        return not definitions or not all(each.stub for each in definitions)

    @property
    def fits(self) -> bool:
        """Whether the file's functions accept as many arguments as the exercise passes."""
        wanted = self.exercise.wanted
        definitions = self._wanted_definitions
        return all(each.accepts(wanted[name].required) for name, each in definitions.items())


def exercises_named(path: str, course: Course) -> set[str]:
    """Return the ids of the exercises that a path names, as `ex03.py` or `exercise-03/` does.

    If several components of the path name an exercise, the last of them decides.
    """
    for part in reversed(path.split("/")):
        numbers = {int(digits) for digits in _EXERCISE_NUMBER.findall(part)}
        stems = normalise_name(part), normalise_name(part.partition(".")[0])
        named = {id for id in course.ids if normalise_name(id) in stems or number_of(id) in numbers}
        if named:
            return named
    return set()


@lru_cache(maxsize=1024)
def normalise_name(name: str) -> str:
    """Normalise a name, so that `word-count`, `word_count` and `Word Count` are equal."""
    return re.sub(r"[-_ ]+", " ", name.lower())


def without_solutions(files: Sequence[File], course: Course) -> list[File]:
    """Drop the course's `solutions/ID/` folders, in case a student has zipped a whole clone."""
    solution_folders = set()
    for file in files:
        found = re.fullmatch(r"((?:.*/)?solutions/([^/]+)/)test_[^/]*\.py", file.path)
        if found and found[2] in course.ids:
            solution_folders.add(found[1])
    prefixes = tuple(solution_folders)
    return [file for file in files if not file.path.startswith(prefixes)]


@dataclass(frozen=True)
class ChosenFile:
    """The file that was chosen as the answer, and what the student should know about the choice."""

    candidate: Candidate
    warnings: list[str]
    """A warning if other files could also have been the answer."""
    unread: list[Rejected]
    """The errors of files that could not be opened, and so might be the real answer."""


def choose(files: Sequence[File], exercise: Exercise, course: Course) -> ChosenFile:
    """Choose the file that answers an exercise. Raise Rejected if none does, or it is unclear."""
    files = _without_given_files(files, exercise)
    named = {file.path: exercises_named(file.path, course) for file in files}
    for_this_exercise = [file for file in files if exercise.id in named[file.path]]
    unnamed = [file for file in files if not named[file.path]]
    sources, refusals = read_sources(
        [*for_this_exercise, *unnamed] or files, {_expected_name(exercise)}
    )
    read = [Candidate(file, source, exercise) for file, source in sources]
    found = _likely_answers(read)
    if not found:
        found = [each for each in read if each.has_code_suffix]
        if len(found) != 1 or refusals:
            raise _nothing_found(files, refusals, exercise)
    found = _prefer(found, lambda each: each.language in exercise.forms)
    if len(found) == 1:
        return ChosenFile(found[0], [], unread(refusals))
    # If started work has this exercise's name in its path, a file without that name competes with
    # it only if the LMS received that file later.
    orders = [
        each.file.order for each in found if each.file in for_this_exercise and each.is_started
    ]
    last = max(orders, default=-1)
    rivals = [each for each in found if each.file in for_this_exercise or each.file.order > last]
    # A notebook that has the starter's name has that by default, so it puts no other aside.
    best, warnings = _choose_among(found if exercise.spec.is_notebook else rivals)
    if exercise.spec.is_notebook and any(e.is_started and e.content != best.content for e in found):
        best = replace(best, source=replace(best.source, doubts=tuple(warnings)))
    return ChosenFile(best, warnings, unread(refusals))


def _likely_answers(candidates: list[Candidate]) -> list[Candidate]:
    """Return the files with the strongest sign of being the answer, or [] if none has any sign.

    The signs are, from the strongest: the cells of a starter notebook, a function that the exercise
    asks for, a misspelling of its name, and the expected file name.
    """
    if most := max((each.likeness for each in candidates), default=0):
        return [each for each in candidates if each.likeness >= most * _NEARLY_AS_ALIKE]
    if found := [each for each in candidates if each.is_answer]:
        return found
    if found := [each for each in candidates if each.is_misspelt_answer]:
        return found
    return [each for each in candidates if each.has_expected_name]


def _expected_name(exercise: Exercise) -> str:
    return exercise.file.rpartition("/")[2]


def _without_given_files(files: Sequence[File], exercise: Exercise) -> Sequence[File]:
    """Drop tests, and handed-out files that are not for editing, from a student's files.

    If that would leave nothing, all are kept. If no other file is code, `test.py` is kept, because
    beginners do put their answer in it.
    """
    own = [file for file in files if not _is_test_or_given(file, exercise)]
    if not any(file.name.lower().endswith(CODE_SUFFIXES) for file in own):
        own += (file for file in files if file.name in ("test.py", "tests.py"))
    return own or files


def _is_test_or_given(file: File, exercise: Exercise) -> bool:
    """Return whether a file is a test, or a file of the exercise that is not meant to be edited."""
    spec, name = exercise.spec, file.original or file.name
    given = (*spec.files, *spec.visible_tests, *spec.shown_files, *spec.extras)
    is_given = any(f"/{file.path}".endswith(f"/{each}") or each == name for each in given)
    return name != _expected_name(exercise) and bool(is_given or _TEST_FILE.fullmatch(name))


def unread(refusals: Sequence[Rejected]) -> list[Rejected]:
    """Of the errors from reading a student's files, return those whose file may hold the answer.

    That is all of them, except for files that are empty or of a wrong format, such as a PDF.
    """
    return [each for each in refusals if each.obstacle not in ("wrong-format", "empty")]


def _choose_among(found: list[Candidate]) -> tuple[Candidate, list[str]]:
    """Return the best of several possible answers, and a warning that names the others.

    Raise Rejected if two different files are equally good.
    """
    distinct: dict[str, Candidate] = {}
    found = sorted(
        found, key=lambda each: (-each.file.order, not each.has_expected_name, each.file.path)
    )
    for each in found:
        distinct.setdefault(each.content, each)
    rivals = list(distinct.values())
    best = _prefer(rivals, lambda each: each.is_started)
    latest = best[0].file.order
    best = _prefer(best, lambda each: each.file.order == latest)
    best = _prefer(best, lambda each: each.has_expected_name)
    best = _prefer(best, lambda each: each.has_code_suffix)  # Rather than notes in a .txt file.
    best = _prefer(best, lambda each: each.fits)
    if not best[0].is_started:  # These are untouched starters, one for each language.
        return min(best, key=lambda each: each.language != each.exercise.language), []
    if len(best) > 1:
        paths = _list_paths([each.file for each in best])
        raise Rejected(
            "rival-files",
            f"These files differ, and each could be the answer: {paths}. "
            f"Hand in only one, or name the right one {best[0].exercise.spec.file[0]}.",
        )
    others = [each.file for each in rivals if each is not best[0]]
    warnings = [f"Graded {best[0].file.path}, and not {_list_paths(others)}."] if others else []
    return best[0], warnings


def _prefer(found: list[Candidate], test: Callable[[Candidate], bool]) -> list[Candidate]:
    """Return the candidates for which `test` returns true, or all of them if there are none."""
    return list(filter(test, found)) or found


def read_sources(
    files: Sequence[File], expected: Collection[str]
) -> tuple[list[tuple[File, Source]], list[Rejected]]:
    """Read the files that may be code. Return each with its source, and the errors of the rest.

    Files with an `expected` name are read first, because there is a limit on how much is read. An
    error is returned only for a file whose name suggests code, or a RAR or 7-Zip archive.
    """
    read = []
    refusals = []
    likely = [file for file in files if len(files) == 1 or _MAY_BE_CODE.fullmatch(file.name)]
    likely.sort(key=lambda file: (file.name not in expected, file.path.count("/"), file.size))
    room = MAX_TEXT_READ
    for count, file in enumerate(likely):
        is_code = file.name.lower().endswith(CODE_SUFFIXES) and file.name != "__init__.py"
        try:
            if room < 0 or count >= MAX_FILES_READ:
                refuse(file.path, "is one of too many files to search. Hand in fewer", "past-limit")
            source = read_source(file)
            read.append((file, source))
            room -= len(source.text)
        except Rejected as refusal:
            if is_code or file.name.lower().endswith((".rar", ".7z")):
                refusals.append(refusal)
    return read, refusals


def _nothing_found(files: Sequence[File], refusals: list[Rejected], exercise: Exercise) -> Rejected:
    """Return the error that best explains why none of a student's files answers the exercise.

    `refusals` are the errors that came from reading the files.
    """
    if refusals:
        return (unread(refusals) or refusals)[0]
    if not files:
        return Rejected("missing", f"There is no file here. Hand in {exercise.spec.file[0]}.")
    if not any(file.name.lower().endswith((".py", ".java")) for file in files):
        for file in files[:_MAX_FILES_DIAGNOSED]:
            try:
                read_source(file)
            except Rejected as refusal:
                refusals.append(refusal)
        if refusals:
            return (unread(refusals) or refusals)[0]
    wanted = " or ".join(exercise.wanted) or "the answer"
    return Rejected(
        "no-answer",
        f"No file defines {wanted}. Found {_list_paths(files)}. Hand in {exercise.spec.file[0]}.",
    )


def _list_paths(files: Sequence[File]) -> str:
    shown = ", ".join(file.path for file in files[:_MAX_PATHS_SHOWN])
    if len(files) > _MAX_PATHS_SHOWN:
        return f"{shown} and {len(files) - _MAX_PATHS_SHOWN} more"
    return shown
