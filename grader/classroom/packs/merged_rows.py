"""Works out what one returned pack changes in the marks folder's rubric.csv and adjustments.csv.

This is a three-way merge. The pack's rows are compared with those that it had when it was written
or last merged, and only the differences are made to the marks folder. Where the folder has changed
the same thing in another way, both rows are kept, and the marks that they touch are held back.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from grader.classroom.decisions import edits
from grader.classroom.decisions.covered_work import Note, student_key
from grader.classroom.decisions.edits import NewEdit, RowKey, are_rivals, row_key
from grader.classroom.decisions.files import (
    ADJUSTMENTS,
    RUBRIC,
    Cells,
    ListRow,
    RowChange,
    TeacherFiles,
    cells_to_save,
    row_text,
)
from grader.classroom.decisions.rows import Decision
from grader.classroom.decisions.rubric import Rubric, RubricItem, item_key, parse_item
from grader.classroom.marks import Mark
from grader.classroom.packs.moving_rows import RowUses, by_target, note_for
from grader.classroom.record.packs import PackRecord, SharedRow
from grader.classroom.scores.current import CurrentMarks
from grader.lms.tables import unescape_formula


class _Differences(NamedTuple):
    """How one of a pack's CSV files differs from when it was last in step with the marks folder."""

    kept: list[SharedRow]
    removed: list[SharedRow]
    added: list[ListRow]


def _differences(name: str, shared: Sequence[SharedRow], rows: Sequence[ListRow]) -> _Differences:
    unmatched: dict[RowKey, list[SharedRow]] = {}
    for each in shared:
        unmatched.setdefault(row_key(name, each.in_pack), []).append(each)
    kept, added = [], []
    for row in rows:
        if same := unmatched.get(row_key(name, row.cells)):
            kept.append(same.pop())
        else:
            added.append(row)
    return _Differences(kept, [each for own in unmatched.values() for each in own], added)


