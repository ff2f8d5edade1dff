"""Finds the lines of code that a teacher's comments are about, for the student's report."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.classroom.by_hand import CodePlace, Remark
from grader.classroom.handed_in.blocks import Block, blocks_of
from grader.classroom.handed_in.files import HandedIn
from grader.classroom.marks import Mark, MarkKey, Notice

_LINES_AROUND = 3
_MAX_LINE_LENGTH = 300


class LineComment(NamedTuple):
    """A remark, as it is shown under one line."""

    criterion: str
    remark: Remark
    shows_points: bool
    """Whether this is the remark's first line. Its points count once, so only that shows them."""


class ExcerptLine(NamedTuple):
    number: int
    """The number that the student sees in their editor. In a notebook, it is within the cell."""
    text: str
    comments: list[LineComment]


class Excerpt(NamedTuple):
    """Some lines of a file that follow each other, of which at least one has a comment."""

    heading: str
    lines: list[ExcerptLine]


@dataclass
class PlacedComments:
    """The comments on one mark that are at a line, with the code around them."""

    excerpts: list[Excerpt] = field(default_factory=list)
    placed: set[Remark] = field(default_factory=set)
    """The remarks that the excerpts show. A report lists the others above the code."""
    not_found: list[CodePlace] = field(default_factory=list)
    """The places that the work does not have."""


def place_comments(marks: Iterable[Mark], handed_in: HandedIn) -> dict[MarkKey, PlacedComments]:
    """Return the comments on lines, with their code, for each mark that has any."""
    with_places = (m for m in marks if any(each.places for _, each in m.hand.all_remarks))
    return {mark.key: _place(mark, handed_in) for mark in with_places}


def notices_on_places(
    marks: Iterable[Mark], placed: Mapping[MarkKey, PlacedComments]
) -> Iterator[Notice]:
    """Yield a message for the teacher on each comment whose file or line does not exist."""
    for mark in marks:
        for place in placed[mark.key].not_found if mark.key in placed else ():
            message = (
                f"A comment is for {place}, which this work does not have. The report shows it "
                "without the code. Correct its file or line in adjustments.csv."
            )
            yield Notice("decision", message, mark.student, mark.exercise)


def _place(mark: Mark, handed_in: HandedIn) -> PlacedComments:
    files, found = handed_in.files(mark), PlacedComments()
    code: dict[str, list[Block]] = {}
    comments: dict[tuple[str, Block], dict[int, list[LineComment]]] = {}
    for criterion, remark in mark.hand.all_remarks:
        shows_points = True
        for place in (each for each in remark.places if not each.is_outdated):
            file = files.find(place.file)
            if file and file.path not in code:
                code[file.path] = [each for each in blocks_of(file) if each.kind == "code"]
            blocks = code[file.path] if file else []
            block = next((each for each in blocks if place.line in _line_numbers(each)), None)
            if file is None or block is None:
                found.not_found.append(place)
                continue
            at_lines = comments.setdefault((file.path, block), {})
            comment = LineComment(criterion, remark, shows_points)
            at_lines.setdefault(place.line - block.first_line + 1, []).append(comment)
            found.placed.add(remark)
            shows_points = False
    for path, block in sorted(comments, key=lambda key: (key[0], key[1].first_line)):
        found.excerpts += _excerpts(path, block, comments[path, block])
    return found


def _line_numbers(block: Block) -> range:
    count = block.text.removesuffix("\n").count("\n") + 1
    return range(block.first_line, block.first_line + count)


def _excerpts(path: str, block: Block, comments: Mapping[int, list[LineComment]]) -> list[Excerpt]:
    """Return the parts of a block of code that are around these comments, given by line number."""
    heading = f"{path}, cell {block.cell}" if block.cell else path
    excerpts: list[Excerpt] = []
    for number, text in enumerate(block.text.removesuffix("\n").split("\n"), start=1):
        if any(abs(number - each) <= _LINES_AROUND for each in comments):
            if not excerpts or excerpts[-1].lines[-1].number != number - 1:
                excerpts.append(Excerpt(heading, []))
            line = ExcerptLine(number, text[:_MAX_LINE_LENGTH], comments.get(number, []))
            excerpts[-1].lines.append(line)
    return excerpts
