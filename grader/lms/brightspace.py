"""Reads the downloads and gradebooks of Brightspace.

In a download, `USERID-ASSIGNMENTID - NAME - TIME` is the name of a folder or the start of a file's
name. Some sites put the student number ("Org Defined ID") before the student's name. The gradebook
does not have the user id, so students are found in it by their student number or their name.

In the gradebook, a column's heading is `TITLE Points Grade <Numeric MaxPoints:10>`, and ids start
with `#`.
"""

import re
from collections.abc import Sequence

from grader.lms.downloads import Sender, Upload
from grader.lms.entries import Entry
from grader.lms.gradebooks import Column, Gradebook, GradebookRow
from grader.lms.system import AdviceContext, System
from grader.lms.tables import Table, parse_number
from grader.times import time_or_none

_ENTRY_NAME = re.compile(
    r"(?P<id>\d+)-(?P<assignment>\d+) - (?:(?P<number>[^\s\d]*\d\S*) - )?(?P<name>.*?)"
    r" ?- (?P<time>[^-]*\b20\d\d\b[^-]*?)(?: - (?P<file>.+))?"
)
_COLUMN = re.compile(r"(?P<title>.*?) Points Grade(?: ?<(?P<about>.*)>)?", re.DOTALL)
_KEY_HEADINGS = ("Username", "OrgDefinedId", "Email")
_LAST_HEADING = "End-of-Line Indicator"


class Brightspace(System):
    """The Brightspace LMS. See `System` for what each attribute and method means."""

    name = "Brightspace"
    own_files = ("index.html",)
    has_titles = True
    headings = (*_KEY_HEADINGS, _LAST_HEADING)

    def read_download(self, entries: Sequence[Entry]) -> list[Upload]:
        uploads = []
        for entry in entries:
            if found := _ENTRY_NAME.fullmatch(entry.name):
                keys = tuple(filter(None, found.group("number", "name")))
                sender = Sender(found["id"], found["name"], self.name, keys)
                title, time = found["assignment"], time_or_none(found["time"])
                uploads.append(Upload(entry, sender, found["file"] or "", title=title, time=time))
        return uploads

    def read_gradebook(self, table: Table) -> Gradebook | None:
        headings = table.headings_like(_COLUMN)
        if not headings and table.column(_LAST_HEADING) is None:
            return None
        key_columns = list(map(table.column, _KEY_HEADINGS))
        first, last = table.column("First Name"), table.column("Last Name")
        rows = []
        for line in table.lines:
            cells = [line.id(index).lstrip("#") for index in key_columns]
            if keys := tuple(filter(None, cells)):
                rows.append(
                    GradebookRow(line, keys[0], f"{line[first]} {line[last]}".strip(), keys)
                )
        columns = []
        for index, heading in headings.items():
            maximum = re.search(r"MaxPoints: ?([\d.,]+)", heading["about"] or "")
            text = maximum[1] if maximum else ""
            columns.append(Column(index, heading["title"], parse_number(text), text))
        return Gradebook(table, self.name, rows, columns)

    def advice(self, situation: AdviceContext) -> list[str]:
        if situation.book and len(situation.book.columns) > 1:
            return [
                "Brightspace imports every column of the file, so an old export can undo newer "
                "marks. Export only the grade items that are to be filled."
            ]
        return []
