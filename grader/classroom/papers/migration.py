"""Upgrades an old `.paper.json`, the file in which `grade paper` stores a quiz's settings.

Format 1 stored only the seed, the number of each student's random draw, and the list of output
files.
"""

import html
import re
from collections import Counter
from pathlib import Path

from grader import writing
from grader.classroom.papers import key, pages

_HEADER = re.compile(r"<header><h1>(.*?)</h1>(?:<span>(.*?)</span>)?</header>", re.DOTALL)


def from_format_1(folder: Path) -> dict[str, object]:
    """Return the fields of `PaperRecord` that format 1 of `.paper.json` did not store.

    The exercises and the number of questions are read from the answer key, and the students' names
    from the printable HTML.
    """
    rows = key.read_rows(folder / key.TABLE)
    page = (writing.read(folder / pages.ALL) or b"").decode(errors="replace")
    names = {}
    for header in _HEADER.findall(page):
        # A header has a name with an id next to it, or only an id.
        heading, id = map(html.unescape, header)
        names[id or heading] = heading if id else ""
    counts = Counter((row.student_id, row.exercise) for row in rows)
    return {
        "exercises": list(dict.fromkeys(row.exercise for row in rows)),
        "questions": max(counts.values(), default=0),
        "names": names or {row.student_id: "" for row in rows},
    }
