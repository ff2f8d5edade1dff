"""Finds the students of a download in a gradebook. What is not certain is left unmatched."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from grader.classroom.names import plain_id, readings, spellings, words
from grader.lms import brightspace, moodle
from grader.lms.downloads import Student
from grader.lms.gradebooks import Gradebook, Person

# How sure a match is. Of two students who match one person, only a surer one counts.
_BY_TEACHER, _BY_ID, _BY_NAME, _BY_LIKENESS, _BY_GROUP = range(5)


@dataclass
class Matching:
    students: dict[Person, Student] = field(default_factory=dict)
    unmatched: dict[Student, str] = field(default_factory=dict)
    """With the reason."""
    contested: set[Person] = field(default_factory=set)
    """Those whose work may be among the unmatched."""
    groups: set[Student] = field(default_factory=set)
    """Those who were matched by the name of a group."""


class _Index:
    def __init__(self, people: Iterable[Person], keys: Callable[[Person], Iterable[str]]) -> None:
        self._people: dict[str, list[Person]] = {}
        for person in people:
            for key in filter(None, keys(person)):
                self._people.setdefault(key, []).append(person)

    def find(self, keys: Iterable[str]) -> list[Person]:
        found = {person for key in keys for person in self._people.get(key, ())}
        return sorted(found, key=lambda person: person.line.number)


class Matcher:
    def __init__(self, book: Gradebook) -> None:
        self._system = book.system
        self._exact = _Index(book.people, lambda person: [person.id])
        self._ids = _Index(book.people, lambda person: [plain_id(person.id)])
        self._keys = _Index(book.people, lambda person: map(plain_id, person.keys))
        self._mailboxes = _Index(
            book.people, lambda person: (plain_id(key.partition("@")[0]) for key in person.keys)
        )
        self._names = _Index(book.people, lambda person: spellings(person.name, keep_accents=True))
        self._alike = _Index(book.people, lambda person: spellings(person.name, keep_accents=False))
        self._groups = _Index(
            book.people, lambda person: ("".join(words(e)) for e in person.groups)
        )

    def named(self, text: str) -> list[Person]:
        """Those whom a teacher may mean by an id, a username or a name."""
        return (
            self._by_id(text)
            or self._keys.find([plain_id(text)])
            or self._names.find(spellings(text, keep_accents=True))
        )

    def match(self, students: Iterable[Student], told: Mapping[Student, list[Person]]) -> Matching:
        matching = Matching()
        claims: dict[Person, list[tuple[int, Student]]] = {}
        for student in students:
            rank, people = (_BY_TEACHER, told[student]) if student in told else self._find(student)
            if not people:
                matching.unmatched[student] = "Nobody in the gradebook matches." + (
                    " If this is a group, the worksheet names nobody as its member."
                    * (student.system == self._system == moodle.SYSTEM)
                )
                if namesakes := self._names.find(spellings(student.name, keep_accents=True)):
                    matching.contested.update(namesakes)
                    matching.unmatched[student] = (
                        f"The gradebook has {_either(namesakes)}, with another id. "
                        "It may be the export of another assignment."
                    )
            elif len(people) > 1 and rank not in (_BY_TEACHER, _BY_GROUP):
                matching.unmatched[student] = f"This could be {_either(people)}."
                matching.contested.update(people)
            else:
                for person in people:
                    claims.setdefault(person, []).append((rank, student))
        for person, rivals in claims.items():
            best = [student for rank, student in rivals if rank == min(r for r, _ in rivals)]
            if len(best) == 1:
                matching.students[person] = best[0]
            else:
                matching.contested.add(person)
        matched = set(matching.students.values())
        matching.groups = matched & {s for own in claims.values() for r, s in own if r == _BY_GROUP}
        for person, rivals in claims.items():
            for student in {student for _, student in rivals} - matched:
                ids = ", ".join(rival.id for _, rival in rivals)
                reason = f"Several submissions ({ids}) could belong to {_either([person])}."
                reason += " If one is no longer wanted, remove it and add --forget with its id."
                matching.unmatched[student] = reason
        return matching

    def _by_id(self, id: str) -> list[Person]:
        return self._exact.find([id]) or self._ids.find([plain_id(id)])

    def _find(self, student: Student) -> tuple[int, list[Person]]:
        # Brightspace's downloads have an id that its gradebooks lack.
        if student.system == self._system != brightspace.SYSTEM:
            people = self._by_id(student.id)
            if self._system != moodle.SYSTEM:
                return _BY_ID, people
            # In a group's download, the number is the group's, and may be a participant's too.
            if people := [person for person in people if is_called(person, student.name)]:
                return _BY_ID, people
            return _BY_GROUP, self._group_named(readings(student.name))
        keys = [plain_id(key) for key in student.keys]
        for key in keys:
            if people := self._keys.find([key]):
                return _BY_ID, people
        if people := self._names.find(spellings(student.name, keep_accents=True)):
            narrowed = [person for person in people if plain_id(person.id) in keys]
            return _BY_NAME, narrowed or people
        alike = (
            self._alike.find(spellings(student.name, keep_accents=False))
            or self._ids.find(keys)
            or self._mailboxes.find(keys)
            or self._keys.find(key.partition("@")[0] for key in keys)
            or self._names.find(s for each in readings(student.name) for s in spellings(each, True))
        )
        if alike or self._system == moodle.SYSTEM:
            return _BY_LIKENESS, alike
        return _BY_GROUP, self._group_named(student.keys)

    def _group_named(self, names: Iterable[str]) -> list[Person]:
        return self._groups.find("".join(words(name)) for name in names)


def is_called(person: Person, name: str) -> bool:
    """Older group downloads put the group's name in front of the participant's."""
    own = words(person.name)
    return any(
        "".join(given := words(each)) in ("".join(words(person.alias)), "participant")
        or spellings(person.name, False) & spellings(each, False)
        or (own and given[-len(own) :] == own)
        for each in readings(name)
    )


def _either(people: Sequence[Person]) -> str:
    return " or ".join(f"{person.name} ({person.id})".strip() for person in people[:5])
