"""The format of a pack: the names of its files, and the list of contents in plygrade-pack.json."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from grader.classroom import stored_json
from grader.classroom.decisions.covered_work import Note
from grader.classroom.marks import Mark
from grader.classroom.record.work import KeptFile
from grader.errors import UsageError
from grader.results import Result

FORMAT = 1
MAX_BYTES = 200 * 2**20
"""The largest list of contents that is read."""
WORK = "work"
"""The subfolder with the students' files, each under a number."""
WRITTEN = f"{WORK}/written.json"
"""The file with the digest of the grades.csv that Plygrade last wrote, to notice an edit to it."""


@dataclass(frozen=True)
class PackedFiles:
    """The files behind one mark. The `digest` of each is its number in the folder `WORK`."""

    graded: tuple[str, ...]
    """The names of the files that were graded."""
    files: tuple[KeptFile, ...]


@dataclass(frozen=True)
class PackContents:
    """The contents of plygrade-pack.json. They never change after `grade split`."""

    format: int
    id: str
    marker: str
    is_anonymous: bool
    course_ids: tuple[str, ...]
    blanks: dict[str, Result]
    """Each exercise's title, points and checks, as a result without verdicts, by exercise id."""
    policy: str
    """The settings of policy.yaml that marking needs: the criteria, and `extra_credit`."""
    marks: tuple[Mark, ...]
    """The work and its results, before any decision."""
    files: Mapping[str, PackedFiles]
    """The files of each mark, by `Mark.code`."""
    notes: tuple[Note, ...]
    """Which work the rows that came from the marks folder cover, where that is not all of it."""
    fixed_rows: tuple[dict[str, str], ...]
    """The rows that also reach students outside the pack. The marker cannot change those."""


def parse_contents(data: bytes, path: Path) -> PackContents:
    """Parse a pack's list of contents. Raise UsageError if it is damaged, too large or too new."""
    if len(data) > MAX_BYTES:
        raise UsageError(f"{path} is over {MAX_BYTES >> 20} MB, the limit for a pack's list.")
    try:
        parsed = json.loads(data)
        if parsed["format"] > FORMAT:
            raise UsageError(f"{path} was written by a newer Plygrade. Upgrade this one.")
        contents = stored_json.convert(parsed, PackContents)
    except (ValueError, LookupError, TypeError, RecursionError):
        raise damaged_pack(path) from None
    if not contents.marks or any(mark.exercise not in contents.blanks for mark in contents.marks):
        raise damaged_pack(path)
    return contents


def damaged_pack(path: Path) -> UsageError:
    """Return the error to raise for a pack's file that is missing, or not as it was written."""
    return UsageError(
        f"{path} is missing or damaged. Nothing was changed. Copy that file again, from the "
        "marker's pack or from the one that `grade split` wrote."
    )
