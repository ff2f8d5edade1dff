"""Finds where the teacher's tests belong among the cells of a student's notebook.

The student's cells are matched with the starter's, by their metadata or else by their text. A test
runs where the student has its cell. If that is gone, it runs before the next cell that is matched.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from grader.course.languages.source import CellSigns, Layout, Source
from grader.course.notebooks.plan import Place, Plan, digest_of

_MIN_LIKENESS = 0.3


def likeness(source: Source, plan: Plan) -> float:
    """Return the share of the starter's cells that a notebook has, or 0 if that is small."""
    share = len(_match(source.signs, plan.places)) / max(len(plan.places), 1)
    return share if share >= _MIN_LIKENESS else 0


def laid_out(source: Source, plan: Plan) -> Source:
    """Return a student's notebook with its `layout`, and without their copies of the tests."""
    signs, places = source.signs, plan.places
    matches = _match(signs, places)
    changed = {
        index for index, cell in matches.items() if signs[cell - 1].text not in places[index].texts
    }
    is_replaced = [
        place.role == "test"
        or (place.role == "fixed" and (index in changed or index not in matches))
        for index, place in enumerate(places)
    ]
    steps = []
    for index, place in enumerate(places):
        if place.tests or (place.role == "fixed" and is_replaced[index]):
            steps.append((index, _position(index, matches, len(signs))))

    dropped = [cell for index, cell in matches.items() if is_replaced[index]]
    warnings = [
        f"{source.name}, cell {cell}: this is your teacher's cell, so changes to it do not count."
        for index, cell in matches.items()
        if is_replaced[index] and index in changed
    ]
    layout = Layout(
        tuple(steps),
        tuple(_cells_marked_by_hand(places, matches, len(signs))),
        digest_of(" ".join(each.text for each in signs if not each.is_code)),
        _is_started(source, places, matches, changed),
    )
    text = _with_cells_blanked(source, dropped)
    return replace(source, text=text, warnings=(*source.warnings, *warnings), layout=layout)


def _match(signs: Sequence[CellSigns], places: Sequence[Place]) -> dict[int, int]:
    """Return the number of the student's cell for each place that has one, by the place's index.

    If several cells have the same key, the last counts. A text counts only if just one place and
    one cell have it.
    """
    by_key = {key: number for number, each in enumerate(signs, start=1) for key in each.keys}
    matches = {}
    for index, place in enumerate(places):
        if key := next((key for key in place.keys if key in by_key), None):
            matches[index] = by_key[key]
    taken = {cell for index, cell in matches.items() if places[index].texts}
    by_text = {each.text: number for number, each in enumerate(signs, start=1)}
    in_notebook = Counter(each.text for each in signs)
    in_starter = Counter(text for place in places for text in set(place.texts))
    for index, place in enumerate(places):
        for text in filter(None, place.texts):
            if in_notebook[text] == in_starter[text] == 1 and by_text[text] not in taken:
                matches.setdefault(index, by_text[text])
    return matches


def _position(index: int, matches: dict[int, int], cell_count: int) -> int:
    """Return the number of the student's cell after which the tests at a place run."""
    if index in matches:
        return matches[index]
    above = _nearest_above(index, matches)
    below = (matches[later] for later in sorted(matches) if later > index)
    return next((cell - 1 for cell in below if cell > above), cell_count)


def _nearest_above(index: int, matches: dict[int, int]) -> int:
    """Return the student's cell for the nearest matched place above this one, or else 0."""
    earlier = [each for each in matches if each < index]
    return matches[max(earlier)] if earlier else 0


def _cells_marked_by_hand(
    places: Sequence[Place], matches: dict[int, int], cell_count: int
) -> Iterator[tuple[str, int]]:
    """Yield the name of each answer that is marked by hand, with the number of its cell.

    If its cell is not recognised, that is the one below the nearest cell above that is.
    """
    for index, place in enumerate(places):
        if place.criterion and (index in matches or (above := _nearest_above(index, matches))):
            yield place.criterion, matches.get(index) or min(above + 1, cell_count)


def _is_started(
    source: Source, places: Sequence[Place], matches: dict[int, int], changed: set[int]
) -> bool:
    """Return whether the student has changed an answer, or has code that the starter has not.

    Added prose does not count, because the starters that nbgrader and Otter make have some.
    """
    if not source.signs or any(places[each].role == "answer" for each in changed):
        return True
    known = {text for place in places for text in place.texts}
    tests = {cell for index, cell in matches.items() if places[index].role == "test"}
    answers = [matches.get(index) for index, each in enumerate(places) if each.role == "answer"]
    stubs = {each.texts[0] for each in places if each.role == "answer"}
    if None in answers and not stubs <= {cell.text for cell in source.signs}:
        # An answer's cell is not recognised, and no cell has its text from the starter.
        return True
    return any(
        _is_statement(source.lines[index])
        for number, lines in _cell_ranges(source)
        if number not in tests and source.signs[number - 1].text not in known
        for index in lines
    )


def _is_statement(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def _cell_ranges(source: Source) -> Iterator[tuple[int, range]]:
    """Yield each code cell's number, with the indexes of its lines."""
    ends = [first - 1 for _, first in source.cells[1:]] + [len(source.lines)]
    for (number, first), end in zip(source.cells, ends, strict=False):
        yield number, range(first - 1, end)


def _with_cells_blanked(source: Source, numbers: Sequence[int]) -> str:
    lines = list(source.lines)
    for number, own in _cell_ranges(source):
        if number in numbers:
            lines[own.start : own.stop] = [""] * len(own)
    return "\n".join(lines)
