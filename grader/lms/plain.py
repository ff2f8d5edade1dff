"""Reads folders of work and class lists that come from no LMS.

Here a download has a folder, zip or file for each student, named after that student. A git clone is
such a folder. A gradebook is the teacher's own list, with a name or an id for each student.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from grader.lms.downloads import Sender, Upload
from grader.lms.entries import Entry
from grader.lms.gradebooks import Column, Gradebook, GradebookRow
from grader.lms.system import System
from grader.lms.tables import Table, parse_number

SYSTEM_NAME = "plain"
"""The system name of a download that comes from no LMS."""
_NOT_WORK = re.compile(
    r"(?i)(readme|license)(\.\w+)?|index\.html?|thumbs\.db|desktop\.ini|~\$.*"
    r"|.*\.(csv|tsv|xlsx?|ods|ya?ml|toml|log|sqlite)"
)
"""The names of files that a teacher or an LMS keeps next to the students' work."""
_FILE_EXTENSIONS = re.compile(
    r"(?i)(?<=.)(\.(py[w3c]?|ipynb|txt|zip|rar|7z|tar|t?gz|bz2|xz|pdf|docx?|rtf|odt|pages|md|html?"
    r"|png|jpe?g|gif|heic|webp|java|class|jar))+$"
)
_KEY_HEADING = re.compile(
    r"(?i)(student[ _]?)?(s?id( number)?|number)|identifier|(github[ _])?user ?name|login"
    r"|e-?mail( address)?"
)
_FULL_NAME_HEADINGS = ("Name", "Full name", "Student", "Student name")
_OTHER_HEADINGS = ("student_id", "ID", "Username", "Email", "First name", "Last name")
_TEAM_HEADINGS = ("group_name", "team", "team_name", "repo")
_DESCRIPTIVE_HEADING = re.compile(
    r"(?i)(.*[ _])?(section|role|group|class|cohort|status|notes?|comments?|url|link|slug|id|phone"
    r"|campus|program(me)?|major|tutor|pronouns?|date)"
)
_MAX_PREFIXES = 20


class OwnList(System):
    """A teacher's own class list, which is read as if it were the gradebook of an LMS."""

    name = "list"
    headings = (*_FULL_NAME_HEADINGS, *_OTHER_HEADINGS)

    def read_gradebook(self, table: Table) -> Gradebook | None:
        key_columns = list(table.headings_like(_KEY_HEADING))
        team_columns = list(map(table.column, _TEAM_HEADINGS))
        full_name = table.column(*_FULL_NAME_HEADINGS)
        name_parts = [table.column("First name"), table.column("Last name", "Surname")]
        if full_name is None:
            name_columns = [part for part in name_parts if part is not None]
        else:
            name_columns = [full_name]
        if not key_columns and not name_columns:
            return None
        rows = []
        for line in table.lines:
            name = " ".join(line[index] for index in name_columns).strip()
            keys = tuple(filter(None, map(line.id, key_columns)))
            if keys or name:
                teams = tuple(line[index] for index in team_columns)
                rows.append(GradebookRow(line, keys[0] if keys else name, name, keys, teams))
        used = {*key_columns, *name_columns, *name_parts, *team_columns}
        columns = [
            Column(index, text, None, is_descriptive=_is_descriptive(table, index))
            for index, text in enumerate(table.header.cells)
            if text and index not in used
        ]
        return Gradebook(table, self.name, rows, columns, is_own_list=True)


def _is_descriptive(table: Table, index: int) -> bool:
    """Return whether a column seems to describe the students, and not to hold marks.

    That is so if it has a heading such as "Section", or if most of its rows hold text.
    """
    if _DESCRIPTIVE_HEADING.fullmatch(table.header[index][:100]):
        return True
    cells = [cell for line in table.lines if (cell := line[index]) not in ("", "-")]
    text_count = sum(parse_number(cell) is None for cell in cells)
    return text_count * 2 > len(table.lines)


def is_work(entry: Entry) -> bool:
    """Return whether an entry could be a student's work, unlike a README or a spreadsheet."""
    return entry.is_folder or not _NOT_WORK.fullmatch(entry.name)


def read_uploads(entries: Sequence[Entry]) -> list[Upload]:
    """Return an `Upload` for each file or folder that could be a student's work.

    Its name, without a file's extension, is taken as the student's id.
    """
    named = [
        (entry, entry.name if entry.is_folder else _FILE_EXTENSIONS.sub("", entry.name))
        for entry in filter(is_work, entries)
    ]
    keys = gradebook_keys([id for _, id in named])
    return [Upload(entry, Sender(id, id, SYSTEM_NAME, keys[id]), title=id) for entry, id in named]


def gradebook_keys(ids: Collection[str]) -> dict[str, tuple[str, ...]]:
    """Return, for each id, the texts under which that student may be listed in a gradebook.

    These are the id itself, and the id without any prefix that most of the ids share. Git clones
    are named ASSIGNMENT-USERNAME, and a gradebook has only the username.
    """
    prefixes = {id: _prefixes(id) for id in ids}
    counts = Counter(prefix for own in prefixes.values() for prefix in own)
    keys = {}
    for id, own in prefixes.items():
        common = [prefix for prefix in own if counts[prefix] * 2 > len(prefixes)]
        keys[id] = (id, *(id.removeprefix(prefix) for prefix in common))
    return keys


def _prefixes(id: str) -> list[str]:
    """Return the prefixes of an id that end in `-` or `_`, the shortest first."""
    return [id[: found.end()] for found in re.finditer("[-_]", id)][:_MAX_PREFIXES]
