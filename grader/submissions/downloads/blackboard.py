"""Blackboard: `TITLE_USERNAME_attempt_TIME_FILE`, and a `.txt` receipt for each attempt."""

import contextlib
import re
from collections.abc import Collection, Sequence
from datetime import datetime

from grader.decoding import decode
from grader.languages.source import Rejected
from grader.submissions.downloads.entries import Entry, shared_start
from grader.submissions.downloads.model import Student, Upload

SYSTEM = "Blackboard"
_NAME = re.compile(
    r"(?P<head>.[^_]*_.+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))?", re.DOTALL
)
_RECEIPT = re.compile(r"[^:\n]{1,20}:\s*(?P<name>.*?)\s*\((?P<username>[^()\n]+)\)\s*$", re.M)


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
    return uploads


def _is_receipt(entry: Entry, found: re.Match[str]) -> bool:
    return not (entry.is_folder or found["file"])


def _signer(receipt: Entry, head: str) -> Student | None:
    with contextlib.suppress(Rejected):
        found = _RECEIPT.match(decode(receipt.files()[0].read(1000)).text.lstrip())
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
