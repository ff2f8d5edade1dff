"""Blackboard: `TITLE_USERNAME_attempt_TIME_FILE`, and a `.txt` receipt for each attempt."""

import contextlib
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import datetime

from grader.decoding import decode
from grader.languages.source import Rejected
from grader.lms.downloads import Student, Upload
from grader.lms.entries import AbsentEntry, Entry, shared_start

SYSTEM = "Blackboard"
_NAME = re.compile(
    r"(?P<head>.[^_]*_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))?", re.DOTALL
)
_RECEIPT = re.compile(r"[^:\n]{1,20}:\s*(?P<name>.*?)\s*\((?P<username>[^()\n]+)\)\s*$", re.M)
_FILE = re.compile(r"^[^:\n]{1,40}: (.{1,600})\n[^:\n]{1,40}: (.{1,600})$", re.M)
"""In any language, a receipt ends in two lines for each file: its old and new name."""
_MAX_RECEIPT = 2**18


def read(entries: Sequence[Entry]) -> list[Upload]:
    named = [(entry, found) for entry in entries if (found := _NAME.fullmatch(entry.name))]
    receipts = {
        found["head"]: student
        for entry, found in named
        if _is_receipt(entry, found) and (student := _signer(entry, found["head"]))
    }
    titles = {head[: -len(student.id) - 1] for head, student in receipts.items()}
    titles = titles or _shared_title({found["head"] for _, found in named})
    uploads = []
    for entry, found in named:
        head = found["head"]
        username = _username(head, titles)
        student = receipts.get(head) or Student(username, "", SYSTEM, (username,))
        title, time = head[: -len(student.id) - 1], _time(found["time"])
        is_receipt = _is_receipt(entry, found)
        uploads.append(
            Upload(entry, student, found["file"] or "", "", title, time, is_receipt=is_receipt)
        )
    return uploads + _only_in_receipts(uploads, entries)


def _only_in_receipts(uploads: Sequence[Upload], entries: Sequence[Entry]) -> list[Upload]:
    """Files that lack the usual start of their names. A student can type into a receipt, so it
    can claim no file that has a name of its own or is claimed twice.
    """
    taken = {upload.entry for upload in uploads}
    free = {entry.name: entry for entry in entries if entry not in taken}
    with_files = {(each.student.id, each.time) for each in uploads if not each.is_receipt}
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
        or (receipt.student.id, receipt.time) not in with_files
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


def _signer(receipt: Entry, head: str) -> Student | None:
    found = _RECEIPT.match(_text_of(receipt).lstrip()[:1000])
    if found and head.endswith(f"_{found['username']}"):
        return Student(found["username"], found["name"], SYSTEM, (found["username"],))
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
