"""Works out what one returned pack changes in the marks folder's rubric.csv."""

from collections.abc import Collection, Sequence

from grader.classroom.decisions import edits
from grader.classroom.decisions.edits import NewEdit, row_key
from grader.classroom.decisions.files import (
    RUBRIC,
    Cells,
    ListRow,
    RowChange,
    TeacherFiles,
    cells_to_save,
    row_text,
)
from grader.classroom.decisions.rubric import Rubric, RubricItem, item_key, parse_item
from grader.classroom.packs.moving_rows import differences
from grader.classroom.record.packs import PackRecord, SharedRow


class ItemMerge:
    """Merges one pack's rubric. The constructor does the work, and the attributes have the outcome.

    An item that the marker has removed stays, since other markers may have given it.
    """

    def __init__(
        self, files: TeacherFiles, record: PackRecord, rows: Sequence[ListRow], number: int
    ) -> None:
        """Merge the `rows` of a pack's rubric into the marks folder's `files`.

        `number` is higher than that of any earlier merge into this folder.
        """
        self.files = files
        self.messages: list[str] = []
        self.added = 0
        self.names = {item_key(e.in_pack["item"]): e.in_folder["item"] for e in record.items}
        """The name of each of the pack's items in the marks folder, by its key in the pack."""
        self._marker, self._number = record.marker, number
        self.shared, removed, added = differences(RUBRIC, record.items, rows)
        real_comments = {e.in_pack["comment"]: e.in_folder["comment"] for e in record.items}
        for row in added:
            key = item_key(row["item"])
            if key not in self.names:
                self.names[key] = self._name_for_new(parse_item(row))
            comment = real_comments.get(row["comment"], row["comment"])
            cells = cells_to_save({**row.cells, "item": self.names[key], "comment": comment})
            self.shared.append(SharedRow(row.cells, cells))
            self._put(cells, [e.in_folder for e in removed if item_key(e.in_pack["item"]) == key])

    def restore(self, needed: Collection[str]) -> None:
        """Put back each item with one of these keys that the teacher has since removed."""
        for each in self.shared:
            name = each.in_folder["item"]
            if item_key(name) in needed and not self._versions(name):
                self._put(each.in_folder, ())
                self.messages.append(f'It gives the item "{name}", so that is in the rubric again.')

    def _versions(self, name: str) -> list[RubricItem]:
        return Rubric(self.files.rows(RUBRIC)).find(name)

    def _name_for_new(self, item: RubricItem) -> str:
        """Return the name in the marks folder for an item that the marker has made.

        If another marker has used the name for something else, the marker's name is added to it.
        """
        name, number = item.name, 1
        while (taken := self._versions(name)) and all(e.meaning != item.meaning for e in taken):
            name = f"{item.name}-{self._marker}" + (f"-{number}" if number > 1 else "")
            number += 1
        if name != item.name:
            self.messages.append(f'Its item "{item.name}" is now "{name}", as that name is taken.')
        return name

    def _put(self, cells: Cells, before: Sequence[Cells]) -> None:
        """Put an item into the rubric. `before` has the rows that the marker changed to make it."""
        item = parse_item(ListRow("", cells, ""))
        versions = self._versions(item.name)
        if any(each.meaning == item.meaning for each in versions):
            return
        old_keys = {row_key(RUBRIC, each) for each in before}
        present = [each.row.cells for each in versions]
        old = next((each for each in present if row_key(RUBRIC, each) in old_keys), None)
        if old:
            change = f"`{row_text(old)}` to `{row_text(cells)}`"
            self.messages.append(f"It changes the item {change}, for everyone who has it.")
        else:
            self.added += 1
        edit = NewEdit(RowChange(old, cells), rival=None if old else next(iter(present), None))
        self.files = edits.with_edits(self.files, RUBRIC, [edit], self._number)
