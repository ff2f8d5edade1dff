"""Lays papers out on printed pages.

A browser cannot put a name on each page that it prints, or start each student on a front side. So
the pages are divided here, by an estimate of each question's height.
"""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from grader.classroom.file_names import file_stems
from grader.classroom.papers.drawing import Numbered, Papers
from grader.results import Tree
from grader.student.lessons import pages

ALL, ONE_SIDED, EACH = "print-all.html", "print-one-sided.html", "students"
_TEMPLATE = Path(__file__).with_name("templates") / "paper.html"
# Heights in lines of half a centimetre, as paper.html has them. A page fits both A4 and Letter.
_PAGE, _TITLE, _GAP, _TREE, _STICKS, _ANSWER_BOX = 46, 2, 1, 8, 3, 3
_LETTERS_IN_A_LINE = 75


def files(papers: Papers, titles: Mapping[str, str]) -> Iterator[tuple[str, bytes]]:
    """`titles` are those of the exercises."""
    divided = {student: _pages_of(paper) for student, paper in papers.items()}

    def render(students: Sequence[object], is_two_sided: bool) -> bytes:
        values = {"students": students, "pages": divided, "titles": titles}
        return pages.render(_TEMPLATE, is_two_sided=is_two_sided, **values).encode()

    yield ALL, render(list(papers), is_two_sided=True)
    yield ONE_SIDED, render(list(papers), is_two_sided=False)
    stems = file_stems(student.id for student in papers)
    for student in papers:
        yield f"{EACH}/{stems[student.id]}.html", render([student], is_two_sided=False)


def _pages_of(paper: Sequence[Numbered]) -> list[list[Numbered]]:
    found: list[list[Numbered]] = []
    room = 0
    for each in paper:
        has_title = not found or found[-1][-1].exercise != each.exercise
        height = _height(each) + (_TITLE if has_title else 0)
        if not found or height > room:
            found.append([])
            room, height = _PAGE, _height(each) + _TITLE
        found[-1].append(each)
        room -= height
    return found


def _height(each: Numbered) -> int:
    text = sum(len(line) // _LETTERS_IN_A_LINE + 1 for line in each.question.ask.splitlines())
    picture = each.question.picture
    drawing = 0 if picture is None else _TREE if isinstance(picture, Tree) else _STICKS
    return max(text + drawing, _ANSWER_BOX) + _GAP
