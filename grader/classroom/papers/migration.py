"""Converts a `.paper.json` of format 1, which had only the seed, the draws and the files."""

import html
import re
from collections import Counter
from pathlib import Path

from grader import writing
from grader.classroom.papers import key, pages

_HEADER = re.compile(r"<header><h1>(.*?)</h1>(?:<span>(.*?)</span>)?</header>", re.DOTALL)


def from_format_1(folder: Path) -> dict[str, object]:
    """The fields that it lacks. The key has the exercises, and the pages have the names."""
    rows = key.answers_in(folder / key.TABLE)
    page = (writing.read(folder / pages.ALL) or b"").decode(errors="replace")
    headers = [tuple(map(html.unescape, each)) for each in _HEADER.findall(page)]
    names = {id or name: name if id else "" for name, id in headers}
    counts = Counter((row.student_id, row.exercise) for row in rows)
    return {
        "exercises": list(dict.fromkeys(row.exercise for row in rows)),
        "questions": max(counts.values(), default=0),
        "names": names or {row.student_id: "" for row in rows},
    }
