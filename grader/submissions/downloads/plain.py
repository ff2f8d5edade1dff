"""No LMS: a folder, zip or file for each student, named after them. Git clones are folders."""

import re
from collections.abc import Sequence

from grader.submissions.downloads.entries import Entry, shared_start
from grader.submissions.downloads.model import Student, Upload

SYSTEM = "plain"
# What a teacher or an LMS keeps beside the students' work.
_NOT_WORK = re.compile(
    r"(?i)(readme|license)(\.\w+)?|index\.html?|thumbs\.db|desktop\.ini|~\$.*"
    r"|.*\.(csv|tsv|xlsx?|ods|ya?ml|toml|log|sqlite)"
)
_ENDING = re.compile(
    r"(?i)(?<=.)(\.(py[w3c]?|ipynb|txt|zip|rar|7z|tar|t?gz|pdf|docx?|rtf|odt|pages|md|html?"
    r"|png|jpe?g|gif|heic|webp|java|class|jar))+$"
)


def is_work(entry: Entry) -> bool:
    return entry.is_folder or not _NOT_WORK.fullmatch(entry.name)


def read(entries: Sequence[Entry]) -> list[Upload]:
    named = [
        (entry, entry.name if entry.is_folder else _ENDING.sub("", entry.name))
        for entry in filter(is_work, entries)
    ]
    # Clones are named ASSIGNMENT-USERNAME, and a gradebook has only the username.
    start = shared_start([id for _, id in named])
    shared = start[: max(start.rfind("-"), start.rfind("_")) + 1]
    return [
        Upload(entry, Student(id, id, SYSTEM, (id, id.removeprefix(shared))), title=id)
        for entry, id in named
    ]
