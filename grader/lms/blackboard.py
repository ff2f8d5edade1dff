"""Blackboard Original.

A download has `TITLE_USERNAME_attempt_TIME_FILE`, and a `.txt` receipt for each attempt. The word
"attempt" is in the teacher's language.

In the gradebook a column is `TITLE [Total Pts: 10 Score] |NUMBER`, and rows go by username.
"""

import contextlib
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from grader.course.languages.source import Rejected
from grader.decoding import decode
from grader.lms.downloads import Sender, Upload
from grader.lms.entries import AbsentEntry, Entry, shared_start
from grader.lms.gradebooks import Column, Gradebook, Row
from grader.lms.row_index import Evidence, Match, RowIndex
from grader.lms.system import Situation, System
from grader.lms.tables import Table, parse_number

_NAME = re.compile(
    r"(?P<head>.[^_]*_.+?)_(?P<word>[^_\d]{1,40})_(?P<time>\d{4}(?:-\d\d){5})"
    r"(?:\.txt|_(?P<file>.+))?",
    re.DOTALL,
)
_RECEIPT = re.compile(r"[^:\n]{1,20}:\s*(?P<name>.*?)\s*\((?P<username>[^()\n]+)\)\s*$", re.M)
_FILE = re.compile(r"^[^:\n]{1,40}: (.{1,600})\n[^:\n]{1,40}: (.{1,600})$", re.M)
"""In any language, a receipt ends in two lines for each file: its old and new name."""
_MAX_RECEIPT = 2**18
_COLUMN = re.compile(r"(?P<title>.*?) ?(?:\[(?P<about>[^\[\]]*)\] ?)?(?P<number>\|\d+)", re.DOTALL)


class Blackboard(System):
    name = "Blackboard"
    has_titles = True
    headings = ("Last Name", "First Name", "Username", "Student ID")

    def read_download(self, entries: Sequence[Entry]) -> list[Upload]:
        named = _attempts_among(entries)
        signers = {
            found["head"]: sender
            for entry, found in named
            if _is_receipt(entry, found) and (sender := _signer(entry, found["head"]))
        }
        titles = {head[: -len(sender.id) - 1] for head, sender in signers.items()}
        titles = titles or _shared_title({found["head"] for _, found in named})
        uploads = []
        for entry, found in named:
            head = found["head"]
            username = _username(head, titles)
            sender = signers.get(head) or Sender(username, "", self.name, (username,))
            title, time = head[: -len(sender.id) - 1], _time(found["time"])
            is_receipt = _is_receipt(entry, found)
            uploads.append(
                Upload(entry, sender, found["file"] or "", "", title, time, is_receipt=is_receipt)
            )
        return uploads + _only_in_receipts(uploads, entries)

    def read_gradebook(self, table: Table) -> Gradebook | None:
        cells = enumerate(table.header.cells)
        headings = {index: found for index, text in cells if (found := _COLUMN.fullmatch(text))}
        if not headings:
            return None
        # In another language, the first three columns are still in this order.
        last, first, username = (
            place if (index := table.column(heading)) is None else index
            for place, heading in enumerate(self.headings[:3])
        )
        number = table.column("Student ID")
        rows = [
            Row(line, id, f"{line[first]} {line[last]}", (id, line.id(number)))
            for line in table.lines
            if (id := line.id(username))
        ]
        columns = [
            _column(index, heading)
            for index, heading in headings.items()
            if "up to" not in (heading["about"] or "")  # Totals, which Blackboard works out.
        ]
        return Gradebook(table, self.name, rows, columns)

    def match(self, sender: Sender, index: RowIndex) -> Match:
        return Match(Evidence.ID, index.with_id(sender.id))

    def advice(self, situation: Situation) -> list[str]:
        if situation.book and len(situation.book.columns) > 1:
            return ["When Blackboard asks which columns to upload, tick only those that got marks."]
        return []


def _column(index: int, heading: re.Match[str]) -> Column:
    about = heading["about"] or ""
    found = re.search(r"\d(?:[\d.,]*\d)?", about)
    maximum = re.sub(r"[.,](?=000\b)", "", found[0]) if found else ""
    shown = re.search(r"Percentage|Letter|Complete/Incomplete|Text", about)
    refusal = f"is shown as {shown[0]}. Set its primary display to Score" if shown else ""
    title, number = heading.group("title", "number")
    return Column(index, title, parse_number(maximum), maximum, refusal, number)


def _attempts_among(entries: Sequence[Entry]) -> list[tuple[Entry, re.Match[str]]]:
    """The entries that are named as attempts.

    In `hw3_ada_lovelace_TIME_nim.py`, the word before the time is a name. So a word counts only if
    a receipt has it, or most of the students do.
    """
    named = [(entry, found) for entry in entries if (found := _NAME.fullmatch(entry.name))]
    uses = Counter(word for word, _ in {found.group("word", "head") for _, found in named})
    words = {"attempt", *(found["word"] for entry, found in named if _is_receipt(entry, found))}
    words |= {word for word, count in uses.items() if count * 2 > sum(uses.values())}
    return [(entry, found) for entry, found in named if found["word"] in words]


def _only_in_receipts(uploads: Sequence[Upload], entries: Sequence[Entry]) -> list[Upload]:
    """Files that lack the usual start of their names. A student can type into a receipt, so it
    can claim no file that has a name of its own or is claimed twice.
    """
    taken = {upload.entry for upload in uploads}
    free = {entry.name: entry for entry in entries if entry not in taken}
    with_files = {(each.sender.id, each.time) for each in uploads if not each.is_receipt}
    claims = [
        (receipt, own.strip(), name.strip())
        for receipt in uploads
        if receipt.is_receipt
        for own, name in _FILE.findall(_last_part(_text_of(receipt.entry)))
    ]
    counts = Counter(name for _, _, name in claims)
    return [
        replace(receipt, entry=entry or AbsentEntry(name), file=own, is_receipt=False)
        for receipt, own, name in claims
        if (entry := free.get(name) if counts[name] == 1 else None)
        or (receipt.sender.id, receipt.time) not in with_files
    ]


def _last_part(text: str) -> str:
    """What is below the last heading, which is "Files:"."""
    _, heading, rest = text.rpartition(":\n")
    return rest if heading else ""


def _text_of(receipt: Entry) -> str:
    with contextlib.suppress(Rejected):
        return decode(receipt.files()[0].read(_MAX_RECEIPT)).text
    return ""


def _is_receipt(entry: Entry, found: re.Match[str]) -> bool:
    return not (entry.is_folder or found["file"])


def _signer(receipt: Entry, head: str) -> Sender | None:
    found = _RECEIPT.match(_text_of(receipt).lstrip()[:1000])
    if found and head.endswith(f"_{found['username']}"):
        return Sender(found["username"], found["name"], Blackboard.name, (found["username"],))
    return None


def _shared_title(heads: Collection[str]) -> set[str]:
    """Titles and usernames may both hold `_`. What all students' names start with is the title."""
    shared = shared_start(heads).rpartition("_")[0]
    initials = r"(_[a-z]{1,2})+$"
    return {re.sub(initials, "", shared)} if shared and len(heads) > 1 else set()


def _username(head: str, titles: Collection[str]) -> str:
    for title in sorted(titles, key=len, reverse=True):
        if head.startswith(f"{title}_"):
            return head[len(title) + 1 :]
    # With nothing else to go by, a username is the last part, and lower-case words before it.
    parts = head.split("_")
    start = len(parts) - 1
    while start > 1 and parts[start - 1].isalpha() and parts[start - 1].islower():
        start -= 1
    return "_".join(parts[start:])


def _time(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
