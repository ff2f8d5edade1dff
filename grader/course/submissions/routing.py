"""Which exercises a student's files answer. Where two share a function's name, it may not know."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from grader.course.catalogue import Course
from grader.course.exercise import Exercise
from grader.course.languages.base import Definition, Definitions
from grader.course.languages.python.outline import outline
from grader.course.languages.python.parsing import parse
from grader.course.languages.source import Rejected, Source
from grader.course.submissions.candidates import exercises_named, read_sources, unread
from grader.course.submissions.files import File
from grader.errors import NEAR, nearest


@dataclass(frozen=True)
class Route:
    path: str
    exercises: frozenset[str]
    """More than one if the file could be for any of them."""
    is_started: bool = True
    is_helper: bool = False
    """Whether the function only serves another exercise's answer."""
    doubt: str = ""


@dataclass(frozen=True)
class Routing:
    routes: Sequence[Route] = ()
    has_unread: bool = False
    """Whether some file could not be looked into, which may answer any exercise."""
    defines_anything: bool = False


class _Text:
    def __init__(
        self, file: File, source: Source, wanted: Definitions, helpers: Collection[str]
    ) -> None:
        self.file, self.source, self._wanted = file, source, wanted
        self.defined = defined = source.language.names_defined(source.text)
        self.functions = {name: name for name in wanted if name in defined}
        """From each wanted name to the one that the student gave it."""
        # Beside an exact name, only a slip of case or underscores counts: `bestMove`.
        likeness = 1.0 if self.functions.keys() - helpers else NEAR
        for own in sorted(defined - set(wanted))[:100]:
            if name := nearest(own, wanted, likeness):
                self.functions.setdefault(name, own)

    @cached_property
    def _read(self) -> tuple[Source, Definitions] | None:
        try:
            return self.source.language.read(self.source, self._wanted)
        except Rejected:
            return None

    @property
    def _text(self) -> str:
        return self._read[0].text if self._read else ""

    @cached_property
    def is_plainly_written(self) -> bool:
        """Whether it has no stub, as far as can be told without parsing it, which is slow."""
        text = self.source.text
        returns = len(re.findall(r"(?m)^def [^\n]*\n(?:[ \t][^\n]*\n|\n)*?[ \t]+return \w", text))
        is_stubbed = re.search(r"NotImplementedError|\bpass\b|\.\.\.|return None", text)
        return not is_stubbed and 0 < returns == text.count("\ndef ") + text.startswith("def ")

    def definition(self, name: str) -> Definition | None:
        own = self.functions[name]
        if self._read:
            return self._read[1].get(own)
        header = re.search(rf"def\s+{own}\s*\([^()]{{0,500}}\)", self.source.text)
        try:
            return outline(parse(f"{header[0]}: return 0")).get(own) if header else None
        except SyntaxError:
            return None

    def used_as(self, name: str) -> set[str]:
        return self.source.language.first_parameter(self._text, self.functions[name])

    def serves(self, name: str, others: Collection[str]) -> bool:
        """Whether a function is called by one of `others`, directly or not."""
        uses = self.source.language.uses(self._text)
        reached: set[str] = set()
        pending = [self.functions[other] for other in others]
        while pending:
            new = uses.get(pending.pop(), set()) - reached
            reached |= new
            pending += new
        return self.functions[name] in reached


