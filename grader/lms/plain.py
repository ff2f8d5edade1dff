"""Work and lists that come from no LMS.

A download is a folder, zip or file for each student, named after them. Git clones are folders.
A gradebook is the teacher's own list or roster, with a name or an id for each student.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from grader.lms.downloads import Sender, Upload
from grader.lms.entries import Entry
from grader.lms.gradebooks import Column, Gradebook, Row
from grader.lms.system import System
from grader.lms.tables import Table, parse_number

FOLDER = "plain"
"""What such a download has in place of the name of an LMS."""
# What a teacher or an LMS keeps beside the students' work.
_NOT_WORK = re.compile(
    r"(?i)(readme|license)(\.\w+)?|index\.html?|thumbs\.db|desktop\.ini|~\$.*"
    r"|.*\.(csv|tsv|xlsx?|ods|ya?ml|toml|log|sqlite)"
)
_ENDING = re.compile(
    r"(?i)(?<=.)(\.(py[w3c]?|ipynb|txt|zip|rar|7z|tar|t?gz|bz2|xz|pdf|docx?|rtf|odt|pages|md|html?"
    r"|png|jpe?g|gif|heic|webp|java|class|jar))+$"
)
_KEY = re.compile(
    r"(?i)(student[ _]?)?(s?id( number)?|number)|identifier|(github[ _])?user ?name|login"
    r"|e-?mail( address)?"
)
_WHOLE_NAME = ("Name", "Full name", "Student", "Student name")
_TEAM = ("group_name", "team", "team_name", "repo")
_DESCRIPTIVE = re.compile(
    r"(?i)(.*[ _])?(section|role|group|class|cohort|status|notes?|comments?|url|link|slug|id|phone"
    r"|campus|program(me)?|major|tutor|pronouns?|date)"
)


class OwnList(System):
    name = "list"
    headings = (*_WHOLE_NAME, "student_id", "ID", "Username", "Email", "First name", "Last name")

    def read_gradebook(self, table: Table) -> Gradebook | None:
        keys = [index for index, text in enumerate(table.header.cells) if _KEY.fullmatch(text)]
        whole = table.column(*_WHOLE_NAME)
        parts = [table.column("First name"), table.column("Last name", "Surname")]
        names = [whole] if whole is not None else [part for part in parts if part is not None]
        if not keys and not names:
            return None
        rows, teams = [], list(map(table.column, _TEAM))
        for line in table.lines:
            name = " ".join(line[index] for index in names).strip()
            own_keys = tuple(filter(None, map(line.id, keys)))
            if own_keys or name:
                id = own_keys[0] if own_keys else name
                rows.append(Row(line, id, name, own_keys, tuple(line[index] for index in teams)))
        columns = [
            Column(index, text, None, is_descriptive=_is_descriptive(table, index))
            for index, text in enumerate(table.header.cells)
            if text and index not in (*keys, *names, *parts, *teams)
        ]
        return Gradebook(table, self.name, rows, columns, is_own_list=True)


def _is_descriptive(table: Table, index: int) -> bool:
    """Whether its heading is one that rosters have, or most of its rows hold words."""
    texts = [cell for line in table.lines if (cell := line[index]) not in ("", "-")]
    words = sum(parse_number(cell) is None for cell in texts)
    return bool(_DESCRIPTIVE.fullmatch(table.header[index][:100])) or words * 2 > len(table.lines)


def is_work(entry: Entry) -> bool:
    return entry.is_folder or not _NOT_WORK.fullmatch(entry.name)


def read(entries: Sequence[Entry]) -> list[Upload]:
    named = [
        (entry, entry.name if entry.is_folder else _ENDING.sub("", entry.name))
        for entry in filter(is_work, entries)
    ]
    keys = keys_of([id for _, id in named])
    return [Upload(entry, Sender(id, id, FOLDER, keys[id]), title=id) for entry, id in named]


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
