"""Canvas.

A download is flat, with names of the form `NAME[_LATE]_USERID_ATTACHMENTID_FILE`. It has a late
mark, and no time. A team's work is filed under the team's name and the id of one member.

In the gradebook a column is `TITLE (NUMBER)`, and a row above the students holds the maximums.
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
from grader.lms.gradebooks import Column, Gradebook, Row
from grader.lms.names import is_same_name
from grader.lms.row_index import Evidence, Match, RowIndex
from grader.lms.system import Report, Situation, System
from grader.lms.tables import Changes, Table, parse_number

_WHAT = r"(?:(?P<attachment>\d{1,18})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+)_{_WHAT}")
_AFTER_NAME = re.compile(rf"_(?P<late>LATE_|late_)?(?P<id>\d+)_{_WHAT}")
# Canvas adds one of these to a name that the student has used before.
_SUFFIX = re.compile(r"-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")
_COLUMN = re.compile(r"(?P<title>.*) (?P<number>\(\d+\))", re.DOTALL)
_KEYS = ("SIS User ID", "SIS Login ID", "Integration ID")
_DUMMY = "Student, Test"


class Canvas(System):
    name = "Canvas"
    headings = ("Student", "ID", *_KEYS)
    feedback_zip = "canvas-feedback.zip"
    no_feedback_path = "Canvas needs an uploaded file to attach it to."
    late_policy_warning = (
        "Canvas applies its own late policy to uploaded marks too. If the course has one, lateness "
        "is charged twice. Turn it off in the gradebook's settings, or set no penalty here."
    )

    def read_download(self, entries: Sequence[Entry]) -> list[Upload]:
        readings = {entry: found for entry in entries if (found := _readings(entry.name))}
        plain = sorted(
            int(found[0]["attachment"] or 0) for found in readings.values() if len(found) == 1
        )
        usual = plain[len(plain) // 2] if plain else 0
        uploads = [_upload(entry, _likeliest(found, usual)) for entry, found in readings.items()]
        # The pattern is loose. In `alice_2026_03_nim.py` and `bob_2026_03_nim.py`, 2026 is no id.
        senders = {upload.sender for upload in uploads}
        is_consistent = len({sender.id for sender in senders}) > len(senders) * 0.9
        return uploads if is_consistent and len(uploads) * 3 >= len(entries) else []

    def duplicates(
        self, upload_ids: Mapping[Sender, Collection[int]], teams: Collection[Collection[str]]
    ) -> dict[str, str]:
        """A team's later work may come under another member's id. Work that was anonymous comes
        under its student's id once the names are shown, and its files keep their ids.
        """
        named = {sender.id: sender for sender in upload_ids if not _is_anonymous(sender)}
        age = {id: number for number, id in enumerate(named)}
        kept_ids: dict[str, str] = {}
        for team in teams:
            firsts: dict[str, str] = {}
            for id in sorted(named.keys() & set(team), key=age.__getitem__):
                first = firsts.setdefault(named[id].name, kept_ids.get(id, id))
                if first != id:
                    kept_ids[id] = first
        owners = {file: id for id, sender in named.items() for file in upload_ids[sender] if file}
        for sender in filter(_is_anonymous, upload_ids):
            for id in (owners[file] for file in upload_ids[sender] if file in owners):
                kept_ids[sender.id] = kept_ids.get(id, id)
        return kept_ids

    def read_gradebook(self, table: Table) -> Gradebook | None:
        id = table.column("ID")
        cells = enumerate(table.header.cells)
        headings = {index: found for index, text in cells if (found := _COLUMN.fullmatch(text))}
        if id is None or not (headings or table.column(*_KEYS[:2])):
            return None
        keys, name = list(map(table.column, _KEYS)), table.column("Student")
        name_parts = range(id) if name is None else [name]  # It may be a last and a first name.
        rows = []
        for line in (line for line in table.lines if line[id]):
            full_name = ", ".join(line[index] for index in name_parts)
            own_keys = tuple(map(line.id, keys))
            rows.append(Row(line, line.id(id), full_name, own_keys, is_dummy=full_name == _DUMMY))
        notes = [line for line in table.lines if not line[id]]
        columns = []
        for index, heading in headings.items():
            above = [line[index] for line in notes]
            maximum = next((cell for cell in above if parse_number(cell) is not None), "")
            if "(read only)" not in above:
                title, number = heading.group("title", "number")
                columns.append(Column(index, title, parse_number(maximum), maximum, number=number))
        return Gradebook(table, self.name, rows, columns)

    def match(self, sender: Sender, index: RowIndex) -> Match:
        return Match(Evidence.ID, index.with_id(sender.id))

    def why_unmatched(self, sender: Sender) -> str:
        if not _is_anonymous(sender):
            return ""
        return (
            "Canvas named nobody for this work, and takes no uploaded mark while grading is "
            "anonymous: see the advice on uploading. If the names are shown by now, this is an "
            "attempt that its student has replaced, and --forget drops it."
        )

    def may_be_team(self, sender: Sender, row: Row) -> bool:
        looks_so = re.search(r"[\d_]|group|team", sender.name)
        return bool(looks_so and row.name) and not is_same_name(row.name, sender.name)

    def upload(self, book: Gradebook, columns: Collection[Column], changes: Changes) -> bytes:
        """Canvas takes every cell of an upload as a change, so an old export would undo newer
        marks. It leaves alone the columns that an upload lacks.
        """
        return self.upload_of_rows(book, columns, book.rows, changes)

    def upload_of_rows(
        self, book: Gradebook, columns: Collection[Column], rows: Collection[Row], changes: Changes
    ) -> bytes:
        """Even a blank cell is a change: it erases a mark that was entered since the export."""
        table, id = book.table, book.table.column("ID") or 0
        section = table.column("Section")
        first = min(column.index for column in book.columns) if section is None else section + 1
        others = {row.line for row in book.rows} - {row.line for row in rows}
        # A spreadsheet may have turned an id into 4101.0, which Canvas would not know.
        with_ids = {row.line: {**changes.get(row.line, {}), id: row.id} for row in rows}
        return table.part(
            [line for line in table.lines if line not in others],
            [*range(first), *sorted(column.index for column in columns)],
            with_ids,
        )

    def feedback_path(self, sender: Sender, deliveries: Sequence[Delivery]) -> str:
        """The name that the latest file has in the download.

        "Re-Upload Submissions" reads the first two numbers in it, and ignores a name whose last
        part starts with "link".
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
        """Canvas gives the student the report under the name of their own upload. So it must open
        in whatever opens a file of that name.
        """
        text, suffix = report.as_text(), path.rpartition(".")[2].lower()
        if suffix == "ipynb":
            cells = [{"cell_type": "raw", "metadata": {}, "source": text}]
            notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
            return json.dumps(notebook).encode()
        if suffix == "zip":
            with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
                writing.add_to_zip(archive, "feedback.txt", text.encode())
            return buffer.getvalue()
        sign = {"py": "# ", "java": "// "}.get(suffix, "")
        return "".join(f"{sign}{line}".rstrip() + "\n" for line in text.splitlines()).encode()

    def advice(self, situation: Situation) -> list[str]:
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


