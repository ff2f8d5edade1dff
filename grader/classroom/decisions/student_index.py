"""Finds the students whom a row of a teacher's list means."""

from collections.abc import Iterable, Mapping
from typing import TypeVar

from grader.classroom.decisions.lists import Decision
from grader.classroom.marks import Notice
from grader.classroom.names import plain_id, words
from grader.lms.downloads import Student

T = TypeVar("T")


class StudentIndex:
    def __init__(
        self, students: Iterable[Student], aliases: Mapping[Student, Iterable[str]] | None = None
    ) -> None:
        """`aliases` are what else the gradebook calls each student."""
        self._found: dict[tuple[str, str], dict[Student, None]] = {}
        for student in students:
            others = (("alias", plain_id(each)) for each in (aliases or {}).get(student, ()))
            for key in (*self._keys(student.id, student.name)[:3], *others):
                self._found.setdefault(key, {})[student] = None

    @staticmethod
    def _keys(id: str, name: str) -> list[tuple[str, str]]:
        name = " ".join(sorted(words(name)))
        return [("id", id), ("plain", plain_id(id)), ("name", name), ("alias", plain_id(id))]

    def candidates(self, text: str) -> list[Student]:
        keys = [key for key in self._keys(text, text) if key[1]]
        return list(next(filter(None, map(self._found.get, keys)), {}))

    def find(self, entry: Decision[T], notices: list[Notice]) -> Student | None:
        if len(found := self.candidates(entry.student)) == 1:
            return found[0]
        who = "could be several students" if found else "is nobody in this class"
        message = (
            f'{entry.place} was not applied: "{entry.student}" {who}. Use an id of grades.csv.'
        )
        notices.append(Notice("unmatched", message))
        return None