class Router:
    def __init__(self, course: Course, exercises: Sequence[Exercise]) -> None:
        self._course = course
        self._exercises = {exercise.id: exercise for exercise in exercises}
        self._wanting: dict[str, set[str]] = {}
        self._wanted = {name: d for each in exercises for name, d in each.wanted.items()}
        plays = (play for each in exercises for play in each.spec.play)
        self._helpers = {play.function for play in plays if play.gives == "evaluation"}
        """Any search may have an `evaluate`, so beside another answer it is no evidence."""
        for exercise in exercises:
            for name in exercise.wanted:
                self._wanting.setdefault(name, set()).add(exercise.id)

    def routes(self, files: Sequence[File], titles: Sequence[str], folder: str) -> Routing:
        """`titles` are those of the assignment and the download, which may name an exercise.

        `folder` is the exercise under which the teacher has filed these, if any.
        """
        forms = (form for each in self._exercises.values() for form in each.forms.values())
        expected = {name.rpartition("/")[2] for form in forms for name in form.parts}
        sources, refusals = read_sources(files, expected)
        texts = {
            file.path: _Text(file, source, self._wanted, self._helpers) for file, source in sources
        }
        named = {f.path: exercises_named(f"{folder}/{f.path}", self._course) for f in files}
        answered = {
            id
            for path, text in texts.items()
            for id in named[path]
            if any(id in self._wanting[name] for name in text.functions)
        }
        routes: list[Route] = []
        for file in files:
            text, ids = texts.get(file.path), named[file.path] & self._exercises.keys()
            if text and text.functions and not ids & answered:
                routes += self._by_content(text, texts, titles, ids)
            else:
                ids = ids or self._scripts_called(file.original or file.name)
                routes += (self._by_name(file, text, id) for id in ids)
        return Routing(routes, bool(unread(refusals)), any(t.defined for t in texts.values()))

    def _scripts_called(self, name: str) -> set[str]:
        """An exercise that asks for no function is known only by its file's name."""
        found = [e for e in self._exercises.values() if e.file.rpartition("/")[2] == name]
        return {found[0].id} if len(found) == 1 and not found[0].wanted else set()

    def _by_name(self, file: File, text: _Text | None, id: str) -> Route:
        route = Route(file.path, frozenset({id}), self._begun(text, id))
        for name in text.functions if text else ():
            if (
                text
                and id in self._wanting[name]
                and id not in (ids := self._narrow(text, name, ()))
            ):
                doubt = f"{file.path} is named for {id}, but its {name} looks like {min(ids)}'s."
                return replace(route, doubt=doubt)
        return route

    def _begun(self, text: _Text | None, id: str) -> bool:
        if text is None:
            return False
        if names := [name for name in text.functions if id in self._wanting[name]]:
            own = map(text.definition, names)
            return text.is_plainly_written or not all(each and each.stub for each in own)
        return any(
            form.file.rpartition("/")[2] in (text.file.name, text.file.original)
            and not form.is_starter(text.source.text)
            for form in self._exercises[id].forms.values()
        )

    def _by_content(
        self, text: _Text, texts: Mapping[str, _Text], titles: Sequence[str], misnamed: set[str]
    ) -> Iterator[Route]:
        found = {name: self._narrow(text, name, titles) for name in text.functions}
        stem = re.escape(text.file.name.partition(".")[0])
        is_imported = any(
            other.functions.keys() - found.keys()
            and re.search(rf"^[ \t]*(from|import) +{stem}\b", other.source.text, re.MULTILINE)
            for other in texts.values()
        )
        for ids in set(found.values()):
            own = [name for name in found if found[name] == ids]
            others = found.keys() - own
            route = Route(
                text.file.path,
                ids,
                self._begun(text, min(ids)),
                is_imported or (bool(others) and all(self._helps(text, n, others) for n in own)),
            )
            if misnamed:
                doubt = f"{route.path} is named for {min(misnamed)}, but defines {own[0]}."
                route = replace(route, doubt=doubt)
            yield route

    def _helps(self, text: _Text, name: str, others: Collection[str]) -> bool:
        """Whether a function is there for the sake of `others`, and only shares a task's name."""

        def fits(name: str) -> bool:
            own = text.definition(name)
            wanted = (self._exercises[id].wanted[name] for id in self._wanting[name])
            return own is not None and any(own.accepts(each.required) for each in wanted)

        if name in self._helpers and not any(id in text.source.text for id in self._wanting[name]):
            return True
        return text.serves(name, others) or (not fits(name) and any(map(fits, others)))

    def _narrow(self, text: _Text, name: str, titles: Sequence[str]) -> frozenset[str]:
        """The exercises that a function may be for, after each kind of evidence in turn."""
        rivals = self._wanting[name]
        if len(rivals) == 1:
            return frozenset(rivals)
        own = text.definition(name)
        mentioned = {id for id in rivals if id in text.source.text}

        def shared_parameters(exercise: Exercise) -> int:
            due = exercise.wanted[name].parameters or ()
            return len(set(due).intersection((own and own.parameters) or ()))

        tests: list[Callable[[Exercise], int]] = [
            lambda exercise: text.source.language in exercise.forms,
            lambda exercise: sum(self._wanting[other] == {exercise.id} for other in text.functions),
            shared_parameters,
            lambda exercise: own is None or own.accepts(exercise.wanted[name].required),
            lambda exercise: exercise.id in mentioned,
            lambda exercise: text.file.name in exercise.spec.file,
            lambda exercise: exercise.id in self.titled(titles),
            lambda exercise: bool(text.used_as(name) & _given_as(exercise, name)),
        ]
        for test in tests:
            if len(rivals) == 1:
                break
            scores = {id: test(self._exercises[id]) for id in rivals}
            rivals = {id for id in rivals if scores[id] == max(scores.values())}
        return frozenset(rivals)

    def titled(self, titles: Sequence[str]) -> set[str]:
        """The exercises that the first telling title names."""
        return next(filter(None, (exercises_named(each, self._course) for each in titles)), set())


def _given_as(exercise: Exercise, function: str) -> set[str]:
    """What the exercise's examples pass as the first argument."""
    calls = [each.call for each in exercise.spec.examples if each.call]
    firsts = [arg for call in calls if call.function == function for arg in call.arguments()[0][:1]]
    return {"number" if isinstance(arg, (int, float)) else "sequence" for arg in firsts}
