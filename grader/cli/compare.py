"""`grade compare SOURCE` lists the pairs of students whose code is very similar."""

import json
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli import console, courses, enable_garbage_collection
from grader.cli.parser import SOURCE_HELP, Parser
from grader.errors import count_with_noun, first_few

if TYPE_CHECKING:
    from grader.classroom.similarity.pairs import Pair


def make_parser() -> Parser:
    parser = Parser(
        "compare",
        "List the students whose code is very similar. No code is run, and no mark changes.\n\n"
        "example: grade compare submissions.zip -e 7 --format html > similar.html",
    )
    parser.add_argument("source", type=Path, metavar="SOURCE", help=SOURCE_HELP)
    parser.add_exercises("an exercise to compare; repeat for more (default: all source files)")
    parser.add_argument(
        "--all", action="store_true", help="also list the pairs that are not flagged as similar"
    )
    parser.add_argument(
        "--earlier",
        type=Path,
        action="append",
        default=[],
        metavar="SOURCE",
        help="an earlier class's work, to compare with this class but not with itself; repeatable",
    )
    parser.add_format("json", "html")
    return parser


def run(options: Namespace) -> int:
    from grader.classroom.compare_code import compare_download

    enable_garbage_collection()
    course = courses.to_read(options.course)
    ids = course.find_all(options.exercise)
    pairs, not_compared = compare_download(
        options.source, course, ids, options.all, options.earlier
    )
    skipped_ids = [student.id for student in not_compared]
    if options.format == "json":
        rows = ",\n".join(json.dumps(_as_json(pair)) for pair in pairs)  # One line for each pair.
        print(f'{{"schema": 1, "not_compared": {json.dumps(skipped_ids)}, "pairs": [\n{rows}\n]}}')
        return 0
    if options.format == "html":
        from grader.classroom.similarity.page import render
        from grader.reports.page import in_ascii

        sys.stdout.write(in_ascii(render(pairs, options.source.name)))
    else:
        console.print_lines(_summary_lines(pairs))
    if skipped_ids:
        students = count_with_noun(len(skipped_ids), "student")
        console.print_error(f"No code to compare for {students}: {first_few(skipped_ids)}")
    return 0


def _as_json(pair: "Pair") -> dict[str, object]:
    return {
        "a": pair.a.id,
        "b": pair.b.id,
        "exercise": pair.exercise or None,
        "similarity": round(pair.similarity, 4),
        "flagged": pair.is_flagged,
        "a_attempt": pair.a.attempt or None,
        "b_attempt": pair.b.attempt or None,
        "b_class": pair.b.earlier_class or None,
    }


def _summary_lines(pairs: Sequence["Pair"]) -> Iterator[str]:
    flagged = sum(pair.is_flagged for pair in pairs)
    yield f"Flagged as much alike: {count_with_noun(flagged, 'pair')}."
    for pair in pairs:
        line = f"  {pair.similarity:.2f}  {pair.a.label} and {pair.b.label}"
        if pair.exercise:
            line += f", {pair.exercise}"
        if not pair.is_flagged:
            line += " (not flagged)"
        yield line
    if flagged:
        yield ""
        yield "This is evidence, but it is no verdict: honest answers can be alike."
        yield "To read each pair side by side, add: --format html > similar.html"
