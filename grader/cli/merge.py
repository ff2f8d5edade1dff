"""`grade merge DIR PACK...` takes the markers' packs back into a marks folder."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from grader.cli import batch, console, enable_garbage_collection
from grader.cli.marking import request_for
from grader.cli.parser import Parser
from grader.errors import count_with_noun

if TYPE_CHECKING:
    from grader.classroom.packs.merging import MergedPack


def make_parser() -> Parser:
    parser = Parser(
        "merge",
        "Take in the markers' rows and new items, and bring the marks up to date. A pack\n"
        "can be merged again whenever its marker has done more.\n\n"
        "example: grade merge marks packs/ann bo.zip",
    )
    parser.add_argument("folder", type=Path, metavar="DIR", help="the folder that was split")
    parser.add_argument(
        "packs", type=Path, nargs="+", metavar="PACK", help="a pack, a folder of packs, or a zip"
    )
    parser.add_argument(
        "--even-if-old",
        action="store_true",
        help="take a pack even if it seems older than the copy that was last merged",
    )
    return parser


def run(options: Namespace) -> int:
    from grader.classroom.packs.merging import merge

    enable_garbage_collection()
    request = request_for(options.folder, options)
    packs, summary = merge(request, options.packs, options.even_if_old)
    console.print_lines(line for pack in packs for line in _pack_lines(pack))
    console.print_lines(["", *batch.summary_lines(summary, options.folder)])
    return 0


def _pack_lines(pack: "MergedPack") -> Iterator[str]:
    if pack.is_old:
        what = (
            "left out, because it is older than the copy that was last merged. If it is the "
            "marker's latest after all, add --even-if-old"
        )
    elif pack.added or pack.removed or pack.new_items:
        rows, items = (
            count_with_noun(pack.added, "row"),
            count_with_noun(pack.new_items, "new item"),
        )
        what = f"{rows} added, {pack.removed} removed, {items}"
    else:
        what = "no new rows"
    yield f"{pack.path}, from {pack.marker}: {what}."
    yield from (f"  {message}" for message in pack.messages)
