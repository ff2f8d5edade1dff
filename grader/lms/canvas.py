"""Canvas: `NAME[_LATE]_USERID_ATTACHMENTID_FILE`. There is a late mark, and no time."""

import re
from collections.abc import Sequence

from grader.lms.downloads import Student, Upload
from grader.lms.entries import Entry

SYSTEM = "Canvas"
_WHAT = r"(?:(?P<attachment>\d{1,18})_(?P<file>.+)|(?P<typed>(?:text|link)\.html))"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<id>anon_[A-Za-z0-9]+)_{_WHAT}")
_AFTER_NAME = re.compile(rf"_(?P<late>LATE_|late_)?(?P<id>\d+)_{_WHAT}")
# Canvas adds one of these to a name that the student has used before.
_SUFFIX = re.compile(r"-(?:\d{1,2}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})(?=\.\w+$)")


def read(entries: Sequence[Entry]) -> list[Upload]:
    readings = {entry: found for entry in entries if (found := _readings(entry.name))}
    plain = sorted(
        int(found[0]["attachment"] or 0) for found in readings.values() if len(found) == 1
    )
    usual = plain[len(plain) // 2] if plain else 0
    uploads = [_upload(entry, _likeliest(found, usual)) for entry, found in readings.items()]
    # The pattern is loose. In `alice_2026_03_nim.py` and `bob_2026_03_nim.py`, 2026 is no id.
    students = {upload.student for upload in uploads}
    is_consistent = len({student.id for student in students}) > len(students) * 0.9
    return uploads if is_consistent and len(uploads) * 3 >= len(entries) else []


def feedback_name(student: Student, is_late: bool, attachment: int, file: str) -> str:
    """The name that a file has in the download, by which "Re-Upload Submissions" knows it again.

    Canvas reads the first two numbers in it, and ignores a name whose last part starts with "link".
    """
    parts = [student.name.rstrip("_"), "LATE" * is_late, student.id, str(attachment), file]
    name = re.sub(r"[/\\\x00-\x1f\ud800-\udfff]", "-", "_".join(filter(None, parts)))
    return re.sub(r"_(link[^_]*)$", r"_feedback-\1", name)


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
        Student(found["id"], entry.name[: found.start()], SYSTEM),
        file,
        original=_SUFFIX.sub("", file),
        late=bool(found["late"]),
        order=int(found["attachment"] or 0),
    )
