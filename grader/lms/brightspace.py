"""Brightspace.

A download has `USERID-ASSIGNMENTID - NAME - TIME`, as a folder or in front of a file's name. A site
may put the student's own number, its Org Defined ID, in front of the name. The gradebook lacks the
user id, so students are matched by that number or by name.

In the gradebook a column is `TITLE Points Grade <Numeric MaxPoints:10>`, and ids start with `#`.
"""

import re
from collections.abc import Sequence

from grader.lms.downloads import Sender, Upload
from grader.lms.entries import Entry
from grader.lms.gradebooks import Column, Gradebook, Row
from grader.lms.system import Situation, System
from grader.lms.tables import Table, parse_number
from grader.times import time_or_none

_NAME = re.compile(
    r"(?P<id>\d+)-(?P<assignment>\d+) - (?:(?P<number>[^\s\d]*\d\S*) - )?(?P<name>.*?)"
    r" ?- (?P<time>[^-]*\b20\d\d\b[^-]*?)(?: - (?P<file>.+))?"
)
_COLUMN = re.compile(r"(?P<title>.*?) Points Grade(?: ?<(?P<about>.*)>)?", re.DOTALL)
_KEYS = ("Username", "OrgDefinedId", "Email")
_LAST_HEADING = "End-of-Line Indicator"


class Brightspace(System):
    name = "Brightspace"
    own_files = ("index.html",)
    has_titles = True
    headings = (*_KEYS, _LAST_HEADING)

    def read_download(self, entries: Sequence[Entry]) -> list[Upload]:
        uploads = []
        for entry in entries:
            if found := _NAME.fullmatch(entry.name):
                keys = tuple(filter(None, found.group("number", "name")))
                sender = Sender(found["id"], found["name"], self.name, keys)
                title, time = found["assignment"], time_or_none(found["time"])
                uploads.append(Upload(entry, sender, found["file"] or "", title=title, time=time))
        return uploads

    def read_gradebook(self, table: Table) -> Gradebook | None:
        cells = enumerate(table.header.cells)
        headings = {index: found for index, text in cells if (found := _COLUMN.fullmatch(text))}
        if not headings and table.column(_LAST_HEADING) is None:
            return None
        key_columns = list(map(table.column, _KEYS))
        first, last = table.column("First Name"), table.column("Last Name")
        rows = []
        for line in table.lines:
            if keys := tuple(filter(None, (line.id(index).lstrip("#") for index in key_columns))):
                rows.append(Row(line, keys[0], f"{line[first]} {line[last]}".strip(), keys))
        columns = []
        for index, heading in headings.items():
            maximum = re.search(r"MaxPoints: ?([\d.,]+)", heading["about"] or "")
            text = maximum[1] if maximum else ""
            columns.append(Column(index, heading["title"], parse_number(text), text))
        return Gradebook(table, self.name, rows, columns)

    def advice(self, situation: Situation) -> list[str]:
        if situation.book and len(situation.book.columns) > 1:
            return [
                "Brightspace imports every column of the file, so an old export can undo newer "
                "marks. Export only the grade items that are to be filled."
            ]
        return []
