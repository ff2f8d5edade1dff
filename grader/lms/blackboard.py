"""Reads the downloads and gradebooks of Blackboard Original.

In a download, files are named `TITLE_USERNAME_attempt_TIME_FILE`. The word "attempt" is in the
teacher's language. Each attempt also has a *receipt*: a `.txt` file in which Blackboard lists the
student's name, their comments and their files.

In the gradebook, a column's heading is `TITLE [Total Pts: 10 Score] |NUMBER`, and each row is
identified by a username.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from grader.course.languages.source import Rejected
from grader.decoding import decode
from grader.lms.downloads import Sender, Upload
from grader.lms.entries import AbsentEntry, Entry, common_prefix
from grader.lms.gradebooks import Column, Gradebook, GradebookRow
from grader.lms.row_index import FoundRows, IdentifiedBy, RowIndex
from grader.lms.system import AdviceContext, System
from grader.lms.tables import Table, parse_number

_ENTRY_NAME = re.compile(
    r"(?P<head>.[^_]*_.+?)_(?P<word>[^_\d]{1,40})_(?P<time>\d{4}(?:-\d\d){5})"
    r"(?:\.txt|_(?P<file>.+))?",
    re.DOTALL,
)
"""The name of a file or a receipt. `head` is `TITLE_USERNAME`, and `word` means "attempt"."""
_RECEIPT_NAME_LINE = re.compile(
    r"[^:\n]{1,20}:\s*(?P<name>.*?)\s*\((?P<username>[^()\n]+)\)\s*$", re.M
)
"""The first line of a receipt, such as "Name: Ada Okafor (aokafor)"."""
_RECEIPT_FILE_LINES = re.compile(r"^[^:\n]{1,40}: (.{1,600})\n[^:\n]{1,40}: (.{1,600})$", re.M)
"""The two lines that a receipt has for each file: its original name, and its name in the zip."""
_MAX_RECEIPT_BYTES = 2**18
_COLUMN = re.compile(r"(?P<title>.*?) ?(?:\[(?P<about>[^\[\]]*)\] ?)?(?P<number>\|\d+)", re.DOTALL)


class Blackboard(System):
    """The Blackboard LMS. See `System` for what each attribute and method means."""

    name = "Blackboard"
    has_titles = True
    headings = ("Last Name", "First Name", "Username", "Student ID")

    def read_download(self, entries: Sequence[Entry]) -> list[Upload]:
        attempts = _find_attempts(entries)
        senders_by_head = {
            parts["head"]: sender
            for entry, parts in attempts
            if _is_receipt(entry, parts) and (sender := _sender_in_receipt(entry, parts["head"]))
        }
        titles = {_title_in(head, sender) for head, sender in senders_by_head.items()}
        if not titles:
            titles = _guess_titles({parts["head"] for _, parts in attempts})
        uploads = []
        for entry, parts in attempts:
            head = parts["head"]
            sender = senders_by_head.get(head)
            if sender is None:
                username = _username_in(head, titles)
                sender = Sender(username, "", self.name, (username,))
            upload = Upload(
                entry,
                sender,
                file=parts["file"] or "",
                title=_title_in(head, sender),
                time=_parse_time(parts["time"]),
                is_receipt=_is_receipt(entry, parts),
            )
            uploads.append(upload)
        return uploads + _files_named_only_in_receipts(uploads, entries)

    def read_gradebook(self, table: Table) -> Gradebook | None:
        headings = table.headings_like(_COLUMN)
        if not headings:
            return None
        # In another language, the first three columns are still in this order.
        last, first, username = (
            place if (index := table.column(heading)) is None else index
            for place, heading in enumerate(self.headings[:3])
        )
        student_number = table.column("Student ID")
        rows = [
            GradebookRow(line, id, f"{line[first]} {line[last]}", (id, line.id(student_number)))
            for line in table.lines
            if (id := line.id(username))
        ]
        columns = [
            _parse_column(index, heading)
            for index, heading in headings.items()
            if "up to" not in (heading["about"] or "")  # Skip totals that Blackboard calculates.
        ]
        return Gradebook(table, self.name, rows, columns)

    def find_rows(self, sender: Sender, index: RowIndex) -> FoundRows:
        return FoundRows(IdentifiedBy.ID, index.with_id(sender.id))

    def advice(self, situation: AdviceContext) -> list[str]:
        if situation.book and len(situation.book.columns) > 1:
            return ["When Blackboard asks which columns to upload, tick only those that got marks."]
        return []


def _parse_column(index: int, heading: re.Match[str]) -> Column:
    about = heading["about"] or ""
    found = re.search(r"\d(?:[\d.,]*\d)?", about)
    # Remove the thousands separator from a maximum such as 1,000.
    maximum = re.sub(r"[.,](?=000\b)", "", found[0]) if found else ""
    display = re.search(r"Percentage|Letter|Complete/Incomplete|Text", about)
    refusal = f"is shown as {display[0]}. Set its primary display to Score" if display else ""
    title, number = heading.group("title", "number")
    return Column(index, title, parse_number(maximum), maximum, refusal, number)


def _find_attempts(entries: Sequence[Entry]) -> list[tuple[Entry, re.Match[str]]]:
    """Return the entries named `TITLE_USERNAME_attempt_TIME...`, each with its regex match.

    The word before the time can be in any language. But in `hw3_ada_lovelace_TIME_nim.py` that word
    is a surname. So a word other than "attempt" is accepted only if most students' files have it,
    or if the name of a receipt (Blackboard's own `.txt` record of an attempt) does.
    """
    named = [(entry, parts) for entry in entries if (parts := _ENTRY_NAME.fullmatch(entry.name))]
    words_and_heads = {parts.group("word", "head") for _, parts in named}
    uses = Counter(word for word, _ in words_and_heads)
    accepted = {"attempt"}
    accepted |= {parts["word"] for entry, parts in named if _is_receipt(entry, parts)}
    accepted |= {word for word, count in uses.items() if count * 2 > len(words_and_heads)}
    return [(entry, parts) for entry, parts in named if parts["word"] in accepted]


def _files_named_only_in_receipts(
    uploads: Sequence[Upload], entries: Sequence[Entry]
) -> list[Upload]:
    """Return uploads for files that a receipt lists, but whose own names do not say who sent them.

    A receipt is Blackboard's `.txt` record of an attempt. It includes comments that the student
    typed, which could imitate its list of files. So a receipt cannot claim a file whose name
    already says who sent it, or a file that is claimed twice. If such a claim fails and the attempt
    has no other file, the file is reported as missing from the download.
    """
    taken = {upload.entry for upload in uploads}
    unowned = {entry.name: entry for entry in entries if entry not in taken}
    attempts_with_files = {(each.sender.id, each.time) for each in uploads if not each.is_receipt}
    claims = [
        (receipt, original_name, name)
        for receipt in uploads
        if receipt.is_receipt
        for original_name, name in _files_listed_in(receipt.entry)
    ]
    claim_counts = Counter(name for _, _, name in claims)
    found = []
    for receipt, original_name, name in claims:
        if name in unowned and claim_counts[name] == 1:
            entry = unowned[name]
        elif (receipt.sender.id, receipt.time) not in attempts_with_files:
            entry = AbsentEntry(name)
        else:
            continue
        found.append(replace(receipt, entry=entry, file=original_name, is_receipt=False))
    return found


def _files_listed_in(receipt: Entry) -> list[tuple[str, str]]:
    """Return the original name, and the name in the download, of each file that a receipt lists.

    A receipt is Blackboard's `.txt` record of an attempt. The list is below its last heading, which
    is "Files:" in English.
    """
    _, heading_end, below = _read_receipt(receipt).rpartition(":\n")
    if not heading_end:
        return []
    pairs = _RECEIPT_FILE_LINES.findall(below)
    return [(original_name.strip(), name.strip()) for original_name, name in pairs]


def _read_receipt(receipt: Entry) -> str:
    """Return the text of Blackboard's `.txt` record of an attempt, or "" if it cannot be read."""
    try:
        return decode(receipt.files()[0].read(_MAX_RECEIPT_BYTES)).text
    except Rejected:
        return ""


def _is_receipt(entry: Entry, parts: re.Match[str]) -> bool:
    return not (entry.is_folder or parts["file"])


def _sender_in_receipt(receipt: Entry, head: str) -> Sender | None:
    """Return the student named on the first line of Blackboard's `.txt` record of an attempt.

    `head` is the `TITLE_USERNAME` that starts the record's file name. Return None unless it has the
    same username as that line.
    """
    found = _RECEIPT_NAME_LINE.match(_read_receipt(receipt).lstrip()[:1000])
    if found and head.endswith(f"_{found['username']}"):
        return Sender(found["username"], found["name"], Blackboard.name, (found["username"],))
    return None


def _title_in(head: str, sender: Sender) -> str:
    """Return the assignment's title from `head`, which is `TITLE_USERNAME`."""
    return head[: -len(sender.id) - 1]


def _guess_titles(heads: Collection[str]) -> set[str]:
    """Guess the assignment's title from file names. Return a set of one title, or an empty set.

    This is for a download in which none of Blackboard's `.txt` records of an attempt shows the
    title. Each of `heads` is the `TITLE_USERNAME` that starts a file's name, and both parts may
    contain `_`. The title is taken to be the prefix that all heads share, except for initials that
    start every username.
    """
    prefix = common_prefix(heads).rpartition("_")[0]
    initials = r"(_[a-z]{1,2})+$"
    return {re.sub(initials, "", prefix)} if prefix and len(heads) > 1 else set()


def _username_in(head: str, titles: Collection[str]) -> str:
    """Return the username from `head`, which is `TITLE_USERNAME`. `titles` are the known titles."""
    for title in sorted(titles, key=len, reverse=True):
        if head.startswith(f"{title}_"):
            return head[len(title) + 1 :]
    # The title is unknown. Take the last part, and any lower-case words just before it.
    parts = head.split("_")
    start = len(parts) - 1
    while start > 1 and parts[start - 1].isalpha() and parts[start - 1].islower():
        start -= 1
    return "_".join(parts[start:])


def _parse_time(text: str) -> datetime | None:
    try:
        return datetime.strptime(text, "%Y-%m-%d-%H-%M-%S")
    except ValueError:
        return None