class PackMerge:
    """Merges one pack. The constructor does the work, and leaves the outcome in the attributes."""

    def __init__(
        self, files: TeacherFiles, record: PackRecord, pack: CurrentMarks, number: int
    ) -> None:
        """Merge the marker's rows, which `pack` has read, into the marks folder's `files`.

        `number` is higher than that of any earlier merge into this folder.
        """
        self.files = files
        """The marks folder's files after the merge."""
        self.notes: list[Note] = []
        """Which work the new rows cover."""
        self.messages: list[str] = []
        """What the teacher should know about changed items, and about rows that were left out."""
        self.counts: Counter[str] = Counter()
        """How many rows were "added" and "removed", and how many "items" were added."""
        self._record, self._pack, self._number = record, pack, number
        self._works = {(each.alias, each.exercise): each for each in record.works}
        self._real_comments = {
            each.in_pack["comment"]: each.in_folder["comment"]
            for each in (*record.rows, *record.items)
        }
        """The comments as the teacher wrote them, by the same with the names hidden."""
        self._item_names = {item_key(e.in_pack["item"]): e.in_folder["item"] for e in record.items}
        """The name of each of the pack's items in the marks folder, by its key in the pack."""
        items = self._merge_items()
        rows = self._merge_rows(items)
        self.record = replace(record, rows=tuple(rows), items=tuple(items))

    def _save(self, name: str, changes: Sequence[NewEdit]) -> None:
        if changes:
            self.files = edits.with_edits(self.files, name, changes, self._number)

    # The rubric.

    def _merge_items(self) -> list[SharedRow]:
        """Add the marker's new items and changes to the rubric. Return the items now shared.

        An item that the marker has removed stays, since other markers may have given it.
        """
        rows = self._pack.policy.files.rows(RUBRIC)
        shared, removed, added = _differences(RUBRIC, self._record.items, rows)
        for row in added:
            rubric, key = Rubric(self.files.rows(RUBRIC)), item_key(row["item"])
            if key not in self._item_names:
                self._item_names[key] = self._name_for_new(parse_item(row), rubric)
            comment = self._real_comments.get(row["comment"], row["comment"])
            cells = cells_to_save({**row.cells, "item": self._item_names[key], "comment": comment})
            shared.append(SharedRow(row.cells, cells))
            before = [e.in_folder for e in removed if item_key(e.in_pack["item"]) == key]
            self._put_item(cells, before, rubric)
        return shared

    def _name_for_new(self, item: RubricItem, rubric: Rubric) -> str:
        """Return the name in the marks folder for an item that the marker has made.

        If another marker has used the name for something else, the marker's name is added to it.
        """
        name, number = item.name, 1
        while rubric.find(name) and all(e.meaning != item.meaning for e in rubric.find(name)):
            name = f"{item.name}-{self._record.marker}" + (f"-{number}" if number > 1 else "")
            number += 1
        if name != item.name:
            self.messages.append(f'Its item "{item.name}" is now "{name}", as that name is taken.')
        return name

    def _put_item(self, cells: Cells, before: Sequence[Cells], rubric: Rubric) -> None:
        """Put an item into the rubric. `before` has the rows that the marker changed to make it."""
        item = parse_item(ListRow("", cells, ""))
        versions = rubric.find(item.name)
        if any(each.meaning == item.meaning for each in versions):
            return
        old_keys = {row_key(RUBRIC, each) for each in before}
        old = next(
            (e.row.cells for e in versions if row_key(RUBRIC, e.row.cells) in old_keys), None
        )
        if old:
            change = f"`{row_text(old)}` to `{row_text(cells)}`"
            self.messages.append(f"It changes the item {change}, for everyone who has it.")
        else:
            self.counts["items"] += 1
        rival = versions[0].row.cells if versions and not old else None
        self._save(RUBRIC, [NewEdit(RowChange(old, cells), rival=rival)])

    # The rows for students.

    def _merge_rows(self, items: Sequence[SharedRow]) -> list[SharedRow]:
        """Make the marker's changes to adjustments.csv, and return the rows that are now shared."""
        rows = self._pack.policy.files.rows(ADJUSTMENTS)
        shared, removed, added = _differences(ADJUSTMENTS, self._record.rows, rows)
        in_folder = _RowsByStudent(self.files.rows(ADJUSTMENTS))
        changes = []
        changed_by_both = set()
        for each in removed:
            if old := in_folder.take(each.in_folder):
                changes.append(NewEdit(RowChange(old, None)))
                self.counts["removed"] += 1
            else:
                changed_by_both.add(_subject(each.in_pack))
        for each in shared:
            in_folder.take(each.in_folder)
        # What is left in `in_folder` was written by somebody else, and this marker has not seen it.
        uses = self._uses()
        for row in added:
            if row.place not in uses:
                if any(row[heading] for heading in ("criterion", "points", "comment", "item")):
                    who = row["student_id"]
                    self.messages.append(f'{row.place} was left out: "{who}" is not in this pack.')
                continue
            cells = self._row_in_folder(row, uses[row.place])
            self.notes += self._notes(cells, uses[row.place])
            if same := in_folder.take(cells):
                shared.append(SharedRow(row.cells, same))
                continue
            others = in_folder.of_student(cells)
            rivals = [each for each in others if are_rivals(ADJUSTMENTS, cells, each)]
            if _subject(row.cells) in changed_by_both:
                rivals += [each for each in others if _subject(each)[1:] == _subject(cells)[1:]]
            changes.append(NewEdit(RowChange(None, cells), rival=next(iter(rivals), None)))
            shared.append(SharedRow(row.cells, cells))
            self.counts["added"] += 1
        self._restore_items(
            {item_key(e.change.new["item"]) for e in changes if e.change.new}, items
        )
        self._save(ADJUSTMENTS, changes)
        return shared

    def _restore_items(self, needed: set[str], items: Sequence[SharedRow]) -> None:
        """Put back each item that a new row gives, but that the teacher has since removed."""
        for each in items:
            name = each.in_folder["item"]
            rubric = Rubric(self.files.rows(RUBRIC))
            if item_key(name) in needed and not rubric.find(name):
                self._put_item(each.in_folder, (), rubric)
                self.messages.append(f'It gives the item "{name}", so that is in the rubric again.')

    def _uses(self) -> dict[str, list[tuple[Decision, Mark]]]:
        """Return each row's decision for every mark that it applies to, by the row's place."""
        found: dict[str, list[tuple[Decision, Mark]]] = {}
        for mark in self._pack.marks:
            for each in self._pack.applier.decisions_for(mark):
                found.setdefault(each.place, []).append((each, mark))
        return found

    def _row_in_folder(self, row: ListRow, uses: RowUses) -> Cells:
        """Return a marker's row with the real names of its student, file and item."""
        decision, mark = uses[0]
        work = self._works[mark.key]
        cells = {**row.cells, "marker": self._record.marker}
        if decision.team:
            cells["student_id"] = self._record.teams[decision.team]
        elif not decision.is_for_group_or_mistake:
            cells["student_id"] = work.typed_id
        if real_name := work.file_names.get(decision.code_file):
            # In a group, an alias stands for another file of each student's.
            cells["file"] = "" if decision.is_for_group_or_mistake else real_name
        if len({each.exercise for each, _ in uses}) == 1:
            cells["exercise"] = decision.exercise
        if decision.item:
            cells["item"] = self._item_names.get(item_key(decision.item), cells["item"])
        cells["comment"] = self._real_comments.get(cells["comment"], cells["comment"])
        return cells_to_save(cells)

    def _notes(self, cells: Cells, uses: RowUses) -> Iterator[Note]:
        """Yield the notes that tie a merged row to the work that its marker saw."""
        for own in by_target(uses):
            decision, mark = own[0]
            covers = self._pack.applier.notes.covers
            covered = [self._works[m.key].work for each, m in own if covers(each, m)]
            if decision.is_for_group_or_mistake:
                yield note_for(cells, decision, covered)
            else:
                work = self._works[mark.key]
                decision = decision._replace(who=student_key(work.student_id))
                yield replace(note_for(cells, decision, covered), notices=work.notices)


def _subject(cells: Cells) -> tuple[str, ...]:
    """Return whom and what a row of adjustments.csv is about, whatever it says on that."""
    headings = "student_id", "criterion", "item", "line"
    return tuple(unescape_formula(cells[heading]).casefold() for heading in headings)


class _RowsByStudent:
    """The rows of the marks folder's adjustments.csv that have not been accounted for yet."""

    def __init__(self, rows: Sequence[ListRow]) -> None:
        self._rows: dict[object, list[Cells]] = {}
        for row in rows:
            self.of_student(row.cells).append(row.cells)

    def of_student(self, cells: Cells) -> list[Cells]:
        """Return the rows that have the same `student_id` as this row."""
        return self._rows.setdefault(row_key(ADJUSTMENTS, cells)[1], [])

    def take(self, cells: Cells) -> Cells | None:
        """Remove and return the row that says the same as this, whoever its marker is, or None."""
        rows, wanted = self.of_student(cells), _without_marker(cells)
        for index, row in enumerate(rows):
            if _without_marker(row) == wanted:
                return rows.pop(index)
        return None


def _without_marker(cells: Cells) -> RowKey:
    return row_key(ADJUSTMENTS, {**cells, "marker": ""})
