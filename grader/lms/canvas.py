"""Reads the downloads and gradebooks of Canvas, and writes the files that Canvas imports.

A download has no folders, and its files are named `NAME[_LATE]_USERID_ATTACHMENTID_FILE`. So a name
says whether the file was late, but not when it was handed in. A team's files have the team's name
and the id of one member.

In the gradebook, a column's heading is `TITLE (NUMBER)`. A row above the students has the maximum
points of each column.
"""

import contextlib
import io
import json
import re
import zipfile
from collections.abc import Collection, Mapping, Sequence

from grader import writing
from grader.course.languages.source import Rejected
from grader.lms.downloads import Delivery, Sender, Upload
from grader.lms.entries import Entry
from grader.lms.gradebooks import Column, Gradebook, GradebookRow
from grader.lms.names import is_same_name
from grader.lms.row_index import FoundRows, IdentifiedBy, RowIndex
from grader.lms.system import AdviceContext, Report, System
from grader.lms.tables import CellChanges, Table, parse_number

_NAME_END = r"(?:(?P<attachment>\d{1,18})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
"""The end of a name: an uploaded file, or a text or link that the student typed into Canvas."""
_ANONYMOUS_NAME = re.compile(rf"(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+)_{_NAME_END}")
_AFTER_SENDER_NAME = re.compile(rf"_(?P<late>LATE_|late_)?(?P<id>\d+)_{_NAME_END}")
_SUFFIX = re.compile(r"-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")
"""What Canvas adds to a file name that the student has used before, such as the -1 in nim-1.py."""
_COLUMN = re.compile(r"(?P<title>.*) (?P<number>\(\d+\))", re.DOTALL)
_KEY_HEADINGS = ("SIS User ID", "SIS Login ID", "Integration ID")
_TEST_STUDENT = "Student, Test"
_COMMENT_SIGNS = {"py": "# ", "java": "// "}
_MAX_NAME_CUTS = 8
"""How many underscores in a file's name are tried as the end of the sender's name."""
_MIN_ID_DIGITS = 3
"""A number with fewer digits is more likely to be part of a team's name than to be a user id."""


