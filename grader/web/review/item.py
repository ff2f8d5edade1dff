"""Gathers what the review's dialog shows about one student, or about one member of a group."""

from collections.abc import Sequence
from typing import Any

from grader.classroom.decisions.covered_work import work_token
from grader.classroom.decisions.files import ADJUSTMENTS
from grader.classroom.decisions.rows import Decision
from grader.classroom.handed_in.blocks import Block, blocks_of
from grader.classroom.handed_in.files import MarkFiles
from grader.classroom.handed_in.page_data import files_to_open, prose_nodes
from grader.classroom.marks import Mark
from grader.classroom.needs_attention import TOPIC_HEADINGS
from grader.classroom.outputs import class_page
from grader.classroom.similarity.pairs import Pair
from grader.course.languages import lexing
from grader.course.languages.source import Source
from grader.course.submissions.files import CODE_SUFFIXES, File
from grader.reports.wording import safe
from grader.web.review import forms
from grader.web.review.state import Review, ShownClass
from grader.web.server import Json

_MAX_SIMILAR_SHOWN = 10
_MAX_FILES_LISTED = 1000
_MAX_HIGHLIGHTED_LENGTH = 100_000


def table_row(mark: Mark, current: ShownClass) -> Json:
    """Return a mark's row for the table of students, with a short id of the work that it is for.

    The page sends that id back with a change, to say which work the teacher was looking at.
    """
    row = class_page.row(mark, current.run.reports, current.run.summary.outcome.packed)
    return row | {"work": work_token(mark.work_id)}


def dialog_data(
    review: Review, current: ShownClass, mark: Mark, group: str, alone: bool | None
) -> Json:
    """Return the feedback and the forms for the dialog in which a teacher edits one mark.

    `group` may be the id of a group of programs that fail in the same way. The forms are then for
    that group, even if this student has since left it. For a member of a team, the forms are for
    the team unless `alone` is true. If it is None, it is true for a member who has own points.
    """
    team = None if group else current.run.team_of.get(mark.student)
    if alone is None:
        alone = any(e.gives_points and not e.team for e in _adjustments(current, mark))
    for_team = None if alone else team
    about_student = current.run.notices_for.get(mark.student, ())
    from_run = [each for each in about_student if each.exercise in ("", mark.exercise)]
    notices = current.marks.sort_notices([*mark.notices(), *from_run], [mark])
    findings = [(TOPIC_HEADINGS[each.topic], each.text, "") for each in from_run]
    findings += [each for each in class_page.findings(mark) if each[0] != class_page.BY_HAND]
    if group:
        item_forms = list(forms.for_group(current, group, mark))
    else:
        has_unseen = any(each.only_asks_for_a_look for each in notices.open)
        item_forms = list(forms.for_student(current, mark, for_team, has_unseen))
        item_forms += () if review.pack else forms.for_teacher(current, mark)
    places = _places(current, mark)
    for form in (each for each in item_forms if each["row"] and not each.get("is_for_group")):
        form["at"] = next((at for each, at in places if each.row.cells == form["row"]), None)
    edited = [each["row"] for each in item_forms]
    others = [e for e in current.marks.applier.decisions_for(mark) if e.row.cells not in edited]
    pinned = [each for each, _ in places if each in others or each.is_for_group_or_mistake]
    return {
        "row": table_row(mark, current),
        "notices": sorted(e.token for own in notices for e in own if e.only_asks_for_a_look),
        "findings": [list(map(safe, each)) for each in findings],
        "forms": item_forms,
        "student": forms.cells_naming(current, mark, for_team),
        "team": [safe(each.name or each.id) for each in team.members] if team else [],
        "isForTeam": bool(for_team),
        "criteria": [each.name for each in mark.hand.criteria],
        "inherited": list(map(forms.describe, others)),
        "pinned": [(at, forms.describe(each)) for each, at in places if each in pinned],
        "rubric": forms.rubric_for(current, mark.exercise),
        "reuse": forms.reusable_comments(current),
        "similar": _similar_work(review.pairs or [], mark),
    }


def _adjustments(current: ShownClass, mark: Mark) -> list[Decision]:
    return [each for each in current.policy.decisions.of_student(mark) if each.file == ADJUSTMENTS]


def files_data(current: ShownClass, mark: Mark) -> list[Json]:
    """Return each of a mark's files. One that is not shown at once has no blocks."""
    files = current.run.handed_in.files(mark)
    commented = {at[0] for _, at in _places(current, mark, files)}
    opened = {*commented, *(safe(each.path) for each in files_to_open(files))}
    return [
        {"name": safe(e.path), "blocks": file_blocks(e) if safe(e.path) in opened else None}
        for e in files.all[:_MAX_FILES_LISTED]
    ]


def file_blocks(file: File) -> list[tuple[str, Any, int, int]]:
    """Return a file's blocks as `files.js` draws them."""
    return [(e.kind, _contents(e, file), e.first_line, e.cell) for e in blocks_of(file)]


def _contents(block: Block, file: File) -> Any:
    if block.kind == "prose":
        return prose_nodes(block.text)
    is_code = block.kind == "code" and (block.cell or file.name.lower().endswith(CODE_SUFFIXES))
    if not is_code or len(block.text) > _MAX_HIGHLIGHTED_LENGTH:
        return block.text if block.kind == "picture" else safe(block.text)
    lines = lexing.coloured(Source("cell.py" if block.cell else file.name, block.text))
    return [[(kind, safe(text)) for kind, text in line] for line in lines]


def _places(
    current: ShownClass, mark: Mark, files: MarkFiles | None = None
) -> list[tuple[Decision, tuple[str, int]]]:
    """Return each row whose comment is at a line of this work, with that file's path and line."""
    found = []
    for each in current.marks.applier.decisions_for(mark):
        place = current.marks.applier.place_of(each, mark)
        if place and not place.is_outdated:
            files = files or current.run.handed_in.files(mark)
            if file := files.find(place.file):
                found.append((each, (safe(file.path), place.line)))
    return found


def _similar_work(pairs: Sequence[Pair], mark: Mark) -> list[tuple[int, str, float]]:
    """Return the first few pairs of similar programs that include the work behind a mark.

    Each is the pair's position in `pairs` from 1, the other author's name, and the similarity.
    """
    found = []
    for number, pair in enumerate(pairs, start=1):
        for one, other in ((pair.a, pair.b), (pair.b, pair.a)):
            if (one.id, pair.exercise) == (mark.student.id, mark.exercise):
                found.append((number, safe(other.label), round(pair.similarity, 2)))
    return found[:_MAX_SIMILAR_SHOWN]
