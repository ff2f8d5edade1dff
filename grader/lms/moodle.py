"""Moodle: `NAME_NUMBER_assignsubmission_file`, as a folder or in front of a file's name.

The number is a participant's for this one assignment, or a group's. The default group, of
all who are in no other, has none. There is no time.
"""

import re
from collections.abc import Sequence

from grader.lms.downloads import Student, Upload
from grader.lms.entries import Entry

SYSTEM = "Moodle"
_NAME = re.compile(r"(?P<name>.*?)(?:_(?P<id>\d+))?_assignsubmission_[a-z]+(?:_(?P<file>.*))?")


def read(entries: Sequence[Entry]) -> list[Upload]:
    return [
        Upload(
            entry, Student(found["id"] or found["name"], found["name"], SYSTEM), found["file"] or ""
        )
        for entry in entries
        if (found := _NAME.fullmatch(entry.name))
    ]


def feedback_path(name: str, id: str) -> str:
    """Where Moodle looks for a student's report in a zip of feedback files."""
    name = re.sub(r'[_/\\:*?"<>|\x00-\x1f\x7f\ud800-\udfff]', " ", name).strip(". ")
    return f"{name or 'Participant'}_{id}_assignsubmission_file/feedback.html"
