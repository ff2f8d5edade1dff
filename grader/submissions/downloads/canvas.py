"""Canvas: `NAME[_LATE]_USERID_ATTACHMENTID_FILE`. There is a late mark, and no time."""

import re
from collections.abc import Sequence

from grader.submissions.downloads.entries import Entry
from grader.submissions.downloads.model import Student, Upload

SYSTEM = "Canvas"
_WHAT = r"(?:(?P<attachment>\d{1,18})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_NAMES = (
    re.compile(rf"(?P<name>)(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+)_{_WHAT}"),
    re.compile(rf"(?P<name>[^_]*)_(?P<late>LATE_|late_)?(?P<id>\d+)_{_WHAT}"),
    re.compile(rf"(?P<name>.*?)_(?P<late>LATE_|late_)?(?P<id>\d{{3,}})_{_WHAT}"),
)
# Canvas adds one of these to a name that the student has used before.
_SUFFIX = re.compile(r"-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")


def read(entries: Sequence[Entry]) -> list[Upload]:
    uploads = [upload for entry in entries if (upload := _upload(entry))]
    # The pattern is loose. In `alice_2026_03_nim.py` and `bob_2026_03_nim.py`, 2026 is no id.
    students = {upload.student for upload in uploads}
    is_consistent = len({student.id for student in students}) > len(students) * 0.9
    return uploads if is_consistent and len(uploads) * 3 >= len(entries) else []


def _upload(entry: Entry) -> Upload | None:
    found = next(filter(None, (pattern.fullmatch(entry.name) for pattern in _NAMES)), None)
    if found is None:
        return None
    file = found["file"] or found["typed"]
    return Upload(
        entry,
        Student(found["id"], found["name"], SYSTEM),
        file,
        original=_SUFFIX.sub("", file),
        late=bool(found["late"]),
        order=int(found["attachment"] or 0),
    )