class Canvas(System):
    """The Canvas LMS. See `System` for what each attribute and method means."""

    name = "Canvas"
    headings = ("Student", "ID", *_KEY_HEADINGS)
    feedback_zip = "canvas-feedback.zip"
    why_no_feedback_path = "Canvas needs an uploaded file to attach it to."
    late_policy_warning = (
        "Canvas applies its own late policy to uploaded marks too. If the course has one, lateness "
        "is charged twice. Turn it off in the gradebook's settings, or set no penalty here."
    )

    def read_download(self, entries: Sequence[Entry]) -> list[Upload]:
        parses = {entry: found for entry in entries if (found := _possible_parses(entry.name))}
        certain_ids = sorted(
            int(found[0]["attachment"] or 0) for found in parses.values() if len(found) == 1
        )
        typical_id = certain_ids[len(certain_ids) // 2] if certain_ids else 0
        uploads = [
            _make_upload(entry, _likeliest_parse(found, typical_id))
            for entry, found in parses.items()
        ]
        # Other names fit the pattern too, as `alice_2026_03_nim.py` and `bob_2026_03_nim.py` do.
        # So nearly all senders must have different ids, and a third of the entries must fit.
        senders = {upload.sender for upload in uploads}
        ids_differ = len({sender.id for sender in senders}) > len(senders) * 0.9
        return uploads if ids_differ and len(uploads) * 3 >= len(entries) else []

    def duplicates(
        self, upload_ids: Mapping[Sender, Collection[int]], teams: Collection[Collection[str]]
    ) -> dict[str, str]:
        """Find students or teams who have two ids, and map each id to drop to the id to keep.

        This happens in two ways. A team's later work may have the id of another member. And
        anonymous work gets its student's id once the names are shown. That work is recognised by
        the ids that Canvas gives to its files, which do not change.
        """
        named = {sender.id: sender for sender in upload_ids if not _is_anonymous(sender)}
        arrival_order = {id: number for number, id in enumerate(named)}
        kept_ids: dict[str, str] = {}
        for team in teams:
            first_ids_by_name: dict[str, str] = {}
            for id in sorted(named.keys() & set(team), key=arrival_order.__getitem__):
                first_id = first_ids_by_name.setdefault(named[id].name, kept_ids.get(id, id))
                if first_id != id:
                    kept_ids[id] = first_id
        owners = {file: id for id, sender in named.items() for file in upload_ids[sender] if file}
        for sender in filter(_is_anonymous, upload_ids):
            for file in upload_ids[sender]:
                if file in owners:
                    kept_ids[sender.id] = kept_ids.get(owners[file], owners[file])
        return kept_ids

    def read_gradebook(self, table: Table) -> Gradebook | None:
        id_column = table.column("ID")
        headings = table.headings_like(_COLUMN)
        if id_column is None or not (headings or table.column(*_KEY_HEADINGS[:2])):
            return None
        key_columns = list(map(table.column, _KEY_HEADINGS))
        # Without a "Student" column, the last and first names are in the columns before the id.
        name_column = table.column("Student")
        name_columns = range(id_column) if name_column is None else [name_column]
        rows, other_lines = [], []
        for line in table.lines:
            if not line[id_column]:
                other_lines.append(line)
                continue
            name = ", ".join(line[index] for index in name_columns)
            keys = tuple(map(line.id, key_columns))
            rows.append(
                GradebookRow(
                    line, line.id(id_column), name, keys, is_test_student=name == _TEST_STUDENT
                )
            )
        columns = []
        for index, heading in headings.items():
            notes = [line[index] for line in other_lines]
            maximum = next((cell for cell in notes if parse_number(cell) is not None), "")
            if "(read only)" not in notes:
                title, number = heading.group("title", "number")
                columns.append(Column(index, title, parse_number(maximum), maximum, number=number))
        return Gradebook(table, self.name, rows, columns)

    def find_rows(self, sender: Sender, index: RowIndex) -> FoundRows:
        return FoundRows(IdentifiedBy.ID, index.with_id(sender.id))

    def why_unmatched(self, sender: Sender) -> str:
        if not _is_anonymous(sender):
            return ""
        return (
            "This work is anonymous, and Canvas accepts no uploaded marks while grading is "
            "anonymous. See the advice on uploading. If Canvas shows the names by now, this is an "
            "old attempt that the student has replaced. Use --forget to drop it."
        )

    def may_be_team(self, sender: Sender, row: GradebookRow) -> bool:
        looks_like_team = re.search(r"[\d_]|group|team", sender.name)
        return bool(looks_like_team and row.name) and not is_same_name(row.name, sender.name)

    def upload(self, book: Gradebook, columns: Collection[Column], changes: CellChanges) -> bytes:
        """Return the filled gradebook, without the columns of other assignments.

        Canvas treats every cell of an upload as a change, so an old export would undo newer marks.
        It does not touch the columns that an upload leaves out.
        """
        return self.upload_with_only_rows(book, columns, book.rows, changes)

    def upload_with_only_rows(
        self,
        book: Gradebook,
        columns: Collection[Column],
        rows: Collection[GradebookRow],
        changes: CellChanges,
    ) -> bytes:
        """Return the filled gradebook with only these students' rows and these columns of marks.

        Canvas treats even a blank cell as a change, and erases any mark entered since the export.
        """
        table = book.table
        id_column = table.column("ID") or 0
        section_column = table.column("Section")
        if section_column is None:
            first_mark_column = min(column.index for column in book.columns)
        else:
            first_mark_column = section_column + 1
        left_out = {row.line for row in book.rows} - {row.line for row in rows}
        # Write each id again. A spreadsheet may have saved it as 4101.0, which Canvas rejects.
        with_ids = {row.line: {**changes.get(row.line, {}), id_column: row.id} for row in rows}
        return table.subset(
            [line for line in table.lines if line not in left_out],
            [*range(first_mark_column), *sorted(column.index for column in columns)],
            with_ids,
        )

    def feedback_path(self, sender: Sender, deliveries: Sequence[Delivery]) -> str:
        """Return a name for a student's or team's report: their latest file's in the download.

        Canvas's "Re-Upload Submissions" finds the student by the first two numbers in the name. It
        ignores a name whose last part starts with "link", so such a part is changed.
        """
        files = []
        for delivery in deliveries:
            with contextlib.suppress(Rejected):
                files += [(f.order, f.path, bool(delivery.late)) for f in delivery.files()]
        attachment, path, is_late = max(files, default=(0, "", False))
        if not attachment:
            return ""
        parts = [sender.name.rstrip("_"), "LATE" if is_late else "", sender.id, str(attachment)]
        name = "_".join(filter(None, [*parts, path]))
        name = re.sub(r"[/\\\x00-\x1f\ud800-\udfff]", "-", name)
        return re.sub(r"_(link[^_]*)$", r"_feedback-\1", name)

    def feedback_file(self, path: str, report: Report) -> bytes:
        """Return the report as a notebook, a zip, code comments or plain text, to suit `path`.

        Canvas shows the report to the student under the name of their own upload. So the report
        must open in the program that opens a file of that name.
        """
        text = report.as_text()
        suffix = path.rpartition(".")[2].lower()
        if suffix == "ipynb":
            cells = [{"cell_type": "raw", "metadata": {}, "source": text}]
            notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
            return json.dumps(notebook).encode()
        if suffix == "zip":
            buffer = io.BytesIO()
            with zipfile.ZipFile(buffer, "w") as archive:
                writing.add_to_zip(archive, "feedback.txt", text.encode())
            return buffer.getvalue()
        sign = _COMMENT_SIGNS.get(suffix, "")
        return "".join(f"{sign}{line}".rstrip() + "\n" for line in text.splitlines()).encode()

    def advice(self, situation: AdviceContext) -> list[str]:
        advice = []
        if any(map(_is_anonymous, situation.senders)):
            advice.append(
                "This download is from anonymous grading. Until the names are shown, Canvas drops "
                "every mark that is uploaded for it. Finish marking here. Then turn anonymous "
                "grading off, or post the assignment's grades to everyone. Download the "
                "submissions and export the gradebook again, and run this on the same folder: your "
                "points and comments follow the work. To stay anonymous, type the marks from "
                "grades.csv into SpeedGrader."
            )
        if situation.has_penalty:
            advice.append(self.late_policy_warning)
        if situation.senders:
            advice.append(
                f"Give {self.feedback_zip} to the assignment's Re-Upload Submissions only once: "
                "each upload adds a further comment."
            )
        return advice


def _is_anonymous(sender: Sender) -> bool:
    return sender.id.startswith("anon_")


def _possible_parses(name: str) -> list[re.Match[str]]:
    """Return each way to split a file's name as Canvas's `NAME[_LATE]_USERID_ATTACHMENTID_FILE`.

    There can be several ways, because a team's name may end in a number, as `team_1` does, and the
    student's own file name may start with one.
    """
    if found := _ANONYMOUS_NAME.fullmatch(name):
        return [found]
    cuts = [index for index, letter in enumerate(name) if letter == "_"][:_MAX_NAME_CUTS]
    parses = []
    for cut in cuts:
        found = _AFTER_SENDER_NAME.fullmatch(name, cut)
        if found and (cut == cuts[0] or len(found["id"]) >= _MIN_ID_DIGITS or _has_keyword(found)):
            parses.append(found)
    return parses


def _has_keyword(found: re.Match[str]) -> bool:
    """Return whether a matched file name has `LATE`, `text.html` or `link.html` by its user id."""
    return bool(found["late"] or found["typed"])


def _likeliest_parse(parses: list[re.Match[str]], typical_id: int) -> re.Match[str]:
    """Choose the most likely of several ways to split a file's name into Canvas's fields.

    `typical_id` is a typical attachment id (Canvas's number for an uploaded file) in this download,
    or 0 if none is known. The attachment ids of one assignment have about the same number of
    digits.
    """

    def unlikeliness(found: re.Match[str]) -> tuple[bool, int, bool]:
        digits = len(found["attachment"] or "")
        digits_off = abs(digits - len(str(typical_id))) if typical_id else 0
        return not _has_keyword(found), digits_off, len(found["id"]) < _MIN_ID_DIGITS

    return min(parses, key=unlikeliness)


def _make_upload(entry: Entry, found: re.Match[str]) -> Upload:
    file = found["file"] or found["typed"]
    return Upload(
        entry,
        Sender(found["id"], entry.name[: found.start()], Canvas.name),
        file,
        original=_SUFFIX.sub("", file),
        late=bool(found["late"]),
        order=int(found["attachment"] or 0),
    )
