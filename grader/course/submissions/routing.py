"""Works out which exercises a student's files answer, from their paths and their code.

If two exercises ask for a function with the same name, a file may be assigned to both.
"""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages import language_of
from grader.course.languages.base import Definition, Definitions
from grader.course.languages.python.outline import outline
from grader.course.languages.python.parsing import parse
from grader.course.languages.source import Rejected, Source
from grader.course.notebooks.layout import laid_out, likeness
from grader.course.submissions.candidates import exercises_named, read_sources, unread
from grader.course.submissions.files import File
from grader.errors import MIN_SIMILARITY, nearest

_MAX_NAMES_COMPARED = 100


@dataclass(frozen=True)
class Route:
    """The finding that one file answers an exercise."""

    path: str
    exercises: frozenset[str]
    """The id of the exercise. There are several ids if the file could be for any of them."""
    is_started: bool = True
    is_helper: bool = False
    """Whether the matching function only helps the student's answer to another exercise."""
    doubt: str = ""
    """A message if the file's path and its code point to different exercises, or else ""."""


@dataclass(frozen=True)
class Routing:
    """Which exercises each of one student's files answers, and whether any file was unreadable."""

    routes: Sequence[Route] = ()
    has_unread: bool = False
    """Whether some file could not be opened. Such a file might answer any exercise."""
    defines_anything: bool = False
    """Whether any of the files defines a function or a class."""


class _CodeFile:
    """One file of code, and the functions in it that some exercise asks for."""

    def __init__(
        self, file: File, source: Source, wanted: Definitions, evaluation_functions: Collection[str]
    ) -> None:
        self.file = file
        self.source = source
        self.language = language_of(source)
        self._wanted = wanted
        self.defined = self.language.names_defined(source.text)
        self.functions = {name: name for name in wanted if name in self.defined}
        """The student's name for each wanted function that the file defines, by wanted name."""
        # If the file has one wanted name exactly, its other names may differ from a wanted one only
        # in case and underscores, as `bestMove` does. Otherwise any misspelling counts.
        min_similarity = 1.0 if self.functions.keys() - evaluation_functions else MIN_SIMILARITY
        for own in sorted(self.defined - set(wanted))[:_MAX_NAMES_COMPARED]:
            if name := nearest(own, wanted, min_similarity):
                self.functions.setdefault(name, own)

    @cached_property
    def _parsed(self) -> tuple[Source, Definitions] | None:
        try:
            return self.language.read(self.source, self._wanted)
        except Rejected:
            return None

    @property
    def _text(self) -> str:
        return self._parsed[0].text if self._parsed else ""

    @cached_property
    def clearly_has_no_stub(self) -> bool:
        """Whether a quick text search, which avoids parsing, shows that no function is a stub."""
        text = self.source.text
        functions = len(re.findall(r"(?m)^def ", text))
        returning = len(re.findall(r"(?m)^def [^\n]*\n(?:[ \t][^\n]*\n|\n)*?[ \t]+return \w", text))
        is_stubbed = re.search(r"NotImplementedError|\bpass\b|\.\.\.|return None", text)
        return not is_stubbed and functions > 0 and returning == functions

    def definition(self, name: str) -> Definition | None:
        """Return the file's definition of a function that an exercise asks for, or None.

        If the file has a syntax error, only the function's `def` line is parsed.
        """
        own = self.functions[name]
        if self._parsed:
            return self._parsed[1].get(own)
        header = re.search(rf"def\s+{own}\s*\([^()]{{0,500}}\)", self.source.text)
        try:
            return outline(parse(f"{header[0]}: return 0")).get(own) if header else None
        except SyntaxError:
            return None

    def used_as(self, name: str) -> set[str]:
        """Return how the function `name` uses its first parameter.

        The set has "number", "sequence", both or neither.
        """
        return self.language.first_parameter(self._text, self.functions[name])

    def is_called_by(self, name: str, others: Collection[str]) -> bool:
        """Return whether any function in `others` calls the function `name`, directly or not."""
        uses = self.language.uses(self._text)
        reached: set[str] = set()
        pending = [self.functions[other] for other in others]
        while pending:
            new = uses.get(pending.pop(), set()) - reached
            reached |= new
            pending += new
        return self.functions[name] in reached


