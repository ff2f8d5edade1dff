"""No LMS: a folder, zip or file for each student, named after them. Git clones are folders."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from grader.lms.downloads import Student, Upload
from grader.lms.entries import Entry

SYSTEM = "plain"
# What a teacher or an LMS keeps beside the students' work.
_NOT_WORK = re.compile(
    r"(?i)(readme|license)(\.\w+)?|index\.html?|thumbs\.db|desktop\.ini|~\$.*"
    r"|.*\.(csv|tsv|xlsx?|ods|ya?ml|toml|log|sqlite)"
)
_ENDING = re.compile(
    r"(?i)(?<=.)(\.(py[w3c]?|ipynb|txt|zip|rar|7z|tar|t?gz|bz2|xz|pdf|docx?|rtf|odt|pages|md|html?"
    r"|png|jpe?g|gif|heic|webp|java|class|jar))+$"
)


def is_work(entry: Entry) -> bool:
    return entry.is_folder or not _NOT_WORK.fullmatch(entry.name)


def read(entries: Sequence[Entry]) -> list[Upload]:
    named = [
        (entry, entry.name if entry.is_folder else _ENDING.sub("", entry.name))
        for entry in filter(is_work, entries)
    ]
    keys = keys_of([id for _, id in named])
    return [Upload(entry, Student(id, id, SYSTEM, keys[id]), title=id) for entry, id in named]


def keys_of(ids: Collection[str]) -> dict[str, tuple[str, ...]]:
    """Clones are named ASSIGNMENT-USERNAME, and a gradebook has only the username.

    So each name also stands for itself without any start that most of the names share.
    """
    starts = {id: [id[: cut.end()] for cut in re.finditer("[-_]", id)][:20] for id in ids}
    counts = Counter(start for own in starts.values() for start in own)
    return {
        id: (id, *(id[len(start) :] for start in own if counts[start] * 2 > len(starts)))
        for id, own in starts.items()
    }
