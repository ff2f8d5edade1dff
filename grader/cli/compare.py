"""`grade compare SOURCE`."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence

from grader.classroom.comparing import in_download
from grader.classroom.similarity.pairs import Author, Pair
from grader.cli import collect_garbage_from_now, console, courses
from grader.errors import counted, first_few


def run(options: Namespace) -> int:
    collect_garbage_from_now()
    course = courses.to_read(options.course)
    ids = course.find_all(options.exercise)
    pairs, unread = in_download(options.source, course, ids, options.all)
    if options.format == "json":
        rows = ",\n".join(json.dumps(_as_data(each)) for each in pairs)
        left_out = json.dumps([each.id for each in unread])
        print(f'{{"schema": 1, "not_compared": {left_out}, "pairs": [\n{rows}\n]}}')
        return 0
    if options.format == "html":
        from grader.classroom.similarity.page import render
        from grader.reports.page import in_ascii

        sys.stdout.write(in_ascii(render(pairs, options.source.name)))
    else:
        console.say_lines(_lines(pairs))
    if unread:
        names = first_few([each.id for each in unread])
        console.complain(f"No code to compare for {counted(len(unread), 'student')}: {names}")
    return 0


def _as_data(pair: Pair) -> dict[str, object]:
    return {
        "a": pair.a.id,
        "b": pair.b.id,
        "exercise": pair.exercise or None,
        "similarity": round(pair.similarity, 4),
        "flagged": pair.is_flagged,
    }


def _lines(pairs: Sequence[Pair]) -> Iterator[str]:
    flagged = sum(each.is_flagged for each in pairs)
    yield f"Flagged as much alike: {counted(flagged, 'pair')}."
    for each in pairs:
        where = f", {each.exercise}" * bool(each.exercise) + " (not flagged)" * (
            not each.is_flagged
        )
        yield f"  {each.similarity:.2f}  {_who(each.a)} and {_who(each.b)}{where}"
    if flagged:
        yield ""
        yield "This is evidence, and no verdict: honest answers can be alike."
        yield "To read each pair side by side, add: --format html > similar.html"


def _who(author: Author) -> str:
    return author.id if author.name in ("", author.id) else f"{author.name} ({author.id})"
