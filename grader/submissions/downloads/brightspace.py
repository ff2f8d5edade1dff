"""Brightspace: `USERID-ASSIGNMENTID - NAME - TIME`, as a folder or in front of a file's name."""

import re
import unicodedata
from collections.abc import Sequence
from datetime import datetime

from grader.submissions.downloads.entries import Entry
from grader.submissions.downloads.model import Student, Upload
from grader.times import hour_of_day

SYSTEM = "Brightspace"
_NAME = re.compile(
    r"(?P<id>\d+)-(?P<assignment>\d+) - (?P<name>.*?)"
    r" - (?P<time>[^-]*\b20\d\d\b[^-]*?)(?: - (?P<file>.+))?"
)
# The clock has no colon, so the minutes are its last two digits: "105 PM" is 13:05.
_TIME = re.compile(
    r"(?:(?P<before>\d\d?)\.?\s)?(?P<month>[^\W\d]+)\.?,?\s(?:(?P<after>\d\d?),?\s)?"
    r"(?P<year>\d{4}),?\s(?P<hour>\d\d?)(?:[:_.]|\s?h\s?)?(?P<minute>\d\d)\s?(?P<half>[ap]m)?"
)
# How each month starts in English, French, German, Spanish, Portuguese and Dutch.
_MONTHS = """
    jan|ene f[eé][bv] m[aä]r|mrt a[pvb]r ma[yi]|mei jun|juin jul|juil
    aug|ao[uû]|ago se[pt] o[cku]t nov d[eéi][cz]
"""


def read(entries: Sequence[Entry]) -> list[Upload]:
    return [
        Upload(
            entry,
            Student(found["id"], found["name"], SYSTEM, (found["name"],)),
            found["file"] or "",
            title=found["assignment"],
            time=_time(found["time"]),
        )
        for entry in entries
        if (found := _NAME.fullmatch(entry.name))
    ]


def _time(text: str) -> datetime | None:
    found = _TIME.fullmatch(unicodedata.normalize("NFC", text).lower().replace(" de ", " "))
    if found is None:
        return None
    try:
        fits = [bool(re.match(start, found["month"])) for start in _MONTHS.split()]
        month, day = fits.index(True) + 1, int(found["before"] or found["after"] or 0)
        hour = hour_of_day(int(found["hour"]), found["half"])
        return datetime(int(found["year"]), month, day, hour, int(found["minute"]))
    except ValueError:
        return None
