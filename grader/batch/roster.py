"""The whole class: those in the download, and those whom only the gradebook knows."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from grader.batch.gradebooks.matching import Matcher
from grader.batch.gradebooks.model import Gradebook, Person
from grader.batch.model import Notice
from grader.batch.policy import lists
from grader.batch.policy.applying import Roll
from grader.errors import UsageError
from grader.submissions.downloads import canvas
from grader.submissions.downloads.model import Student

_CANVAS_DUMMY = "Student, Test"


@dataclass
class Roster:
    shown: dict[Student, Student]
    """From a student of the download to the same one, with the gradebook's fuller name."""
    absent: list[Student] = field(default_factory=list)
    people: dict[Person, Student] = field(default_factory=dict)
    notices: list[Notice] = field(default_factory=list)
    all_matched: bool = True

    @property
    def students(self) -> list[Student]:
        return [*self.shown.values(), *self.absent]


def take_roster(students: Iterable[Student], book: Gradebook | None, folder: Path) -> Roster:
    roster = Roster({student: student for student in students})
    if book is None:
        return roster
    matcher = Matcher(book)
    matching = matcher.match(roster.shown, _told(matcher, roster, folder))
    owners: dict[Student, list[Person]] = {}
    for person, student in matching.students.items():
        owners.setdefault(student, []).append(person)
    for student, people in owners.items():
        # Canvas squeezes a name into one word, and a plain download has none.
        if len(people) == 1 and people[0].name and student.name.count(" ") == 0:
            is_blind = not student.name or student.name in (people[0].alias, "Participant")
            if not is_blind or student.keys:
                roster.shown[student] = replace(student, name=people[0].name)
    taken = {student.id for student in roster.shown}
    for person in book.people:
        if person in matching.students:
            roster.people[person] = roster.shown[matching.students[person]]
        elif person not in matching.contested and not _is_dummy(person, book):
            id = person.id if person.id not in taken else f"{person.id} (row {person.line.number})"
            taken.add(id)
            roster.people[person] = Student(id, person.name, book.system)
            roster.absent.append(roster.people[person])
    fix = f"The mark is not in the gradebook. Say whose it is in {lists.MATCHES}."
    for student, reason in sorted(matching.unmatched.items(), key=lambda pair: pair[0].id):
        roster.notices.append(Notice("unmatched", f"{reason} {fix}", student))
    roster.all_matched = not matching.unmatched
    return roster


def _is_dummy(person: Person, book: Gradebook) -> bool:
    return book.system == canvas.SYSTEM and person.name == _CANVAS_DUMMY


def _told(matcher: Matcher, roster: Roster, folder: Path) -> dict[Student, list[Person]]:
    told: dict[Student, list[Person]] = {}
    roll = Roll(roster.shown)
    for entry in lists.matches(folder):
        if student := roll.find(entry, roster.notices):
            people = matcher.named(entry.value)
            if len(people) != 1:
                raise UsageError(
                    f'{entry.place}: "{entry.value}" is {"several people" if people else "nobody"} '
                    "in the gradebook. Give their id or username there."
                )
            own = told.setdefault(student, [])
            own += [person for person in people if person not in own]
    return told