def _readings(name: str) -> list[re.Match[str]]:
    """A group's name may end in a number, as `team_1` does, and a file's may start with one."""
    if found := _ANONYMOUS.fullmatch(name):
        return [found]
    cuts = [at for at, letter in enumerate(name) if letter == "_"][:8]
    return [
        found
        for cut in cuts
        if (found := _AFTER_NAME.fullmatch(name, cut))
        and (cut == cuts[0] or len(found["id"]) > 2 or found["late"] or found["typed"])
    ]


def _likeliest(readings: list[re.Match[str]], usual: int) -> re.Match[str]:
    """The attachments of one assignment have ids of about one size, `usual`."""

    def unlikeliness(found: re.Match[str]) -> tuple[bool, int, bool]:
        digits = abs(len(found["attachment"] or "") - len(str(usual))) if usual else 0
        is_marked = found["late"] or found["typed"]
        return not is_marked, digits, len(found["id"]) < 3

    return min(readings, key=unlikeliness)


def _upload(entry: Entry, found: re.Match[str]) -> Upload:
    file = found["file"] or found["typed"]
    return Upload(
        entry,
        Sender(found["id"], entry.name[: found.start()], Canvas.name),
        file,
        original=_SUFFIX.sub("", file),
        late=bool(found["late"]),
        order=int(found["attachment"] or 0),
    )