class Router:
    """Works out which exercises students' files answer. One router serves a whole class."""

    def __init__(self, course: Course, exercises: Sequence[Exercise]) -> None:
        self._course = course
        self._exercises = {exercise.id: exercise for exercise in exercises}
        self._exercises_wanting: dict[str, set[str]] = {}
        self._wanted = {
            name: definition for each in exercises for name, definition in each.wanted.items()
        }
        plays = (play for each in exercises for play in each.spec.play)
        self._evaluation_functions = {play.function for play in plays if play.gives == "evaluation"}
        """The names of wanted functions that evaluate a game state, such as `evaluate`.

        Any search may have one, so it is no evidence for an exercise if the file has another
        answer.
        """
        for exercise in exercises:
            for name in exercise.wanted:
                self._exercises_wanting.setdefault(name, set()).add(exercise.id)

    def routes(self, files: Sequence[File], titles: Sequence[str], folder: str) -> Routing:
        """Return the exercises that each of one student's files answers.

        `titles` are the names of the assignment and of the download, which may name an exercise.
        `folder` is the exercise under which the teacher has filed these files, or "".
        """
        forms = (form for each in self._exercises.values() for form in each.forms.values())
        expected = {name.rpartition("/")[2] for form in forms for name in form.parts}
        sources, refusals = read_sources(files, expected)
        code_files = {
            file.path: _CodeFile(file, source, self._wanted, self._evaluation_functions)
            for file, source in sources
        }
        named = {
            file.path: exercises_named(f"{folder}/{file.path}", self._course) for file in files
        }
        # The exercises for which a file has both the right path and a wanted function.
        answered = {
            id
            for path, code in code_files.items()
            for id in named[path]
            if any(id in self._exercises_wanting[name] for name in code.functions)
        }
        routes: list[Route] = []
        for file in files:
            code = code_files.get(file.path)
            ids = named[file.path] & self._exercises.keys()
            if code and (starters := self._notebooks_like(code.source)):
                routes.append(self._route_of_notebook(code, starters & ids or starters))
            elif code and code.functions and not ids & answered:
                routes += self._routes_by_content(code, code_files, titles, ids)
            else:
                if not ids:
                    ids = self._script_exercise_named(file.original or file.name)
                routes += (self._route_by_name(file, code, id) for id in ids)
        return Routing(
            routes,
            has_unread=bool(unread(refusals)),
            defines_anything=any(code.defined for code in code_files.values()),
        )

    def _notebooks_like(self, source: Source) -> set[str]:
        """Return the ids of the notebook exercises whose starters a file is most like, if any."""
        shares = {
            id: likeness(source, each.plan)
            for id, each in self._exercises.items()
            if source.signs and each.spec.is_notebook
        }
        most = max(shares.values(), default=0)
        return {id for id, share in shares.items() if share and share == most}

    def _route_of_notebook(self, code: _CodeFile, ids: set[str]) -> Route:
        """Assign a notebook to the exercise whose starter it is a copy of, which is among `ids`."""
        names = code.file.name, code.file.original
        ids = {id for id in ids if self._exercises[id].file in names} or ids
        layout = laid_out(code.source, self._exercises[min(ids)].plan).layout
        return Route(code.file.path, frozenset(ids), bool(layout and layout.is_started))

    def _script_exercise_named(self, name: str) -> set[str]:
        """Return a set with the id of the exercise whose answer is a script with this file name.

        The set is empty unless exactly one exercise uses the name, and that one asks for no
        function.
        """
        found = [each for each in self._exercises.values() if each.file.rpartition("/")[2] == name]
        return {found[0].id} if len(found) == 1 and not found[0].wanted else set()

    def _route_by_name(self, file: File, code: _CodeFile | None, id: str) -> Route:
        """Assign a file to the exercise `id`, which its path names.

        If its code looks more like the answer to another exercise, the returned `Route` says so.
        """
        route = Route(file.path, frozenset({id}), self._is_started(code, id))
        if code is None:
            return route
        for name in code.functions:
            if id not in self._exercises_wanting[name]:
                continue
            ids = self._narrow_down(code, name, ())
            if id not in ids:
                doubt = f"{file.path} is named for {id}, but its {name} looks like {min(ids)}'s."
                return replace(route, doubt=doubt)
        return route

    def _is_started(self, code: _CodeFile | None, id: str) -> bool:
        """Return whether a file holds work on an exercise, and not only stubs or the starter."""
        if code is None:
            return False
        if names := [name for name in code.functions if id in self._exercises_wanting[name]]:
            own = map(code.definition, names)
            return code.clearly_has_no_stub or not all(each and each.stub for each in own)
        return any(
            form.file.rpartition("/")[2] in (code.file.name, code.file.original)
            and not form.is_starter(code.source.text)
            for form in self._exercises[id].forms.values()
        )

    def _routes_by_content(
        self,
        code: _CodeFile,
        code_files: Mapping[str, _CodeFile],
        titles: Sequence[str],
        misnamed: set[str],
    ) -> Iterator[Route]:
        """Yield a `Route` for each exercise that a file answers, going by the functions it defines.

        `misnamed` are the exercises that the file's path names, although it does not answer them.
        """
        found = {name: self._narrow_down(code, name, titles) for name in code.functions}
        stem = re.escape(code.file.name.partition(".")[0])
        is_imported = any(
            other.functions.keys() - found.keys()
            and re.search(rf"^[ \t]*(from|import) +{stem}\b", other.source.text, re.MULTILINE)
            for other in code_files.values()
        )
        for ids in set(found.values()):
            own = [name for name in found if found[name] == ids]
            others = found.keys() - own
            is_helper = is_imported or (
                bool(others) and all(self._is_helper(code, name, others) for name in own)
            )
            route = Route(code.file.path, ids, self._is_started(code, min(ids)), is_helper)
            if misnamed:
                doubt = f"{route.path} is named for {min(misnamed)}, but defines {own[0]}."
                route = replace(route, doubt=doubt)
            yield route

    def _is_helper(self, code: _CodeFile, name: str, others: Collection[str]) -> bool:
        """Return whether the function `name` is only a helper for the functions in `others`.

        If so, it is a coincidence that some exercise asks for a function with that name.
        """

        def fits(name: str) -> bool:
            own = code.definition(name)
            wanted = (self._exercises[id].wanted[name] for id in self._exercises_wanting[name])
            return own is not None and any(own.accepts(each.required) for each in wanted)

        if name in self._evaluation_functions and not any(
            id in code.source.text for id in self._exercises_wanting[name]
        ):
            return True
        return code.is_called_by(name, others) or (not fits(name) and any(map(fits, others)))

    def _narrow_down(self, code: _CodeFile, name: str, titles: Sequence[str]) -> frozenset[str]:
        """Of the exercises that ask for a function, return those that fit this file best."""
        rivals = self._exercises_wanting[name]
        if len(rivals) == 1:
            return frozenset(rivals)
        own = code.definition(name)
        mentioned = {id for id in rivals if id in code.source.text}

        def shared_parameters(exercise: Exercise) -> int:
            if own is None:
                return 0
            return len(set(exercise.wanted[name].parameters or ()) & set(own.parameters or ()))

        # Each of these scores an exercise. They are ordered from the strongest evidence down.
        tests: list[Callable[[Exercise], int]] = [
            lambda exercise: code.language in exercise.forms,
            lambda exercise: sum(
                self._exercises_wanting[other] == {exercise.id} for other in code.functions
            ),
            shared_parameters,
            lambda exercise: own is None or own.accepts(exercise.wanted[name].required),
            lambda exercise: exercise.id in mentioned,
            lambda exercise: code.file.name in exercise.spec.file,
            lambda exercise: exercise.id in self.titled(titles),
            lambda exercise: bool(code.used_as(name) & _first_argument_kinds(exercise, name)),
        ]
        for test in tests:
            if len(rivals) == 1:
                break
            scores = {id: test(self._exercises[id]) for id in rivals}
            rivals = {id for id in rivals if scores[id] == max(scores.values())}
        return frozenset(rivals)

    def titled(self, titles: Sequence[str]) -> set[str]:
        """Return the ids of the exercises that a title, such as "Exercise 3", names.

        The titles are those of an LMS's assignment or download. The first that names any exercise
        is used.
        """
        for title in titles:
            if ids := exercises_named(title, self._course):
                return ids
        return set()


def _first_argument_kinds(exercise: Exercise, function: str) -> set[str]:
    """Return the kinds of first argument that an exercise's examples pass to a function.

    The set has "number", "sequence", both or neither.
    """
    kinds = set()
    for example in exercise.spec.examples:
        if example.call and example.call.function == function:
            args, _ = example.call.arguments()
            if args:
                kinds.add("number" if isinstance(args[0], (int, float)) else "sequence")
    return kinds
