"""Brightspace: `USERID-ASSIGNMENTID - NAME - TIME`, as a folder or in front of a file's name.

A site may put the student's own number, its Org Defined ID, in front of the name.
"""

import re
from collections.abc import Sequence

from grader.lms.downloads import Student, Upload
from grader.lms.entries import Entry
from grader.times import time_or_none

SYSTEM = "Brightspace"
_NAME = re.compile(
    r"(?P<id>\d+)-(?P<assignment>\d+) - (?:(?P<number>[^\s\d]*\d\S*) - )?(?P<name>.*?)"
    r" ?- (?P<time>[^-]*\b20\d\d\b[^-]*?)(?: - (?P<file>.+))?"
)


def read(entries: Sequence[Entry]) -> list[Upload]:
    return [
        Upload(
            entry,
            Student(found["id"], found["name"], SYSTEM, _keys(found)),
            found["file"] or "",
            title=found["assignment"],
            time=time_or_none(found["time"]),
        )
        for entry in entries
        if (found := _NAME.fullmatch(entry.name))
    ]


def _keys(found: re.Match[str]) -> tuple[str, ...]:
    return tuple(filter(None, found.group("number", "name")))
