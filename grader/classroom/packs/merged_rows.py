"""Works out what one returned pack changes in the marks folder's adjustments.csv.

This is a three-way merge. The pack's rows are compared with those that it had when it was written
or last merged, and only the differences are made to the marks folder. Where the folder has changed
the same thing in another way, both rows are kept, and the marks that they touch are held back.
Nothing in a pack reaches a student who is not in it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from grader.classroom.decisions import edits
from grader.classroom.decisions.covered_work import Note, group_keys, student_key
from grader.classroom.decisions.edits import NewEdit, are_rivals, may_be_same_exercise, row_key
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
from grader.classroom.decisions.points import giving_points
from grader.classroom.decisions.rows import Decision, group_key_in
from grader.classroom.decisions.rubric import item_key
from grader.classroom.marks import Mark, MarkKey
from grader.classroom.packs.merged_items import ItemMerge
from grader.classroom.packs.moving_rows import (
    RowUses,
    by_target,
    differences,
    groups_outside,
    note_for,
)
from grader.classroom.record.packs import PackRecord, SharedRow
from grader.classroom.scores.current import CurrentMarks
from grader.lms.tables import parse_score, unescape_formula


class PackMerge:
    """Merges one pack. The constructor does the work, and the attributes have the outcome."""

    def __init__(
        self,
        files: TeacherFiles,
        record: PackRecord,
        pack: CurrentMarks,
        class_marks: Mapping[MarkKey, Mark],
    ) -> None:
        """Merge the marker's rows, which `pack` has read, into the marks folder's `files`.

        `class_marks` are the marks of the whole class, as the folder's last run left them.
        """
        self.notes: list[Note] = []
        """Which work the new rows cover."""
        self.added: list[Cells] = []
        self.removed: list[Cells] = []
        self.messages: list[str] = []
        """What the teacher should know about changed items, and about rows that were left out."""
        self._record, self._pack, self._class_marks = record, pack, class_marks
        self._works = {(each.alias, each.exercise): each for each in record.works}
        in_pack = {(each.student_id, each.exercise) for each in record.works}
        self._outside = groups_outside(class_marks.values(), in_pack)
        self._merged_keys = {row_key(ADJUSTMENTS, each.in_pack) for each in record.rows}
        self._real_comments = {e.in_pack["comment"]: e.in_folder["comment"] for e in record.rows}
        """The comments as the teacher wrote them, by the same with the names hidden."""
        self._uses: dict[str, list[tuple[Decision, Mark]]] = {}
        """Each row's decision for every mark that it applies to, by the row's place."""
        for mark in pack.marks:
            for each in pack.applier.decisions_for(mark):
                self._uses.setdefault(each.place, []).append((each, mark))

        number = edits.count_saves(files) + 1
        self.items = ItemMerge(files, record, pack.policy.files.rows(RUBRIC), number)
        shared, changes = self._merge_rows(_RowsByStudent(files.rows(ADJUSTMENTS)))
        self.items.restore({item_key(cells["item"]) for cells in self.added})
        self.files = self.items.files
        """The marks folder's files after the merge."""
        if changes:
            self.files = edits.with_edits(self.files, ADJUSTMENTS, changes, number)
        self.messages[:0] = self.items.messages
        self.record = replace(record, rows=tuple(shared), items=tuple(self.items.shared))

    def _merge_rows(self, in_folder: "_RowsByStudent") -> tuple[list[SharedRow], list[NewEdit]]:
        """Return the rows that pack and folder will share, and the changes for the folder."""
        shared, removed, added = differences(ADJUSTMENTS, self._record.rows, self._pack_rows())
        edited = edits.edited_rows(self._pack.policy.files)
        changes = []
        changed_by_both = []
        for each in removed:
            if self._reaches_outside(each.in_pack):
                shared.append(each)
            elif not (old := in_folder.take(each.in_folder)):
                changed_by_both.append(each.in_pack)
            elif each.is_from_review and row_key(ADJUSTMENTS, each.in_pack) not in edited:
                shared.append(each)
                self.messages.append(
                    f"The row `{row_text(old)}` stays. The review of another copy of this pack "
                    "wrote it, and this copy's review has not removed it."
                )
            else:
                changes.append(NewEdit(RowChange(old, None)))
                self.removed.append(old)
        for each in shared:
            in_folder.take(each.in_folder)
        # What is left in `in_folder` was written by somebody else, and this marker has not seen it.
        for row in filter(self._has_work, added):
            cells = self._row_in_folder(row, self._uses[row.place])
            self.notes += self._notes(cells, self._uses[row.place])
            same = in_folder.take(cells)
            is_from_review = row_key(ADJUSTMENTS, row.cells) in edited
            shared.append(SharedRow(row.cells, same or cells, is_from_review))
            before = [each for each in changed_by_both if _subject(each) == _subject(row.cells)]
            if not same and (change := self._addition(cells, in_folder.of_student(cells), before)):
                changes.append(change)
                self.added.append(cells)
        return shared, changes

    def _addition(
        self, cells: Cells, others: Sequence[Cells], before: Sequence[Cells]
    ) -> NewEdit | None:
        """Return the edit that adds a marker's row, or None if it rewords one that was removed.

        `others` are the student's rows that the marker has not seen. `before` are the pack's former
        rows on the same subject, which the marks folder has changed or removed too.
        """
        rivals = [each for each in others if are_rivals(ADJUSTMENTS, cells, each)]
        if before:
            rivals += [each for each in others if _subject(each)[1:] == _subject(cells)[1:]]
        if not rivals and any(_is_reworded(each, cells) for each in before):
            self.messages.append(
                f"Its row `{row_text(cells)}` was left out, because it changes a row that you have "
                "removed. Add it yourself, if you agree."
            )
            return None
        return NewEdit(RowChange(None, cells), rival=next(iter(rivals), None))

    # Keeping a pack's rows to its own students.

    def _reaches_outside(self, cells: Cells) -> bool:
        return group_key_in(cells["student_id"]) in self._outside

    def _pack_rows(self) -> list[ListRow]:
        """Return the pack's rows, with care for those of a group or a mistake that others have too.

        A new row of that kind becomes a row for each of the pack's students. A change to one that
        the marks folder has is left out.
        """
        rows = self._pack.policy.files.rows(ADJUSTMENTS)
        _, removed, added = differences(ADJUSTMENTS, self._record.rows, rows)
        refused = [each for each in removed if self._reaches_outside(each.in_pack)]
        for each in refused:
            self.messages.append(
                f"Its change to `{row_text(each.in_folder)}` was left out, because that row also "
                "reaches students who are not in the pack. Make it yourself, if you agree."
            )
        replaced = {_subject(each.in_pack) for each in refused}
        wide = {row.place for row in added if self._reaches_outside(row.cells)}
        found = []
        for row in rows:
            if row.place not in wide:
                found.append(row)
            elif _subject(row.cells) not in replaced:
                found += self._for_each_student(row) if row.place in self._uses else [row]
        return found

    def _for_each_student(self, row: ListRow) -> Iterator[ListRow]:
        """Yield a copy of a group's or a mistake's row for each student whom it reaches."""
        for decision, mark in self._uses[row.place]:
            cells = {**row.cells, "student_id": mark.student.id, "exercise": mark.exercise}
            all_rows = self._pack.applier.decisions_for(mark)
            if decision.sets_criterion and decision not in giving_points(
                all_rows, decision.criterion
            ):
                if not decision.text:
                    continue
                cells["points"] = ""  # The student has more specific points, which win.
            is_merged = row_key(ADJUSTMENTS, cells) in self._merged_keys
            if not (is_merged or self._still_reaches(decision, mark)):
                continue
            own = ListRow(f"{row.place}, for {mark.student.id} in {mark.exercise}", cells, "")
            copy = decision._replace(who=student_key(mark.student.id))
            self._uses[own.place] = [(copy, mark)]
            yield own

    def _still_reaches(self, decision: Decision, in_pack: Mark) -> bool:
        """Return whether a group's or a mistake's row applies to a student's current work."""
        packed = self._works[in_pack.key]
        mark = self._class_marks.get((packed.student_id, packed.exercise))
        if mark is None or mark.work_id == packed.work:
            return True
        return not decision.is_only_for_seen_work and decision.who in group_keys(mark)

    def _has_work(self, row: ListRow) -> bool:
        """Return whether a new row is for work that both pack and folder have. If not, say so."""
        works = (self._works[mark.key] for _, mark in self._uses.get(row.place, ()))
        marks = [self._class_marks.get((each.student_id, each.exercise)) for each in works]
        if any(mark and mark.has_work for mark in marks):
            return True
        if any(row[heading] for heading in ("criterion", "points", "comment", "item")):
            where = "the marks folder no longer has" if marks else "this pack has no"
            why = f'{where} work of "{row["student_id"]}" for it'
            self.messages.append(f"{row.place} was left out: {why}.")
        return False

    # Translating a row.

    def _row_in_folder(self, row: ListRow, uses: RowUses) -> Cells:
        """Return a marker's row with the real names of its student, file and item."""
        decision, mark = uses[0]
        work = self._works[mark.key]
        cells = {**row.cells, "marker": self._record.marker}
        cells["comment"] = self._real_comments.get(cells["comment"], cells["comment"])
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
            cells["item"] = self.items.names.get(item_key(decision.item), cells["item"])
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


def _is_reworded(old: Cells, new: Cells) -> bool:
    """Return whether a row is an edit of another on the same subject, and not a new decision."""
    has_same_points = parse_score(old["points"])[0] == parse_score(new["points"])[0]
    return has_same_points or (not new["criterion"] and old["comment"] == new["comment"])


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
        rows, wanted = self.of_student(cells), _what_it_says(cells)
        for index, row in enumerate(rows):
            if _what_it_says(row) == wanted and may_be_same_exercise(row, cells):
                return rows.pop(index)
        return None


def _what_it_says(cells: Cells) -> object:
    return row_key(ADJUSTMENTS, {**cells, "exercise": "", "marker": ""})
