"""The whole class: those who have handed in work, and those whom only the gradebook knows."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.classroom.decisions import lists
from grader.classroom.decisions.student_index import StudentIndex
from grader.classroom.marks import Notice
from grader.classroom.matching import Matcher, is_called
from grader.classroom.names import plain_id, readings
from grader.errors import UsageError
from grader.lms import canvas
from grader.lms.downloads import Student
from grader.lms.gradebooks import Gradebook, Person

_CANVAS_DUMMY = "Student, Test"


@dataclass
class Roster:
    shown: dict[Student, list[Student]]
    """From whoever the download names to who gets the mark: one student, or a group's members."""
    absent: list[Student] = field(default_factory=list)
    people: dict[Person, Student] = field(default_factory=dict)
    groups: dict[Student, list[Student]] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    all_matched: bool = True

    @property
    def students(self) -> list[Student]:
        return [*(each for own in self.shown.values() for each in own), *self.absent]

    @property
    def persons(self) -> dict[Student, Person]:
        return {student: person for person, student in self.people.items()}

    @property
    def aliases(self) -> dict[Student, tuple[str, ...]]:
        return {student: (person.id, *person.keys) for person, student in self.people.items()}

    def members_of(self, id: str) -> list[Student]:
        """Empty unless a group has this id."""
        return next((own for g, own in self.groups.items() if plain_id(g.id) == plain_id(id)), [])


def take_roster(students: Iterable[Student], book: Gradebook | None, folder: Path) -> Roster:
    roster = Roster({student: [student] for student in students})
    if book is None:
        if lists.matches(folder):
            unused = f"{lists.MATCHES} was not applied: it needs --gradebook."
            roster.notices.append(Notice("unmatched", unused))
        return roster
    matcher = Matcher(book)
    matching = matcher.match(roster.shown, told := _told(matcher, roster, folder))
    owners: dict[Student, list[Person]] = {}
    for person, student in matching.students.items():
        owners.setdefault(student, []).append(person)
    groups = {student for student, own in owners.items() if len(own) > 1} | matching.groups
    taken = {student.id for student in roster.shown if student not in groups}

    def listed(person: Person) -> Student:
        id = person.id if person.id not in taken else f"{person.id} (row {person.line.number})"
        taken.add(id)
        roster.people[person] = Student(id, person.name, book.system)
        return roster.people[person]

    for student, people in owners.items():
        if student in groups:
            roster.shown[student] = roster.groups[student] = list(map(listed, people))
            continue
        roster.people[people[0]] = shown = _named(student, people[0])
        roster.shown[student] = [shown]
        if student not in told and _may_be_a_group(student, people[0]):
            roster.all_matched = False
            message = (
                f'This is filed under "{student.name}", which may be a group. Only this student '
                f"gets the mark until {lists.MATCHES} has a row for each member."
            )
            roster.notices.append(Notice("unmatched", message, shown))
    for person in book.people:
        is_dummy = book.system == canvas.SYSTEM and person.name == _CANVAS_DUMMY
        if not (person in matching.students or person in matching.contested or is_dummy):
            roster.absent.append(listed(person))
    fix = f"The mark is not in the gradebook. Say whose it is in {lists.MATCHES}."
    for student, reason in sorted(matching.unmatched.items(), key=lambda pair: pair[0].id):
        roster.notices.append(Notice("unmatched", f"{reason} {fix}", student))
        roster.all_matched = False
    return roster


def _named(student: Student, person: Person) -> Student:
    """Canvas squeezes a name into one word, a plain download has none, and a zip may garble it."""
    is_garbled = person.name in readings(student.name)
    is_blind = not student.name or student.name in (person.alias, "Participant")
    is_poor = " " not in student.name and (not is_blind or student.keys)
    return (
        replace(student, name=person.name) if person.name and (is_poor or is_garbled) else student
    )


def _may_be_a_group(student: Student, person: Person) -> bool:
    """Canvas files a group's work under the group's name, and the id of one member."""
    is_named = student.system == canvas.SYSTEM and bool(student.name and person.name)
    looks_so = any(letter.isdigit() or letter == "_" for letter in student.name)
    looks_so = looks_so or any(word in student.name for word in ("group", "team"))
    return is_named and looks_so and not is_called(person, student.name)


def _told(matcher: Matcher, roster: Roster, folder: Path) -> dict[Student, list[Person]]:
    told: dict[Student, list[Person]] = {}
    index = StudentIndex(roster.shown)
    for entry in lists.matches(folder):
        if student := index.find(entry, roster.notices):
            people = matcher.named(entry.value)
            if len(people) != 1:
                raise UsageError(
                    f'{entry.place}: "{entry.value}" is {"several people" if people else "nobody"} '
                    "in the gradebook. Give their id or username there."
                )
            own = told.setdefault(student, [])
            own += [person for person in people if person not in own]
    return told
